import type { Platform } from '../core/model.ts';
import type { Capabilities, PlatformDefinition } from './definition.ts';
import { telegram } from './telegram/definition.ts';
import { whatsappCloud } from './whatsapp-cloud/definition.ts';
import { whatsapp } from './whatsapp/definition.ts';

const REGISTERED = { telegram, whatsapp, 'whatsapp-cloud': whatsappCloud };

export const PLATFORMS: Record<Platform, PlatformDefinition> = REGISTERED;
export const ALL_PLATFORMS = Object.values(PLATFORMS);

/** The platform of examples, and of a bot that shows no sign of another. */
export const DEFAULT_PLATFORM = ALL_PLATFORMS[0]!;

/** The config's fields, with the types that each platform gave them. */
export type PlatformSettings = ReturnType<(typeof REGISTERED)[Platform]['settings']>;

/** Names the apps that have a capability, for help and errors. */
export const appsWith = (capability: keyof Capabilities) =>
  [...new Set(ALL_PLATFORMS.flatMap(({ app, capabilities }) => (capabilities[capability] ? app : [])))].join(
    ' or ',
  );
