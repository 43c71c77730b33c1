import { endureKills } from '../../support/kills.ts';

describe('a gateway that is killed under load, in checkpoints, erasures and starts too', () => {
  it('loses nothing that it acknowledged, reuses no id, and leaves no bot running', async () => {
    await endureKills({ kills: 12, seed: 1 });
  });
});
