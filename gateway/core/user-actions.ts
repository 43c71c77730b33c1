import type { Change } from './changes.ts';
import type { FileKind } from './content.ts';
import type { Deliveries } from './deliveries.ts';
import { refuse } from './errors.ts';
import type { Membership } from './group.ts';
import { giveKeyboard, keyboardOf } from './keyboards.ts';
import type { Ledger } from './ledger.ts';
import { hasRight, isAdmin, isAllowed, isPresent, memberOf, senderOf, standing } from './membership.ts';
import type { Message } from './message.ts';
import type { Thread } from './model.ts';
import { rulesOf, type Platforms } from './platform.ts';
import type { Directory, Draft, Threads } from './threads.ts';
import type { UserEvent } from './user-events.ts';

const FILE_PERMISSIONS: Record<string, string> = {
  photo: 'send_photos',
  video: 'send_videos',
  animation: 'send_other_messages',
  audio: 'send_audios',
  voice: 'send_voice_notes',
  video_note: 'send_video_notes',
  sticker: 'send_other_messages',
  document: 'send_documents',
} satisfies Record<FileKind, string>;

/** Digits, as platforms' own query ids are. */
export const newQueryId = () => String(crypto.getRandomValues(new BigUint64Array(1))[0]! >> 1n);

/** What a person can do in a chat, each checked as their app would check it. */
export class UserActions {
  constructor(
    private readonly ledger: Ledger,
    private readonly deliveries: Deliveries,
    private readonly threads: Threads,
    private readonly platforms: Platforms,
    private readonly directory: Directory,
  ) {}

  say(thread: Thread, user: string, draft: Omit<Draft, 'author'>): Message {
    this.requireMayWrite(thread, user, FILE_PERMISSIONS[draft.media?.kind ?? ''] ?? 'send_messages');
    const original = draft.replyTo === undefined ? undefined : this.threads.message(thread, draft.replyTo);
    const topicId = original ? original.topicId : draft.topicId;
    this.requireOpenTopic(thread, user, topicId);
    if (draft.spans?.some(({ offset, length }) => offset + length > draft.text.length)) {
      refuse('A span reaches past the end of the text.', 'Count in UTF-16 units.');
    }
    const said: Draft = { author: this.directory.nameOf(user), ...draft };
    if (original) said.topicId = topicId;
    if (thread.group) said.user = user;
    const message = this.threads.recordInbound(thread, said);
    this.usePrompt(thread, user, message);
    return message;
  }

  edit(thread: Thread, user: string, message: Message, text: string): void {
    this.requireMayWrite(thread, user, 'send_messages');
    const hasText = !message.media || message.media.file || message.media.url;
    if (message.role !== 'user' || senderOf(thread, message) !== user || message.service || !hasText) {
      refuse('That message cannot be edited.', 'Edit one of the user’s own texts or captions.');
    }
    // An update that is still queued must show the message as it was.
    const { text: old, spans, isTextless, editedAt, revisions: earlier = [] } = message;
    const revisions = [...earlier, { text: old, spans, isTextless, editedAt }];
    const event: UserEvent = { kind: 'edit', messageId: message.id, revision: revisions.length };
    this.threads.edit(message, { text, spans: [], revisions }, [
      ...this.deliveries.enqueue(thread, [event], message),
      ...this.threads.note(thread, user, { kind: 'edit', messageId: message.id }),
    ]);
  }

  /** Deleting the bot's message in a private chat only hides it, so the bot is never told of that. */
  delete(thread: Thread, user: string, message: Message): void {
    const isOwn = message.role === 'user' && senderOf(thread, message) === user;
    if (thread.group && !isOwn && !hasRight(this.requirePresent(thread, user), 'delete_messages')) {
      refuse(
        'Only an administrator can delete someone else’s message.',
        'Act as one who has the right delete_messages.',
      );
    }
    const isTold =
      rulesOf(this.platforms, thread.platform).tellsOfDeletions &&
      (isOwn || thread.group) &&
      !message.service;
    const events: UserEvent[] = isTold ? [{ kind: 'deletion', messageId: message.id, user }] : [];
    this.threads.amend(message, { isDeleted: true }, [
      ...this.deliveries.enqueue(thread, events, message),
      ...this.threads.note(thread, user, { kind: 'delete', messageId: message.id }),
    ]);
  }

  react(thread: Thread, user: string, message: Message, emoji?: string): void {
    const membership = this.requirePresent(thread, user);
    if (!isAdmin(membership) && !isAllowed(thread, membership, 'react_to_messages'))
      refuse(`${user} may not react here.`, 'Lift the restriction first.');
    const { reactions } = rulesOf(this.platforms, thread.platform);
    const to = reactions ? emoji?.replaceAll('\uFE0F', '') : emoji;
    if (to && reactions?.has(to) === false)
      refuse(`${thread.platform} has no reaction ${emoji}.`, 'Use one such as 👍, 🔥 or 🎉.');
    const from = message.reactions?.find((reaction) => reaction.user === user)?.emoji;
    if (from === to) return;
    const event: UserEvent = { kind: 'reaction', messageId: message.id, user, from, to };
    this.threads.react(message, to, user, [
      ...this.deliveries.enqueue(thread, [event], message),
      ...this.threads.note(thread, user, { kind: 'react', messageId: message.id, emoji: to }),
    ]);
  }

  /** `button` is its data or its text. Gives the id that the bot's answer will carry. */
  press(thread: Thread, user: string, message: Message, button: string): string {
    this.requirePresent(thread, user);
    const buttons = message.buttons?.flat() ?? [];
    const { data, text: label } =
      buttons.find((other) => other.data === button) ??
      buttons.find((other) => other.text === button) ??
      refuse(
        `The message has no button "${button}".`,
        `It has: ${buttons.map(({ text }) => text).join(', ') || 'none'}.`,
      );
    if (data === undefined)
      return refuse(`"${button}" sends nothing to the bot.`, 'Press a button that has data.');
    const id = newQueryId();
    if (rulesOf(this.platforms, thread.platform).pressIsReply) {
      this.say(thread, user, { text: label, replyTo: message.id, pressed: data });
      // No answer will come for the press itself.
      this.ledger.events.emit({ type: 'toast', threadId: thread.id, pressId: id, isAlert: false });
      return id;
    }
    this.tell(
      thread,
      [{ kind: 'press', messageId: message.id, user, id, data }],
      message,
      ...this.threads.note(thread, user, { kind: 'press', messageId: message.id, label, data }),
    );
    return id;
  }

  /** No options takes the vote back. */
  vote(thread: Thread, user: string, message: Message, chosen: number[]): void {
    this.requirePresent(thread, user);
    const poll = message.poll ?? refuse('That message is not a poll.', 'Use the id of one.');
    const options = [...new Set(chosen)].toSorted((a, b) => a - b);
    if (poll.isClosed || (poll.closesAt ?? Infinity) <= this.ledger.now())
      refuse('The poll is closed.', 'Ask the bot for another.');
    if (options.some((index) => !poll.options[index]))
      refuse('The poll has no such option.', 'Count its options from 0.');
    if (options.length > 1 && !poll.allowsMultiple)
      refuse('The poll takes one answer.', 'Choose one option.');
    if (!poll.allowsRevoting && poll.options.some(({ voters }) => voters.includes(user))) {
      refuse('A vote in this poll cannot be changed.', 'Vote as another user.');
    }
    const counted = poll.options.map(({ text, voters }, index) => ({
      text,
      voters: [...voters.filter((voter) => voter !== user), ...(options.includes(index) ? [user] : [])],
    }));
    const messageId = message.id;
    const events: UserEvent[] = [
      { kind: 'tally', messageId },
      { kind: 'vote', messageId, user, options },
    ];
    this.tell(
      thread,
      events,
      message,
      {
        type: 'amend-message',
        id: messageId,
        fields: { poll: { ...poll, options: counted } },
      },
      ...this.threads.note(thread, user, { kind: 'vote', messageId, options }),
    );
  }

  /** It holds for every thread on the account. */
  setBlocked(thread: Thread, isBlocked: boolean): void {
    if (thread.group) refuse('A bot cannot be blocked in a group.', 'Remove it from the group.');
    if (Boolean(thread.isBlocked) === isBlocked) return;
    const states: [Membership, Membership] = [{ status: 'member' }, { status: 'kicked' }];
    const [from, to] = isBlocked ? states : [states[1], states[0]];
    const changes = this.threads
      .sharingAccount(thread)
      .map(({ id }): Change => ({ type: 'amend-thread', id, fields: { isBlocked } }));
    const marker = this.ledger.marker({ kind: isBlocked ? 'blocked' : 'unblocked', threadId: thread.id });
    this.tell(thread, [{ kind: 'membership', by: thread.user, from, to }], undefined, ...changes, marker);
  }

  requirePresent(thread: Thread, user: string): Membership {
    const stored = thread.group
      ? memberOf(thread, user)
      : thread.user === user && { status: 'member' as const };
    const membership = stored && standing<Membership>(stored, this.ledger.now());
    return membership && isPresent(membership)
      ? membership
      : refuse(`${user} is not in this chat.`, 'Act as one of its members.');
  }

  /** `send_media` stands for any kind of file, for a caller that does not know the kind yet. */
  requireMayWrite(thread: Thread, user: string, permission: string): void {
    const membership = this.requirePresent(thread, user);
    if (thread.isBlocked) refuse(`${user} has blocked the bot.`, 'Unblock it first.');
    const enough = permission === 'send_media' ? Object.values(FILE_PERMISSIONS) : [permission];
    if (!isAdmin(membership) && !enough.some((name) => isAllowed(thread, membership, name)))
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

  private tell(thread: Thread, events: UserEvent[], message?: Message, ...changes: Change[]): void {
    this.ledger.commit(...changes, ...this.deliveries.enqueue(thread, events, message));
  }
}
