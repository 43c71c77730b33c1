// What a connector gives the core. It imports only the handler's types, so the published ones need no package.
import type { MediaKind, PlatformName, ReplyOptions } from '../../core/turns/turn.ts';

/** Something that happened in a private chat. */
export interface Arrival {
  /**
   * `message` is the user's. `edit` and `deletion` change an earlier one. `sent` is what the bot's own code sent
   * outside `turn.reply`. `echo` was typed on the phone that the bot's account is on.
   */
  kind: 'message' | 'edit' | 'deletion' | 'sent' | 'echo';
  /** For an edit or a deletion: the bot made it, to a message of its own. */
  isOwn?: boolean;
  platform: PlatformName;
  /** The user's accounts, the best known first: a phone number, then its LID. */
  accounts: string[];
  /** Where answers go. */
  address: string;
  /** The same for every delivery of it, and for nothing else in the chat. */
  key: string;
  platformId: string;
  /** Milliseconds, as the platform tells it. */
  sentAt: number;
  author: string;
  text: string;
  /** The platform's id of the message that it quotes. */
  replyTo?: string;
  /** How long the chat's messages last, if they disappear. */
  disappearingMs?: number;
  media?: {
    kind: MediaKind | 'location' | 'venue' | 'contact' | 'dice' | 'poll';
    name?: string;
    mimeType?: string;
  };
}

export interface Target {
  platformId: string;
  isOwn: boolean;
  text: string;
}

/** Every try at one message is given the same object. */
export interface Outgoing {
  text: string;
  replyTo?: Target;
  media?: ReplyOptions['media'];
  /** That of the user's latest message. */
  disappearingMs?: number;
}

/** `later` is tried again. `unreachable` is a chat that takes nothing, not even an apology. */
export interface Refusal {
  kind: 'later' | 'refused' | 'unreachable';
  retryAfterMs?: number;
}

/** The way out to one platform. */
export interface Channel {
  platform: PlatformName;
  /** In code points. */
  maxTextLength: number;
  maxCaptionLength: number;
  captionless: MediaKind[];
  /** A replica takes on a platform's threads only while this holds. */
  isReady(): boolean;
  /** Gives the platform's id for the message, once the platform has accepted it. */
  send(address: string, message: Outgoing): Promise<string>;
  react(address: string, target: Target, emoji: string): Promise<void>;
  markRead?(address: string, platformId: string): Promise<void>;
  /** Says what an error of `send` or `react` means. */
  judge(error: unknown): Refusal;
}
