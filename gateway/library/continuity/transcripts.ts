import type { Change } from '../../core/changes.ts';
import type { TranscriptEntry } from '../../core/model.ts';
import { filingOf, selectEntries, type TranscriptPolicy } from '../../core/transcripts.ts';
import type { Filing, TranscriptStore } from '../stores/store.ts';
import type { UserTranscripts } from './api.ts';
import { check, EntryQuery, NewEntry, Whose } from './options.ts';

export function toFiling({ entry, at, keep, expiresAt }: Extract<Change, { type: 'transcribe' }>): Filing {
  return { userKey: entry.userKey, body: JSON.stringify(entry), keep, ttlMs: expiresAt - at };
}

/** The note of a deletion flags the earlier entries of its message. */
export async function readEntries(store: TranscriptStore, userKey: string): Promise<TranscriptEntry[]> {
  const entries = (await store.readEntries(userKey)).map((body): TranscriptEntry => JSON.parse(body));
  const messageKeyOf = ({ threadId, platformMessageId }: TranscriptEntry) =>
    `${threadId}/${platformMessageId}`;
  const deleted = new Set(entries.filter(({ isDeleted }) => isDeleted).map(messageKeyOf));
  for (const entry of entries) if (deleted.has(messageKeyOf(entry))) entry.isDeleted = true;
  return entries;
}

/** Appends, in order, those that a cut-off replica did not get to. */
export async function fileRest(store: TranscriptStore, filings: Filing[]): Promise<void> {
  const filed = new Set<string>();
  for (const userKey of new Set(filings.map((filing) => filing.userKey))) {
    for (const { id } of await readEntries(store, userKey)) filed.add(id);
  }
  const lastFiled = filings.findLastIndex(({ body }) => filed.has(JSON.parse(body).id));
  for (const filing of filings.slice(lastFiled + 1)) await store.appendEntry(filing);
}

export function transcriptsOn(
  store: TranscriptStore,
  policy: TranscriptPolicy,
  bot: string,
): UserTranscripts {
  return {
    async append(given) {
      const { threadId: id, platform, ...draft } = check('transcripts.append', NewEntry, given);
      const change = filingOf({ id, bot, platform }, draft, policy, Date.now());
      await store.appendEntry(toFiling(change));
      return change.entry;
    },
    async list(given) {
      const { userKey, ...filter } = check('transcripts.list', EntryQuery, given);
      return selectEntries(await readEntries(store, userKey), filter);
    },
    count: async (given) =>
      (await store.readEntries(check('transcripts.count', Whose, given).userKey)).length,
    delete: async (given) => ({
      deleted: await store.deleteEntries(check('transcripts.delete', Whose, given).userKey),
    }),
  };
}
