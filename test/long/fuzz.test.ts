import { fuzzDataFolder } from '../support/fuzz/data-folder.ts';
import { fuzzFrames } from '../support/fuzz/frames.ts';
import { fuzzImporters } from '../support/fuzz/importers.ts';
import { fuzzMarkup } from '../support/fuzz/markup.ts';
import { fuzzProxy } from '../support/fuzz/proxy.ts';
import { fuzzRequests } from '../support/fuzz/requests.ts';

describe('fuzzing finds no crash, hang or 500', () => {
  it('in markup', () => fuzzMarkup({ seed: 2, numRuns: 100_000 }));
  it('in socket frames', () => fuzzFrames({ seed: 2, numRuns: 10_000 }));
  it('in the journal and the checkpoint', () => fuzzDataFolder({ seed: 2, numRuns: 10_000 }));
  it('in requests', () => fuzzRequests({ seed: 2, numRuns: 20_000 }));
  it('in a bot’s proxy', () => fuzzProxy({ seed: 2, numRuns: 10_000 }));
  it('in the importers', () => fuzzImporters({ seed: 2, numRuns: 8000 }));
});
