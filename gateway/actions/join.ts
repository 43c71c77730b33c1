import { z } from 'zod';
import { problemOf, refuse } from '../core/errors.ts';
import type { Invite } from '../core/group.ts';
import { isGroup, type GroupThread } from '../core/groups.ts';
import { isPresent, requestOf } from '../core/membership.ts';
import type { Message } from '../core/message.ts';
import type { Thread } from '../core/model.ts';
import { requireActive } from '../core/speakers.ts';
import { isFromBot, type Chat } from '../driver/chat-log.ts';
import { Unmet } from '../driver/waiter.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { chatStep, defineAction, detailsOf, type StepContext } from './action.ts';
import { fields, Text } from './fields.ts';
import { setMember } from './member.ts';
import { ById, defineRoute } from './route.ts';
import { failToFind } from './targets.ts';

const invitesOf = (thread: Thread) => PLATFORMS[thread.platform].invitesOf?.(thread) ?? [];

/** The newest of a chat's links that these messages hold. */
function linkIn(messages: Message[], invites: Invite[]): Invite | undefined {
  const holds = ({ text, spans = [], buttons = [] }: Message, { url }: Invite) =>
    text.includes(url) || [...spans, ...buttons.flat()].some((part) => part.url === url);
  const sent = messages.findLast(
    (each) => isFromBot(each) && !each.isDeleted && invites.some((invite) => holds(each, invite)),
  );
  return sent && invites.find((invite) => holds(sent, invite));
}

function requireInvite(thread: GroupThread, link: string, now: number): Invite {
  const invites = invitesOf(thread);
  const invite =
    invites.findLast(({ url, name }) => link === url || link === name || link === 'newest') ??
    refuse(`${thread.group.title} has no such link, or it was revoked.`, 'Use one that the bot has made.');
  const { url, expiresAt = Infinity, memberLimit = Infinity } = invite;
  if (expiresAt <= now) refuse('The invite link has expired.', 'Use another.');
  if (thread.group.members.filter(({ joinedBy }) => joinedBy === url).length >= memberLimit)
    refuse('The invite link has reached its limit of members.', 'Use another.');
  return invite;
}

const route = defineRoute({
  name: 'joinChat',
  method: 'POST',
  path: '/threads/:id/join',
  summary: 'A user joins a group or a channel, or asks to where that needs approval',
  params: ById,
  input: z.strictObject({
    user: z.string(),
    link: z
      .string()
      .optional()
      .describe('The URL or the name of one of the bot’s invite links, or "newest".'),
  }),
  output: z.object({ isWaiting: z.boolean() }),
  apply({ id, user, link }, { core: { threads, groups, clock, ledger }, workspace }) {
    const thread = threads.get(id);
    if (!isGroup(thread)) refuse('That thread is not a group or a channel.', 'Create one first.');
    requireActive(thread);
    const from = groups.membership(thread, workspace.user(user).key);
    if (isPresent(from)) refuse(`${user} is in ${thread.group.title} already.`, 'Have them leave first.');
    if (from.status === 'kicked')
      refuse(`${user} is banned from ${thread.group.title}.`, 'Lift the ban first.');
    const invite = link === undefined ? undefined : requireInvite(thread, link, clock.now());
    const needsApproval = Boolean(invite ? invite.needsApproval : thread.settings?.needsApproval);
    if (needsApproval && !PLATFORMS[thread.platform].invitesOf)
      refuse(
        `Requests to join are not simulated on ${thread.platform}.`,
        'Have an administrator add the user.',
      );
    if (needsApproval && requestOf(thread, user)) return { isWaiting: true };

    // A replay has other URLs, so the act says how to find the link again.
    const own = invite && ledger.state.currentThread(thread, threads.accountFor(thread, user));
    const wasSent = own && linkIn(ledger.state.history(own.id), invitesOf(thread))?.url === invite.url;
    groups.join(
      thread,
      { kind: 'join', user, link: invite && (invite.name || 'newest'), wasSent },
      invite,
      needsApproval,
    );
    return { isWaiting: needsApproval };
  },
});

const place = {
  in: Text.describe('The title of a group or a channel, or its key in "chats".'),
  as: Text.optional().describe('The key of the user. By default, the first.'),
};

/** In other steps, a group's creator acts by default. */
const asFirstUser = (step: { in: string; as?: string }, _: Chat, { participants }: StepContext) =>
  participants.chatOf({ in: step.in, as: participants.user(step.as).key });

async function sentLink({ user, log }: Chat, { participants, waiter }: StepContext): Promise<string> {
  const own = await participants.observe({ as: user });
  const find = () => linkIn([...own.log.messages.values()], invitesOf(log.thread!));
  const ending = await waiter.forOutput(find);
  return (find() ?? failToFind(own, 'a valid invite link', waiter.explain(ending))).url;
}

export const join = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'join',
      main: 'in',
      fields: fields('A user joins a group or a channel, or asks to where that needs approval.', {
        ...place,
        link: Text.optional().describe(
          '"sent" for the link that the bot sent them, "newest", or a link’s name.',
        ),
        optional: z.boolean().optional().describe('The scenario goes on if they are turned away.'),
      }),
      chatOf: asFirstUser,
      prompt: () => 'a new member',
      describe: (step, userName) => `${userName} tries to join ${step.in}`,
      async perform(step, chat, context) {
        const link = step.link === 'sent' ? await sentLink(chat, context) : step.link;
        await context.call(route, { id: chat.id, user: chat.user, link }).catch((error: unknown) => {
          const { code, message } = problemOf(error);
          if (code !== 'invalid_request') throw error;
          if (!step.optional) throw new Unmet(`${chat.user} could not join. ${message}`, 'a member', message);
        });
      },
    }),
    chatStep({
      name: 'leave',
      main: 'in',
      fields: fields('A user leaves a group or a channel.', place),
      chatOf: asFirstUser,
      prompt: () => 'a member’s leaving',
      describe: (step, userName) => `${userName} leaves ${step.in}`,
      perform: (_, { id, user }, { call }) => call(setMember, { id, user, member: user, status: 'left' }),
    }),
  ],
  export: {
    act(act, { thread }) {
      const details = detailsOf(act, 'join', {
        link: z.string().optional(),
        wasSent: z.boolean().optional(),
      });
      if (!details) return undefined;
      // The script fills in the chat. The export of a group leaves out the private chat in which the link came.
      return { do: 'join', in: '', link: details.wasSent && !thread.group ? 'sent' : details.link };
    },
  },
});
