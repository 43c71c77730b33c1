import type { Media } from './content.ts';
import type { Message } from './message.ts';

export const labelOf = ({ kind, name }: Media) => `[${kind.replace('_', ' ')}${name ? `: ${name}` : ''}]`;

/** All that a message says, as plain text. */
export function describeMessage({ text, media, isTextless }: Message): string {
  return media && !isTextless ? `${labelOf(media)} ${text}` : text;
}

/** What a person's search asks for: its words, and its phrases in double quotes. */
export function termsOf(query: string): string[] {
  const terms = Array.from(query.matchAll(/"([^"]+)"|\S+/g), ([word, phrase]) => phrase ?? word);
  return terms.length > 0 ? [...new Set(terms)] : [query];
}

export const platformIdOf = ({ id, platformId }: Message) => platformId ?? String(id);
