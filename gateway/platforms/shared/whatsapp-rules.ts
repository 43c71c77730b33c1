import { randomInt } from 'node:crypto';
import type { PlatformRules } from '../../core/platform.ts';
import { findWhatsAppSpans } from './whatsapp-text.ts';

/** 555 is no North American area code, so this is nobody's number. */
export const newPhoneNumber = () => `1555${randomInt(2_000_000, 10_000_000)}`;

/** What the person's app does, however the bot is connected. */
export const WHATSAPP_CHAT_RULES = {
  maxCaptionLength: 1024,
  findSpans: findWhatsAppSpans,
  hasReadReceipts: true,
} satisfies Partial<PlatformRules>;
