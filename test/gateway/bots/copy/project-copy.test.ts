import assert from 'node:assert/strict';
import {
  appendFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { rootsOf } from '../../../../gateway/bots/copy/roots.ts';
import { eventually, makeLinks, openCopy, snapshot } from '../../../support/copy.ts';
import { makeFolder, readAll, writeFiles } from '../../../support/workspace.ts';

describe('a project’s copy', () => {
  it('starts from the repository’s root, or else the monorepo’s, or else what the bot names', () => {
    const top = makeFolder({
      'repo/.git/HEAD': '',
      'repo/bots/a/bot.js': '',
      'repo/node_modules/kit/demo/bot.js': '',
      'mono/pnpm-workspace.yaml': '',
      'mono/apps/a/bot.js': '',
      'plain/lab/threadlab.json': '',
      'plain/bot/bot.js': '',
      'plain/large/film.mp4': '',
      'plain/other/src/bot.js': `require('../../bot/bot.js'); require('../own.js')`,
    });
    const roots = (folder, bot = {}) =>
      rootsOf([bot], join(top, folder)).map((root) => root.slice(top.length + 1));
    assert.deepEqual(roots('repo/bots/a'), ['repo']);
    assert.deepEqual(roots('repo/node_modules/kit/demo'), ['repo/node_modules/kit/demo']);
    assert.deepEqual(roots('plain/other'), ['plain/other', 'plain/bot']);
    assert.deepEqual(roots('mono/apps/a'), ['mono']);
    for (const bot of [
      { cwd: '../bot' },
      { handler: '../bot/bot.js' },
      { command: 'node ../bot/bot.js ${telegram.token}' },
    ])
      assert.deepEqual(roots('plain/lab', bot), ['plain/lab', 'plain/bot']);
  });

  it('takes saved edits, new folders and deletions as they happen, except over what the bot wrote', async () => {
    const root = makeFolder({
      'bot.js': '1',
      'db.json': 'real',
      'used.txt': 'x',
      'src/a.js': '1',
      'old/b.js': '',
    });
    const { folder, read, told, written } = openCopy(root);
    writeFiles(folder, { 'db.json': 'fake', 'old/log.txt': 'mine' });
    rmSync(join(folder, 'used.txt'));

    // Some editors save by renaming, and a checkout replaces whole folders.
    writeFiles(root, { 'bot.tmp': '2', 'db.json': 'newer', 'used.txt': 'y', 'new/deep/c.js': '1' });
    renameSync(join(root, 'bot.tmp'), join(root, 'bot.js'));
    for (const name of ['old', 'src']) rmSync(join(root, name), { recursive: true });
    writeFiles(root, { 'src/a.js': '2' });
    const expected = {
      'bot.js': '2',
      'db.json': 'fake',
      'src/a.js': '2',
      'new/deep/c.js': '1',
      'old/log.txt': 'mine',
    };
    await eventually(() => assert.deepEqual(readAll(folder), expected));
    writeFiles(root, { 'src/a.js': '3', 'new/deep/c.js': '2' });
    await eventually(() => assert.deepEqual([read('src/a.js'), read('new/deep/c.js')], ['3', '2']));
    assert.deepEqual(written(), ['changed db.json', 'created old/log.txt', 'deleted used.txt']);
    assert.equal(told.filter((text) => /db\.json has changed, but the bot has written/.test(text)).length, 1);
  });

  it('still knows whose each file is after a kill, even one in the middle of an update', () => {
    const root = makeFolder({ 'bot.js': '1', 'torn.js': 'whole', 'db.json': 'real' });
    const first = openCopy(root);
    first.copy.close();
    writeFiles(first.folder, { 'db.json': 'fake', 'torn.js': 'wh' });
    appendFileSync(
      join(first.home, 'manifest.jsonl'),
      `${JSON.stringify([root, 'torn.js', { source: '' }])}\n["cut`,
    );
    writeFiles(root, { 'bot.js': '2', 'db.json': 'newer' });

    const { copy, folder } = openCopy(root, first.home);
    assert.deepEqual(readAll(folder), { 'bot.js': '2', 'torn.js': 'whole', 'db.json': 'fake' });
    copy.reset();
    copy.update([root]);
    assert.deepEqual(readAll(folder), readAll(root));
  });

  it('has no link through which any program could write to the owner’s data', async () => {
    const outside = makeFolder({ 'data/users.json': 'real', 'secrets.env': 'A=1' });
    const root = makeFolder({ 'real/db.json': 'real' });
    makeLinks(root, {
      relative: 'real',
      absolute: join(root, 'real/db.json'),
      data: join(outside, 'data'),
      '.env': join(outside, 'secrets.env'),
      'to-nothing': join(outside, 'new.txt'),
      'to-nothing-inside': join(root, 'real/new.txt'),
      loop: 'loop',
      up: '..',
    });
    makeLinks(outside, { 'data/back': root, 'data/self': '.' });
    const { folder, read } = openCopy(root);
    writeFiles(outside, { 'secrets.env': 'A=2' });
    await eventually(() => assert.equal(read('.env'), 'A=2'));

    const before = [root, outside].map(snapshot);
    assert.equal(read('data/self/users.json'), 'real');
    for (const name of [
      'relative/db.json',
      'absolute',
      'data/users.json',
      'data/back/x',
      '.env',
      'to-nothing',
      'to-nothing-inside',
      'up/x',
    ])
      writeFileSync(join(folder, name), 'fake');
    assert.deepEqual([root, outside].map(snapshot), before);
    assert.deepEqual([read('real/db.json'), read('real/new.txt')], ['fake', 'fake']);
  });

  it('does not update or delete through a link that the bot has put in a folder’s place', () => {
    const [root, outside] = [makeFolder({ 'data/a': '1', 'data/b': '1' }), makeFolder({ a: 'other' })];
    const { copy, folder } = openCopy(root);
    rmSync(join(folder, 'data'), { recursive: true });
    symlinkSync(outside, join(folder, 'data'));
    writeFiles(root, { 'data/c': '1' });
    rmSync(join(root, 'data/a'));
    copy.update([root]);
    copy.reset();
    assert.deepEqual(readAll(outside), { a: 'other' });
  });

  it('points absolute paths at the copy, but not those of what is left out, nor look-alikes', () => {
    const root = makeFolder({ '.threadlabignore': '/models/', 'models/m.bin': '' });
    writeFiles(root, { '.env': `DB=sqlite:///${root}/db.sqlite` });
    const { copy, folder, read } = openCopy(root);
    assert.equal(read('.env'), `DB=sqlite:///${folder}/db.sqlite`);
    assert.equal(copy.relocate(`/bin:${root}/bin:${root}`), `/bin:${folder}/bin:${folder}`);
    for (const text of [`${root}/models/m.bin`, `${root}-2/x`, `https://shop.example${root}`, folder])
      assert.equal(copy.relocate(text), text);
  });

  it('reads a .threadlabignore as PowerShell writes it', () => {
    const rules = Buffer.from('\uFEFF/media\r\n.threadlabignore\r\n', 'utf16le');
    const { folder } = openCopy(makeFolder({ '.threadlabignore': rules, 'media/a.mov': '', 'bot.js': '' }));
    assert.deepEqual(readdirSync(folder), ['bot.js']);
  });

  it('is refused before anything is copied if it is too large, with the lines that cure it', () => {
    const root = makeFolder({
      'bot.js': '',
      'media/logo.png': '',
      'media/raw [4k]/a.mov': '',
      'media/raw [4k]/b.mov': '',
    });
    for (const name of ['a', 'b']) truncateSync(join(root, `media/raw [4k]/${name}.mov`), 2 ** 32);
    const home = makeFolder();
    let line;
    assert.throws(
      () => openCopy(root, home),
      ({ problem: { message, fix } }) => {
        assert.match(message, /over 1,024 MiB\. The largest parts are media\/raw \[4k\] \(8,192 MiB\)/);
        return Boolean((line = /\.threadlabignore: (.+)\n.*"in-place"/.exec(fix)[1]));
      },
    );
    assert.deepEqual(readdirSync(join(home, 'fs')), []);

    writeFiles(root, { '.threadlabignore': line });
    const { folder } = openCopy(root, home);
    assert.deepEqual(readdirSync(join(folder, 'media')), ['logo.png']);
  });

  it('is refused for too many files, among which dependencies do not count', () => {
    const root = makeFolder({ 'src/bot.js': '' });
    const many = join(root, 'node_modules/icons');
    mkdirSync(many, { recursive: true });
    for (let count = 0; count <= 20_000; count++) {
      if (count % 1000 === 0) writeFileSync(join(many, `${count}`), '');
      else linkSync(join(many, `${count - (count % 1000)}`), join(many, `${count}`));
    }
    assert.ok(existsSync(join(openCopy(root).folder, 'node_modules/icons/20000')));
    renameSync(many, join(root, 'thumbnails'));
    assert.throws(
      () => openCopy(root),
      /over 20,000 files\. The largest parts are thumbnails \(20,002 files\)/,
    );
  });
});
