import assert from 'node:assert/strict';
import { join } from 'node:path';
import { dialogue, ownersServer, runOffline } from '../../support/offline.ts';
import { fixture, makeProject } from '../../support/workspace.ts';

const { GO_BOTS, JS_RUNTIMES, PYTHON_OLDEST } = process.env;
const ECHO = { 'héllo 😀': 'echo: héllo 😀' };

async function assertPasses(files, options) {
  const { code, output } = await runOffline(makeProject(files), ['test'], options);
  assert.equal(code, 0, output);
  assert.match(output, /1 passed/);
  return output;
}

describe('a Go bot with a hard-coded token and address', () => {
  if (!GO_BOTS || process.platform !== 'linux')
    return void it('(skipped: on Linux, set GO_BOTS to the programs of test/fixtures/runtimes/go)');
  const ownTransport = join(GO_BOTS, 'own-transport');

  for (const name of ['go-telegram', 'telegram-bot-api', 'own-transport'])
    it(`chats on ${name}`, () => assertPasses(dialogue({ command: join(GO_BOTS, name) }, ECHO)));

  it('gets its webhook inside its namespace, and again after a restart', () => {
    const files = dialogue(
      { command: ownTransport, env: { PORT: 8080 }, webhook: { url: 'http://127.0.0.1:8080' } },
      ECHO,
    );
    files['a.chat.yaml'].steps.push('restart', { say: 'again' }, { expect: 'echo: again' });
    return assertPasses(files);
  });

  it('reaches a server on this machine only where it is allowed', async () => {
    const bot = { command: ownTransport, network: { allow: ['localhost:7001'] } };
    const output = await assertPasses(
      dialogue(bot, {
        'http://localhost:7001/allowed': 'got: stock',
        'http://127.0.0.1:7002/other': 'failed',
      }),
      { beside: `${ownersServer(7001)} && ${ownersServer(7002)}` },
    );
    assert.deepEqual(output.match(/REACHED .*/g), ['REACHED /allowed']);
  });

  it('reaches another machine by an address that is allowed', async () => {
    const bot = { command: ownTransport, network: { allow: ['192.0.2.1:7001'] } };
    const addresses = ['192.0.2.1', '192.0.2.2'].map((address) => `ip address add ${address} dev lo`);
    const output = await assertPasses(
      dialogue(bot, {
        'http://192.0.2.1:7001/allowed': 'got: stock',
        'http://192.0.2.2:7001/other': 'failed',
      }),
      { beside: [...addresses, ownersServer(7001)].join(' && ') },
    );
    assert.deepEqual(output.match(/REACHED .*/g), ['REACHED /allowed']);
  });

  it('is told which host it was refused', async () => {
    const files = dialogue({ command: ownTransport }, { 'https://example.invalid/': 'got' });
    files['a.chat.yaml'].timeout = '5s';
    const { code, output } = await runOffline(makeProject(files), ['test']);
    assert.equal(code, 1, output);
    assert.match(output, /refused a connection to example\.invalid\. .*--allow example\.invalid/);
  });

  it('is kept from the real platform even with an open network', () =>
    assertPasses(
      dialogue(
        { command: ownTransport, network: 'open' },
        { 'https://core.telegram.org/': 'never reaches a real platform' },
      ),
    ));
});

describe('a grammY bot with a hard-coded token', () => {
  if (!JS_RUNTIMES || process.platform !== 'linux')
    return void it('(skipped: on Linux, set JS_RUNTIMES to a folder that holds bun and deno)');
  const files = { 'bot.mjs': fixture('grammy-echo.mjs'), 'package.json': { dependencies: { grammy: '*' } } };

  for (const [runtime, args] of Object.entries({ bun: 'bot.mjs', deno: 'run -A bot.mjs' }))
    it(`chats on ${runtime}`, () =>
      assertPasses({ ...files, ...dialogue({ command: `${join(JS_RUNTIMES, runtime)} ${args}` }, ECHO) }));
});

describe('a command that names no runtime', () => {
  if (process.platform !== 'linux') return void it('(skipped: it needs Linux)');

  it('runs a Node bot in a namespace, with its preload', () =>
    assertPasses({
      'run.sh': 'exec node bot.mjs',
      'bot.mjs': fixture('grammy-echo.mjs'),
      ...dialogue({ command: 'sh run.sh' }, ECHO),
    }));
});

describe('a command that drops the preload', () => {
  if (!PYTHON_OLDEST || process.platform !== 'linux')
    return void it('(skipped: on Linux, set PYTHON_OLDEST)');

  it('runs Node in a namespace', () =>
    assertPasses({
      'bot.mjs': fixture('grammy-echo.mjs'),
      ...dialogue({ command: `NODE_OPTIONS=--no-warnings "${process.execPath}" bot.mjs` }, ECHO),
    }));

  it('runs Python in a namespace', async () => {
    const output = await assertPasses(
      {
        'bot.py': fixture('python/console_bot.py'),
        'package.json': { scripts: { start: `export PYTHONPATH=src && "${PYTHON_OLDEST}" bot.py` } },
        ...dialogue({ command: 'npm start' }, { 'urllib.request.urlopen("http://127.0.0.1:7001")': 'Error' }),
      },
      { beside: ownersServer(7001) },
    );
    assert.doesNotMatch(output, /REACHED/);
  });
});

describe('a Python bot that a shell script starts', () => {
  if (!PYTHON_OLDEST || process.platform !== 'linux')
    return void it('(skipped: on Linux, set PYTHON_OLDEST)');

  it('reaches the platform through a plain socket', () => {
    const getMe = `(c := __import__("http.client").client.HTTPSConnection("api.telegram.org")).request("GET", "/bot1:a/getMe") or c.getresponse().status`;
    return assertPasses({
      'bot.py': fixture('python/console_bot.py'),
      'run.sh': `exec "${PYTHON_OLDEST}" bot.py`,
      ...dialogue({ command: 'sh run.sh' }, { [getMe]: '= 200' }),
    });
  });
});

describe('curl, run by a Node bot', () => {
  if (process.platform !== 'linux') return void it('(skipped: it needs Linux)');

  it('gets the simulator for the platform, and a refusal for any other host', async () => {
    const bot = `
      import { execFile, spawnSync } from 'node:child_process';
      import { Bot } from 'grammy';
      const bot = new Bot('1:hard-coded');
      bot.hears('send', (ctx) => void execFile('curl', [
        'https://api.telegram.org/bot1:hard-coded/sendMessage', '-d', 'text=by curl', '-d', 'chat_id=' + ctx.chat.id,
      ]));
      bot.on(':text', (ctx) => ctx.reply('curl: ' + spawnSync('curl', ['-s', ctx.msg.text]).stdout));
      bot.start();`;
    const answers = { send: 'by curl', 'http://127.0.0.1:7001/': '--allow localhost:7001' };
    const output = await assertPasses(
      { 'bot.mjs': bot, ...dialogue({ command: 'node bot.mjs' }, answers) },
      { beside: ownersServer(7001) },
    );
    assert.doesNotMatch(output, /REACHED/);
  });
});
