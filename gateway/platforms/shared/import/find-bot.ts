import { refuse } from '../../../core/errors.ts';
import { shortened } from '../../../core/wording.ts';
import type { ImportContext } from './importer.ts';

/** An answer that takes longer is more like a person's. Some exports have only minutes. */
const PROMPT_MS = 2 * 60_000;
const SHOWN_NAMES = 10;

export interface Said {
  author: string;
  text: string;
  at?: number;
  /** It is something that only a bot can send. */
  isBotLike?: boolean;
}

const plain = (name: string) =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '') || name;

/** Whether two names or numbers are the same, apart from case, spaces and signs. */
export const isSameName = (one: string, other: string) => plain(one) === plain(other);

export function askForBot(cause: string, names: string[]): never {
  const shown = names.slice(0, SHOWN_NAMES).map((name) => JSON.stringify(shortened(name, 64)));
  return refuse(
    cause,
    `Name the bot with --bot-name, as one of: ${shown.join(', ')}${names.length > SHOWN_NAMES ? ', …' : ''}.`,
  );
}

/** Of two authors, the one who is slow to answer less often, or else the one who did not begin. */
function promptOneOf(messages: Said[], [first, second]: string[]): string | undefined {
  const slowShareOf = (author?: string) => {
    const delays = messages.flatMap((said, index) => {
      const before = messages[index - 1];
      return said.author === author && before && before.author !== author
        ? (said.at ?? 0) - (before.at ?? 0)
        : [];
    });
    // Someone who only began has shown nothing.
    return delays.length > 0 ? delays.filter((ms) => ms > PROMPT_MS).length / delays.length : 1;
  };
  const bot = slowShareOf(first) < slowShareOf(second) ? first : second;
  return slowShareOf(bot) <= 0.5 ? bot : undefined;
}

/** Which author of an exported chat is the bot. Gives undefined if it never wrote. */
export function findBot(messages: Said[], { botName, notes }: ImportContext): string | undefined {
  const authors = [...new Set(messages.map(({ author }) => author))];
  if (botName !== undefined)
    return (
      authors.find((name) => isSameName(name, botName)) ??
      askForBot(`Nobody in the chat is called "${botName}".`, authors)
    );
  const authorsOf = (test: (said: Said) => unknown) => [
    ...new Set(messages.filter(test).map(({ author }) => author)),
  ];
  const commanders = new Set(authorsOf(({ text }) => /^[/!][a-z]\w*(@\w+)?( [^\n]*)?$/i.test(text)));
  const guesses: [names: string[], reason: string][] = [
    [authorsOf(({ isBotLike }) => isBotLike), 'it sends buttons'],
    [
      authors.filter(
        (name) => /(?<!\p{L})(chat)?(bot|бот)(?!\p{L})/iu.test(name) || /\p{Ll}Bot\b/u.test(name),
      ),
      'of its name',
    ],
  ];
  if (authors.length === 2)
    guesses.push(
      [authors.filter((name) => !commanders.has(name)), 'the other sends commands'],
      [authors.filter((name) => name === promptOneOf(messages, authors)), 'it answers at once'],
    );
  const [[bot] = [], reason] = guesses.find(([names]) => names.length === 1) ?? [];
  if (bot === undefined && authors.length > 1) askForBot('The chat does not show who the bot is.', authors);
  if (bot !== undefined)
    notes.choices.push(`"${bot}" is taken for the bot, because ${reason}. If it is not, give --bot-name.`);
  return bot;
}

/**
 * Of the names by which people address someone, the one that `bot` answers most. It must answer half of them, since
 * it may also speak after a message to someone else.
 */
export function findAnsweredName(
  messages: Said[],
  bot: string | undefined,
  namesIn: (text: string) => string[],
): string | undefined {
  const tallies = new Map<string, { name: string; answered: number; ignored: number }>();
  for (const [index, { author, text, at = 0 }] of messages.entries()) {
    const next = messages[index + 1];
    const isAnswered = next !== undefined && next.author === bot && (next.at ?? 0) - at <= PROMPT_MS;
    for (const name of author === bot ? [] : namesIn(text)) {
      const tally = tallies.get(name) ?? { name, answered: 0, ignored: 0 };
      tally[isAnswered ? 'answered' : 'ignored']++;
      tallies.set(name, tally);
    }
  }
  return [...tallies.values()]
    .filter(({ answered, ignored }) => answered >= ignored)
    .toSorted((a, b) => b.answered - a.answered || a.ignored - b.ignored)[0]?.name;
}
