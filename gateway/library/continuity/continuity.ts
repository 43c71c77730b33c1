import { fail } from '../../core/errors.ts';
import { maskTokens } from '../../core/secrets.ts';
import { KeyedQueue } from '../../core/turns/keyed-queue.ts';
import { historyOver } from '../../core/turns/record-access.ts';
import type { Continuity, ContinuityOptions, Inlet } from './api.ts';
import type { Arrival } from './channel.ts';
import { Dispatcher } from './dispatcher.ts';
import { WriteBuffer } from './write-buffer.ts';
import { ArrivalShape, check, Id } from './options.ts';
import { openReplica } from './replica.ts';
import { readStoredHistory, scan } from './stored-history.ts';
import { transcriptsOn } from './transcripts.ts';

const failClosed = () =>
  fail('store_unavailable', 'The continuity is closed.', 'The next start takes new messages.');

/** Opens the store, or rejects if it is down. Turns begin once a connector is attached. */
export async function createContinuity(options: ContinuityOptions): Promise<Continuity> {
  const replica = await openReplica(options);
  const { store, transcripts, program } = replica;
  const dispatcher = new Dispatcher(replica);
  const steps = new KeyedQueue();
  let closing: Promise<void> | undefined;
  let isClosed = false;

  async function admit(arrival: Arrival, isFollowed = false): Promise<void> {
    if (isClosed) failClosed();
    const { platform, accounts, key } = arrival;
    const addresses = accounts.map((account) => `${platform}:${account}`);
    const body = maskTokens(JSON.stringify(arrival));
    const threadId = await store.admit({ platform, addresses, key, body }, isFollowed);
    if (threadId !== undefined) dispatcher.wake(platform, threadId);
  }
  const buffer = new WriteBuffer(admit, program.log);

  const inlet: Inlet = {
    attach(channel) {
      replica.channels.set(channel.platform, channel);
      dispatcher.sweep();
    },
    receive: async (arrival) => admit(check('inlet.receive', ArrivalShape, arrival)),
    hold: (arrival) => buffer.add(check('inlet.hold', ArrivalShape, arrival)),
    flush: () => buffer.flush(),
    whileOpen: async (step) => (closing ? failClosed() : steps.run('', () => store.ping().then(step))),
    log: program.log,
  };

  /** The id of a thread that was merged names the thread that it is now part of. */
  const currentId = async (threadId: string) => (await store.locate(threadId))?.threadId ?? threadId;

  async function close(): Promise<void> {
    try {
      await Promise.all([dispatcher.close(), steps.idle()]);
      await buffer.flush();
    } finally {
      isClosed = true;
      await store.close();
    }
  }

  return {
    inlet,
    transcripts: transcriptsOn(transcripts, replica.transcriptPolicy, program.bot),
    history(threadId) {
      check('history: threadId', Id, threadId);
      return historyOver({ toWireTime: (time) => time }, async (query) =>
        readStoredHistory(store, await currentId(threadId), query),
      );
    },
    // The thread goes last, since it is what names the keys: a call that fails can be made again.
    async erase(given) {
      const threadId = await currentId(check('erase: threadId', Id, given));
      const keys = new Set<string>();
      for await (const { userKey } of scan(store, threadId)) if (userKey) keys.add(userKey);
      const forget = () => Promise.all(Array.from(keys, (userKey) => transcripts.deleteEntries(userKey)));
      await forget();
      await store.erase(threadId);
      // A running turn could still file an entry until its lease went with the thread.
      await forget();
    },
    close: () => (closing ??= close()),
  };
}
