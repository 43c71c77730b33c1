import type { HistoryQuery } from '../history.ts';
import type { Message } from '../message.ts';
import type { TranscriptEntry } from '../model.ts';
import { selectEntries } from '../transcripts.ts';
import { checkArguments } from './arguments.ts';
import type { Job } from './program.ts';
import { toChatMessage, wireClockOf, type WireClock } from './session.ts';
import type { History, Transcripts } from './turn.ts';

/** A turn reads its own thread, and no other. */
export const historyFor = ({ core, surroundings, thread }: Job): History =>
  historyOver(wireClockOf(core.clock, thread), (query) => surroundings.readHistory(thread, query));

export function historyOver(
  clock: WireClock,
  find: (query: HistoryQuery) => Message[] | Promise<Message[]>,
): History {
  const read = async (query: HistoryQuery) =>
    (await find(query)).map((message) => toChatMessage(clock, message));
  return {
    async read(query) {
      const { before, ...paging } = checkArguments('history.read', query);
      return read({ ...paging, before: before === undefined ? undefined : before - clock.toWireTime(0) });
    },
    search: async (text, query) => read(checkArguments('history.search', { ...query, text })),
  };
}

/** A turn reaches any user's transcript, but only the entries of its own bot, and none from before a rewind. */
export function transcriptsFor(
  { core, surroundings, program: { bot }, thread, message }: Job,
  requireOpen: () => void,
): Transcripts {
  const { clock, transcripts } = core;
  const scopeOf = ({ userKey = message.userKey }: { userKey?: string | null }) => ({
    bot,
    userKey: userKey ?? '',
  });
  const read = async (query: { userKey?: string | null }) =>
    (await surroundings.readEntries(scopeOf(query))).filter(
      ({ timestamp }) => timestamp >= (thread.rewoundAt ?? 0),
    );
  const onWire = (entry: TranscriptEntry) => ({
    ...entry,
    timestamp: clock.toWireTime(entry.timestamp, bot),
  });
  return {
    async append(entry) {
      requireOpen();
      const draft = checkArguments('transcripts.append', entry);
      const { userKey } = scopeOf(draft);
      if (!userKey) return null;
      const appended = transcripts.append(thread, { ...draft, userKey });
      await surroundings.stored();
      return onWire(appended);
    },
    async list(query) {
      const filter = checkArguments('transcripts.list', query);
      return selectEntries(await read(filter), filter).map(onWire);
    },
    count: async (query) => (await read(checkArguments('transcripts.count', query))).length,
    async delete(query) {
      requireOpen();
      return surroundings.deleteEntries(scopeOf(checkArguments('transcripts.delete', query)));
    },
  };
}
