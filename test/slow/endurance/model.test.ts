import { checkAgainstModel } from '../../support/model.ts';

describe('any mix of send, stop, start, advance, reset, erase and reopen', () => {
  it('leaves the gateway as the model says', () => checkAgainstModel({ seed: 1, numRuns: 6 }));
});
