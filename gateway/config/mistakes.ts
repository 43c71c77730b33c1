import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { DURATION_HINT, isAboutDuration } from '../core/duration.ts';
import { ALL_PLATFORMS } from '../platforms/registry.ts';
import { DEFAULT_OWNER, misfitIn } from './chats.ts';
import { PLACEHOLDERS, placeholdersIn } from './placeholders.ts';
import { Config, speaksWire } from './schema.ts';

type Path = (string | number)[];

/** Something wrong with the config's content, at a path into it. */
export interface Mistake {
  path: Path;
  cause: string;
  fix: string;
}

const EXPECTED: Record<string, string> = {
  string: 'text in double quotes',
  array: 'a list in [square brackets]',
  object: 'an object in {braces}',
  record: 'an object in {braces}',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
};

const label = (path: Path) => (path.length > 0 ? z.core.toDotPath(path) : 'The config');

export function suggest(typed: string, choices: readonly string[]): string {
  const nearest = closest(typed, choices);
  return distance(typed.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 3)
    ? `Did you mean "${nearest}"?`
    : `Use one of: ${choices.join(', ')}.`;
}

function keysAt(path: Path): string[] {
  let schema = z.toJSONSchema(Config, { io: 'input' }) as z.core.JSONSchema.JSONSchema;
  for (const step of path) {
    schema = (typeof step === 'number' ? schema.items : schema.properties?.[step]) as typeof schema;
  }
  return Object.keys(schema.properties ?? {}).filter((key) => key !== '$schema');
}

export function explainIssue(issue: z.core.$ZodIssue, name = label(issue.path as Path)): Mistake {
  const path = issue.path as Path;
  if (isAboutDuration(issue.message))
    return { path, cause: `${name}: ${issue.message}.`, fix: DURATION_HINT };
  switch (issue.code) {
    case 'unrecognized_keys': {
      const [key = ''] = issue.keys;
      return { path: [...path, key], cause: `"${key}" is not a setting.`, fix: suggest(key, keysAt(path)) };
    }
    case 'invalid_value': {
      const cause = `${name} cannot be ${JSON.stringify(issue.input)}.`;
      return { path, cause, fix: suggest(String(issue.input), issue.values.map(String)) };
    }
    case 'invalid_type': {
      const expected = EXPECTED[issue.expected] ?? issue.expected;
      return issue.input === undefined
        ? { path, cause: `${name} is missing.`, fix: `Add "${path.at(-1)}", as ${expected}.` }
        : { path, cause: `${name} has the wrong type.`, fix: `Write it as ${expected}.` };
    }
    default: {
      const fix = (issue.code === 'custom' && issue.params?.fix) || 'Correct the value.';
      return {
        path,
        cause: `${name}${/^[a-z]/.test(issue.message) ? '' : ':'} ${issue.message}.`,
        fix,
      };
    }
  }
}

/** The mistakes that no single value shows. */
export function* conflictsIn({ bots, users, chats }: Config): Generator<Mistake> {
  yield* repeats('bots', 'name', bots, (bot) => bot.name);
  yield* repeats('users', 'key', users, (user) => user.key);
  yield* repeats('users', 'username', users, (user) => user.username?.toLowerCase());
  for (const { id, accounts } of ALL_PLATFORMS)
    yield* repeats('users', accounts.setting, users, (user) => user.pinnedAccounts[id]);

  yield* conflictsInChats({ bots, users, chats });

  // One process would get the other's messages.
  yield* repeats(
    'bots',
    'webhook',
    bots,
    ({ command, webhook }) => command && webhook?.url && new URL(webhook.url).origin,
  );

  for (const [index, bot] of bots.entries()) {
    if (bot.command && bot.handler) {
      const cause = `${bot.name} has both a command and a handler.`;
      yield { path: ['bots', index, 'handler'], cause, fix: 'Keep one of them.' };
    }
    for (const { id, config } of ALL_PLATFORMS) {
      if (!config.webhookByHand || !speaksWire(bot, id) || bot.command || bot.webhook?.url) continue;
      const cause = `${bot.name} is on ${id}, and has no webhook. Only that of a bot with a command can be found.`;
      yield { path: ['bots', index, 'platforms'], cause, fix: `Add ${config.webhookByHand}.` };
    }
    if (bot.allow && !bot.handler) {
      const cause = `"allow" would do nothing for ${bot.name}: it is for handler bots.`;
      yield { path: ['bots', index, 'allow'], cause, fix: 'Remove it.' };
    }
    yield* unknownPlaceholders(['bots', index, 'command'], bot.command ?? '');
    for (const [name, value] of Object.entries(bot.env)) {
      yield* unknownPlaceholders(['bots', index, 'env', name], value);
    }
  }
}

function* conflictsInChats({
  chats,
  bots,
  users,
}: Pick<Config, 'chats' | 'bots' | 'users'>): Generator<Mistake> {
  for (const field of ['key', 'id', 'username', 'discussion'] as const)
    yield* repeats('chats', field, chats, (chat) =>
      field === 'username' ? chat.username?.toLowerCase() : chat[field],
    );
  const known = {
    user: new Set([...users.map(({ key }) => key), DEFAULT_OWNER]),
    bot: new Set(bots.map(({ name }) => name)),
    supergroup: new Set(
      chats.flatMap(({ key, kind, isForum }) => (kind === 'supergroup' && !isForum ? key : [])),
    ),
  };
  for (const [index, chat] of chats.entries()) {
    const misfit = misfitIn(chat);
    if (misfit) yield { path: ['chats', index, misfit[0]], cause: misfit[1], fix: misfit[2] };
    const references = [
      ['owner', 'user', [chat.owner]],
      ['admins', 'user', chat.admins],
      ['members', 'user', chat.members],
      ['bots', 'bot', Object.keys(chat.bots)],
      ['discussion', 'supergroup', chat.discussion ? [chat.discussion] : []],
    ] as const;
    for (const [field, what, names] of references) {
      const unknown = names.find((name) => !known[what].has(name));
      if (unknown === undefined) continue;
      const cause = `The chat ${chat.key} names "${unknown}", and there is no such ${what}.`;
      const fix = known[what].size > 0 ? suggest(unknown, [...known[what]]) : 'Add it, or leave it out.';
      yield { path: ['chats', index, field], cause, fix };
    }
  }
}

function* repeats<Item>(list: string, field: string, items: Item[], read: (item: Item) => unknown) {
  const seen = new Set();
  for (const [index, value] of items.map(read).entries()) {
    if (value !== undefined && seen.has(value)) {
      const cause = `Two ${list} have the ${field} "${value}".`;
      yield { path: [list, index, field], cause, fix: 'Give each its own.' };
    }
    seen.add(value);
  }
}

function* unknownPlaceholders(path: Path, text: string): Generator<Mistake> {
  for (const name of placeholdersIn(text)) {
    if (PLACEHOLDERS.includes(name)) continue;
    yield { path, cause: `\${${name}} is not a placeholder.`, fix: suggest(name, PLACEHOLDERS) };
  }
}
