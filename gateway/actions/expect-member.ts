import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { Membership } from '../core/group.ts';
import { isGroup } from '../core/groups.ts';
import { requestOf } from '../core/membership.ts';
import { Unmet } from '../driver/waiter.ts';
import { defineAction, expectation } from './action.ts';
import { fields, given, mistake, patience, Text } from './fields.ts';
import { ById, defineRoute } from './route.ts';

const Status = z.enum([...Membership.shape.status.options, 'waiting']);

const route = defineRoute({
  name: 'readMember',
  method: 'GET',
  path: '/threads/:id/members',
  summary: 'Where a user, a channel that posts here, or without either the bot stands in a group',
  params: ById,
  input: z.strictObject({
    member: z.string().optional(),
    channel: z.string().optional().describe('Its thread.'),
  }),
  output: z.object({ status: Status }),
  apply({ id, member, channel }, { core: { threads, groups } }) {
    const thread = threads.get(id);
    if (!isGroup(thread)) refuse('That thread is not a group or a channel.', 'Name one.');
    if (channel !== undefined)
      return {
        status: thread.group.bannedSenders?.includes(threads.get(channel).account) ? 'kicked' : 'member',
      } as const;
    return {
      status: requestOf(thread, member) ? ('waiting' as const) : groups.membership(thread, member).status,
    };
  },
});

export const expectMember = defineAction({
  routes: [route],
  steps: [
    expectation({
      name: 'expect member',
      main: 'status',
      fields: fields('The bot finishes, and a user, a channel or else the bot has this standing in a chat.', {
        status: Status.describe('"kicked" is banned, and "waiting" has asked to join.'),
        user: Text.optional(),
        channel: Text.optional().describe(
          'A channel that posts in the group. Unless it is banned, it is a "member".',
        ),
        in: Text.optional().describe('By default, the chat of the last action.'),
        ...patience,
      }).refine(
        (step) => given(step, 'user', 'channel').length < 2,
        mistake('names a user and a channel', 'Keep one.'),
      ),
      async perform(step, { participants, waiter, call, bot }) {
        const { id, name } = await participants.observe({ in: step.in });
        const member = step.user && participants.user(step.user).key;
        const channel = step.channel && (await participants.chatOf({ in: step.channel })).id;
        const ending = await waiter.forEndOrSchedule(step);
        const { status } = await call(route, { id, member, channel });
        if (status === step.status && ending === 'finished') return;
        const why =
          status === step.status || ending === 'crashed'
            ? waiter.explainUnfinished(ending, step)
            : `the status is ${status}`;
        const who = step.user ?? step.channel ?? bot;
        throw new Unmet(`Expected ${who} to be ${step.status} in ${name}, but ${why}.`, step.status, status);
      },
    }),
  ],
});
