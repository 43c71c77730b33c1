import type { Platform } from '../core/model.ts';
import type { PlatformDefinition } from './definition.ts';
import { telegram } from './telegram/definition.ts';
import { whatsappCloud } from './whatsapp-cloud/definition.ts';
import { whatsapp } from './whatsapp/definition.ts';

export const PLATFORMS: Record<Platform, PlatformDefinition> = {
  telegram,
  whatsapp,
  'whatsapp-cloud': whatsappCloud,
};
