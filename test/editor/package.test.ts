import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { listFiles, PackageManager } from '@vscode/vsce';
import { ROOT } from '../support/workspace.ts';
import { VSIX } from './editor.ts';

describe('the packaged extension', () => {
  it('is under 5 MB, and holds no native code', async () => {
    assert.ok(statSync(VSIX).size < 5_000_000, `${statSync(VSIX).size} bytes`);
    const files = await listFiles({ cwd: ROOT, packageManager: PackageManager.None });
    assert.ok(files.includes('dist/extension.cjs'));
    assert.ok(files.includes('dist/python/threadlab_preload/__init__.py'));
    assert.deepEqual(
      files.filter((name) => !/(\.(c?js|ts|py|css|json|yaml|md|svg|png)|^LICENSE)$/.test(name)),
      [],
    );
  });
});
