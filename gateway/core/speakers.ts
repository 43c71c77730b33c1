import type { Directory } from './accounts.ts';
import type { ActDetails } from './acts.ts';
import type { Change } from './changes.ts';
import type { FileKind } from './content.ts';
import type { Clock } from './clock.ts';
import type { Deliveries } from './deliveries.ts';
import { refuse } from './errors.ts';
import type { Membership } from './group.ts';
import { giveKeyboard, keyboardOf } from './keyboards.ts';
import type { Ledger } from './ledger.ts';
import { hasRight, isAdmin, isAllowed, isChannel, isPresent, memberOf, standing } from './membership.ts';
import type { Message } from './message.ts';
import type { Thread } from './model.ts';
import { rulesOf, type Platforms } from './platform.ts';
import { senderChatFor } from './sender-chats.ts';
import type { Draft, Threads } from './threads.ts';
import type { UserEvent } from './user-events.ts';

const PERMISSIONS: Record<string, string> = {
  photo: 'send_photos',
  video: 'send_videos',
  animation: 'send_other_messages',
  audio: 'send_audios',
  voice: 'send_voice_notes',
  video_note: 'send_video_notes',
  sticker: 'send_other_messages',
  document: 'send_documents',
  poll: 'send_polls',
  dice: 'send_other_messages',
} satisfies Record<FileKind | 'poll' | 'dice', string>;

/** Digits, as platforms' own query ids are. */
export const newQueryId = () => String(crypto.getRandomValues(new BigUint64Array(1))[0]! >> 1n);

export function requireActive({ group }: Thread): void {
  if (group?.upgradedTo) refuse(`${group.title} has become a supergroup.`, 'Go on in that chat.');
}

export function requireVisible(message: Message, user: string): Message {
  const { visibleTo = user } = message;
  return visibleTo === user ? message : refuse(`${user} cannot see that message.`, `Act as ${visibleTo}.`);
}

/** Lets a person speak and act in a chat, as far as their app would. */
export class Speakers {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly deliveries: Deliveries,
    private readonly threads: Threads,
    private readonly platforms: Platforms,
    private readonly directory: Directory,
  ) {}

  say(thread: Thread, user: string, draft: Omit<Draft, 'author'>): Message {
    const topicId = this.requireMaySay(thread, user, draft);
    const said: Draft = { author: this.directory.nameOf(user), ...draft, topicId };
    if (thread.group) said.user = user;
    Object.assign(said, rulesOf(this.platforms, thread.platform).audienceOf?.(thread, user, said));
    const chat = senderChatFor(this.ledger.state, thread, user, draft.senderChat);
    if (chat) Object.assign(said, { senderChat: chat.id, author: chat.group.title });
    const message = this.threads.recordInbound(thread, said);
    this.usePrompt(thread, user, message);
    return message;
  }

  /** Throws for what the user's app would not send. Gives the topic that it goes to. */
  requireMaySay(thread: Thread, user: string, draft: Omit<Draft, 'author'>): number | undefined {
    this.requireMayWrite(thread, user, PERMISSIONS[draft.media?.kind ?? ''] ?? 'send_messages');
    const { topicId } =
      draft.replyTo === undefined ? draft : requireVisible(this.threads.message(thread, draft.replyTo), user);
    this.requireOpenTopic(thread, user, topicId);
    if (draft.spans?.some(({ offset, length }) => offset + length > draft.text.length))
      refuse('A span reaches past the end of the text.', 'Count in UTF-16 units.');
    this.threads.wordingOf(thread, draft);
    return topicId;
  }

  /** The changes that tell the bot of what a user did, and keep a note of it for an export. */
  act(thread: Thread, details: ActDetails, events: UserEvent[] = []): Change[] {
    const message = this.ledger.state.findMessage(details.messageId ?? 0);
    return [...this.deliveries.enqueue(thread, events, message), ...this.threads.note(thread, details)];
  }

  requirePresent(thread: Thread, user: string): Membership {
    requireActive(thread);
    const stored = thread.group
      ? memberOf(thread, user)
      : thread.user === user && { status: 'member' as const };
    const membership = stored && standing<Membership>(stored, this.clock.now());
    return membership && isPresent(membership)
      ? membership
      : refuse(`${user} is not in this chat.`, 'Act as one of its members.');
  }

  requireMayWrite(thread: Thread, user: string, permission: string): void {
    const membership = this.requirePresent(thread, user);
    if (thread.isBlocked) refuse(`${user} has blocked the bot.`, 'Unblock it first.');
    if (thread.settings?.onlyAdminsSend && !isAdmin(membership))
      refuse('Only administrators may send messages here.', 'Act as the group’s creator.');
    if (isChannel(thread) && !hasRight(membership, 'post_messages'))
      refuse(
        `${user} may not post in this channel.`,
        `Act as ${thread.user}, or make them an administrator.`,
      );
    if (!isAdmin(membership) && !isAllowed(thread, membership, permission))
      refuse(`${user} may not send that here.`, 'Lift the restriction first.');
  }

  /** A user's next message in a prompt's topic uses it up, for them alone. */
  private usePrompt(thread: Thread, user: string, { topicId }: Message): void {
    const prompt = keyboardOf(thread, user)?.replyTo;
    if (prompt !== undefined && this.ledger.state.findMessage(prompt)?.topicId === topicId)
      this.ledger.commit(giveKeyboard(thread, { rows: [] }, [user]));
  }

  private requireOpenTopic(thread: Thread, user: string, id: number | undefined): void {
    const topic =
      id === undefined
        ? { name: 'The general topic', isClosed: thread.group?.isGeneralTopicClosed }
        : (thread.group?.topics?.find((other) => other.id === id) ??
          refuse(`There is no topic ${id}.`, 'Use one of the group’s topics.'));
    if (topic.isClosed && !hasRight(this.requirePresent(thread, user), 'manage_topics'))
      refuse(`${topic.name} is closed.`, 'Write in another topic.');
  }
}
