import { isDeepStrictEqual } from 'node:util';
import { keyboardOf } from '../core/keyboards.ts';
import type { Message } from '../core/message.ts';
import type { Thread } from '../core/model.ts';
import type { Payment } from '../core/payment.ts';
import type { Launch } from '../platforms/shared/mini-apps.ts';

/** What the bot put before the user: a message as it was sent or edited, or the answer to a press. */
export type Output = { message: Message; toast?: never } | { toast: string; message?: never };

/** A chat as one of its users has it. */
export interface Chat {
  id: string;
  /** The user's key, or its title. */
  name: string;
  /** The key of whoever acts in it. */
  user: string;
  userName: string;
  log: ChatLog;
}

/** Not a line such as "Lin joined", nor something typed on the bot's own phone. */
export const isFromBot = ({ role, service, delivery }: Message) =>
  role === 'assistant' && !service && !delivery;
export const isFromUser = ({ role, service }: Message) => role === 'user' && !service;

/** What the bot says to one member of a group is not there for the others. */
export const isSeenIn =
  ({ user }: Chat) =>
  ({ message }: Output) =>
    (message?.visibleTo ?? user) === user;

/** The labels of the reply keyboard that the chat's user has. */
export const keysOf = ({ log: { thread }, user }: Chat) =>
  (thread && keyboardOf(thread, user))?.rows.flat().map(({ text }) => text) ?? [];

const lookOf = ({ text, spans = [], buttons, media }: Message) => [text, spans, buttons, media];

const idsOf = (outputs: Output[]) => new Set(outputs.flatMap(({ message }) => message?.id ?? []));

/**
 * One chat, and how far the scenario has read it. An expectation sees a window: what the bot has sent since
 * the last action, or for an `early` one, since the last thing that was expected.
 */
export class ChatLog {
  /** Both sides, as they are now. */
  readonly messages = new Map<number, Message>();
  /** The payments that were begun here, as they are now, by id and oldest first. */
  readonly payments = new Map<string, Payment>();
  /** When each version of a message came, on the bot's clock. */
  readonly seenAt = new WeakMap<Message, number>();
  /** The record's own, so it is always up to date. */
  thread?: Thread;
  /** The Mini App that was opened last, and the link to an invoice that its server has given it since. */
  app?: { launch: Launch; invoiceLink?: string };
  /** The draft that the bot is writing, if the user can stop it. */
  draftId?: number;
  /** What the bot has shown itself to be doing in the window, such as "typing". */
  typing: string[] = [];
  /** A user has acted, and nothing has been expected since. */
  isAwaiting = false;
  private readonly all: Output[] = [];
  private start = 0;
  private earlyStart = 0;
  private isJudged = false;
  /** The last match, and the expectations that it has met. */
  private match = { index: -1, claims: new Set<string>() };
  /** The end of what has been spoken for, and of what has been asked for: a lower bound can need less. */
  private accountedFor = 0;
  private neededTo = 0;

  constructor(private readonly botTime: () => number = Date.now) {}

  record(given: Message): void {
    const message = structuredClone(given);
    const old = this.messages.get(message.id);
    this.messages.set(message.id, message);
    this.seenAt.set(message, this.botTime());
    // The bot has not sent a stand-in, though it can edit one.
    if (!old && message.isStandIn) return;
    if (!old && isFromBot(message)) this.draftId = undefined;
    if (isFromBot(message) && !(old && isDeepStrictEqual(lookOf(old), lookOf(message))))
      this.all.push({ message });
  }

  recordToast(toast: string): void {
    this.all.push({ toast });
  }

  /** An aside, such as a fault, leaves the window open for an answer that has yet to be looked at. */
  onAction(isAside: boolean): void {
    if (isAside && !this.isJudged) return;
    this.start = this.all.length;
    this.earlyStart = this.neededTo;
    this.typing = [];
    this.isJudged = false;
  }

  onJudged(): void {
    this.isJudged = true;
    this.isAwaiting = false;
  }

  /** An expectation has spoken for the whole window, though it may have needed only so much of it. */
  onCounted(lastNeeded?: Output): void {
    const isLast = (output: Output) =>
      output === lastNeeded || (output.message && output.message.id === lastNeeded?.message?.id);
    this.accountedFor = this.all.length;
    this.neededTo = Math.max(
      this.neededTo,
      lastNeeded ? this.all.findLastIndex(isLast) + 1 : this.all.length,
    );
  }

  /** Every version of everything in the window. */
  outputs(isEarly = false): Output[] {
    return this.all.slice(isEarly ? this.earlyStart : this.start);
  }

  /** Each message in the window once, as it is now. One that the bot has deleted is left out. */
  latest(isEarly = false): Output[] {
    const outputs = this.outputs(isEarly);
    const messages = Array.from(idsOf(outputs), (id) => this.messages.get(id)!).filter(
      ({ isDeleted }) => !isDeleted,
    );
    return [...messages.map((message) => ({ message })), ...outputs.filter(({ toast }) => toast)];
  }

  /**
   * Finds the next output that passes, in order. Two expectations can both be about one message, unless
   * they are the same `claim`: saying a thing twice asks for two messages.
   */
  take(claim: string, test: (output: Output) => boolean, isEarly = false): Output | undefined {
    const { index: last, claims } = this.match;
    const from = last >= this.start ? last : isEarly ? last + 1 : this.start;
    const spent = last === from && claims.has(claim) ? this.all[last] : undefined;
    const isSpent = (output: Output) =>
      output === spent || (spent?.message && spent.message.id === output.message?.id);
    const index = from + this.all.slice(from).findIndex((output) => !isSpent(output) && test(output));
    if (index < from) return undefined;
    this.match = { index, claims: new Set(index === last ? [...claims, claim] : [claim]) };
    this.accountedFor = Math.max(this.accountedFor, index + 1);
    this.neededTo = Math.max(this.neededTo, index + 1);
    return this.all[index];
  }

  /** What is in the window after the last match. */
  unmatched(): Output[] {
    return this.all.slice(Math.max(this.start, this.match.index + 1));
  }

  /** What came after all that was expected, but before the window. */
  missed(): Output[] {
    return this.all.slice(Math.max(this.earlyStart, this.match.index + 1), this.start);
  }

  /** What came after all that was expected. The rest of a streamed answer is not news. */
  news(): Output[] {
    const known = idsOf(this.all.slice(this.start, this.accountedFor));
    const later = this.all.slice(Math.max(this.start, this.accountedFor));
    return later.filter(({ message }) => !message || !known.has(message.id));
  }
}
