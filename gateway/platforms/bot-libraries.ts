// The chat bundles the platforms' definitions, so the cures for each library are kept apart from them.
import type { Platform } from '../core/model.ts';
import type { BotLibrary } from './definition.ts';
import { TELEGRAM_LIBRARIES } from './telegram/cures.ts';
import { CLOUD_LIBRARIES } from './whatsapp-cloud/cures.ts';
import { WHATSAPP_LIBRARIES } from './whatsapp/cures.ts';

export const BOT_LIBRARIES: Record<Platform, BotLibrary[]> = {
  telegram: TELEGRAM_LIBRARIES,
  whatsapp: WHATSAPP_LIBRARIES,
  'whatsapp-cloud': CLOUD_LIBRARIES,
};
