import type { Platform } from '../core/model.ts';
import type { PlatformAccess } from '../platforms/definition.ts';
import { ALL_PLATFORMS, DEFAULT_PLATFORM, PLATFORMS } from '../platforms/registry.ts';

export type BotAccess = Partial<Record<Platform, PlatformAccess>>;

export const PLACEHOLDERS = ALL_PLATFORMS.flatMap(({ id, config }) =>
  config.placeholders.map((field) => `${id}.${field}`),
);

/** A placeholder as it is written, for help and errors. */
export const placeholder = (field: keyof PlatformAccess, platform = DEFAULT_PLATFORM.id) =>
  `\${${platform}.${field}}`;

/** The setting by which a bot that is not on Node learns where its platform is. */
export const accessSetting = (platform?: Platform) =>
  `"env": { "API_ROOT": "${placeholder('apiRoot', platform)}", "TOKEN": "${placeholder('token', platform)}" }`;

/** The first of a bot's platforms that it can be pointed at by hand. */
export const withPlaceholders = (platforms: Platform[]) =>
  platforms.find((id) => PLATFORMS[id].config.placeholders.length > 0);

// The dot tells ours from the shell's own, such as ${HOME}.
const PLACEHOLDER = /\$\{([\w-]+)\.([\w.]+)\}/g;

export function placeholdersIn(text: string): string[] {
  return Array.from(text.matchAll(PLACEHOLDER), ([, platform, field]) => `${platform}.${field}`);
}

export const withoutPlaceholders = (text: string) => text.replace(PLACEHOLDER, '');

export function fillPlaceholders(text: string, access: BotAccess): string {
  return text.replace(
    PLACEHOLDER,
    (_, platform: Platform, field: keyof PlatformAccess) => access[platform]?.[field] ?? '',
  );
}
