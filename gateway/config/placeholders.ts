import type { Platform } from '../core/model.ts';

/** How a bot reaches a platform at the gateway. The token is the simulator's own. */
export interface PlatformAccess {
  apiRoot: string;
  token: string;
  phoneNumberId?: string;
}

export type BotAccess = Partial<Record<Platform, PlatformAccess>>;

export const PLACEHOLDERS = [
  'telegram.apiRoot',
  'telegram.token',
  'whatsapp-cloud.apiRoot',
  'whatsapp-cloud.token',
  'whatsapp-cloud.phoneNumberId',
];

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
