import { z } from 'zod';
import { endCall, ring } from '../core/calls.ts';
import type { Core } from '../core/core.ts';
import { refuse } from '../core/errors.ts';
import { Message } from '../core/message.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, where } from './fields.ts';
import { ById, defineRoute, threadWith } from './route.ts';

function callableThread(core: Core, id: string) {
  const thread = threadWith(core, id, 'calls', 'simulated calls');
  if (thread.group) refuse('Group calls are not simulated.', 'Call from a private chat.');
  core.speakers.requireMayWrite(thread, thread.user, 'send_messages');
  return thread;
}

const startCall = defineRoute({
  name: 'startCall',
  method: 'POST',
  path: '/threads/:id/call',
  summary: 'Calls the bot. It rings until the bot declines or the user hangs up',
  params: ById,
  input: z.strictObject({ isVideo: z.boolean().default(false) }),
  output: Message,
  apply({ id, isVideo }, { core }) {
    const thread = callableThread(core, id);
    endCall(core, thread, 'missed');
    const message = ring(core, thread, isVideo);
    core.ledger.commitAll(core.threads.note(thread, { kind: 'call', user: thread.user, isVideo }));
    return message;
  },
});

const hangUp = defineRoute({
  name: 'hangUp',
  method: 'POST',
  path: '/threads/:id/hang-up',
  summary: 'Ends the user’s call as a missed one, if it is still ringing',
  params: ById,
  apply({ id }, { core }) {
    const thread = callableThread(core, id);
    if (endCall(core, thread, 'missed'))
      core.ledger.commitAll(core.threads.note(thread, { kind: 'hang-up', user: thread.user }));
  },
});

export const call = defineAction({
  routes: [startCall, hangUp],
  steps: [
    chatStep({
      name: 'call',
      main: 'kind',
      fields: fields('A user calls the bot. It rings until the bot declines, or until "hang up".', {
        kind: z.enum(['voice', 'video']).optional(),
        ...where,
      }),
      prompt: () => 'a call',
      perform: ({ kind }, { id }, context) => context.call(startCall, { id, isVideo: kind === 'video' }),
    }),
    chatStep({
      name: 'hang up',
      main: 'as',
      fields: fields('A user’s call is missed, if it is still ringing.', where),
      prompt: () => 'a missed call',
      perform: (_, { id }, context) => context.call(hangUp, { id }),
    }),
  ],
  export: {
    act(act) {
      if (act.kind === 'hang-up') return { do: 'hang up' };
      const details = detailsOf(act, 'call', { isVideo: z.boolean() });
      return details && { do: 'call', kind: details.isVideo ? 'video' : 'voice' };
    },
  },
});
