import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { keepForSuite } from '../../support/cleanup.ts';
import {
  changeTimes,
  describeWith,
  makePythonProject,
  openConsole,
  py,
  PYTHON,
  PYTHONS,
} from '../../support/python.ts';
import { writeFiles } from '../../support/workspace.ts';

const BLOCKED = /Threadlab refused to change/;

for (const [age, python] of Object.entries({ oldest: PYTHONS.oldest, newest: PYTHONS.newest })) {
  describeWith(python, `the owner’s files, under a bot on the ${age} Python`, () => {
    let folder, run, before;

    keepForSuite(async () => {
      folder = makePythonProject(
        { command: '.venv/bin/python bot.py' },
        { 'data/users.json': '[1]', 'helper.py': 'NAME = 1', 'src/edited.py': '' },
      );
      const inFolder = (source) =>
        execFileSync(join(folder, '.venv/bin/python'), ['-B', '-c', source], {
          cwd: folder,
          encoding: 'utf8',
        });
      execFileSync(python, ['-m', 'venv', '--without-pip', join(folder, '.venv')]);
      const packages = inFolder('import site; print(site.getsitepackages()[0])').trim();
      for (const path of ['shop.db', join(packages, 'zones.db')])
        inFolder(
          `import sqlite3; sqlite3.connect(${py(path)}).executescript("pragma journal_mode=wal; create table t as select 7")`,
        );
      writeFiles(packages, { 'stock.py': '', 'early.py': '', 'early.pth': `import early\n${folder}/src` });
      before = changeTimes(folder);
      ({ run } = await openConsole(folder));
      await run('import os, pathlib, shutil, sqlite3, stock', `owner = pathlib.Path(${py(folder)})`, '1');
    });
    afterEach(() => assert.deepEqual(changeTimes(folder), before));

    it('are not the ones that it writes to', async () => {
      assert.equal(await run('pathlib.Path("data/users.json").write_text("[]")'), '= 2');
      assert.equal(await run('sqlite3.connect("shop.db").execute("create table u(a)").rowcount'), '= -1');
      assert.equal(await run('pathlib.Path("new").touch()', 'shutil.rmtree("data")'), '= None');
    });

    it('are not where an editable install leads', async () => {
      assert.equal(await run('import edited', 'os.path.relpath(edited.__file__)'), '= src/edited.py');
    });

    it('get no __pycache__, and yet a library is compiled only once', async () => {
      const compiled = await run(
        'import helper, importlib, sys',
        'compiled = []',
        'sys.addaudithook(lambda event, args: event == "compile" and compiled.append(os.path.basename(str(args[1]))))',
        'importlib.reload(stock), importlib.reload(helper)',
        '[name for name in compiled if name.endswith(".py")]',
      );
      assert.equal(compiled, "= ['helper.py']");
    });

    it('can be read, and not changed', async () => {
      assert.equal(await run('(owner / "data/users.json").read_text()'), '= [1]');
      assert.equal(await run('os.makedirs(owner / "data", exist_ok=True)'), '= None');
      for (const write of [
        'open(owner / "data/users.json", "w")',
        'open(owner / "data/users.json", "r+")',
        'open(stock.__file__, "a")',
        'os.symlink(owner / "helper.py", "link") or open("link", "w")',
        'os.link(owner / "helper.py", "hard")',
        '(owner / "new").touch()',
        '(owner / "new").mkdir()',
        '(owner / "helper.py").unlink()',
        '(owner / "helper.py").chmod(0o600)',
        'os.truncate(owner / "helper.py", 0)',
        'os.replace("helper.py", owner / "helper.py")',
        'shutil.move(owner / "data", "moved")',
        'shutil.copy("bot.py", owner)',
        'shutil.rmtree(owner / "data")',
        'os.open("new", os.O_CREAT | os.O_WRONLY, dir_fd=os.open(owner, os.O_RDONLY))',
        'os.unlink("helper.py", dir_fd=os.open(owner, os.O_RDONLY))',
      ])
        assert.match(await run(write), BLOCKED, write);
      assert.equal(await run('os.unlink("link")'), '= None');
    });

    it('are safe from SQLite', async () => {
      for (const open of [
        'owner / "shop.db"',
        'owner / "new.db"',
        '(owner / "shop.db").as_uri() + "?mode=rw", uri=True',
      ])
        assert.match(await run(`sqlite3.connect(${open})`), BLOCKED, open);
      for (const statement of ["attach '{owner}/shop.db' as other", "vacuum into '{owner}/new.db'"])
        assert.match(await run(`sqlite3.connect("").execute(f"${statement}")`), /authoriz/, statement);
      for (const open of [
        '(owner / "shop.db").as_uri() + "?mode=ro", uri=True',
        'os.path.dirname(stock.__file__) + "/zones.db"',
      ])
        assert.equal(await run(`sqlite3.connect(${open}).execute("select * from t").fetchone()`), '= (7,)');

      await run('sqlite3.connect("shop.db", isolation_level=None).execute("insert into t values (8)")');
      const reader = 'sqlite3.connect((owner / "shop.db").as_uri() + "?mode=ro", uri=True)';
      assert.equal(await run(`${reader}.execute("select * from t").fetchall()`), '= [(7,), (8,)]');
    });
  });
}

describeWith(PYTHON, 'the owner’s SQLite file, under Prisma’s client for Python', () => {
  // Generating a client and running its engine need downloads, so the test ends at what the engine is given.
  it('is not the one that the engine is given', async () => {
    const folder = makePythonProject({ command: `"${PYTHON}" bot.py` }, { 'prisma/dev.db': '' });
    const { run } = await openConsole(folder);
    const source = {
      name: 'db',
      url: 'file:./dev.db',
      source_file_path: join(folder, 'prisma/schema.prisma'),
    };
    const answer = await run(
      'import os, prisma._base_client as base',
      `Generated = type("Generated", (base.BasePrisma,), {"_default_datasource": ${py(source)}})`,
      'client = Generated(use_dotenv=False, log_queries=False, datasource=None, connect_timeout=None, http=None)',
      'client._active_provider = "sqlite"',
      'client._prepare_connect_args()[1][0]["url"] == "file:" + os.path.realpath("prisma/dev.db")',
    );
    assert.equal(answer, '= True');
  });
});
