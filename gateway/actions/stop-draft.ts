import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, where } from './fields.ts';
import { ById, defineRoute, NumericId, threadWith } from './route.ts';
import { failToFind } from './targets.ts';

const route = defineRoute({
  name: 'stopDraft',
  method: 'POST',
  path: '/threads/:id/drafts/:draftId/stop',
  summary:
    'Asks the bot to stop the answer that it is writing. A `draft` event that can be stopped has the id',
  params: ById.extend({ draftId: NumericId }),
  input: z.strictObject({}),
  apply({ id, draftId }, { core }) {
    const thread = threadWith(core, id, 'drafts', 'drafts');
    if (thread.group) refuse('A bot writes no drafts in a group.', 'Use a private chat.');
    const stop = { kind: 'draft-stop', user: thread.user, draftId } as const;
    core.ledger.commitAll(core.speakers.act(thread, stop, [stop]));
    core.ledger.events.emit({ type: 'draft', threadId: id, text: '' });
  },
});

export const stopDraft = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'stop draft',
      main: 'as',
      fields: fields('A user waits for a draft that can be stopped, and presses its Stop button.', where),
      timing: 'follow-up',
      describe: (_, userName) => `${userName} stops the draft`,
      async perform(_, chat, { call, waiter }) {
        const ending = await waiter.forOutput(() => chat.log.draftId);
        const draftId =
          chat.log.draftId ?? failToFind(chat, 'a draft that can be stopped', waiter.explain(ending));
        await call(route, { id: chat.id, draftId });
      },
    }),
  ],
  export: { act: ({ kind }) => (kind === 'draft-stop' ? { do: 'stop draft' } : undefined) },
});
