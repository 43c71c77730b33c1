import type { Message } from './message.ts';
import { maskTokens } from './secrets.ts';

export type Fields = Partial<Omit<Message, 'id' | 'threadId'>>;

/** Copies fields as a replay would give them, without tokens. One can hide anywhere, as in a file's URL. */
export function putFields<Target extends Fields>(target: Target, fields: Fields): Target & Fields {
  let hadToken = false;
  for (const name in fields) {
    const value = fields[name as keyof Fields];
    if (value === undefined) continue;
    const isNested = typeof value === 'object';
    const flat = isNested ? JSON.stringify(value) : value;
    const masked = typeof flat === 'string' ? maskTokens(flat) : flat;
    hadToken ||= typeof flat === 'string' && masked !== flat;
    (target as Record<string, unknown>)[name] = isNested ? JSON.parse(masked as string) : masked;
  }
  if (hadToken) target.caveat = 'A bot token was masked.';
  return target;
}
