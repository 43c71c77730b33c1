import assert from 'node:assert/strict';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { embeddedStore } from '../../../gateway/library/core.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { refusal } from '../../support/gateway.ts';
import { FakePlatform } from '../../support/library.ts';
import { makeFolder } from '../../support/workspace.ts';

/** Follows the real syncs. `kept` is what a power cut would leave of the journal. */
function watchDisk(folder) {
  const { fdatasync } = fs;
  const disk = { kept: '', syncs: 0, failures: 0 };
  const replace = (sync) => (Object.assign(fs, { fdatasync: sync }), syncBuiltinESMExports());
  replace((descriptor, done) => {
    if (disk.failures-- > 0) return done(new Error('EIO'));
    const written = fs.readFileSync(join(folder, 'journal.jsonl'), 'utf8');
    return fdatasync(descriptor, (error) => {
      Object.assign(disk, { kept: written, syncs: disk.syncs + 1 });
      done(error);
    });
  });
  onCleanup(() => replace(fdatasync));
  return disk;
}

describe('the embedded store and a power cut', () => {
  let folder, disk, platform, bot;
  beforeEach(async () => {
    [folder, platform] = [makeFolder(), new FakePlatform()];
    disk = watchDisk(folder);
    bot = await platform.start(embeddedStore(folder));
  });
  const takeNoTurns = () => (platform.channel.isReady = () => false);

  it('has synced a message before it acknowledges either of two copies', async () => {
    takeNoTurns();
    const arrival = platform.arrival('precious');
    const kept = await Promise.all([1, 2].map(() => bot.inlet.receive(arrival).then(() => disk.kept)));
    for (const text of kept) assert.match(text, /precious/);
  });

  it('has synced the start of a turn before it replies', async () => {
    const { send } = platform.channel;
    let kept;
    platform.channel.send = (...args) => ((kept = disk.kept), send(...args));
    await bot.ask('hi');
    assert.match(kept, /"attempts":1/);
  });

  for (const [way, take] of Object.entries({
    'by webhook': (arrivals) => Promise.all(arrivals.map(bot.inlet.receive)),
    'by polling': (arrivals) => (arrivals.forEach(bot.inlet.hold), bot.inlet.flush()),
  })) {
    it(`syncs a burst that comes ${way} in groups`, async () => {
      takeNoTurns();
      await take(Array.from({ length: 100 }, (_, index) => platform.arrival(`burst ${index}!`)));
      assert.equal(disk.kept.match(/burst \d+!/g).length, 100);
      assert.equal(disk.syncs, 2);
    });
  }

  it('acknowledges nothing after a failed sync, until a checkpoint holds it', async () => {
    takeNoTurns();
    const arrival = platform.arrival('precious');
    disk.failures = 1;
    fs.mkdirSync(join(folder, 'db.json.tmp'));
    assert.equal((await refusal(bot.inlet.receive(arrival))).code, 'store_unwritable');
    assert.equal((await refusal(bot.inlet.receive(arrival))).code, 'store_unwritable');
    fs.rmdirSync(join(folder, 'db.json.tmp'));
    await bot.inlet.receive(arrival);
    assert.match(fs.readFileSync(join(folder, 'db.json'), 'utf8'), /precious/);
  });
});
