import type { TranscriptPolicy } from '../../core/transcripts.ts';
import type { Program } from '../../core/turns/program.ts';
import type { Store, TranscriptStore } from '../stores/store.ts';
import type { Channel } from './channel.ts';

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
