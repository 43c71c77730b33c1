import { endureKills } from '../support/kills.ts';

// A new folder for each 100, since every start reads all that came before.
describe('a gateway that is killed 1,000 times under load', () => {
  for (let seed = 1; seed <= 10; seed++) {
    it(`loses nothing, reuses no id, and leaves no bot running, with seed ${seed}`, async () => {
      console.log(await endureKills({ kills: 100, seed }));
    });
  }
});
