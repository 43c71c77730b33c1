import type { Platform } from '../core/model.ts';
import type { PlatformHost, WirePlatform } from './shared/wire-platform.ts';
import { createTelegram } from './telegram/telegram.ts';
import { createWhatsAppCloud } from './whatsapp-cloud/whatsapp-cloud.ts';
import { WhatsApp } from './whatsapp/whatsapp.ts';

/** These are apart from the registry, which the chat and the editor load too. */
export const SERVERS: Record<Platform, (host: PlatformHost) => WirePlatform> = {
  telegram: createTelegram,
  whatsapp: (host) => new WhatsApp(host),
  'whatsapp-cloud': createWhatsAppCloud,
};
