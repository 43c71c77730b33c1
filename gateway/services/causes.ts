import type { CoreEvent } from '../core/events.ts';
import type { Ledger } from '../core/ledger.ts';
import type { Message } from '../core/message.ts';

const MAX_CAUSES = 200;
/** After so long, a call is put down to a message only if it quotes it. */
const ANSWER_MS = 60_000;
/** The end of a prompt is where the newest message is. */
const SEARCHED_LENGTH = 20_000;

/** What a user did. `causedAt` is in simulated time. */
export interface Origin {
  threadId: string;
  /** For a press or a reaction, the message that it was on. */
  messageId: number;
  causedAt: number;
}

interface Cause {
  origin: Origin;
  /** The record's own, so it shows whether the bot has had it. */
  message: Message;
  /** When the bot was given it, in real time. */
  at: number;
  wasQueued: boolean;
  /** How many acts its message had. */
  acts: number;
  isAnswered: boolean;
  calls: number;
}

/** Tells which message a call is the bot's work on. No call says so, and so this is an inference. */
export class Causes {
  /** By bot and then by message id, oldest first. */
  private readonly recent = new Map<string, Map<number, Cause>>();

  constructor(private readonly ledger: Ledger) {
    ledger.events.subscribe((event) => this.onEvent(event));
  }

  /** Prefers a message that the call quotes, then one that has led to nothing yet, then the newest. */
  find(bot: string, said: string): Origin | undefined {
    const searched = said.slice(-SEARCHED_LENGTH);
    const delivered = [...(this.recent.get(bot)?.values() ?? [])].filter(
      ({ message }) => message.role !== 'user' || ['delivered', 'read'].includes(message.delivery ?? 'read'),
    );
    const fresh = delivered.filter(({ at }) => Date.now() - at < ANSWER_MS);
    const open = fresh.filter(({ isAnswered }) => !isAnswered);
    const quotedIn = (causes: Cause[]) =>
      causes
        .filter(({ message }) => message.role === 'user' && message.text && searched.includes(message.text))
        .map((cause) => {
          const { text } = cause.message;
          return { cause, end: searched.lastIndexOf(text) + text.length, length: text.length };
        })
        .toSorted((a, b) => b.end - a.end || b.length - a.length || a.cause.calls - b.cause.calls)[0]?.cause;
    // A bot may say "One moment" before it calls, and a prompt may quote older messages too.
    const newestOfChats = [...new Map(delivered.map((cause) => [cause.message.threadId, cause])).values()];
    const cause =
      quotedIn(open) ??
      quotedIn(newestOfChats.filter((each) => open.length === 0 || fresh.includes(each))) ??
      open.findLast(({ calls }) => calls === 0) ??
      fresh.at(-1);
    if (cause) cause.calls++;
    return cause?.origin;
  }

  private onEvent(event: CoreEvent): void {
    if (event.type === 'erased') this.recent.clear();
    if (event.type !== 'message' && event.type !== 'message-changed') return;
    const { message } = event;
    const bot = this.ledger.state.threads.get(message.threadId)?.bot ?? '';
    const causes = this.recent.get(bot) ?? new Map<number, Cause>();
    this.recent.set(bot, causes);
    if (message.role === 'assistant' && event.type === 'message') {
      for (const cause of causes.values()) cause.isAnswered ||= cause.message.threadId === message.threadId;
      return;
    }
    // A press, an edit or a reaction is kept with the thread's newest message.
    const { acts = [], id, role, delivery } = message;
    const known = causes.get(id);
    const act = acts.length > (known?.acts ?? 0) ? acts.at(-1) : undefined;
    const isOnItsWay = role === 'user' && (known ? known.wasQueued : event.type === 'message');
    if (!act && !isOnItsWay) return;
    const state = { at: Date.now(), isAnswered: false, calls: 0, wasQueued: delivery === 'queued' };
    const origin = {
      threadId: message.threadId,
      messageId: act?.messageId ?? id,
      causedAt: (act ?? message).timestamp,
    };
    causes.delete(id);
    causes.set(id, { message, origin, acts: acts.length, ...state });
    if (causes.size > MAX_CAUSES) causes.delete(causes.keys().next().value!);
  }
}
