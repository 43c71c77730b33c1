import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Manifest } from '../../../../gateway/bots/copy/manifest.ts';
import { supplyMissingFile } from '../../../../gateway/bots/copy/missing-files.ts';
import { Project } from '../../../../gateway/config/detect/project.ts';
import { makeFolder } from '../../../support/workspace.ts';

describe('a copy that needs mending', () => {
  it('gets a missing token file, but never through a link to the owner’s folder', () => {
    const [owner, folder] = [makeFolder({ 'shelf/index.js': '' }), makeFolder()];
    symlinkSync(join(owner, 'shelf'), join(folder, 'shelf'), 'junction');
    const supply = (path) =>
      supplyMissingFile({
        output: [`Error: ENOENT: no such file or directory, open '${path}'`],
        project: new Project(owner),
        folder,
        token: '1:a',
      });
    assert.match(supply('keys/token.txt'), /lacked the file/);
    assert.equal(supply('shelf/token.txt'), undefined);
    assert.deepEqual(readdirSync(join(owner, 'shelf')), ['index.js']);
  });

  it('keeps what its manifest says around a line that was cut short', () => {
    const file = join(makeFolder(), 'manifest');
    const manifest = new Manifest(file);
    manifest.set('/bot', 'a', { source: '1' });
    appendFileSync(file, '["/bot","b",{"sou');
    for (const name of ['c', 'd']) manifest.set('/bot', name, { source: '1' });
    assert.deepEqual([...new Manifest(file).in('/bot').keys()], ['a', 'd']);
  });
});
