import type { Message } from '../core/message.ts';
import type { Call } from '../network/traffic/schema.ts';
import type { Chat } from './chat-log.ts';
import { ThrownError } from './thrown.ts';

/** A message that the bot sent, edited or previewed. Times are real. */
export interface Activity {
  /** The record's own, so a later edit shows in it. A preview has none. */
  message?: Message;
  isNew: boolean;
  /** Its text without what differs by nature from one user or moment to the next. */
  wording: string;
  at: number;
  /** Which of the bot's runs sent it. */
  run: number;
  /** The silence before it, unless typing announced it. */
  pauseMs: number;
  /** The bot sent it of its own accord, so it answers nothing. That may turn out later. */
  isUnprompted?: boolean;
}

export type Reply = Activity & { message: Message };

/** One thing that a user did, and all that the bot did in that chat until the next. */
export class Exchange {
  readonly sentAt = Date.now();
  /** Unprompted or not. */
  readonly heard: Activity[] = [];
  /** By id: a held call is reported twice. */
  readonly calls = new Map<number, Call>();
  /** Output names no chat, so it is put down to the newest exchange of all. */
  readonly thrown = new ThrownError();
  /** The user's, as the record has it, so its delivery state is live. */
  message?: Message;
  sawTyping = false;
  wasRead = false;
  hasCalledModel = false;
  isPressAnswered = false;
  /** What the bot answered a press with. */
  notice?: string;
  /** The bot did something there that is neither a message nor new text, such as a deletion or a reaction. */
  hasChangedChat = false;
  /** The bot may still owe the chat an answer to something earlier. */
  hasBacklog = false;

  constructor(
    readonly chat: Chat,
    readonly text: string,
    readonly run: number,
    /** The bot has heard from this user before. */
    readonly isReturning: boolean,
  ) {}

  get name(): string {
    return this.chat.userName;
  }

  get activity(): Activity[] {
    return this.heard.filter(({ isUnprompted }) => !isUnprompted);
  }

  get replies(): Reply[] {
    return this.activity.filter((each): each is Reply => each.isNew);
  }

  get isAnswered(): boolean {
    return this.heard.some(({ isNew, isUnprompted }) => isNew && !isUnprompted);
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

  /** Whether the user was shown a text, in an answer or otherwise. */
  mentions(text: string): boolean {
    return this.heard.some(({ message }) => message?.text.toLowerCase().includes(text.toLowerCase()));
  }
}
