import { Accounts, type Directory } from './accounts.ts';
import { MAX_ACTS_PER_MESSAGE, type ActDetails } from './acts.ts';
import type { Change } from './changes.ts';
import type { Clock } from './clock.ts';
import type { Deliveries } from './deliveries.ts';
import { fail, refuse } from './errors.ts';
import { requireForm } from './forms.ts';
import type { Group } from './group.ts';
import type { Ledger } from './ledger.ts';
import { isPrivate } from './membership.ts';
import { putFields, type Fields } from './message-fields.ts';
import { labelOf } from './message-text.ts';
import type { Message } from './message.ts';
import type { Inbox, Thread } from './model.ts';
import { rulesOf, type Platforms } from './platform.ts';
import { withoutTokens } from './secrets.ts';
import type { Transcripts } from './transcripts.ts';

export type Draft = Omit<Message, 'id' | 'threadId' | 'role' | 'timestamp' | 'delivery'>;

/** Threads on one pinned account are one chat to the platform. */
export const isSameChat = (one: Thread, other: Thread) =>
  one.account === other.account && one.bot === other.bot && one.platform === other.platform;

/** Opens threads and records both sides of them. */
export class Threads {
  private readonly accounts: Accounts;

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly deliveries: Deliveries,
    private readonly transcripts: Transcripts,
    private readonly platforms: Platforms,
    private readonly directory: Directory,
  ) {
    this.accounts = new Accounts(ledger);
  }

  /**
   * New chat: a private thread on an account that the bot has had no private chat with, unless the user's is
   * pinned. Someone who has met only other bots, or this one only in groups, has no chat to leave, and keeps theirs.
   */
  mint(inbox: Inbox, user: string): Thread {
    const unopened = this.accounts.unopenedThread(inbox, user);
    return unopened && this.fitsPin(unopened) ? this.enter(unopened) : this.openPrivate(inbox, user);
  }

  /** The user's present chat with a bot, empty or not. `preferredId` names another of theirs to stay in. */
  present(inbox: Inbox, user: string, preferredId = ''): Thread {
    const preferred = this.ledger.state.threads.get(preferredId);
    const isTheirs =
      preferred?.user === user &&
      !preferred.group &&
      preferred.bot === inbox.bot &&
      preferred.platform === inbox.platform &&
      this.fitsPin(preferred);
    const thread = isTheirs ? preferred : this.findPresent(inbox, user);
    return thread ? this.enter(thread) : this.openPrivate(inbox, user);
  }

  /** The account with which a user joins a group: that of their private chat, so the bot knows them in both. */
  accountFor(inbox: Inbox, user: string): string {
    return (this.findPresent(inbox, user) ?? this.openPrivate(inbox, user, { isUnopened: true })).account;
  }

  /** A private thread on an account that the caller names. */
  mintOn(inbox: Inbox, user: string, account: string): Thread {
    return this.open(inbox, { user, account, pinned: true });
  }

  mintGroup(inbox: Inbox, creator: string, address: string, group: Group): Thread {
    return this.open(inbox, { user: creator, account: address, pinned: false, group });
  }

  get(id: string): Thread {
    return (
      this.ledger.state.threads.get(id) ??
      fail('unknown_thread', `There is no thread ${id}.`, 'Start a new chat, or mint a thread.')
    );
  }

  isKnown(id: string): boolean {
    const { state } = this.ledger;
    return state.threads.has(id) && state.history(id).length > 0;
  }

  /** The threads that are one chat to the platform, this one included. */
  sharingAccount(thread: Thread): Thread[] {
    return thread.pinned ? this.ledger.state.threadsOn(thread, thread.account) : [thread];
  }

  /** A message of this thread. A deleted one, or another thread's, is as good as none. */
  message(thread: Thread, id: number): Message {
    const message = this.ledger.state.findMessage(id);
    if (message?.threadId === thread.id && !message.isDeleted) return message;
    return fail('unknown_message', `This thread has no message ${id}.`, 'Use an id from its history.');
  }

  /** Records what the user said and queues it for the bot, in one step. */
  recordInbound(thread: Thread, draft: Draft): Message {
    const userKey = this.directory.hasHandler(thread.bot)
      ? undefined
      : this.directory.userKeyOf(draft.user ?? thread.user);
    return this.record(thread, this.compose(thread, 'user', draft, userKey), true);
  }

  /** Every send by a bot passes through here, whatever its platform. */
  recordOutbound(thread: Thread, draft: Draft): Message {
    // In a group, only a reply is said to anyone in particular.
    const hearer =
      draft.visibleTo ??
      (isPrivate(thread) ? thread.user : this.ledger.state.findMessage(draft.replyTo ?? 0)?.user);
    const userKey = hearer === undefined ? null : this.directory.userKeyOf(hearer);
    return this.record(thread, this.compose(thread, 'assistant', draft, userKey), false);
  }

  /** Something typed on the phone that the bot's account is on. The platform passes it on to the bot. */
  recordEcho(thread: Thread, draft: Draft): Message {
    if (!rulesOf(this.platforms, thread.platform).echoesOwnMessages) {
      refuse(`A bot on ${thread.platform} never gets its own messages.`, 'Leave out "fromBot".');
    }
    return this.record(thread, this.compose(thread, 'assistant', { ...draft, userKey: null }), true);
  }

  /** A line such as "Lin joined", caused by a user or else by the bot. The bot is told of it too. */
  recordService(
    thread: Thread,
    draft: Omit<Draft, 'author'> & Required<Pick<Draft, 'service'>>,
    by?: string,
    along: Change[] = [],
  ): Message {
    const author = by === undefined ? thread.bot : this.directory.nameOf(by);
    const role = by === undefined ? 'assistant' : 'user';
    return this.record(
      thread,
      this.compose(thread, role, { ...draft, author, user: by, userKey: null }),
      true,
      along,
    );
  }

  /** A message that a raw payload holds. The bot gets the payload, and not this. */
  recordStandIn(thread: Thread, role: Message['role'], draft: Draft): Message {
    const standIn = { ...draft, isStandIn: true, sentAt: this.clock.now() };
    return this.record(thread, this.compose(thread, role, standIn, null), false);
  }

  /** Changes fields of a message. To remove one, give it an empty value: undefined is not stored. */
  amend(message: Message, fields: Fields, along: Change[] = []): void {
    this.ledger.commit({ type: 'amend-message', id: message.id, fields: putFields({}, fields) }, ...along);
  }

  /** The same for a change that the other side sees as an edit. Give `text` whenever the media changes. */
  edit(message: Message, fields: Fields, along: Change[] = []): void {
    const { text, media = message.media, isRich = message.isRich } = fields;
    const wording =
      text === undefined
        ? {}
        : {
            isTextless: false,
            ...this.wordingOf(this.get(message.threadId), { ...message, text, media, isRich }),
          };
    const edited = putFields({}, { ...fields, ...wording, editedAt: this.clock.now() });
    this.amend(message, edited, [...along, ...this.transcripts.retranscribe({ ...message, ...edited })]);
  }

  /** Sets the reaction of a user, or without one the bot's. No emoji takes it back. `along` tells the bot. */
  react(message: Message, emoji: string | undefined, user?: string, along: Change[] = []): void {
    const others = (message.reactions ?? []).filter((reaction) => reaction.user !== user);
    const isWithheld = user !== undefined && !along.some(({ type }) => type === 'enqueue');
    const mark = isWithheld && { isWithheld };
    this.amend(message, { reactions: emoji ? [...others, { emoji, user, ...mark }] : others }, along);
  }

  /** What keeps a note of a user's act, to be committed with it. */
  note({ id }: Thread, details: ActDetails, place = this.ledger.place()): Change[] {
    const { state } = this.ledger;
    const newest = state.history(id).at(-1);
    const earlier = newest?.acts ?? [];
    if (!newest || earlier.length >= MAX_ACTS_PER_MESSAGE) return [];
    const act = { ...withoutTokens(details), ...place };
    return [{ type: 'amend-message', id: newest.id, fields: { acts: [...earlier, act] } }];
  }

  /** Ends the session, by default after the newest message, and keeps the record. */
  reset({ id }: Thread, botWasTold: boolean, after = this.ledger.state.lastMessageId): void {
    this.ledger.commit(
      {
        type: 'amend-thread',
        id,
        fields: { resets: [...this.get(id).resets, after].toSorted((a, b) => a - b) },
      },
      this.ledger.marker({ kind: 'reset', threadId: id, botWasTold }),
    );
  }

  private findPresent(inbox: Inbox, user: string): Thread | undefined {
    return this.accounts.presentThread(inbox, user, this.directory.pinnedAccountOf(user, inbox.platform));
  }

  /** False once the config has pinned the user to another account. */
  private fitsPin({ user, platform, account }: Thread): boolean {
    return account === (this.directory.pinnedAccountOf(user, platform) ?? account);
  }

  private enter(thread: Thread): Thread {
    if (thread.isUnopened)
      this.ledger.commit({ type: 'amend-thread', id: thread.id, fields: { isUnopened: false } });
    return thread;
  }

  private openPrivate(inbox: Inbox, user: string, fields?: Pick<Thread, 'isUnopened'>): Thread {
    const unpinned = this.accounts.accountNewTo(inbox, user) ?? this.unusedAccount(inbox);
    const pinned = this.directory.pinnedAccountOf(user, inbox.platform);
    const isBlocked =
      pinned === undefined ? undefined : this.ledger.state.currentThread(inbox, pinned)?.isBlocked;
    const account = pinned ?? unpinned;
    const rewoundAt = this.accounts.presentThread(inbox, user)?.rewoundAt;
    return this.open(inbox, { user, account, pinned: pinned !== undefined, isBlocked, rewoundAt, ...fields });
  }

  private open(
    { bot, platform }: Inbox,
    fields: Pick<Thread, 'user' | 'account' | 'pinned'> & Partial<Thread>,
  ): Thread {
    const [createdAt, markersAfter] = [this.clock.now(), this.ledger.state.lastMarkerId];
    const thread = {
      id: crypto.randomUUID(),
      bot,
      platform,
      ...fields,
      createdAt,
      markersAfter,
      resets: [],
    };
    this.ledger.commit({ type: 'thread', thread });
    return this.get(thread.id);
  }

  private record(thread: Thread, message: Message, isForBot: boolean, along: Change[] = []): Message {
    const disappearingMs = thread.settings?.disappearingMs;
    // A phone follows the chat's timer by itself, and a bot only if it asks to.
    if (disappearingMs && isForBot && !message.service && message.form !== 'status')
      message.disappearingMs = disappearingMs;
    const queued = isForBot
      ? this.deliveries.enqueue(thread, [{ kind: 'message', messageId: message.id }], message)
      : [];
    if (isForBot) message.delivery = queued.length > 0 ? 'queued' : 'withheld';
    this.ledger.commit(
      ...along,
      { type: 'message', message },
      ...queued,
      ...this.transcripts.transcribe(thread, message),
    );
    return message;
  }

  private unusedAccount(inbox: Inbox): string {
    const account = rulesOf(this.platforms, inbox.platform).newAccount();
    return this.ledger.state.currentThread(inbox, account) ? this.unusedAccount(inbox) : account;
  }

  private compose(thread: Thread, role: Message['role'], draft: Draft, userKey?: string | null): Message {
    const { state } = this.ledger;
    const previous = state.history(this.get(thread.id).id).at(-1)?.timestamp ?? 0;
    const rules = rulesOf(this.platforms, thread.platform);
    const id = rules.nextMessageId?.(thread) ?? state.lastMessageId + 1;
    // No two are equal in a thread, so paging by date can neither skip nor repeat a message.
    const timestamp = Math.max(Math.min(draft.sentAt ?? Infinity, this.clock.now()), previous + 1);
    const platformId = draft.platformId ?? rules.newMessageId?.(id);
    const message: Message = { id, threadId: thread.id, role, author: '', text: '', timestamp };
    // A status update is said to nobody, so it is in no transcript.
    if (draft.form === 'status') message.userKey = null;
    else if (userKey !== undefined) message.userKey = userKey;
    if (platformId !== undefined) message.platformId = platformId;
    return putFields(putFields(message, draft), this.wordingOf(thread, draft));
  }

  /** Throws for what the platform would not carry. One with `sentAt` it has carried already, and a rich one has limits of its own. */
  wordingOf(
    { platform, group }: Thread,
    { text, media, sentAt, form, isRich }: Pick<Draft, 'text' | 'media' | 'sentAt' | 'form' | 'isRich'>,
  ): Pick<Draft, 'text' | 'isTextless' | 'spans'> {
    if (form && !rulesOf(this.platforms, platform).hasForms)
      refuse(`A message on ${platform} has no form.`, 'Leave out "form".');
    if (form) requireForm(form, media, group?.kind);
    if (text.trim() === '') {
      return media
        ? { text: labelOf(media), isTextless: true }
        : refuse('The message is empty.', 'Send some text.');
    }
    const rules = rulesOf(this.platforms, platform);
    const [what, limit] = media ? ['caption', rules.maxCaptionLength] : ['message', rules.maxTextLength];
    if (sentAt !== undefined || isRich || text.length <= limit || [...text].length <= limit)
      return rules.findSpans ? { text, spans: rules.findSpans(text) } : { text };
    return refuse(`A ${what} on ${platform} holds at most ${limit} characters.`, 'Send it in parts.');
  }
}
