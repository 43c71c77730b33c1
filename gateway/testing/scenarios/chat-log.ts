import { isDeepStrictEqual } from 'node:util';
import type { Keyboard } from '../../core/content.ts';
import type { Message } from '../../core/message.ts';

/** What the bot put before the user: a message as it was sent or edited, or the answer to a press. */
export type Output = { message: Message; toast?: never } | { toast: string; message?: never };

/** Not a line such as "Lin joined", nor something typed on the bot's own phone. */
export const isFromBot = ({ role, service, delivery }: Message) =>
  role === 'assistant' && !service && !delivery;
export const isFromUser = ({ role, service }: Message) => role === 'user' && !service;

const lookOf = ({ text, buttons, media }: Message) => [text, buttons, media];

/**
 * One chat, and how far the scenario has read it. Expectations look at a window, which opens with the first
 * action after the chat's previous expectation. So several actions in a row share one.
 */
export class ChatLog {
  /** Both sides, as they are now. */
  readonly messages = new Map<number, Message>();
  /** In real time, by message id. */
  readonly sentAt = new Map<number, number>();
  keyboard?: Keyboard;
  private window: Output[] = [];
  private isJudged = false;
  /** The last match in the window, and the expectations that it has met. */
  private match = { index: 0, claims: new Set<string>() };
  private accountedFor = 0;

  record(given: Message): void {
    const message = structuredClone(given);
    const old = this.messages.get(message.id);
    this.messages.set(message.id, message);
    if (!old) this.sentAt.set(message.id, performance.now());
    if (isFromBot(message) && !(old && isDeepStrictEqual(lookOf(old), lookOf(message))))
      this.window.push({ message });
  }

  recordToast(toast: string): void {
    this.window.push({ toast });
  }

  onAction(): void {
    if (!this.isJudged) return;
    this.window = [];
    this.match = { index: 0, claims: new Set() };
    this.accountedFor = 0;
    this.isJudged = false;
  }

  /** `isWhole`: the expectation has spoken for all that is in the window. */
  onJudged(isWhole = false): void {
    this.isJudged = true;
    if (isWhole) this.accountedFor = this.window.length;
  }

  /** Every version of everything in the window. */
  outputs(): Output[] {
    return this.window;
  }

  /** Each message in the window once, as it is now. One that the bot has deleted is left out. */
  latest(): Output[] {
    const ids = new Set(this.window.flatMap(({ message }) => message?.id ?? []));
    const messages = [...ids].map((id) => this.messages.get(id)!).filter(({ isDeleted }) => !isDeleted);
    return [...messages.map((message) => ({ message })), ...this.window.filter(({ toast }) => toast)];
  }

  /**
   * Finds the next output that passes, in order. Two expectations can both be about one message, unless
   * they are the same `claim`: saying a thing twice asks for two messages.
   */
  take(claim: string, test: (output: Output) => boolean): Output | undefined {
    const { index: from, claims } = this.match;
    const spent = claims.has(claim) ? this.window[from] : undefined;
    const isSpent = (output: Output) =>
      output === spent || (spent?.message && spent.message.id === output.message?.id);
    const index = this.window.findIndex((output, at) => at >= from && !isSpent(output) && test(output));
    if (index < 0) return undefined;
    this.match = { index, claims: new Set(index === from ? [...claims, claim] : [claim]) };
    this.accountedFor = Math.max(this.accountedFor, index + 1);
    return this.window[index];
  }

  /** The outputs that the next expectation could still be about. */
  unmatched(): Output[] {
    return this.window.slice(this.match.index + Math.min(this.match.claims.size, 1));
  }

  /** What came after all that was expected. The rest of a streamed answer is not news. */
  news(): Output[] {
    const known = new Set(
      this.window.slice(0, this.accountedFor).flatMap(({ message }) => message?.id ?? []),
    );
    return this.window.slice(this.accountedFor).filter(({ message }) => !message || !known.has(message.id));
  }
}
