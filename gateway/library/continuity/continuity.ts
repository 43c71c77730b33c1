import { fail } from '../../core/errors.ts';
import { maskForLog, maskTokens } from '../../core/secrets.ts';
import { DEFAULT_THREAD_HISTORY } from '../../core/turns/program.ts';
import { historyOver } from '../../core/turns/record-access.ts';
import { onStateAdapter, type StateAdapter } from '../stores/chat-sdk.ts';
import { embeddedStore } from '../stores/embedded.ts';
import { guarded } from '../stores/guarded.ts';
import type { Continuity, ContinuityOptions, Inlet, TranscriptOptions, UserTranscripts } from './api.ts';
import type { Arrival } from './channel.ts';
import { Dispatcher } from './dispatcher.ts';
import { Holding } from './holding.ts';
import { Adapter, ArrivalShape, check, Options, TranscriptSettings } from './options.ts';
import type { Replica } from './replica.ts';
import { readStoredHistory, scan } from './stored-history.ts';
import { transcriptsOn } from './transcripts.ts';

const ADAPTER_NAME = 'The state adapter';
const CALL_TIMEOUT_MS = 5000;
/** The embedded store may wait for the lock of a start that was killed. */
const OPEN_TIMEOUT_MS = 20_000;

const failClosed = () =>
  fail('store_unavailable', 'The continuity is closed.', 'The next start takes new messages.');

/** Opens the store, or rejects if it is down. Turns begin once a connector is attached. */
export async function createContinuity(options: ContinuityOptions): Promise<Continuity> {
  const replica = await openReplica(options);
  const { store, transcripts, program } = replica;
  const dispatcher = new Dispatcher(replica);
  let closing: Promise<void> | undefined;
  let isClosed = false;

  async function admit(arrival: Arrival): Promise<void> {
    if (isClosed) failClosed();
    const { platform, accounts, key } = arrival;
    const addresses = accounts.map((account) => `${platform}:${account}`);
    const threadId = await store.admit({
      platform,
      addresses,
      key,
      body: maskTokens(JSON.stringify(arrival)),
    });
    if (threadId !== undefined) dispatcher.wake(platform, threadId);
  }
  const holding = new Holding(admit, program.log);

  const inlet: Inlet = {
    attach(channel) {
      replica.channels.set(channel.platform, channel);
      dispatcher.sweep();
    },
    receive: async (arrival) => admit(check('inlet.receive', ArrivalShape, arrival)),
    hold: (arrival) => holding.add(check('inlet.hold', ArrivalShape, arrival)),
    flush: () => holding.flush(),
    ping: async () => (closing ? failClosed() : store.ping()),
    log: program.log,
  };

  async function close(): Promise<void> {
    try {
      await dispatcher.close();
      await holding.flush();
    } finally {
      isClosed = true;
      await store.close();
    }
  }

  return {
    inlet,
    transcripts: transcriptsOn(transcripts, replica.transcriptPolicy, program.bot),
    history: (threadId) =>
      historyOver({ toWireTime: (time) => time }, (query) => readStoredHistory(store, threadId, query)),
    // The thread goes last, since it is what names the keys: a call that fails can be made again.
    async erase(threadId) {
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

/** Transcripts alone, on a Chat SDK `StateAdapter`. */
export function createTranscripts(state: StateAdapter, options: TranscriptOptions = {}): UserTranscripts {
  const policy = check('createTranscripts', TranscriptSettings, options);
  const store = onStateAdapter(check('createTranscripts', Adapter, state), policy.retention);
  return transcriptsOn(guarded(store, ADAPTER_NAME, CALL_TIMEOUT_MS), policy, '');
}

async function openReplica(options: ContinuityOptions): Promise<Replica> {
  const settings = check('createContinuity', Options, options);
  const { handler: handle, identity, name: bot, lease: leaseMs, stopTimeout, concurrency } = settings;
  const { store: given = embeddedStore(), log: write = (text) => console.error(`[Threadlab] ${text}`) } =
    settings;
  const { state, ...transcriptPolicy } = settings.transcripts;
  const log = (text: string) => write(maskForLog(text));
  const { maxMessages = DEFAULT_THREAD_HISTORY.maxMessages, ttl = DEFAULT_THREAD_HISTORY.ttl } =
    settings.threadHistory ?? {};

  // A replica that is cut off from its store finds out, and stops its turns, before its leases run out.
  const timeoutMs = Math.min(CALL_TIMEOUT_MS, leaseMs / 2);
  const store = guarded(given, given.name, timeoutMs);
  await guarded(given, given.name, OPEN_TIMEOUT_MS).open(log);
  await store.ping();
  return {
    program: { bot, handle, identity, log, policy: { ...settings, threadHistory: { maxMessages, ttl } } },
    store,
    transcripts: state
      ? guarded(onStateAdapter(state, transcriptPolicy.retention), ADAPTER_NAME, timeoutMs)
      : store,
    transcriptPolicy,
    channels: new Map(),
    leaseMs,
    beatMs: Math.min(1000, leaseMs / 5),
    stopTimeout,
    concurrency,
  };
}
