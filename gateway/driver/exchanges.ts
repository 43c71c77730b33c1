import type { GatewayEvent } from '../api/events.ts';
import type { Message } from '../core/message.ts';
import type { Call } from '../network/traffic/schema.ts';
import { isFromBot, type Chat } from './chat-log.ts';
import { Exchange, type Activity } from './exchange.ts';
import { wordingOf, type UnpromptedMessages } from './unprompted.ts';

/** Puts all that the bot does down to the exchange that caused it, and knows when the wire was last busy. */
export class Exchanges {
  readonly all: Exchange[] = [];
  /** Counts the bot's starts. */
  run = 0;
  /** When the driver last acted, or the bot last did something that it was prompted to. */
  activeAt = 0;
  /** When it last sent anything at all. */
  heardAt = 0;
  /** It has been handed the same message twice since the last step, so it is not about to confirm it. */
  isRedelivering = false;
  private faultsChangedAt = 0;
  private readonly current = new Map<string, Exchange>();
  /** By thread: what the bot has sent since it was last given a cause to. */
  private readonly sinceCause = new Map<string, Activity[]>();
  private readonly typingUntil = new Map<string, number>();
  /** The newest version of each of the bot's messages. `trim` is its buttons and its media. */
  private readonly sent = new Map<
    number,
    { text: string; trim: string; activity: Pick<Activity, 'isUnprompted'> }
  >();
  /** By message: whether it is deleted or pinned, and the bot's reactions to it. */
  private readonly marks = new Map<number, string>();
  private readonly delivered = new Set<number>();
  private readonly speakers = new Set<string>();

  constructor(
    readonly unprompted: UnpromptedMessages,
    private readonly userNameIn: (threadId: string) => string,
    private readonly isIgnored: (message: Message) => boolean,
  ) {}

  /** When the last sign of typing runs out. */
  get typingEndsAt(): number {
    return [...this.typingUntil.values()].reduce((a, b) => Math.max(a, b), 0);
  }

  latestIn({ id }: Chat): Exchange | undefined {
    return this.current.get(id);
  }

  open(chat: Chat, text: string): Exchange {
    const exchange = new Exchange(chat, text, this.run, this.speakers.has(chat.user));
    exchange.hasBacklog = this.latestIn(chat)?.isAnswered === false;
    this.speakers.add(chat.user);
    this.current.set(chat.id, exchange);
    this.all.push(exchange);
    return exchange;
  }

  /** The driver has acted in a chat, or without one on the bot. */
  onAction(chat?: Chat): void {
    if (chat) this.sinceCause.delete(chat.id);
    else this.sinceCause.clear();
    this.delivered.clear();
    this.isRedelivering = false;
    this.activeAt = Date.now();
  }

  onEvent(event: GatewayEvent): void {
    switch (event.type) {
      case 'bot':
        if (event.state === 'starting') this.run++;
        this.activeAt = Date.now();
        return;
      case 'output':
        return this.all.at(-1)?.thrown.onOutput(event.line);
      case 'faults':
        this.faultsChangedAt = Date.now();
        return;
      case 'toast':
        this.activeAt = Date.now();
        return this.onToast(event.threadId, event.text ?? event.url);
      case 'typing':
        return this.onTyping(event.threadId, event.durationMs);
      case 'draft':
        return void this.hear(event.threadId, event.text, undefined, false);
      case 'message':
      case 'message-changed':
        return this.onMessage(event.message, event.type === 'message');
      case 'call':
        return this.onCall(event.call);
    }
  }

  private onToast(threadId: string, notice: string | undefined): void {
    const exchange = this.current.get(threadId);
    if (!exchange) return;
    exchange.isPressAnswered = true;
    exchange.notice ||= notice;
  }

  private onTyping(threadId: string, durationMs: number): void {
    this.typingUntil.set(threadId, Date.now() + durationMs);
    const exchange = this.current.get(threadId);
    if (exchange && durationMs > 0) exchange.sawTyping = true;
  }

  private onMessage(message: Message, isNew: boolean): void {
    const { id, threadId, text } = message;
    const [exchange, old] = [this.current.get(threadId), this.sent.get(id)];
    const trim = JSON.stringify([message.buttons, message.media]);
    const marks = JSON.stringify([
      message.isDeleted,
      message.isPinned,
      ...(message.reactions ?? []).filter(({ user }) => !user),
    ]);
    if (exchange && !isNew && marks !== this.marks.get(id)) exchange.hasChangedChat = true;
    this.marks.set(id, marks);
    if (isNew ? isFromBot(message) : old) {
      const isIgnored = this.isIgnored(message);
      if (old?.text !== text || old.trim !== trim)
        this.sent.set(id, {
          text,
          trim,
          activity: isIgnored ? { isUnprompted: true } : this.hear(threadId, text, message, isNew),
        });
    } else if (exchange && message.role === 'user') {
      if (isNew) exchange.message ??= message;
      exchange.wasRead ||= exchange.message?.id === id && message.delivery === 'read';
    }
  }

  private hear(threadId: string, text: string, message: Message | undefined, isNew: boolean): Activity {
    const at = Date.now();
    // Neither what typing announced nor what a fault held back would be mistaken for the end of an answer.
    const pauseMs = this.typingEndsAt > at ? 0 : at - Math.max(this.activeAt, this.faultsChangedAt);
    const wording = wordingOf(text, this.userNameIn(threadId));
    const activity: Activity = { message, isNew, wording, at, run: this.run, pauseMs };
    const [exchange, earlier] = [this.current.get(threadId), this.sinceCause.get(threadId) ?? []];
    // A bot may greet a known user whenever it starts.
    if (!exchange && this.run === 1) this.unprompted.mark(activity);
    if (exchange) this.unprompted.judge(activity, exchange, earlier);
    exchange?.heard.push(activity);
    earlier.push(activity);
    this.sinceCause.set(threadId, earlier);
    if (isNew) this.typingUntil.delete(threadId);
    this.heardAt = at;
    if (!activity.isUnprompted) this.activeAt = at;
    return activity;
  }

  private onCall(call: Call): void {
    const { direction, method, state, threadIds, messageIds } = call;
    // A call to a model is work on an answer, but no call to another service is part of an exchange.
    if (call.service === 'model' && threadIds.length > 0) this.activeAt = Date.now();
    for (const threadId of call.service === 'model' ? threadIds : []) {
      const exchange = this.current.get(threadId);
      if (exchange) exchange.hasCalledModel = true;
    }
    if (!call.platform) return;
    const isUnprompted = (id: number) => this.sent.get(id)?.activity.isUnprompted;
    // Polls and pings concern no chat, and a status follows whatever is sent.
    if (method === 'status' || (direction === 'from-bot' && messageIds.some(isUnprompted))) return;
    for (const threadId of threadIds) this.current.get(threadId)?.calls.set(call.id, call);
    if (direction === 'to-bot' && state !== 'held') {
      const isRepeat = messageIds.some((id) => this.delivered.has(id));
      for (const id of messageIds) this.delivered.add(id);
      for (const threadId of isRepeat ? threadIds : []) this.sinceCause.delete(threadId);
      this.isRedelivering ||= isRepeat;
      if (isRepeat) return;
    }
    if (threadIds.length > 0) this.activeAt = Date.now();
  }
}
