import type { Step } from '../../../actions/index.ts';
import type { Act } from '../../../core/acts.ts';
import type { Membership } from '../../../core/group.ts';
import { isAdmin } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';

// Which groups and channels an export needs besides its own thread, and the steps that make them again.

/**
 * For a group: the one that it was, its linked chat, and the channels that posted in it. For a private chat: the
 * config's chats, since a bot may ask whether the user is in one.
 */
export function groupsAround(thread: Thread, messages: Message[], all: Thread[]): Thread[] {
  const { group, platform } = thread;
  const ids = new Set([
    group?.upgradedFrom?.threadId,
    group?.linkedTo?.threadId,
    ...messages.map(({ senderChat }) => senderChat),
  ]);
  return all.filter(
    (other) =>
      other.id !== thread.id &&
      other.platform === platform &&
      (group ? ids.has(other.id) : other.group?.listing),
  );
}

const subjectOf = ({ kind, user, member }: Act) => (kind === 'join' ? user : member);
const isAboutMembers = ({ kind }: Act) => kind === 'join' || kind === 'membership';

/** Of a chat's history, only a user's coming and going. The rest may answer people who are not in the export. */
export const comingsAndGoings = (messages: Message[], { user, rewoundAt = 0 }: Thread): Message[] =>
  messages.flatMap(({ id, threadId, timestamp, acts: all = [] }) => {
    const acts = all.filter(
      (act) => isAboutMembers(act) && subjectOf(act) === user && act.timestamp >= rewoundAt,
    );
    const line = { role: 'user', author: '', text: '', service: { kind: 'other' } } as const;
    return acts.length > 0 ? { ...line, id, threadId, timestamp, acts } : [];
  });

/** What `in` calls a group. An upgrade leaves that as it was. */
export function nameOfGroup(id: string, threads: Thread[]): string | undefined {
  const { listing, upgradedFrom, firstTitle, title } =
    threads.find((thread) => thread.id === id)?.group ?? {};
  return listing?.key ?? (upgradedFrom && nameOfGroup(upgradedFrom.threadId, threads)) ?? firstTitle ?? title;
}

/** Nothing for a chat that the config or an upgrade makes. Its founders are those who did not join later. */
export function foundingStep(
  thread: Thread,
  threads: Thread[],
  all: Message[],
): Step<'new group' | 'business chat'> | undefined {
  const { title, kind, members, topics, bot, username, listing, upgradedFrom, linkedTo } = thread.group!;
  if (thread.group?.business)
    return { do: 'business chat', title, owner: members[1]?.user, customer: members[0]?.user };
  if (listing || threads.some(({ id }) => id === upgradedFrom?.threadId)) return undefined;
  const messages = all.filter(({ threadId }) => threadId === thread.id);
  const acts = messages.flatMap((message) => message.acts ?? []).filter(isAboutMembers);
  function firstChange(user: string | undefined): Membership['status'] | undefined {
    const act = acts.find((each) => subjectOf(each) === user);
    return act && ((act.to as Membership | undefined)?.status ?? 'member');
  }
  const joinedLater = (user: string) =>
    messages.find(({ service }) => service?.user === user)?.service?.kind === 'joined' ||
    firstChange(user) === 'member';
  const switched = messages.find(({ change }) => change?.needsApproval !== undefined)?.change;
  const isChannel = kind === 'channel';
  const botChange = firstChange(undefined);
  // In a channel, a bot that was removed had been an administrator.
  const wasAdmin = botChange ? isChannel && botChange !== 'administrator' : isAdmin(bot);
  return {
    do: 'new group',
    title: thread.group!.firstTitle ?? title,
    users: members.map(({ user }) => user).filter((user) => !joinedLater(user)),
    kind: kind === 'supergroup' ? undefined : kind,
    isForum: topics && true,
    botIsAdmin: isChannel ? wasAdmin : wasAdmin || undefined,
    username,
    needsApproval: (switched ? !switched.needsApproval : thread.settings?.needsApproval) || undefined,
    discussion: isChannel && linkedTo ? nameOfGroup(linkedTo.threadId, threads) : undefined,
  };
}
