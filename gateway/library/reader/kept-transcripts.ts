import { createRequire } from 'node:module';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { ENV_PLACEHOLDER } from '../../config/library-settings.ts';
import type { BotConfig } from '../../config/schema.ts';
import { fail, refuse } from '../../core/errors.ts';
import { maskTokens } from '../../core/secrets.ts';
import { isTombstone } from '../stores/chat-sdk.ts';
import { reasonOf } from '../stores/guarded.ts';
import { MAX_TRANSCRIPTS, parseOrNull, type ReadLists, type StoredList } from './lists.ts';
import { KeptEntry, type KeptTranscript, type KeptTranscripts } from './schema.ts';

/** What a bot has kept in its own store. The database clients are a bundle of their own, loaded here. */
export async function readKeptTranscripts(
  { name, store }: BotConfig,
  assetFolder: string,
  env = process.env,
): Promise<KeptTranscripts> {
  if (!store) return refuse(`${name} has no "store".`, 'Add one to its settings in threadlab.json.');
  const url = fillUrl(store.url, env);
  const place = `${url.protocol}//${url.host}${url.pathname}`;
  const path = join(assetFolder, 'store-reader.cjs');
  const { readLists } = createRequire(path)(path) as { readLists: ReadLists };
  const { lists, isCutShort } = await readLists(url, store.prefix).catch((error: unknown) =>
    fail(
      'store_unavailable',
      `Could not read ${place}: ${withoutSecrets(reasonOf(error), url)}.`,
      `Check that it is running, and the "store" of ${name}.`,
    ),
  );
  // Simulated users come first, so that real ones cannot crowd them out, and stand in for one with the same key.
  const simulated = lists.filter(({ isSimulated }) => isSimulated);
  const taken = new Set(simulated.map(nameOf));
  const others = lists.filter((list) => !taken.has(nameOf(list)));
  const transcripts = [simulated, others].flatMap(newestFirst);
  const hasMore = isCutShort || transcripts.length > MAX_TRANSCRIPTS;
  return { place, transcripts: transcripts.slice(0, MAX_TRANSCRIPTS), hasMore };
}

const nameOf = ({ shape, userKey }: StoredList) => `${shape}/${userKey}`;

const newestFirst = (lists: StoredList[]) =>
  lists
    .map(toTranscript)
    .filter(({ entries, unreadable }) => entries.length + unreadable > 0)
    .toSorted((a, b) => (b.entries.at(-1)?.timestamp ?? 0) - (a.entries.at(-1)?.timestamp ?? 0));

function fillUrl(written: string, env: NodeJS.ProcessEnv): URL {
  const filled = written.replace(ENV_PLACEHOLDER, (whole, name: string) => {
    const value =
      env[name] ??
      fail(
        'config_invalid',
        `The store’s URL needs ${name}, which is not set.`,
        'Set it where Threadlab starts.',
      );
    return whole === written ? value.trim() : encodeURIComponent(value);
  });
  const url = /^(rediss?|postgres(ql)?):\/\//.test(filled) ? URL.parse(filled) : null;
  // An @ past the host is the end of a password with a bare / ? or #, whose start would be shown as the port.
  if (url && !`${url.pathname}${url.search}${url.hash}`.includes('@')) return url;
  return fail(
    'config_invalid',
    'The store’s URL is not a redis:// or a postgres:// URL.',
    'Correct it. In a whole URL, the user and the password must be percent-encoded.',
  );
}

function withoutSecrets(text: string, { password, searchParams }: URL): string {
  const secrets = [password, unescape(password), searchParams.get('password')];
  return secrets.reduce<string>((rest, secret) => (secret ? rest.replaceAll(secret, '***') : rest), text);
}

function toTranscript({ userKey: key, shape, bodies }: StoredList): KeptTranscript {
  // The library's stores escape their keys as JSON does.
  const userKey = shape === 'threadlab' ? String(parseOrNull(`"${key}"`) ?? key) : key;
  const values = bodies.map((body) => parseOrNull(maskTokens(body))).filter((value) => !isTombstone(value));
  const entries = values.flatMap((value) => KeptEntry.safeParse(value).data ?? []);
  return { userKey, shape, entries, unreadable: values.length - entries.length };
}
