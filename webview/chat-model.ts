import type { StreamEvent } from '../gateway/api/client.ts';
import { endOutage } from '../gateway/api/outage.ts';
import { fail, problemOf } from '../gateway/core/errors.ts';
import { Emitter } from '../gateway/core/events.ts';
import { changesFrom } from './chat-events.ts';
import { actorOf, NO_THREAD, type ChatState } from './chat-state.ts';
import type { ChatTarget } from './chat-target.ts';
import type { Host } from './host.ts';
import { MAX_PAGE_SIZE, PAGE_SIZE, windowOf } from './message-window.ts';
import { Outbox } from './outbox.ts';

const BOT_DRAFT_MS = 30_000;
/** However fast the gateway's events come, they are drawn no more often than this. */
const REDRAW_GAP_MS = 50;

/** One chat: which thread it shows, kept in step with the gateway. */
export class ChatModel {
  readonly changes = new Emitter<void>();
  /** Text for the composer to take. */
  readonly prefills = new Emitter<string>();
  readonly focusRequests = new Emitter<void>();
  readonly outbox: Outbox;
  readonly dispose: () => void;
  state: ChatState;
  /** Loads, sends and events run one at a time, so messages keep their order and none misses a page. */
  private work: Promise<unknown> = Promise.resolve();
  private isMinting = false;
  private redrawGap?: { hasNews: boolean };
  private readonly timers = new Map<keyof ChatState, ReturnType<typeof setTimeout>>();

  constructor(
    readonly host: Host,
    readonly target: ChatTarget,
  ) {
    const { speaker, topicId } = host.readDraft(target);
    this.state = { ...NO_THREAD, users: [], clockOffsetMs: 0, faults: [], rules: [], speaker, topicId };
    this.outbox = new Outbox(host, target);
    this.outbox.changes.subscribe(() => this.changes.emit());
    this.dispose = host.subscribe((event) => void this.enqueue(() => this.onEvent(event)));
  }

  /** Shows the remembered thread if it still exists, or else the user's present one. A failed check discards nothing. */
  open(remembered: string | undefined): Promise<void> {
    return this.load(async () => {
      const { groupId } = this.target;
      const wanted = groupId ?? remembered;
      if (wanted !== this.state.threadId) this.set({ ...NO_THREAD, threadId: wanted });
      if (groupId) return this.show(groupId);
      // One that holds messages stays readable after its bot or its user has left the config.
      const isKnown = wanted && (await this.host.client('checkThread', { id: wanted })).known;
      return isKnown ? this.show(wanted) : this.enter('openThread', wanted);
    });
  }

  reload(): Promise<void> {
    const { thread, threadId } = this.state;
    return thread ? this.load(() => this.show(thread.id)) : this.open(threadId);
  }

  async newChat(): Promise<void> {
    if (this.isMinting) return;
    this.isMinting = true;
    void this.enqueue(async () => this.outbox.recover(this.state.recent));
    await this.enqueue(() => this.attempt(() => this.enter('mintThread').then(() => this.describeParties())));
    this.isMinting = false;
  }

  readonly focusComposer = (): void => this.focusRequests.emit();

  /** Gives a click handler that acts, and hands the focus back to the composer. */
  thenFocus(action: () => unknown): () => void {
    return () => {
      action();
      this.focusComposer();
    };
  }

  /** Chooses who speaks in a group, and in which topic. */
  speak(choice: Pick<ChatState, 'speaker' | 'topicId'>): void {
    this.host.saveDraft(this.target, choice);
    const actor = actorOf(this.state);
    this.set(choice);
    if (actorOf(this.state) !== actor) this.set({ editing: undefined, senderChat: undefined });
    void this.enqueue(() => this.readCommands());
  }

  /** Goes on in the supergroup that the group in view has become. */
  followUpgrade(): Promise<void> {
    return this.load(async () => {
      const next = this.state.thread?.group?.upgradedTo;
      if (next) await this.show(next.threadId);
    });
  }

  /** Shows another thread of the same parties, as the old and the new one of a rewind are. */
  goTo(threadId: string): Promise<void> {
    return this.load(() => this.show(threadId));
  }

  reset(keepHistory = true): Promise<boolean> {
    return this.inThread((id) => this.host.client('resetThread', { id, keepHistory }));
  }

  stopTurn(): Promise<boolean> {
    return this.inThread((id) => this.host.client('stopTurn', { id }));
  }

  get botUsername(): string | undefined {
    return this.state.bot?.usernames[this.target.platform];
  }

  get isBotWorking(): boolean {
    const { bot, recent, gatewayProblem } = this.state;
    return !gatewayProblem && bot?.state === 'running' && recent.some(({ turn }) => turn === 'running');
  }

  startBot(afterPassing?: string): Promise<boolean> {
    return this.attempt(async () => {
      await endOutage(this.host.client, this.target.bot, afterPassing);
    });
  }

  /** Runs something that the user asked for, and shows why if it fails. */
  async attempt(action: () => Promise<unknown>): Promise<boolean> {
    this.set({ actionProblem: undefined });
    try {
      await action();
      return true;
    } catch (error) {
      const problem = problemOf(error);
      // The bot's own banner already explains a failed start.
      if (problem.code !== 'bot_failed') this.set({ actionProblem: problem });
      return false;
    }
  }

  /** The same, in turn with the thread's events: an answer to the action is handled after it. */
  inThread(action: (id: string) => Promise<unknown>): Promise<boolean> {
    return this.enqueue(async () => {
      const { threadId } = this.state;
      return threadId !== undefined && this.attempt(() => action(threadId));
    });
  }

  set(changed: Partial<ChatState>): void {
    this.state = { ...this.state, ...changed };
    this.changes.emit();
  }

  /** Like `set`, for what comes unasked. The first of a burst shows at once, and the rest in batches. */
  private take(changed: Partial<ChatState>): void {
    this.state = { ...this.state, ...changed };
    if (this.redrawGap) return void (this.redrawGap.hasNews = true);
    const gap = (this.redrawGap = { hasNews: false });
    this.changes.emit();
    // The gap begins after the drawing, so that a slow machine still has time left for the user.
    queueMicrotask(() =>
      setTimeout(() => {
        this.redrawGap = undefined;
        if (gap.hasNews) this.take({});
      }, REDRAW_GAP_MS),
    );
  }

  private load(task: () => Promise<void>): Promise<void> {
    return this.enqueue(async () => {
      try {
        await task();
        await this.describeParties();
        this.set({ loadProblem: undefined });
      } catch (error) {
        this.set({ loadProblem: problemOf(error) });
      }
      this.outbox.recover(this.state.recent);
    });
  }

  private async enter(operation: 'openThread' | 'mintThread', preferredId?: string): Promise<void> {
    if (this.target.groupId) {
      this.set(NO_THREAD);
      fail('unknown_thread', 'The group no longer exists.', 'Create another.');
    }
    await this.show((await this.host.client(operation, { ...this.target, preferredId })).threadId);
  }

  private async show(id: string): Promise<void> {
    const isShown = id === this.state.thread?.id;
    const { messages, hasLater } = isShown ? this.state.shown : NO_THREAD.shown;
    const limit = Math.min(MAX_PAGE_SIZE, Math.max(PAGE_SIZE, messages.length));
    try {
      const page = await this.host.client('readMessages', { id, limit });
      const { thread, messages: recent } = page;
      // Reading a thread again keeps the reader's place, however far back it is.
      const last = hasLater ? messages.at(-1) : undefined;
      const past = last && (await this.host.client('readMessages', { id, limit, offset_id: last.id + 1 }));
      const shown = past?.messages.length ? windowOf(past, true) : windowOf(page);
      const { reply } = this.host.readDraft(this.target);
      const replyTo = reply?.threadId === id ? reply.messageId : undefined;
      this.set({
        ...(!isShown && { ...NO_THREAD, replyTo }),
        thread,
        recent,
        shown,
        quoted: [],
        threadId: id,
        loadProblem: undefined,
      });
      this.host.rememberThread(this.target, id);
    } catch (error) {
      if (problemOf(error).code !== 'unknown_thread') throw error;
      await this.enter('openThread');
    }
  }

  private async describeParties(): Promise<void> {
    const [{ bots }, { users }] = await Promise.all([
      this.host.client('listBots', {}),
      this.host.client('listUsers', {}),
      this.readCommands(),
      this.readConditions(),
    ]);
    this.set({ bot: bots.find(({ name }) => name === this.target.bot) ?? null, users });
  }

  private async readConditions(): Promise<void> {
    const [{ clockOffsetMs }, { faults }, { rules }, { rewind }] = await Promise.all([
      this.host.client('getGateway', {}),
      this.host.client('listFaults', {}),
      this.host.client('listRules', {}),
      this.host.client('getRewind', {}),
    ]);
    this.set({ clockOffsetMs, faults, rules, rewind });
  }

  /** The chat works without its menu, so a failure only leaves the old one. */
  private async readCommands(): Promise<void> {
    const { thread } = this.state;
    if (!thread) return;
    await this.host.client('listCommands', { id: thread.id, user: actorOf(this.state) }).then(
      ({ commands, app }) => this.set({ commands, menuApp: app }),
      () => {},
    );
  }

  private async onEvent(event: StreamEvent): Promise<void> {
    const before = this.state.rewind;
    const changes = changesFrom(event, this.state);
    if (changes) this.take(changes);
    const isHere = 'threadId' in event && event.threadId === this.state.threadId;
    switch (event.type) {
      case 'connected':
        this.set({ gatewayProblem: undefined, actionProblem: undefined });
        return void this.reload();
      case 'config':
        this.set({ actionProblem: undefined });
        return void this.reload();
      case 'resync':
      case 'erased':
        return void this.reload();
      case 'rewind':
        return this.followRewind(before);
      case 'clock':
        return this.take({ clockOffsetMs: event.offsetMs });
      case 'typing':
        return isHere ? this.showBriefly('activity', event.action, event.durationMs) : undefined;
      case 'draft':
        return isHere ? this.showBriefly('botDraft', event.text, BOT_DRAFT_MS) : undefined;
      case 'commands':
        return event.bot === this.target.bot ? this.readCommands() : undefined;
      case 'thread-changed':
        // A member who left stays replaced when they come back, and an administrator may have another menu.
        return changes?.thread?.group && this.speak({ speaker: actorOf(this.state) });
      default:
        return undefined;
    }
  }

  /** The chat goes over to the new thread as soon as there is one, and ends in the topic of the replayed message. */
  private followRewind(before: ChatState['rewind']): void {
    const { rewind, threadId, recent, thread } = this.state;
    if (!rewind?.threadId) return;
    if (rewind.from.threadId === threadId && rewind.threadId !== before?.threadId)
      void this.goTo(rewind.threadId);
    if (rewind.threadId === threadId && rewind.state !== 'running' && thread?.group?.topics)
      this.speak({ topicId: recent.findLast(({ role }) => role === 'user')?.topicId });
  }

  private showBriefly(field: 'activity' | 'botDraft', value: string, durationMs: number): void {
    clearTimeout(this.timers.get(field));
    this.take({ [field]: durationMs > 0 ? value : undefined });
    this.timers.set(
      field,
      setTimeout(() => this.set({ [field]: undefined }), durationMs),
    );
  }

  enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.work.then(task);
    this.work = result.catch(() => {});
    return result;
  }
}
