import { termsOf } from '../gateway/core/message-text.ts';
import type { Message } from '../gateway/core/message.ts';
import { excerptOf } from './excerpt.ts';

export function preview(text: string, length = 60): string {
  const characters = [...text.slice(0, 4 * length).replace(/\s+/g, ' ')];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

export const previewOf = (message?: Message) => (message ? preview(excerptOf(message)) : '');

/** Joins the parts that are there. */
export const dotted = (...parts: (string | number | false | undefined)[]) =>
  parts.filter(Boolean).join(' · ');

/** A preview that starts shortly before the first of the words that were searched for. */
export function previewAround(text: string, query: string, lead = 30): string {
  const places = termsOf(query.toLowerCase()).map((term) => text.toLowerCase().indexOf(term));
  const start = Math.min(...places) - lead;
  // A cut must not fall inside a surrogate pair.
  return preview(start > 0 ? `…${text.slice(start).replace(/^[\udc00-\udfff]/, '')}` : text, 3 * lead);
}

/** Letters, digits and dashes, for a key or a file's name. */
export function slugOf(text: string, length = 48): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  return [...words.join('-')].slice(0, length).join('');
}

/** A new user's key. One that has left the config still owns its threads, which a newcomer must not inherit. */
export function keyFor(name: string, known: { key: string }[]): string {
  const taken = new Set(known.map(({ key }) => key));
  const base = slugOf(name) || 'user';
  let key = base;
  for (let count = 2; taken.has(key); count++) key = `${base}-${count}`;
  return key;
}
