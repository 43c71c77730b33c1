import type { Directory } from './accounts.ts';
import { Clock } from './clock.ts';
import { Deliveries } from './deliveries.ts';
import { Groups } from './groups.ts';
import { InlineQueries } from './inline-queries.ts';
import { Ledger } from './ledger.ts';
import type { Platforms } from './platform.ts';
import type { Store } from './state.ts';
import { Threads } from './threads.ts';
import { Transcripts, type TranscriptPolicy } from './transcripts.ts';
import { Speakers } from './speakers.ts';

export interface CoreOptions {
  store: Store;
  platforms: Platforms;
  directory: Directory;
  transcriptPolicy(): TranscriptPolicy;
  realNow(): number;
}

export interface Core {
  ledger: Ledger;
  clock: Clock;
  deliveries: Deliveries;
  threads: Threads;
  transcripts: Transcripts;
  groups: Groups;
  speakers: Speakers;
  inlineQueries: InlineQueries;
  platforms: Platforms;
  directory: Directory;
}

export function createCore({ store, platforms, directory, transcriptPolicy, realNow }: CoreOptions): Core {
  const ledger = new Ledger(store, () => clock.now());
  const clock: Clock = new Clock(ledger, realNow, directory.hostOf);
  const deliveries = new Deliveries(ledger, clock, platforms, directory);
  const transcripts = new Transcripts(ledger, clock, transcriptPolicy);
  const threads = new Threads(ledger, clock, deliveries, transcripts, platforms, directory);
  const groups = new Groups(ledger, clock, deliveries, threads, platforms, directory);
  const speakers = new Speakers(ledger, clock, deliveries, threads, platforms, directory);
  const inlineQueries = new InlineQueries(ledger, deliveries, speakers);
  return {
    ledger,
    clock,
    deliveries,
    threads,
    transcripts,
    groups,
    speakers,
    inlineQueries,
    platforms,
    directory,
  };
}
