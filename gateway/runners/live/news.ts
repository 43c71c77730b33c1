import { LRUCache } from 'lru-cache';
import type { GatewayEvent } from '../../api/events.ts';
import type { Reply, StepAnswer } from '../../api/step-schemas.ts';
import type { Problem } from '../../core/errors.ts';
import { describeMessage } from '../../core/message-text.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { describeFailure } from '../../core/paying.ts';
import type { State } from '../../core/state.ts';
import { countOf } from '../../core/wording.ts';
import { isFromBot } from '../../driver/chat-log.ts';
import { wordingOf } from '../../driver/unprompted.ts';
import { labelsOf, quote } from '../../driver/wording.ts';
import type { Call } from '../../network/traffic/schema.ts';

/** Of each kind, for one answer. */
const MAX_KEPT = 200;
const SHOWN_EARLIER = 10;
/** So many of the newest messages are remembered, to tell an edit from any other change. */
const MAX_REMEMBERED = 5000;
/** Messages that are closer together than this are parts of one answer. */
const LEAST_TICK_MS = 400;
/** A count such as "2/7" comes to an end. A date does not match. */
const PROGRESS = /(?<![\d/])\d+ ?(\/|of) ?\d+(?![\d/])/;

/** One version of one of the bot's messages. */
interface Sent {
  /** The record's own, which shows whether it has been deleted since. */
  message: Message;
  reply: Reply;
}

export type Taken = Pick<StepAnswer, 'refused' | 'output'> & {
  replies: (Reply & { threadId: string })[];
  /** The last of those that came before the step. */
  earlier: Taken['replies'];
  notes: string[];
  crash?: Problem;
};

type Batch = Pick<Taken, 'refused' | 'output' | 'notes'> & { sent: Sent[] };

const emptyBatch = (): Batch => ({ sent: [], refused: [], output: [], notes: [] });

const nameOf = ({ group, user }: Thread) => group?.title ?? user;

const reactionsOf = ({ reactions = [] }: Message) =>
  reactions.flatMap(({ user, emoji }) => (user ? [] : emoji)).join('');

const lookOf = (message: Message) => ({
  content: JSON.stringify([
    message.text,
    message.spans ?? [],
    message.buttons,
    message.media,
    message.location,
  ]),
  userEdits: message.revisions?.length ?? 0,
  reactions: reactionsOf(message),
  isDeleted: message.isDeleted,
});

/** What one bot has done that no answer has told of yet. */
export class News {
  /** What came before the last step began, and what has come since. */
  private before = emptyBatch();
  private since = emptyBatch();
  private crash?: Problem;
  private leftOutCount = 0;
  private readonly looks = new LRUCache<number, ReturnType<typeof lookOf>>({ max: MAX_REMEMBERED });

  constructor(private readonly state: State) {}

  /** How many messages like its last it has sent in that chat, each after a pause on the simulated clock. */
  countTicks(isAnyWording: boolean): number {
    const messages = this.since.sent.flatMap(({ message, reply }) => (reply.isEdit ? [] : message));
    const last = messages.at(-1);
    if (!last || PROGRESS.test(last.text)) return 0;
    const wording = wordingOf(last.text, last.author);
    let [count, tickAt] = [0, -Infinity];
    for (const { threadId, timestamp, text, author } of messages) {
      if (threadId !== last.threadId || timestamp - tickAt < LEAST_TICK_MS) continue;
      if (isAnyWording || wordingOf(text, author) === wording) [count, tickAt] = [count + 1, timestamp];
    }
    return count;
  }

  /** Takes note of how messages look, which were there before anything listened. */
  remember(messages: Message[]): void {
    for (const message of messages.slice(-MAX_REMEMBERED)) this.replaceLook(message);
  }

  onEvent(event: GatewayEvent): void {
    if (event.type === 'message' || event.type === 'message-changed')
      this.onMessage(event.message, event.type === 'message');
    // Erased words may be quoted anywhere.
    if (event.type === 'erased') this.clear();
    if (event.type === 'output') this.keep(this.since.output, event.line);
    if (event.type === 'call') this.onCall(event.call);
    if (event.type === 'bot' && event.state === 'failed') this.crash ??= event.problem;
    if (event.type === 'toast' && (event.text ?? event.url))
      this.note(`The bot shows the notice ${quote(event.text ?? event.url!)}.`);
    if (event.type !== 'marker') return;
    const { marker } = event;
    if (marker.kind === 'payment-failed') this.note(describeFailure(marker));
    if (marker.kind === 'time-passed') for (const { text } of marker.notes ?? []) this.note(text);
  }

  note(text: string): void {
    this.keep(this.since.notes, text);
  }

  /** Sets aside what has come so far, which is no answer to the step. */
  beginStep(): void {
    if (this.crash) this.note(`Before this step: ${this.crash.message}`);
    this.before = this.joined();
    this.forgetStep();
  }

  /** Drops what has come since the step began. */
  forgetStep(): void {
    [this.since, this.crash] = [emptyBatch(), undefined];
  }

  /** Gives it all, and starts afresh. */
  take(): Taken {
    const { before, since, crash } = this;
    const { refused, output, notes } = this.joined();
    const [refusals, lines] = [refused.length - since.refused.length, output.length - since.output.length];
    const early = [refusals && countOf(refusals, 'refused call'), lines && countOf(lines, 'log line')];
    if (refusals + lines > 0)
      notes.push(`Of these, ${early.filter(Boolean).join(' and ')} came before this step.`);
    if (this.leftOutCount > 0)
      notes.push(`The oldest ${countOf(this.leftOutCount, 'line')} had to be left out.`);
    const replies = since.sent.map((sent) => this.replyOf(sent));
    const earlier = before.sent.map((sent) => this.replyOf(sent));
    this.clear();
    return { replies, earlier, refused, output, notes, crash };
  }

  private clear(): void {
    [this.before, this.leftOutCount] = [emptyBatch(), 0];
    this.forgetStep();
  }

  /** Both batches as one. Its messages serve as earlier ones, so only the last few are kept. */
  private joined(): Batch {
    const { before, since } = this;
    return {
      sent: [...before.sent, ...since.sent].slice(-SHOWN_EARLIER),
      refused: this.keep([...before.refused], ...since.refused),
      output: this.keep([...before.output], ...since.output),
      notes: this.keep([...before.notes], ...since.notes),
    };
  }

  private onMessage(message: Message, isNew: boolean): void {
    const { old, look } = this.replaceLook(message);
    const shown = () => quote(describeMessage(message), 60);
    if (look.reactions && look.reactions !== old?.reactions)
      this.note(`The bot reacts to ${shown()} with ${look.reactions}.`);
    if (look.isDeleted && !old?.isDeleted && !this.since.sent.some((sent) => sent.message === message))
      this.note(`${shown()} was deleted.`);
    if (isNew && message.delivery === 'withheld')
      this.note(`The platform does not show ${shown()} to the bot.`);
    const isEdit = !isNew && (old ? old.content !== look.content : message.editedAt !== undefined);
    // A message that a user sent through inline mode is the bot's to edit. A user's own edit leaves a revision.
    const isInlineEdit = isEdit && message.isViaBot && look.userEdits === (old?.userEdits ?? 0);
    if (!isInlineEdit && !(isFromBot(message) && (isNew || isEdit))) return;
    // An answer that is streamed shows as one edit.
    const last = this.since.sent.at(-1);
    if (last?.message === message && last.reply.isEdit) this.since.sent.pop();
    const reply = {
      text: describeMessage(message),
      buttons: labelsOf(message),
      options: message.poll?.options.map(({ text }) => text),
      isEdit: isEdit || undefined,
    };
    this.keep(this.since.sent, { message, reply });
  }

  private onCall({ direction, method, url, state, status, reason }: Call): void {
    const isRefused = (status ?? 0) >= 400 || reason !== undefined;
    if (state !== 'held' && isRefused && (direction === 'from-bot' || status !== undefined))
      this.keep(this.since.refused, {
        method: url ? `${method} ${url}` : method,
        status,
        reason: reason ?? '',
      });
  }

  /** A keyboard is given after its message, so it is looked for only now. */
  private replyOf({ message, reply }: Sent): Taken['replies'][number] {
    const { id, threadId, isDeleted } = message;
    const thread = this.state.threads.get(threadId)!;
    const keyboard = [thread, ...(thread.group?.members ?? [])]
      .map((holder) => holder.keyboard)
      .find((each) => each?.messageId === id);
    const keys = keyboard?.rows.flat().map(({ text }) => text) ?? [];
    return { ...reply, buttons: [...reply.buttons, ...keys], isDeleted, threadId, to: nameOf(thread) };
  }

  private replaceLook(message: Message) {
    const [old, look] = [this.looks.get(message.id), lookOf(message)];
    this.looks.set(message.id, look);
    return { old, look };
  }

  private keep<Item>(list: Item[], ...items: Item[]): Item[] {
    this.leftOutCount += list.splice(0, list.push(...items) - MAX_KEPT).length;
    return list;
  }
}
