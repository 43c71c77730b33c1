import assert from 'node:assert/strict';
import { join } from 'node:path';
import { runNode } from '../../support/processes.ts';
import { makeFolder, ROOT } from '../../support/workspace.ts';

describe('a program that has the store in it', () => {
  it('can still take its time to stop on a signal', async () => {
    const source = `require(${JSON.stringify(join(ROOT, 'dist/library/core.js'))}).embeddedStore();
      const alive = setInterval(() => {}, 1000);
      process.once('SIGTERM', () => setTimeout(() => console.log('stopped', clearInterval(alive) ?? 'well'), 50));
      process.kill(process.pid, 'SIGTERM');`;
    const { code, stdout } = await runNode(['-e', source], { cwd: makeFolder() });
    assert.deepEqual([code, stdout], [0, 'stopped well\n']);
  });
});
