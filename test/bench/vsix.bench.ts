import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFiles, PackageManager } from '@vscode/vsce';
import { makeFolder, ROOT } from '../support/workspace.ts';
import { report } from './measure.ts';

/** How ELF, PE, Mach-O and WebAssembly files begin. */
const NATIVE = /^(7f454c46|4d5a|c[ef]faedfe|cafebabe|0061736d)/;

describe('the .vsix', () => {
  it('as `npm run package` writes it', async () => {
    const path = join(makeFolder(), 'threadlab.vsix');
    execFileSync('npm', ['run', 'package', '--', '--out', path], { cwd: ROOT, stdio: 'pipe' });
    const files = await listFiles({ cwd: ROOT, packageManager: PackageManager.None });
    const native = files.filter((name) => NATIVE.test(readFileSync(join(ROOT, name)).toString('hex', 0, 4)));
    report([
      ['Size', statSync(path).size / 1e6, 'MB', 5],
      ['Files of native code', native.length, '', 0],
    ]);
  });
});
