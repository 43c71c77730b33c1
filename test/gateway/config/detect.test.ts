import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { proposeConfig } from '../../../gateway/config/propose.ts';
import { makeFolder } from '../../support/workspace.ts';

const propose = (files) => proposeConfig(makeFolder(files));
const scripts = (all, more = {}) => ({ 'package.json': { scripts: all }, ...more });
const STARTS = "if __name__ == '__main__':\n    main()\n";
const VENV = { '.venv/pyvenv.cfg': '' };
const GO_MAIN = 'package main\nfunc main() {}\n';

describe('finding how a bot runs', () => {
  for (const [title, files, command] of [
    [
      'a script that runs the source',
      scripts({ start: 'node dist/index.js', dev: 'tsx watch src/index.ts' }),
      'npm run dev',
    ],
    [
      'the same through "main" and another script',
      {
        'package.json': {
          main: 'build/a.js',
          scripts: { start: 'npm run go', go: 'node .', dev: 'ts-node a.ts' },
        },
      },
      'npm run dev',
    ],
    [
      'no watcher where there is a choice',
      scripts({ start: 'node bot.js', dev: 'nodemon bot.js' }),
      'npm start',
    ],
    [
      'a script that builds first',
      scripts({ prestart: 'tsc', start: 'node dist/a.js', dev: 'tsx watch a.ts' }),
      'npm start',
    ],
    [
      'a build that is missing',
      scripts({ build: 'tsc', start: 'node dist/a.js', dev: 'tsc -w' }),
      'npm run build && npm start',
    ],
    ['no daemon', scripts({ start: 'pm2 start bot.js' }, { 'bot.js': '' }), 'node bot.js'],
    [
      'the only script that nothing imports',
      { 'shop.mjs': "import './lib.mjs';", 'lib.mjs': '', 'other.mjs': 'export {};' },
      'node shop.mjs',
    ],
    ['none of two such scripts', { 'one.mjs': '', 'two.mjs': '' }, undefined],
    ['Bun', scripts({ start: 'bun bot.ts' }, { 'bun.lock': '' }), 'bun run start'],
    [
      'a task of Deno',
      { 'deno.jsonc': '{ // Tasks\n"tasks": { "dev": "deno run -A a.ts" } }' },
      'deno task dev',
    ],
    ['a file for Deno', { 'main.ts': 'Deno.env.get("A")' }, 'deno run -A main.ts'],
    [
      'a virtual environment',
      { ...VENV, 'uv.lock': '', 'bot.py': 'bot = 1', 'main.py': STARTS },
      '.venv/bin/python main.py',
    ],
    ['uv', { 'uv.lock': '', 'echo.py': 'bot.infinity_polling()', 'db.py': STARTS }, 'uv run python echo.py'],
    [
      'poetry and a package',
      { 'pyproject.toml': '[tool.poetry]\nname = "a"', 'shop/__main__.py': 'from .a import b' },
      'poetry run python -m shop',
    ],
    [
      'a script of pyproject.toml',
      { 'pyproject.toml': '[project.scripts]\nshop = "shop.cli:run"' },
      'python3 -c "import sys; from shop.cli import run; sys.exit(run())"',
    ],
    [
      'a web app that does not start itself',
      { 'app.py': 'app = Flask(__name__)' },
      'python3 -m flask --app app:app run',
    ],
    [
      'Python beside tools for Node',
      scripts({ dev: 'node css.js' }, { 'requirements.txt': 'aiogram==3.1', 'bot.py': '' }),
      'python3 bot.py',
    ],
    [
      'a Procfile',
      { ...VENV, Procfile: 'release: python migrate.py\r\nweb: gunicorn app:app\r\n' },
      '.venv/bin/python -m gunicorn app:app',
    ],
    [
      'a Dockerfile’s last stage',
      {
        Dockerfile:
          'FROM a\nCMD ["x"]\nFROM b\nWORKDIR /srv\nENTRYPOINT ["python"]\ncmd ["-u", \\\n "/srv/go.py"]',
        'go.py': '',
        'bot.py': '',
      },
      'python3 -u ./go.py',
    ],
    [
      'a Dockerfile of another language',
      { Dockerfile: 'FROM ruby\nCMD ruby bot.rb', 'bot.rb': '' },
      'ruby bot.rb',
    ],
    [
      'Go, and not its image’s binary',
      {
        'go.mod': 'module a',
        Dockerfile: 'FROM a\nCMD ["/bot"]',
        'cmd/admin/a.go': GO_MAIN,
        'cmd/bot/a.go': GO_MAIN,
      },
      'go run ./cmd/bot',
    ],
    [
      'Rust',
      { 'Cargo.toml': '[package]\nname = "a"', 'src/main.rs': '', 'src/bin/bot.rs': '' },
      'cargo run --bin bot',
    ],
  ]) {
    it(`takes ${title}`, async () => assert.equal((await propose(files)).command, command));
  }

  it('knows each language’s libraries, however they are written', async () => {
    for (const [files, library] of [
      [
        { 'requirements.txt': Buffer.from('\uFEFF# Bot\r\nPython_Telegram_Bot[all] >=21\r\n', 'utf16le') },
        'python-telegram-bot',
      ],
      [{ 'pyproject.toml': '[project]\ndependencies = ["pywa[flask]"]' }, 'pywa'],
      [{ 'pyproject.toml': '[tool.poetry.dependencies]\naiogram = "^3"' }, 'aiogram'],
      [{ 'go.mod': 'module a\nrequire (\n\tgopkg.in/telebot.v3 v3.3.8\n)' }, 'gopkg.in/telebot'],
      [{ 'Cargo.toml': '[dependencies]\nteloxide = { version = "1" }' }, 'teloxide'],
      [{ 'deno.json': { imports: { g: 'https://deno.land/x/grammy@v1/mod.ts' } } }, 'grammy'],
    ]) {
      assert.equal((await propose(files)).library, library);
    }
  });

  it('names a manifest that it cannot read', async () => {
    await assert.rejects(propose({ 'Cargo.toml': '[package' }), /Could not read .*Cargo\.toml/);
  });

  it('builds first only once the build is older than its source, and says so', async () => {
    const folder = makeFolder(
      scripts({ build: 'tsc', start: 'node dist/a.js' }, { 'src/a.ts': '', 'dist/a.js': '' }),
    );
    assert.equal((await proposeConfig(folder)).command, 'npm start');
    utimesSync(join(folder, 'dist/a.js'), 1, 1);
    const { command, note } = await proposeConfig(folder);
    assert.equal(command, 'npm run build && npm start');
    assert.match(note, /dist\/a\.js is older than its source src\/a\.ts/);
  });
});
