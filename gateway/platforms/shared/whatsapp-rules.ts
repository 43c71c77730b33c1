import { randomInt } from 'node:crypto';
import { refuse } from '../../core/errors.ts';
import type { PlatformRules } from '../../core/platform.ts';
import { findWhatsAppSpans, writeWhatsAppSpans } from './whatsapp-text.ts';

/** 555 is no North American area code, so this is nobody's number. */
export const newPhoneNumber = () => `1555${randomInt(2_000_000, 10_000_000)}`;

/** How long the app shows that a bot is typing. */
export const TYPING_MS = 25_000;

/** WhatsApp's Ogg files are all Opus, and it says so in their type. */
export const wireTypeOf = (mimeType: string | undefined) =>
  mimeType === 'audio/ogg' ? 'audio/ogg; codecs=opus' : mimeType;

/** What the person's app does, however the bot is connected. */
export const WHATSAPP_CHAT_RULES = {
  maxCaptionLength: 1024,
  findSpans: findWhatsAppSpans,
  writeSpans: writeWhatsAppSpans,
  // The number in a link is the real bot's, which the simulator does not know.
  textOfLink: ({ group }, { searchParams }) =>
    (!group && searchParams.get('text')) ||
    refuse('The link sends nothing here.', 'Open one that has a "text", in a private chat.'),
  hasReadReceipts: true,
} satisfies Partial<PlatformRules>;
