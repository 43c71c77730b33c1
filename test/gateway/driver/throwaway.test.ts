import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { MediaFiles } from '../../../gateway/store/media-files.ts';
import { CLI, launch, printed, runNode, TEST_ENV } from '../../support/processes.ts';
import { makeFolder, makeWorkspace, writeFiles } from '../../support/workspace.ts';

const MIB = 2 ** 20;

describe('a throwaway record', () => {
  it('drops its oldest large files past the limit, and tells when one of them is asked for', () => {
    const folder = makeFolder();
    let misses = 0;
    const media = new MediaFiles(folder, { maxBytes: 5 * MIB, onMiss: () => misses++ });
    const [small, again, once, last] = [100, 2 * MIB, 2 * MIB, 2 * MIB].map((size) => randomBytes(size));
    const ids = [small, again, once, again, last].map((bytes) => media.save(bytes));
    assert.deepEqual(readdirSync(folder).toSorted(), [ids[0], ids[1], ids[4]].toSorted());
    assert.deepEqual([media.read(ids[0]), media.read('0'.repeat(64)), misses], [small, undefined, 0]);
    assert.deepEqual([media.read(ids[2]), misses], [undefined, 1]);
    assert.deepEqual([media.read(media.save(once)), misses], [once, 1]);
  });

  it('that a killed run left is removed by the next run, and nothing else is', async () => {
    const [temporary, owners] = [makeFolder(), makeFolder({ 'notes.txt': 'mine' })];
    const cwd = makeWorkspace({ command: 'node -e "setInterval(() => {}, 1000)"' });
    const options = { cwd, env: { ...TEST_ENV, TMPDIR: temporary } };
    const [killed, live] = [1, 2].map(() => launch(process.execPath, [CLI, 'check'], options));
    await Promise.all([killed, live].map((run) => printed(run, /shop on telegram/)));
    const folderOf = ({ child }) => readdirSync(temporary).find((name) => name.includes(`-${child.pid}-`));
    // The check names its bot before it has made a folder, and prints nothing to tell of that.
    while (![killed, live].every(folderOf)) await delay(20);
    const [left, inUse] = [folderOf(killed), folderOf(live)];
    killed.child.kill('SIGKILL');
    await killed.ended;

    const link = left.replace(/\w{6}$/, 'linked');
    const otherMachine = left.replace(/run-\w+/, 'run-00000000');
    symlinkSync(owners, join(temporary, link), 'junction');
    writeFiles(temporary, { [`${otherMachine}/db.json`]: '', 'threadlab-run-mine12/notes.txt': '' });
    await runNode([CLI, 'check', '--platform', 'telegram', '--', 'node missing.js'], options);
    assert.deepEqual(
      readdirSync(temporary).toSorted(),
      [inUse, link, otherMachine, 'threadlab-run-mine12'].toSorted(),
    );
    assert.ok(existsSync(join(owners, 'notes.txt')));
  });
});
