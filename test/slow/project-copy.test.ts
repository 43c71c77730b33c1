import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { openCopy, snapshot } from '../support/copy.ts';
import { serve } from '../support/gateway.ts';
import { launch, printed } from '../support/processes.ts';
import { makeFolder, makeWorkspace, writeFiles } from '../support/workspace.ts';

const PYTHON = process.env.PYTHON_WITH_TELEGRAM;
const python = (source, options) =>
  execFileSync(PYTHON, ['-c', source], { encoding: 'utf8', ...options }).trim();

/** Moves money between 2,000 accounts, so a torn copy has another total. */
const writerOf = (mode, isBusy) => `
import sqlite3, random, time
db = sqlite3.connect('bank.db')
db.executescript('pragma journal_mode=${mode}; pragma synchronous=off; create table a(id integer primary key, n, pad)')
db.executemany('insert into a values(?, 10, randomblob(500))', [(i,) for i in range(2000)])
db.commit()
print('ready', flush=True)
while True:
    time.sleep(${isBusy ? 0.002 : 1000})
    for change in (1, -1) * 5:
        db.execute('update a set n = n + ? where id = ?', (change, random.randrange(2000)))
    db.commit()`;
const READER = `
import sqlite3
db = sqlite3.connect('bank.db')
print(db.execute('pragma integrity_check').fetchone()[0], db.execute('select sum(n) from a').fetchone()[0])
db.execute('delete from a')
db.commit()`;

describe('a repository’s copy', () => {
  it('lets git read the history, and commit without touching the owner’s', () => {
    const root = makeFolder({ 'bot.js': '1' });
    const git = (cwd, ...args) =>
      execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
        cwd,
        encoding: 'utf8',
      });
    for (const args of ['init -q', 'add .', 'commit -qm first', 'remote add origin elsewhere'])
      git(root, ...args.split(' '));
    const before = snapshot(root);
    const { folder } = openCopy(root);
    assert.deepEqual([git(folder, 'log', '--format=%s'), git(folder, 'remote')], ['first\n', '']);
    writeFiles(folder, { 'bot.js': '2' });
    git(folder, 'commit', '-qam', 'second');
    assert.deepEqual(snapshot(root), before);
  });
});

(PYTHON ? describe : describe.skip)('a Python project’s copy', () => {
  it('has what is only in the log of a SQLite database that is open, and changes none of its files', async () => {
    const root = makeFolder();
    await printed(launch(PYTHON, ['-c', writerOf('wal', false)], { cwd: root }), /ready/);
    const before = snapshot(root);
    assert.deepEqual(Object.keys(before), ['bank.db', 'bank.db-shm', 'bank.db-wal']);
    const { folder, written } = openCopy(root);
    assert.equal(python(READER, { cwd: folder }), 'ok 20000');
    assert.deepEqual([snapshot(root), written()], [before, ['changed bank.db']]);
  });

  for (const mode of ['wal', 'delete']) {
    it(`has a whole database while another program commits all the time, in ${mode} mode`, async () => {
      const root = makeFolder();
      await printed(launch(PYTHON, ['-c', writerOf(mode, true)], { cwd: root }), /ready/);
      for (let round = 0; round < 15; round++)
        assert.equal(python(READER, { cwd: openCopy(root).folder }), 'ok 20000');
    });
  }

  it('is what an environment outside the project imports, if the project is installed there as editable', async () => {
    const venv = makeFolder({}, 'threadlab-venv-');
    execFileSync(PYTHON, ['-m', 'venv', '--without-pip', venv]);
    const root = makeWorkspace(
      { command: `${venv}/bin/python -m shop` },
      { 'src/shop.py': `open(__file__ + '.db', 'w'); print('wrote')` },
    );
    const packages = execFileSync(join(venv, 'bin/python'), [
      '-c',
      'import site; print(site.getsitepackages()[0], end="")',
    ]);
    writeFiles(packages.toString(), { 'shop.pth': `${root}/src\n` });
    const gateway = await serve(root, []);
    await gateway.outputLine(/^wrote$/);
    assert.deepEqual([await gateway.inCopy('src/shop.py.db'), join(root, 'src/shop.py.db')].map(existsSync), [
      true,
      false,
    ]);
  });

  it('has a virtual environment whose scripts and editable installs lead to the copy', () => {
    const root = makeFolder(
      { 'src/shop.py': `import kit; open(__file__ + '.db', 'w'); print(kit.__file__)` },
      'threadlab-venv-',
    );
    execFileSync(PYTHON, ['-m', 'venv', '--without-pip', '.venv'], { cwd: root });
    const packages = execFileSync(join(root, '.venv/bin/python'), [
      '-Bc',
      'import site; print(site.getsitepackages()[0], end="")',
    ]).toString();
    writeFiles(packages, { 'kit/__init__.py': '', '__editable__.shop-1.pth': `${root}/src\n` });
    writeFiles(root, { '.venv/bin/shop': `#!${root}/.venv/bin/python\nimport shop` });
    chmodSync(join(root, '.venv/bin/shop'), 0o755);
    const before = snapshot(root);

    const { copy, folder, written } = openCopy(root);
    const env = copy.environment({ PATH: `${root}/.venv/bin:${process.env.PATH}` }, root);
    for (const command of ['shop', '.venv/bin/python -m shop', '. .venv/bin/activate && python -m shop']) {
      const output = execFileSync('sh', ['-c', command], { cwd: folder, env, encoding: 'utf8' });
      assert.equal(output.trim(), join(packages, 'kit/__init__.py'));
    }
    assert.deepEqual([snapshot(root), written()], [before, ['created src/shop.py.db']]);
    assert.ok(!existsSync(join(copy.pathOf(packages), 'kit')));
  });
});
