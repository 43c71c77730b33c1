import type { Message } from './message.ts';
import { maskTokens } from './secrets.ts';

export type Fields = Partial<Omit<Message, 'id' | 'threadId'>>;

/** Copies fields as a replay would give them, without tokens. One can hide anywhere, as in a file's URL. */
export function putFields<Target extends Fields>(target: Target, fields: Fields): Target & Fields {
  let hadToken = false;
  const mask = (text: string) => {
    const masked = maskTokens(text);
    hadToken ||= masked !== text;
    return masked;
  };
  for (const name in fields) {
    const value = fields[name as keyof Fields];
    if (value === undefined) continue;
    (target as Record<string, unknown>)[name] = copy(value, mask);
  }
  if (hadToken) target.caveat = 'A bot token was masked.';
  return target;
}

function copy(value: unknown, mask: (text: string) => string): unknown {
  if (typeof value === 'string') return mask(value);
  return typeof value === 'object' ? JSON.parse(mask(JSON.stringify(value))) : value;
}
