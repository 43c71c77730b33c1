import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { findUserNode } from '../../extension/user-node.ts';
import { makeFolder } from '../support/workspace.ts';

/** A version manager's shim, which takes the version from the folder that it runs in. */
function findBehindShim(versions) {
  const bin = makeFolder({ node: `#!/bin/sh\nexec "${process.execPath}" -r ./versions.cjs "$@"` });
  chmodSync(join(bin, 'node'), 0o755);
  const folder = makeFolder({
    'versions.cjs': `Object.defineProperty(process, 'versions', { value: ${JSON.stringify(versions)} });`,
  });
  return findUserNode(folder, { PATH: bin, NODE_OPTIONS: '--require ./missing.cjs' });
}

describe('the Node that the editor runs a project on', () => {
  it('is the program behind the user’s `node`', async () => {
    for (const node of ['20.19.0', '100.1.0']) assert.equal(await findBehindShim({ node }), process.execPath);
  });

  it('is left to the editor if that is too old, another runtime or missing', async () => {
    for (const versions of [{ node: '20.9.0' }, { node: '8.17.0' }, { node: '24.3.0', bun: '1.3.0' }])
      assert.equal(await findBehindShim(versions), undefined);
    assert.equal(await findUserNode(makeFolder(), { PATH: makeFolder() }), undefined);
  });
});
