import { z } from 'zod';
import type { Change } from '../core/changes.ts';
import { refuse } from '../core/errors.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, where } from './fields.ts';
import { ById, defineRoute } from './route.ts';

export const setBlocked = defineRoute({
  name: 'setBlocked',
  method: 'POST',
  path: '/threads/:id/block',
  summary: 'Blocks or unblocks the bot, in every thread on the account',
  params: ById,
  input: z.strictObject({ blocked: z.boolean().default(true) }),
  apply({ id, blocked: isBlocked }, { core: { threads, ledger, deliveries } }) {
    const thread = threads.get(id);
    if (thread.group) refuse('A bot cannot be blocked in a group.', 'Remove it from the group.');
    if (Boolean(thread.isBlocked) === isBlocked) return;
    const [member, kicked] = [{ status: 'member' }, { status: 'kicked' }] as const;
    const [from, to] = isBlocked ? [member, kicked] : [kicked, member];
    ledger.commit(
      ...threads
        .sharingAccount(thread)
        .map((shared): Change => ({ type: 'amend-thread', id: shared.id, fields: { isBlocked } })),
      ledger.marker({ kind: isBlocked ? 'blocked' : 'unblocked', threadId: id }),
      ...deliveries.enqueue(thread, [{ kind: 'membership', by: thread.user, from, to }]),
    );
  },
});

const stepFor = <Name extends 'block' | 'unblock'>(name: Name) =>
  chatStep({
    name,
    main: 'as',
    fields: fields(`A user ${name}s the bot.`, where),
    describe: (_, userName) => `${userName} ${name}s the bot`,
    perform: (_, { id }, { call }) => call(setBlocked, { id, blocked: name === 'block' }),
  });

export const block = defineAction({
  routes: [setBlocked],
  steps: [stepFor('block'), stepFor('unblock')],
  export: {
    marker: ({ kind }) =>
      kind === 'blocked' ? { do: 'block' } : kind === 'unblocked' ? { do: 'unblock' } : undefined,
  },
});
