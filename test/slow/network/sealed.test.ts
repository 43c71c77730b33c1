import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { findNativeClient } from '../../../gateway/bots/network/native-clients.ts';
import { readText } from '../../../gateway/config/file.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { CLI, launch, listening, printed, runCli } from '../../support/processes.ts';
import { dialogue, ownersServer, runOffline } from '../../support/offline.ts';
import { fixture, makeFolder, makeProject, makeWorkspace } from '../../support/workspace.ts';

// Every address here is a server of the test's, or a reserved name.
const SHOP = { name: 'shop' };
const ECHO = fixture('grammy-echo.mjs');

/** Answers each message with the value of the code in it. */
const EVALUATING = `
  import { fork, spawn } from 'node:child_process'; import dgram from 'node:dgram'; import { once } from 'node:events';
  import http2 from 'node:http2'; import net from 'node:net'; import tls from 'node:tls';
  import { Worker } from 'node:worker_threads'; import { Bot } from 'grammy';
  const read = (socket) => once(socket, 'data').then(String);
  const bot = new Bot('1:hard-coded');
  bot.on(':text', async (ctx) =>
    ctx.reply(String(await (async () => eval(ctx.msg.text))().catch((error) => (error.cause ?? error).message))));
  bot.start();`;

async function evaluating(bot = {}, files = {}) {
  const gateway = await serve(
    makeWorkspace({ command: 'node bot.mjs', ...bot }, { 'bot.mjs': EVALUATING, ...files }),
  );
  await gateway.call('startBot', SHOP);
  const id = await gateway.mint();
  return Object.assign(gateway, { evaluate: (code) => gateway.ask(id, code) });
}

async function database() {
  const server = net.createServer((socket) => {
    server.visits++;
    socket.end('rows');
  });
  return Object.assign(server, { visits: 0, port: await listening(server) });
}

describe('the network of a Node bot', () => {
  it('refuses every other connection, and names the line that allows it', async () => {
    const gateway = await evaluating();
    // It starts after the bot, so no list of the ports that were held could know it.
    const db = await database();
    const path = join(makeFolder(), 'db.sock');
    const onPath = net.createServer(() => db.visits++).listen(path);
    onCleanup(() => onPath.close());
    const local = `localhost:${db.port}`;
    for (const [code, entry] of [
      [`read(net.connect(${db.port}))`, local],
      [`read(net.connect('${db.port}', '127.0.0.1'))`, local],
      [`read(tls.connect(${db.port}, '127.0.0.1'))`, local],
      [`once(http2.connect('http://127.0.0.1:${db.port}'), 'error').then(([error]) => error.message)`, local],
      [`once(new Worker("require('net').connect(${db.port})", { eval: true }), 'exit')`, local],
      [`new Promise((_, no) => dgram.createSocket('udp4').send('a', ${db.port}, '127.0.0.1', no))`, local],
      [`read(net.connect(${JSON.stringify(path)}))`, path],
      [`fetch('https://example.invalid/a')`, 'example.invalid'],
      [`read(net.connect(5432, 'db.example.invalid'))`, 'db.example.invalid:5432'],
    ]) {
      const answer = await gateway.evaluate(code);
      assert.ok(answer.includes(`"network": { "allow": ["${entry}"] }`), `${code}: ${answer}`);
    }
    assert.equal(db.visits, 0);
    assert.doesNotMatch(gateway.run.stderr, /LOOKUP/);
    await gateway.outputLine(new RegExp(`refused a connection to ${local}.*--allow ${local}`));
  });

  it('lets through what is allowed, and no real platform', async () => {
    const [db, other] = [await database(), await database()];
    const gateway = await evaluating({
      network: { allow: [`localhost:${db.port}`, '*.example.invalid', 'telegram.org'] },
    });
    assert.equal(await gateway.evaluate(`read(net.connect(${db.port}, '127.0.0.1'))`), 'rows');
    assert.match(await gateway.evaluate(`read(net.connect(${other.port}))`), /refused/);
    assert.match(await gateway.evaluate(`fetch('https://a.example.invalid')`), /ENOTFOUND/);
    assert.match(
      await gateway.evaluate(`read(net.connect(443, 'telegram.org'))`),
      /never reaches a real platform/,
    );
    assert.equal(await gateway.evaluate(`'proxy: ' + /127/.test(process.env.HTTPS_PROXY)`), 'proxy: false');
  });

  it('lets the bot’s own processes reach each other', async () => {
    const server = `const server = require('net').createServer((socket) => socket.once('data', (data) => socket.end('own ' + data)));
      server.listen(process.argv[2] ?? 0, () => console.log(JSON.stringify(server.address())));`;
    const gateway = await evaluating({}, { 'server.cjs': server });
    for (const [args, target] of [
      [[], 'address.port'],
      [[join(makeFolder(), 'own.sock')], 'address'],
    ]) {
      const code = `read(spawn('node', ['server.cjs', ...${JSON.stringify(args)}]).stdout).then(JSON.parse)
        .then((address) => { const socket = net.connect(${target}); socket.write('early'); return read(socket); })`;
      assert.equal(await gateway.evaluate(code), 'own early');
    }
  });
});

describe('a bot that needs a host to start', () => {
  const dial = (port) => `(await import('node:net')).connect(${port}, '127.0.0.1')`;
  const start = async (prelude, bot) =>
    (
      await serve(
        makeWorkspace(
          { command: 'node bot.mjs', startTimeout: '60s', ...bot },
          { 'bot.mjs': prelude + ECHO },
        ),
      )
    ).call('startBot', SHOP);

  for (const [how, prelude] of Object.entries({
    exits: (port) => `await (await import('node:events')).once(${dial(port)}, 'connect');`,
    hangs: (port) =>
      `${dial(port)}.on('error', () => {}); await new Promise(() => setInterval(() => {}, 500));`,
    'keeps trying': (port) =>
      `for (;;) { ${dial(port)}.on('error', () => {}); await new Promise((done) => setTimeout(done, 300)); }`,
  })) {
    it(`is told which, long before its time is up, if it ${how}`, async () => {
      const { port } = await database();
      const { message, fix } = await refusal(start(prelude(port)));
      assert.doesNotMatch(message, /minute/);
      assert.ok(message.includes(`refused a connection to localhost:${port}`), message);
      assert.ok(
        fix.startsWith(`To allow it, give the bot "network": { "allow": ["localhost:${port}"] }`),
        fix,
      );
    });
  }

  it('is not one that is only slow, and can do without', async () => {
    const prelude = `await fetch('https://example.invalid').catch(() => {}); await new Promise((done) => setTimeout(done, 4500));`;
    assert.equal((await start(prelude)).state, 'running');
  });

  it('is told to install its packages beforehand', async () => {
    const command =
      'npm install --dry-run --registry https://registry.example.invalid left-pad && node bot.mjs';
    const folder = makeFolder({
      'threadlab.json': { bots: [{ ...SHOP, platforms: ['telegram'], command }] },
      'package.json': {},
    });
    const { message, fix } = await refusal((await serve(folder)).call('startBot', SHOP));
    assert.match(message, /refused a connection to registry\.example\.invalid/);
    assert.match(fix, /^If its command installs packages, install them yourself first/);
  });
});

describe('a terminal', () => {
  if (process.platform !== 'linux') return void it('(skipped: it needs the "script" of Linux)');

  async function answerYes(args, { hasConfig = true } = {}) {
    const { port } = await database();
    const prelude = `await (await import('node:events')).once((await import('node:net')).connect(${port}), 'data');`;
    const files = { 'bot.mjs': prelude + ECHO, 'package.json': { name: 'shop', main: 'bot.mjs' } };
    const cwd = hasConfig ? makeWorkspace({ command: 'node bot.mjs' }, files) : makeProject(files);
    const path = join(cwd, 'threadlab.json');
    // Windows PowerShell writes UTF-16.
    if (hasConfig) writeFileSync(path, `\uFEFF${readFileSync(path, 'utf8')}`, 'utf16le');
    const run = launch('script', ['-qec', `exec ${quote([process.execPath, CLI, ...args])}`, '/dev/null'], {
      cwd,
    });
    await printed(run, new RegExp(`Allow shop to connect to localhost:${port}, .*\\[y/N]`));
    run.child.stdin.write('y\n');
    return {
      run,
      host: `localhost:${port}`,
      config: () => JSON.parse(readText(path)),
    };
  }

  it('asks in serve, and writes a yes into the config', async () => {
    const { run, host, config } = await answerYes(['serve']);
    await printed(run, /shop is running\./);
    assert.deepEqual(config().bots[0].network, { allow: [host] });
    run.child.stdin.write('\x03');
    await run.ended;
  });

  it('asks in serve with no config, and writes none', async () => {
    const { run, config } = await answerYes(['serve'], { hasConfig: false });
    await printed(run, /shop is running\./);
    assert.throws(config, { code: 'ENOENT' });
    run.child.stdin.write('\x03');
    await run.ended;
  });

  it('asks a bot’s prompt once for all the workers of a test', async () => {
    const asks = `const lines = (await import('node:readline/promises')).createInterface(process.stdin, process.stdout);
      if (await lines.question('Mode: ') !== 'pair') process.exit(1);`;
    const steps = [{ say: 'hi' }, { expect: 'echo: hi' }];
    const cwd = makeWorkspace(
      { command: 'node bot.mjs' },
      { 'bot.mjs': asks + ECHO, 'a.chat.yaml': steps, 'b.chat.yaml': steps },
    );
    const run = launch(
      'script',
      ['-qec', `exec ${quote([process.execPath, CLI, 'test', '--workers', '2'])}`, '/dev/null'],
      { cwd },
    );
    await printed(run, /shop asks: Mode:/);
    run.child.stdin.write('pair\n');
    assert.equal(await run.ended, 0, run.stdout);
    assert.equal(run.stdout.match(/shop asks/g).length, 1);
  });

  it('asks in a check, and checks again', async () => {
    const { run, config } = await answerYes(['check', '--only', 'restart']);
    assert.equal(await run.ended, 0, run.stdout);
    assert.equal(config().bots[0].network, undefined);
  });
});

describe('a Node bot with a client that its preload cannot see into', () => {
  // Bash dials by itself, as an add-on does, and obeys no proxy.
  const dial = (address) =>
    `once(spawn('bash', ['-c', 'printf "GET /${address} HTTP/1.0\\\\r\\\\n\\\\r\\\\n" > /dev/tcp/${address.replace(':', '/')}; sleep 0.5']), 'exit').then(() => 'done')`;
  const files = { 'bot.mjs': EVALUATING, 'package.json': { dependencies: { '@prisma/client': '6' } } };

  if (process.platform === 'linux')
    it('reaches only what is allowed, on any port of an allowed host', async () => {
      const bot = { command: 'node bot.mjs', network: { allow: ['localhost:7001', '192.0.2.1'] } };
      const answers = {
        [dial('127.0.0.1:7001')]: 'done',
        [dial('127.0.0.1:7002')]: 'done',
        "fetch('http://192.0.2.1:7002/own').then((response) => response.text())": 'stock',
      };
      const beside = ['ip address add 192.0.2.1 dev lo', ownersServer(7001), ownersServer(7002)].join(' && ');
      const { code, output } = await runOffline(
        makeProject({ ...files, ...dialogue(bot, answers) }),
        ['test'],
        { beside },
      );
      assert.equal(code, 0, output);
      assert.deepEqual(output.match(/REACHED .*/g), ['REACHED /127.0.0.1:7001', 'REACHED /own']);
    });

  it('is known by the packages of its workspace, and by the folder that its command enters', () => {
    const folder = makeFolder({
      'apps/bot/package.json': { dependencies: { db: '*' } },
      'apps/site/package.json': { dependencies: { grammy: '*' } },
      'packages/db/package.json': { dependencies: { '@prisma/client': '6' } },
      'node_modules/grammy/package.json': { devDependencies: { prisma: '6' } },
    });
    symlinkSync(join(folder, 'packages/db'), join(folder, 'node_modules/db'), 'junction');
    assert.deepEqual(
      [{ cwd: 'apps/bot' }, { command: 'npm --prefix apps/bot start' }, { cwd: 'apps/site' }].map((bot) =>
        findNativeClient(bot, folder),
      ),
      ['@prisma/client', '@prisma/client', undefined],
    );
  });

  it('is not started without a namespace until its database is allowed', async () => {
    const start = async (bot) => {
      const handler = {
        'bot.ts': 'export default () => {}',
        '.env': 'DATABASE_URL=postgres://db.invalid/shop',
      };
      // The bot would inherit the tests' own databases, and be refused for those too.
      const env = { TEST_REDIS_URL: '', TEST_POSTGRES_URL: '' };
      const gateway = await serve(
        makeWorkspace({ handler: './bot.ts', env, ...bot }, { ...files, ...handler }),
      );
      return gateway.call('startBot', SHOP);
    };
    const { message, fix } = await refusal(start());
    assert.match(message, /DATABASE_URL names db\.invalid:5432.*@prisma\/client/);
    assert.match(fix, /"allow": \["db\.invalid:5432"]/);
    await start({ network: { allow: ['db.invalid:5432'] } });
  });
});

describe('the check of a bot that lacks a host', () => {
  async function check(source, allow) {
    const port = await listening(http.createServer((_, response) => response.end('stock')));
    const bot = `import { Bot } from 'grammy';
      const bot = new Bot('1:hard-coded');
      const stock = () => fetch('http://127.0.0.1:${port}').then((response) => response.text());
      ${source}
      bot.start();`;
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot });
    const flags = ['--timeout', '8s', ...(allow ? ['--allow', `localhost:${port}`] : [])];
    const { code, stdout } = await runCli(folder, 'check', '--json', '--only', 'odd-updates', ...flags);
    return { code, host: `localhost:${port}`, ...JSON.parse(stdout) };
  }
  const NEEDS_IT_LATER = `bot.on(':text', (ctx) => ctx.reply('ok')); bot.on('message', async (ctx) => ctx.reply(await stock()));`;

  it('does not charge the bot with what follows', async () => {
    const { code, host, drills, notAllowed } = await check(NEEDS_IT_LATER);
    assert.equal(code, 0);
    assert.equal(drills[0].verdict, 'warn');
    assert.ok(drills[0].cure.includes(`--allow ${host}`));
    assert.deepEqual(notAllowed[0].hosts, [host]);
  });

  it('judges it with --allow', async () => {
    const { drills, notAllowed } = await check(NEEDS_IT_LATER, true);
    assert.deepEqual([drills[0].verdict, notAllowed], ['pass', []]);
  });

  it('does not judge a bot that answers nothing without it', async () => {
    const { code, host, notJudged } = await check(
      `bot.on(':text', (ctx) => stock().then((text) => ctx.reply(text), () => {}));`,
    );
    assert.equal(code, 2);
    assert.ok(notJudged[0].problem.fix.includes(`--allow ${host}`));
  });

  it('still fails a bot that reports each of its errors to a tracker', async () => {
    const { drills } = await check(`bot.on('message', async (ctx) => {
        try {
          await ctx.reply(ctx.msg.text.trim());
        } catch (error) {
          await fetch('https://sentry.example.invalid', { method: 'POST' }).catch(() => {});
          throw error;
        }
      });`);
    assert.equal(drills[0].verdict, 'fail');
  });

  it('still fails a bot whose only refusal was its telemetry', async () => {
    const { drills } = await check(`await fetch('https://example.invalid').catch(() => {});
      bot.on('message', (ctx) => ctx.reply(ctx.msg.text.trim()));`);
    assert.equal(drills[0].verdict, 'fail');
  });
});
