import assert from 'node:assert/strict';
import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { embeddedStore } from '../../../gateway/library/core.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { refusal } from '../../support/gateway.ts';
import { FakePlatform, recite } from '../../support/library.ts';
import { makeFolder } from '../../support/workspace.ts';

describe('an embedded store that a bot in another container has', () => {
  it('is refused while that bot touches its file, and opens whole once the file is stale', async () => {
    const [folder, platform] = [makeFolder(), new FakePlatform()];
    const holder = join(folder, 'holder');
    const start = () => platform.start(embeddedStore(folder), { handler: recite });
    const first = await start();
    await first.ask('one');
    assert.ok(existsSync(holder));
    await first.close();
    assert.ok(!existsSync(holder));

    writeFileSync(holder, 'another container');
    const touching = setInterval(() => utimesSync(holder, new Date(), new Date()), 20);
    onCleanup(() => clearInterval(touching));
    assert.match((await refusal(start())).message, /is already in use/);

    clearInterval(touching);
    utimesSync(holder, 0, 0);
    assert.equal(await (await start()).ask('two'), 'one|two');
  });
});
