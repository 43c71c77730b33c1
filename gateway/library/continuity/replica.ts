import { maskForLog } from '../../core/secrets.ts';
import type { TranscriptPolicy } from '../../core/transcripts.ts';
import { DEFAULT_THREAD_HISTORY, type Program } from '../../core/turns/program.ts';
import { onStateAdapter } from '../stores/chat-sdk.ts';
import { embeddedStore } from '../stores/embedded.ts';
import { CALL_TIMEOUT_MS, guarded } from '../stores/guarded.ts';
import type { Store, TranscriptStore } from '../stores/store.ts';
import type { ContinuityOptions } from './api.ts';
import type { Channel } from './channel.ts';
import { check, Options } from './options.ts';

/** The embedded store may wait for the lock of a start that was killed. */
const OPEN_TIMEOUT_MS = 20_000;

/** What the parts of one running copy of a bot share. Durations are in milliseconds. */
export interface Replica {
  program: Program;
  store: Store;
  /** The store itself, or a Chat SDK adapter. */
  transcripts: TranscriptStore;
  transcriptPolicy: TranscriptPolicy;
  channels: Map<string, Channel>;
  leaseMs: number;
  /** How often it renews its leases, and looks for what other replicas have stored or left. */
  beatMs: number;
  stopTimeout: number;
  concurrency: number;
}

export const channelOf = ({ channels }: Replica, platform: string) => channels.get(platform) as Channel;

export async function openReplica(options: ContinuityOptions): Promise<Replica> {
  const settings = check('createContinuity', Options, options);
  const { handler: handle, identity, name: bot, lease: leaseMs, stopTimeout, concurrency } = settings;
  const { store: given = embeddedStore(), log: write = (text) => console.error(`[Threadlab] ${text}`) } =
    settings;
  const { state, ...transcriptPolicy } = settings.transcripts;
  const adapterTtlMs = options.transcripts?.retention ? transcriptPolicy.retention : undefined;
  const log = (text: string) => write(maskForLog(text));
  const { maxMessages = DEFAULT_THREAD_HISTORY.maxMessages, ttl = DEFAULT_THREAD_HISTORY.ttl } =
    settings.threadHistory ?? {};

  // A replica that is cut off from its store finds out, and stops its turns, before its leases run out.
  const timeoutMs = Math.min(CALL_TIMEOUT_MS, leaseMs / 2);
  const store = guarded(given, given.name, timeoutMs);
  await guarded(given, given.name, OPEN_TIMEOUT_MS).open(log);
  await store.ping();
  const risk = await store.describeRisk?.();
  if (risk) log(risk);
  return {
    program: { bot, handle, identity, log, policy: { ...settings, threadHistory: { maxMessages, ttl } } },
    store,
    transcripts: state ? onStateAdapter(state, adapterTtlMs, timeoutMs) : store,
    transcriptPolicy,
    channels: new Map(),
    leaseMs,
    beatMs: Math.min(1000, leaseMs / 5),
    stopTimeout,
    concurrency,
  };
}
