import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { appsWith, PLATFORMS } from '../platforms/registry.ts';
import { ADDRESSINGS } from '../platforms/shared/controls.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, where } from './fields.ts';
import { ById, defineRoute } from './route.ts';

const APPS = appsWith('secondAddress');

const route = defineRoute({
  name: 'setAddressing',
  method: 'POST',
  path: '/threads/:id/addressing',
  summary: `Has a ${APPS} bot see an account, or a group’s members, by phone number or by LID`,
  params: ById,
  input: z.strictObject({ addressing: z.enum(ADDRESSINGS) }),
  apply({ id, addressing }, { core: { ledger, threads } }) {
    const thread = threads.get(id);
    const { title, capabilities } = PLATFORMS[thread.platform];
    if (!capabilities.secondAddress) refuse(`${title} has one kind of address.`, `Use a ${APPS} thread.`);
    ledger.commitAll(
      threads.sharingAccount(thread).map((shared) => ({
        type: 'amend-thread',
        id: shared.id,
        fields: { native: { ...shared.native, addressing } },
      })),
    );
  },
});

export const addressing = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'addressing',
      main: 'by',
      fields: fields(`A ${APPS} bot sees the user by phone number or by LID.`, {
        by: z.enum(ADDRESSINGS),
        ...where,
      }),
      describe: ({ by }, userName) =>
        `switches ${userName} to ${by === 'pn' ? 'a phone number' : 'the other address'}`,
      perform: ({ by }, { id }, { call }) => call(route, { id, addressing: by }),
    }),
  ],
});
