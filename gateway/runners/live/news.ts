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
/** So many of the newest messages are remembered, to tell an edit from any other change. */
const MAX_REMEMBERED = 5000;
/** Messages that are closer together than this are parts of one answer. */
const LEAST_TICK_MS = 400;

/** One version of one of the bot's messages. */
interface Sent {
  /** The record's own, which shows whether it has been deleted since. */
  message: Message;
  reply: Reply;
}

export type Taken = Pick<StepAnswer, 'refused' | 'output'> & {
  replies: (Reply & { threadId: string })[];
  notes: string[];
  crash?: Problem;
};

const nameOf = ({ group, user }: Thread) => group?.title ?? user;

const reactionsOf = ({ reactions = [] }: Message) =>
  reactions.flatMap(({ user, emoji }) => (user ? [] : emoji)).join('');

const lookOf = (message: Message) => ({
  content: JSON.stringify([message.text, message.buttons, message.media]),
  reactions: reactionsOf(message),
  isDeleted: message.isDeleted,
});

/** What one bot has done that no answer has told of yet. */
export class News {
  private sent: Sent[] = [];
  private refused: Taken['refused'] = [];
  private output: string[] = [];
  private notes: string[] = [];
  private crash?: Problem;
  private leftOutCount = 0;
  private readonly looks = new Map<number, ReturnType<typeof lookOf>>();

  constructor(private readonly state: State) {}

  /** Whether its last message repeats the one before it in that chat, after a pause on the simulated clock. */
  get isTicking(): boolean {
    const messages = this.sent.flatMap(({ message, reply }) => (reply.isEdit ? [] : message));
    const last = messages.pop();
    const before = messages.findLast(({ threadId }) => threadId === last?.threadId);
    if (!last || !before || last.timestamp - before.timestamp < LEAST_TICK_MS) return false;
    return wordingOf(last.text, last.author) === wordingOf(before.text, before.author);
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
    if (event.type === 'output') this.keep(this.output, event.line);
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
    this.keep(this.notes, text);
  }

  /** Gives it all, and starts afresh. */
  take(): Taken {
    const { refused, output, notes, crash, leftOutCount } = this;
    const replies = this.sent.map((sent) => this.replyOf(sent));
    if (leftOutCount > 0) notes.push(`The oldest ${countOf(leftOutCount, 'line')} had to be left out.`);
    this.clear();
    return { replies, refused, output, notes, crash };
  }

  clear(): void {
    [this.sent, this.refused, this.output, this.notes] = [[], [], [], []];
    [this.crash, this.leftOutCount] = [undefined, 0];
  }

  private onMessage(message: Message, isNew: boolean): void {
    const { old, look } = this.replaceLook(message);
    const shown = () => quote(describeMessage(message), 60);
    if (look.reactions && look.reactions !== old?.reactions)
      this.note(`The bot reacts to ${shown()} with ${look.reactions}.`);
    if (look.isDeleted && !old?.isDeleted && !this.sent.some((sent) => sent.message === message))
      this.note(`${shown()} was deleted.`);
    if (isNew && message.delivery === 'withheld')
      this.note(`The platform does not show ${shown()} to the bot.`);
    const isEdit = !isNew && (old ? old.content !== look.content : message.editedAt !== undefined);
    if (!isFromBot(message) || !(isNew || isEdit)) return;
    // An answer that is streamed shows as one edit.
    const last = this.sent.at(-1);
    if (last?.message === message && last.reply.isEdit) this.sent.pop();
    const reply = {
      text: describeMessage(message),
      buttons: labelsOf(message),
      options: message.poll?.options.map(({ text }) => text),
      isEdit: isEdit || undefined,
    };
    this.keep(this.sent, { message, reply });
  }

  private onCall({ direction, method, url, state, status, reason }: Call): void {
    const isRefused = (status ?? 0) >= 400 || reason !== undefined;
    if (state !== 'held' && isRefused && (direction === 'from-bot' || status !== undefined))
      this.keep(this.refused, { method: url ? `${method} ${url}` : method, status, reason: reason ?? '' });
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
    this.looks.delete(message.id);
    if (this.looks.set(message.id, look).size > MAX_REMEMBERED)
      this.looks.delete(this.looks.keys().next().value!);
    return { old, look };
  }

  private keep<Item>(list: Item[], item: Item): void {
    if (list.push(item) <= MAX_KEPT) return;
    list.shift();
    this.leftOutCount++;
  }
}
