import type { Span } from './content.ts';
import { fail } from './errors.ts';
import type { Group } from './group.ts';
import type { Message } from './message.ts';
import type { Platform, Thread } from './model.ts';
import type { UserEvent } from './user-events.ts';

/** What the core needs to know about a platform. Each platform supplies its own. */
export interface PlatformRules {
  /** A random address, so that it also differs from those of earlier data folders. */
  newAccount(): string;
  /** The first number for so many queued events, where the bot sees it. By default it follows the last. */
  nextSeq?(bot: string, last: number, count: number): number;
  /** The same for the id of a message. */
  nextMessageId?(thread: Thread): number;
  newGroupAddress?(kind: Group['kind']): string;
  /** How long the platform keeps an event that its bot has not confirmed. */
  retentionMs(event: UserEvent): number;
  /** Whether the platform tells the bot of an event, which may be about a message. By default it does. */
  delivers?(thread: Thread, event: UserEvent, message?: Message): boolean;
  /** The commands that the user's app offers. */
  commandMenu?(thread: Thread, user: string): { command: string; description: string }[];
  /** For a platform whose formatting is marks in the text itself. */
  findSpans?(text: string): Span[];
  /** The reverse: a text with the marks that stand for its spans. */
  writeSpans?(text: string, spans: Span[]): string;
  /** What a forward of a message holds, unless it cannot be forwarded. By default, its content and its author's name. */
  forwardOf?(
    original: Message,
  ): Omit<Message, 'id' | 'threadId' | 'role' | 'author' | 'timestamp'> | undefined;
  /** The fields that say whom a user's message is for, where that is not simply the chat. */
  audienceOf?(
    thread: Thread,
    user: string,
    said: Pick<Message, 'text' | 'replyTo' | 'native'>,
  ): Partial<Message>;
  /** What the user's app sends for a deep link. It throws for one that does not lead to this chat. */
  textOfLink?(thread: Thread, link: URL): string;
  /** The only emoji that are reactions, if there is such a list. */
  reactions?: ReadonlySet<string>;
  /** The longest message, in code points. */
  maxTextLength: number;
  maxCaptionLength: number;
  /** The kinds of file that take no caption. */
  captionless?: readonly string[];
  /** For a platform whose message ids are not Threadlab's own. */
  newMessageId?(id: number): string;
  /** Whether a message can have a `form`. */
  hasForms?: boolean;
  /** Whether pressing a button sends its text as a reply. */
  pressIsReply?: boolean;
  /** Whether the user learns that the bot has read a message. */
  hasReadReceipts: boolean;
  /** Whether what the bot's own account sends comes back to the bot. */
  echoesOwnMessages: boolean;
  /** Whether the bot learns that a message was deleted for everyone. */
  tellsOfDeletions?: boolean;
}

export type Platforms = Partial<Record<Platform, PlatformRules>>;

export function rulesOf(platforms: Platforms, platform: Platform): PlatformRules {
  return (
    platforms[platform] ??
    fail(
      'not_simulated',
      `This version of Threadlab does not simulate ${platform}.`,
      `Use ${Object.keys(platforms).join(' or ')}.`,
    )
  );
}
