import type { MessageOrigin } from '@grammyjs/types';
import type { Button, Native } from '../../../core/content.ts';
import type { Citation } from './reply.ts';

/** What this platform keeps in a message's `native`. */
export interface MessageNative extends Native {
  /** Goes into the wire message as it is. */
  fields?: Native & { reply_markup?: { inline_keyboard: Native[][] } };
  /** Goes into its file object. */
  file?: Native;
  /** For a forward. `date` is simulated time. */
  origin?: MessageOrigin;
  /** A message that came with a reply keyboard cannot be edited. */
  hasKeyboard?: boolean;
  /** The files that edits have replaced. Their ids still work. */
  formerFiles?: string[];
  /** A line in the chat for which the bot gets no update. */
  isUntold?: boolean;
  citation?: Citation;
  /** The video of a live photo, of which nothing else is kept. */
  motion?: { digest: string; size?: number };
  /** Goes into its poll object. */
  poll?: Native;
  pollId?: string;
  liveUntil?: number;
  /** A rich message, in which a block's `attachment` stands for its file. */
  rich?: Native;
  /** The buttons among its blocks. */
  richButtons?: Button[][];
  /** It calls on a bot that is not in the group. */
  guestQuery?: 'open' | 'answered';
}
