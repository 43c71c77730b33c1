import { exactInteger } from '../fields.ts';
import { normalizeDateFormat } from './date-format.ts';
import type { Meaning } from './entity.ts';
import { lowerAscii } from './strings.ts';

// The tg:// links that markup uses to name a user, a custom emoji or a moment.

export const MAX_USER_ID = 2 ** 40 - 1;

export const isUserId = (id: number): boolean => id > 0 && id <= MAX_USER_ID;

export const isCustomEmojiId = (id: string): boolean => Boolean(exactInteger(id, 64));

export function linkedUserId(url: string): number | undefined {
  const [text = ''] = parameterValues(lowerAscii(url), 'user', 'id');
  const id = Number(exactInteger(text, 64));
  return isUserId(id) ? id : undefined;
}

export function linkedCustomEmoji(url: string): Meaning | undefined {
  const [id = ''] = parameterValues(url, 'emoji', 'id');
  return isCustomEmojiId(id) ? { type: 'custom_emoji', custom_emoji_id: id } : undefined;
}

export function linkedTime(url: string): Meaning | undefined {
  const times = parameterValues(url, 'time', 'unix').map((text) => Number(exactInteger(text, 32)));
  const unixTime = times.at(-1);
  const format = normalizeDateFormat(parameterValues(url, 'time', 'format').at(-1) ?? '', 'short');
  if (unixTime === undefined || format === undefined || !times.every((time) => time > 0)) return undefined;
  return { type: 'date_time', unix_time: unixTime, date_time_format: format };
}

/** Nothing is percent-decoded here, which rules out URLSearchParams. */
function parameterValues(url: string, host: string, name: string): string[] {
  const [, linkHost, query = ''] = /^tg:(?:\/\/)?([a-z]+)\/?\?([^#]*)/i.exec(url) ?? [];
  if (linkHost?.toLowerCase() !== host) return [];
  return query
    .split('&')
    .filter((pair) => pair === name || pair.startsWith(`${name}=`))
    .map((pair) => pair.slice(name.length + 1));
}
