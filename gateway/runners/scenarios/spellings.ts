import { STEPS, VERBS, type Verb } from '../../actions/index.ts';

// The other names that people try first.

export const OTHER_VERBS: Record<string, Verb> = Object.fromEntries(
  VERBS.flatMap((verb) => STEPS[verb].aliases?.map((alias) => [alias, verb]) ?? []),
);

export const OTHER_FIELDS: Record<string, string> = {
  user: 'as',
  from: 'as',
  to: 'as',
  group: 'in',
  contains: 'text',
  caption: 'text',
  pattern: 'matches',
  regex: 'matches',
  button: 'buttons',
  for: 'quiet',
  name: 'title',
  platform: 'platforms',
};

/** "new chat", "new-chat", "new_chat" and "newChat" are one name. */
const fold = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

function nameAmong<Name extends string>(typed: string, names: Name[], others: Record<string, string>) {
  const isTyped = (name: string) => fold(name) === fold(typed);
  const meant = others[Object.keys(others).find(isTyped) ?? ''];
  return names.find(isTyped) ?? names.find((name) => name === meant);
}

export const verbFor = (typed: string) => nameAmong(typed, VERBS, OTHER_VERBS);
export const fieldFor = (typed: string, fields: string[]) => nameAmong(typed, fields, OTHER_FIELDS);
