/** Records and published types hold these, so this file imports nothing. Each needs a folder in `platforms/`. */
export const PLATFORM_IDS = ['telegram', 'whatsapp', 'whatsapp-cloud'] as const;
export type PlatformName = (typeof PLATFORM_IDS)[number];
