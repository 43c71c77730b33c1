import type { GatewayEvent } from '../../api/events.ts';
import type { Problem } from '../../core/errors.ts';
import { Emitter } from '../../core/events.ts';
import type { Message } from '../../core/message.ts';
import type { Call } from '../../testing/traffic/schema.ts';
import { NAMES } from './cast.ts';
import type { Chat, Exchange } from './exchange.ts';
import { BotExited } from './outcome.ts';

/** Follows the gateway's events, puts each down to its exchange, and wakes whoever waits on them. */
export class Watch {
  readonly chats = new Map<string, Chat>();
  /** Counts the bot's starts. */
  run = 0;
  /** Set when the bot ends of its own accord, until the check starts it again. */
  exit?: Problem;
  /** When the bot last came up, in real time. */
  connectedAt = 0;
  lastActivityAt = 0;
  /** How often the bot was handed something that it had been handed before. */
  redeliveries = 0;
  refusals = 0;
  hasRefusedStatus = false;
  /** What the bot says to a known user whenever it starts. It answers nothing. */
  readonly greetings = new Set<string>();
  private readonly delivered = new Set<number>();
  private readonly texts = new Map<number, string>();
  private readonly changes = new Emitter<void>();

  constructor(
    events: Emitter<GatewayEvent>,
    private readonly signal: AbortSignal,
  ) {
    events.subscribe((event) => {
      this.onEvent(event);
      this.changes.emit();
    });
    signal.addEventListener('abort', () => this.changes.emit());
  }

  /** Says whether the test came true in time. Rejects if the bot exits, or if the check is stopped. */
  until(test: () => boolean, timeoutMs: number): Promise<boolean> {
    let timer: NodeJS.Timeout;
    let unsubscribe: () => void;
    return new Promise<boolean>((resolve, reject) => {
      const look = (isLate: boolean) => {
        if (this.signal.aborted) reject(this.signal.reason);
        else if (this.exit) reject(new BotExited(this.exit));
        else if (test()) resolve(true);
        else if (isLate) resolve(false);
      };
      // After a stall of this process, what has arrived meanwhile is read first.
      timer = setTimeout(() => setImmediate(look, true), timeoutMs);
      unsubscribe = this.changes.subscribe(() => look(false));
      look(false);
    }).finally(() => {
      clearTimeout(timer);
      unsubscribe();
    });
  }

  /** Says whether the bot went this long without sending or editing anything, before `giveUp` came true. */
  async quiet(durationMs: number, giveUp: () => boolean): Promise<boolean> {
    for (;;) {
      const last = this.lastActivityAt;
      if (!(await this.until(() => this.lastActivityAt !== last, durationMs))) return true;
      if (giveUp()) return false;
    }
  }

  private onEvent(event: GatewayEvent): void {
    switch (event.type) {
      case 'bot':
        if (event.state === 'starting') this.run++;
        if (event.state === 'running') this.connectedAt = Date.now();
        if (event.state === 'failed') this.exit ??= event.problem;
        return;
      case 'message':
        return this.onMessage(event.message);
      case 'message-changed':
        return this.onChange(event.message);
      case 'draft':
        return this.noteActivity(event.threadId);
      case 'typing': {
        const exchange = this.exchangeIn(event.threadId);
        if (exchange && event.durationMs > 0) exchange.sawTyping = true;
        return;
      }
      case 'call':
        return this.onCall(event.call);
    }
  }

  private onMessage(message: Message): void {
    const exchange = this.exchangeIn(message.threadId);
    if (exchange && message.role === 'user') exchange.message ??= message;
    // One that has a delivery state is on its way to the bot: the check wrote it.
    if (message.role !== 'assistant' || message.delivery === 'queued') return;
    if (!exchange && this.run === 1) this.greetings.add(wordingOf(message));
    if (this.greetings.has(wordingOf(message))) return;
    this.texts.set(message.id, message.text);
    exchange?.replies.push({ message, at: Date.now(), run: this.run });
    this.noteActivity(message.threadId);
  }

  private onChange({ id, threadId, text, delivery }: Message): void {
    const exchange = this.exchangeIn(threadId);
    if (exchange?.message?.id === id && delivery === 'read') exchange.wasRead = true;
    if (!this.texts.has(id) || this.texts.get(id) === text) return;
    this.texts.set(id, text);
    this.noteActivity(threadId);
  }

  private onCall(call: Call): void {
    for (const threadId of call.threadIds) this.exchangeIn(threadId)?.calls.set(call.id, call);
    const isRefused = (call.status ?? 0) >= 400;
    if (call.direction === 'from-bot') return void (isRefused && this.refusals++);
    if (call.state === 'held') return;
    if (call.method === 'status') this.hasRefusedStatus ||= isRefused;
    else if (call.messageIds.some((id) => this.delivered.has(id))) this.redeliveries++;
    for (const id of call.messageIds) this.delivered.add(id);
  }

  private noteActivity(threadId: string): void {
    this.lastActivityAt = performance.now();
    this.exchangeIn(threadId)?.activity.push({ at: Date.now(), run: this.run });
  }

  private exchangeIn(threadId: string): Exchange | undefined {
    return this.chats.get(threadId)?.current;
  }
}

/** A reply's text without what differs by nature from one user or moment to the next. */
export const wordingOf = ({ text }: Message) => text.replace(NAMES, '#').replace(/\d+/g, '#');
