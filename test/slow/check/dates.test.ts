import assert from 'node:assert/strict';
import { CHECK_TIMEOUT_MS, makeCheckedBot } from '../../support/check.ts';
import { CLI, launch } from '../../support/processes.ts';

describe('a finding of a drill that lets time pass', () => {
  it('reaches the editor with that time in the past', async () => {
    const cwd = await makeCheckedBot('grammy', { env: { DEFECT: 'offline-stale' } });
    const stdio = ['ignore', 'pipe', 'pipe', 'ipc'];
    const run = launch(process.execPath, [CLI, 'check', '--only', 'offline-stale'], { cwd, stdio });
    let finding;
    run.child.on('message', ({ result }) => (finding ??= result?.finding));
    await run.ended;

    const times = finding.conversations.flatMap(({ messages }) => messages.map(({ timestamp }) => timestamp));
    const [first, last] = [Math.min(...times), Math.max(...times)];
    assert.ok(last <= Date.now(), `It ends on ${new Date(last)}`);
    assert.equal(Math.round((last - first) / 3_600_000), 8);
  }).timeout(CHECK_TIMEOUT_MS);
});
