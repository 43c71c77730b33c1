import type { Message } from '../../core/message.ts';
import type { Call } from '../../testing/traffic/schema.ts';

export interface Person {
  key: string;
  name: string;
}

export interface Chat {
  person: Person;
  threadId: string;
  /** What the bot does in the chat is put down to the last thing that the user said. */
  current?: Exchange;
}

export interface Reply {
  /** The record's own, so an edit shows in it. */
  message: Message;
  at: number;
  /** Which of the bot's runs sent it. */
  run: number;
}

/** One message from a user, and all that the bot did about it. Times are real. */
export class Exchange {
  readonly sentAt = Date.now();
  readonly replies: Reply[] = [];
  /** When a reply was sent, edited or previewed. */
  readonly activity: { at: number; run: number }[] = [];
  /** By id: a held call is reported twice. */
  readonly calls = new Map<number, Call>();
  /** The record's own, so its delivery state is live. */
  message?: Message;
  sawTyping = false;
  wasRead = false;
  /** It grew old in a backlog, or the bot was kept from answering it. */
  isExcused = false;

  constructor(
    readonly chat: Chat,
    readonly text: string,
    readonly run: number,
    /** The bot has seen this account before. */
    readonly isReturning: boolean,
  ) {}

  get name(): string {
    return this.chat.person.name;
  }

  get isAnswered(): boolean {
    return this.replies.length > 0;
  }

  /** The bot showed that it had the message, and then did not even try to answer. */
  get isSwallowed(): boolean {
    return (this.sawTyping || this.wasRead) && !this.isAnswered && this.sends.length === 0;
  }

  /** Accepted or not. */
  get sends(): Call[] {
    return [...this.calls.values()].filter(({ isSend }) => isSend);
  }

  get refusals(): Call[] {
    return [...this.calls.values()].filter(
      ({ direction, status = 0 }) => direction === 'from-bot' && status >= 400,
    );
  }

  mentions(text: string): boolean {
    return this.replies.some(({ message }) => message.text.toLowerCase().includes(text.toLowerCase()));
  }
}
