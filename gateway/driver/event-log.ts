import type { GatewayEvent } from '../api/events.ts';
import type { Message } from '../core/message.ts';
import { describeFailure } from '../core/paying.ts';
import type { Call } from '../network/traffic/schema.ts';
import { isFromBot, type Chat } from './chat-log.ts';
import type { Exchange } from './exchange.ts';
import { quote, showMessage } from './wording.ts';

/** A bot that polls in a tight loop must not fill the memory. */
const MAX_LINES = 5000;
export const SELF = 'Threadlab';

/** One line of what happened. */
export interface Moment {
  /** Since the log began. */
  atMs: number;
  /** A user's name, the bot's, or "Threadlab". */
  who: string;
  what: string;
}

interface Line extends Moment {
  /** The record's own, whose fate is told as it stands when the log is read. */
  message?: Message;
  isEdit?: boolean;
  count: number;
}

/** What was done and what happened in one stretch of a run: the makings of a finding, or of a failure's report. */
export class EventLog<Step extends { do: string }> {
  readonly startedAt = Date.now();
  readonly steps: Step[] = [];
  readonly chats = new Map<string, Chat>();
  readonly exchanges: Exchange[] = [];
  /** What the bot printed. */
  readonly output: string[] = [];
  private readonly lines: Line[] = [];
  private readonly texts = new Map<number, string>();

  constructor(
    private readonly nameOfChat: (threadId: string) => string,
    private readonly maxTextLength: number,
  ) {}

  note(what: string, who = SELF): void {
    this.add({ who, what });
  }

  /** Gives what takes back all that is added from here on. */
  bookmark(): () => void {
    const [stepCount, lineCount, chatIds] = [
      this.steps.length,
      this.lines.length,
      new Set(this.chats.keys()),
    ];
    return () => {
      [this.steps.length, this.lines.length] = [stepCount, lineCount];
      for (const id of this.chats.keys()) if (!chatIds.has(id)) this.chats.delete(id);
    };
  }

  onEvent(event: GatewayEvent): void {
    if (event.type === 'output' && this.output.push(event.line) > MAX_LINES) this.output.shift();
    if (event.type === 'message') this.addMessage(event.message);
    if (event.type === 'message-changed') this.addEdit(event.message);
    if (event.type === 'call') this.addCall(event.call);
    if (event.type === 'toast' && event.text) this.note(`shows the bot’s notice ${quote(event.text)}`);
    if (event.type === 'marker' && event.marker.kind === 'payment-failed')
      this.note(`shows ${quote(describeFailure(event.marker))}`);
    if (event.type === 'bot' && event.state === 'running') this.note('is connected', event.bot);
    if (event.type === 'bot' && event.problem) this.note(event.problem.message);
  }

  /** A line that repeats is counted. Past `limit`, the middle is cut and `keptFirst` lines stay before the cut. */
  timeline(limit: number, keptFirst = limit / 2): Moment[] {
    const moments = this.lines.map(({ atMs, who, what, message, isEdit, count }) => {
      const notes = [
        ...(message && !isEdit ? fateOf(message) : []),
        ...(count > 1 ? [`${count} times`] : []),
      ];
      return { atMs, who, what: notes.length > 0 ? `${what} (${notes.join(', ')})` : what };
    });
    const [excess, cut] = [moments.length - limit, moments[keptFirst]];
    if (excess > 1 && cut) moments.splice(keptFirst, excess, { ...cut, who: '…', what: `${excess} more` });
    return moments;
  }

  private addMessage(message: Message): void {
    const [who, shown] = [message.author, showMessage(message, this.maxTextLength)];
    const what = message.role === 'user' ? shown : `to ${this.nameOfChat(message.threadId)}: ${shown}`;
    this.texts.set(message.id, message.text);
    this.add({ who, what, message });
  }

  /** An answer that is streamed shows as one edit. */
  private addEdit(message: Message): void {
    if (!isFromBot(message) || (this.texts.get(message.id) ?? message.text) === message.text) return;
    const last = this.lines.at(-1);
    if (last?.isEdit && last.message === message) this.lines.pop();
    this.texts.set(message.id, message.text);
    const what = `edits its message to ${showMessage(message, this.maxTextLength)}`;
    this.add({ who: message.author, what, message, isEdit: true });
  }

  private addCall({ direction, method, state, status = 0, reason, bot, ...call }: Call): void {
    const isPlain = state === 'done' && status < 400 && !reason;
    const changesMessage = direction === 'from-bot' && call.messageIds.some((id) => this.texts.has(id));
    // A plain send or edit shows as its message.
    if (isPlain && (changesMessage || call.threadIds.length === 0 || method === 'status')) return;
    // A fault that withholds statuses has a line of its own.
    if (method === 'status' && call.faultId) return;
    const result = isPlain ? '' : state === 'done' ? `: ${status} ${reason ?? ''}` : `: ${state}`;
    const whose = call.threadIds.length > 0 ? ` (${call.threadIds.map(this.nameOfChat).join(', ')})` : '';
    const called = call.service === 'model' ? `the model for ${method}` : [method, call.url].join(' ').trim();
    const what = `${called}${whose}${result}`.trimEnd();
    if (direction === 'to-bot') this.note(`delivers by ${what}`);
    else this.note(`calls ${what}`, bot);
  }

  private add(line: Omit<Line, 'atMs' | 'count'>): void {
    const last = this.lines.at(-1);
    if (last?.who === line.who && last.what === line.what) return void last.count++;
    // The beginning and the end are what is shown.
    if (this.lines.push({ ...line, atMs: Date.now() - this.startedAt, count: 1 }) > MAX_LINES)
      this.lines.splice(MAX_LINES / 2, 1);
  }
}

function fateOf({ isDeleted, delivery = 'read', turn = 'done' }: Message): string[] {
  const notes = [
    isDeleted && 'deleted',
    !/delivered|read/.test(delivery) && delivery,
    !/done|running/.test(turn) && `turn ${turn}`,
  ];
  return notes.filter((note) => typeof note === 'string');
}
