import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { findPlatforms } from '../../gateway/cli/no-config.ts';
import { Config } from '../../gateway/config/schema.ts';
import { check } from '../support/check.ts';
import { refusal, serve } from '../support/gateway.ts';
import { CLI, launch, runCli } from '../support/processes.ts';
import { describeWith, makePythonProject, PYTHON } from '../support/python.ts';
import { freePort } from '../support/webhook.ts';
import { BOT_TOKEN, fixture, makeFolder, makeProject, makeWorkspace, ROOT } from '../support/workspace.ts';

const SHOP = { name: 'shop' };

const grammy = (before = '', token = "'1:x'", reply = "'hi'") => `import { Bot } from 'grammy';
${before}
const bot = new Bot(${token});
bot.on('message', (ctx) => ctx.reply(${reply}));
bot.start();`;

/** It checks the handshake and the signature, and its host's name is nowhere in its code. */
const cloud = (verifyToken = 'process.env.MY_VERIFY_TOKEN') => `import { createHmac } from 'node:crypto';
import { createServer } from 'node:http';
createServer((_, response) => response.end('metrics')).listen(0);
createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://x');
  const end = (status, text) => response.writeHead(status).end(text);
  if (pathname !== '/meta/in') return end(404);
  const [token, challenge] = ['verify_token', 'challenge'].map((name) => searchParams.get('hub.' + name));
  if (request.method === 'GET') return token === ${verifyToken} ? end(200, challenge) : end(403);
  const body = Buffer.concat(await request.toArray());
  const signature = createHmac('sha256', process.env.META_APP_SECRET).update(body).digest('hex');
  if (request.headers['x-hub-signature-256'] !== 'sha256=' + signature) return end(401);
  const { messages = [], metadata } = JSON.parse(body).entry[0].changes[0].value;
  end(200);
  for (const { from } of metadata.phone_number_id === process.env.PHONE_NUMBER_ID ? messages : [])
    await fetch(['https://graph', 'facebook', 'com/v21.0/' + metadata.phone_number_id + '/messages'].join('.'), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ messaging_product: 'whatsapp', to: from, text: { body: 'hi' } }),
    });
}).listen(0, '127.0.0.1');`;

const ASKS = `import { createInterface } from 'node:readline/promises';
const lines = createInterface(process.stdin, process.stdout);
const answers = [await lines.question('Mode: '), await lines.question('Your number: ')];`;

async function firstAnswer(folder, platform = 'telegram') {
  const gateway = await serve(folder);
  const [{ name }] = (await gateway.call('listBots', {})).bots;
  await gateway.call('startBot', { name });
  return gateway.ask(await gateway.mint('ada', name, platform), 'hello');
}

describe('a bot with no config', () => {
  it('is checked and tested on the platform that it turns out to be on, and nothing is written', async () => {
    const folder = makeProject({
      'package.json': { scripts: { start: 'node server.mjs' }, dependencies: { telegraf: '4' } },
      'server.mjs': cloud(),
      'hi.chat.yaml': 'steps:\n  - say: hello\n  - expect: hi',
    });
    const before = readdirSync(folder);
    const { code, drills, stderr } = await check(folder, '--only', 'restart');
    assert.deepEqual([code, drills.map(({ platform }) => platform)], [0, ['whatsapp-cloud']], stderr);
    assert.match(stderr, /command: +npm start \(from package\.json\)[^]*webhook is at .*\/meta\/in/);
    assert.match((await runCli(folder, 'test')).stdout, /✓ hi \(whatsapp-cloud\)/);
    assert.deepEqual(readdirSync(folder), before);
  });

  it('is served, with the secrets and the number in its .env', async () => {
    const folder = makeProject({
      'bot.mjs': `process.loadEnvFile();\n${cloud()}`,
      '.env': 'MY_VERIFY_TOKEN=mine\nMETA_APP_SECRET="its secret"\nPHONE_NUMBER_ID=4242',
    });
    assert.equal(await firstAnswer(folder, 'whatsapp-cloud'), 'hi');
    assert.ok(!existsSync(join(folder, 'threadlab.json')));
  });

  it('has findings that can be saved and run', async () => {
    const folder = makeProject({
      'shop.mjs': grammy(ASKS, 'process.env.SHOP_TOKEN').replace(
        'start()',
        'start({ drop_pending_updates: true })',
      ),
    });
    const options = ['--only', 'offline-fresh', '--save', 'found', '--input', '1', '--input', '2'];
    assert.equal((await check(folder, ...options, '--', 'node', 'shop.mjs')).drills.length, 1);
    assert.match((await runCli(folder, 'test')).stdout, /✗ offline-fresh \(telegram\)/);
  });

  it('gets as long to start as --timeout says, and advice that needs no config', async () => {
    const slow = grammy('await new Promise((resolve) => setTimeout(resolve, 1500));');
    const folder = makeWorkspace({ command: 'node bot.mjs', startTimeout: '1s' }, { 'bot.mjs': slow });
    assert.match((await check(folder, '--only', 'burst')).stderr, /only slow, raise --timeout/);
    assert.equal((await check(folder, '--only', 'burst', '--timeout', '20s')).code, 0);

    const needy = makeProject({
      'bot.mjs': "if (!process.env.DB_URL) throw new Error('DB_URL is not set');",
    });
    assert.match((await check(needy)).notJudged[0].problem.fix, /names DB_URL.*--env NAME=value/);
  });

  it('gets no advice about a platform that was only guessed', async () => {
    const folder = makeProject({ 'bot.mjs': 'setInterval(() => {}, 1000);' });
    const config = Config.parse({
      bots: [{ name: 'shop', platforms: ['telegram'], command: 'node bot.mjs', startTimeout: '1s' }],
    });
    const { signal } = new AbortController();
    const problem = await findPlatforms(config, {
      workspaceFolder: folder,
      assetFolder: join(ROOT, 'dist'),
      signal,
      log() {},
    });
    assert.match(problem.message, /has not connected to any platform/);
    assert.doesNotMatch(problem.fix, /polling|Telegram/);
  });

  it('is reported when its build is older than its source', async () => {
    const folder = makeWorkspace(
      { command: 'node dist/bot.mjs' },
      { 'dist/bot.mjs': grammy(), 'src/bot.ts': '' },
    );
    utimesSync(join(folder, 'dist/bot.mjs'), 1, 1);
    assert.match((await check(folder, '--only', 'burst')).stderr, /dist\/bot\.mjs is older than its source/);
  });
});

describe('a bot’s tokens', () => {
  const withBot = (source, files = {}, command = 'node bot.mjs') =>
    makeWorkspace({ command }, { 'bot.mjs': source, ...files });

  it('give way to the simulator’s, and two stay two', async () => {
    const said =
      '[env.MAIN.split(":")[0] === String(ctx.me.id), env.MAIN !== env.ALERTS, env.ALERTS[0], env.TOKEN].join()';
    const source = grammy('process.loadEnvFile(); const { env } = process;', 'env.MAIN', said);
    const files = {
      '.env': `BOT_TOKEN=${BOT_TOKEN}\nMAIN=${BOT_TOKEN}\nALERTS=0${BOT_TOKEN}\nTOKEN=another-service`,
    };
    assert.match(await firstAnswer(withBot(source, files)), /^true,true,[1-9],another-service$/);
  });

  for (const [title, source, command] of [
    ['a usual name', grammy('const { TELEGRAM_BOT_TOKEN } = process.env;', 'TELEGRAM_BOT_TOKEN')],
    ['a name of its own', grammy('process.env.OPENAI_API_KEY;', 'process.env.SHOP_KEY')],
    [
      'a name that it computes, under a file watcher',
      grammy('', "process.env['shop_' + 'token']"),
      'tsx watch bot.mjs',
    ],
  ]) {
    it(`are given under ${title}`, async () =>
      assert.equal(await firstAnswer(withBot(source, {}, command)), 'hi'));
  }
});

describe('a bot that lacks its token and stays up', () => {
  it('is started again with one', async () => {
    const before = `if (!process.env.SHOP_TOKEN) await new Promise(() => setInterval(() => console.log('SHOP_TOKEN is not set'), 200));`;
    const gateway = await serve(
      makeWorkspace({ command: 'node bot.mjs', startTimeout: '5s' }, { 'bot.mjs': grammy(before) }),
      [],
    );
    await gateway.waitFor(({ state }) => state === 'running');
    await gateway.outputLine(/It lacked SHOP_TOKEN/);
  });
});

describe('a webhook that the config does not give', () => {
  const SERVES = `import { Bot, webhookCallback } from 'grammy';
import { createServer } from 'node:http';
const bot = new Bot('1:x');
bot.on('message', (ctx) => ctx.reply('hi'));
const routes = { post: (path, handle) => createServer((q, r) => (q.url === path ? handle(q, r) : r.writeHead(404).end())) };
const server = routes.post('/in', webhookCallback(bot, 'http'));`;

  for (const [title, rest] of [
    ['registers a public address', "await bot.api.setWebhook('https://shop.example/in'); server.listen(0);"],
    ['is registered from outside', 'server.listen(0);'],
  ]) {
    it(`is found for a Telegram bot that ${title}`, async () => {
      assert.equal(
        await firstAnswer(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': SERVES + rest })),
        'hi',
      );
    });
  }

  const cloudBot = (source, settings) =>
    makeWorkspace(
      { platforms: ['whatsapp-cloud'], command: 'node bot.mjs', ...settings },
      { 'bot.mjs': source },
    );

  it('is found on another port than the config’s', async () => {
    const webhook = { url: `http://127.0.0.1:${await freePort()}/webhook`, verifyToken: 'v', appSecret: 's' };
    assert.equal(await firstAnswer(cloudBot(cloud(), { webhook }), 'whatsapp-cloud'), 'hi');
  });

  it('is found though its verify token cannot be', async () => {
    assert.equal(await firstAnswer(cloudBot(cloud('atob("c2VjcmV0")')), 'whatsapp-cloud'), 'hi');
  });

  it('is not made up for a server that has none, whose port is named', async () => {
    const source =
      "import http from 'node:http'; console.log('No token is set'); http.createServer((_, r) => r.end('up')).listen(0);";
    const gateway = await serve(cloudBot(source, { startTimeout: '3s' }));
    assert.match(
      (await refusal(gateway.call('startBot', SHOP))).fix,
      /^It listens on port \d+, where no path/,
    );
  });
});

describe('a bot that asks questions', () => {
  const said = grammy('', "'1:x'", 'String(answers)');
  const SCRIPT = 'printf "Mode: "; read a; printf "Your number: "; read b; node bot.mjs $a $b';
  const KINDS = {
    readline: [ASKS, 'node bot.mjs'],
    'readline under a launcher that reads the same input': [ASKS, 'tsx watch bot.mjs'],
    'the stream': [
      `const ask = (text) => (process.stdout.write(text), new Promise((resolve) => process.stdin.once('data', (data) => resolve(String(data).trim()))));
       const answers = [await ask('Mode: '), await ask('Your number: ')];`,
      'node bot.mjs',
    ],
    ...(process.platform === 'linux' && {
      'a program with no preload': ['const answers = process.argv.slice(2);', 'sh start.sh'],
    }),
  };

  for (const [kind, [asks, command]] of Object.entries(KINDS)) {
    it(`is answered from "input", and then by hand, through ${kind}`, async () => {
      const gateway = await serve(
        makeWorkspace({ command, input: [1] }, { 'start.sh': SCRIPT, 'bot.mjs': `${asks}\n${said}` }),
      );
      const { message } = await refusal(gateway.call('startBot', SHOP));
      assert.equal(message, 'shop is waiting at a prompt: "Your number:".');
      assert.equal((await gateway.bot()).prompt, 'Your number:');
      await gateway.call('answerBot', { ...SHOP, line: '555' });
      assert.equal(await gateway.ask(await gateway.mint(), 'hello'), '1,555');
    });
  }

  it('is answered once from the standard input of a check, and by that of serve', async () => {
    const folder = makeProject({ 'bot.mjs': `${ASKS}\n${said}` });
    const run = launch(process.execPath, [CLI, 'check', '--only', 'restart'], { cwd: folder, stdio: 'pipe' });
    run.child.stdin.write('1\n555\n');
    assert.equal(await run.ended, 0, run.stderr);

    const gateway = await serve(folder, [], { stdio: 'pipe' });
    gateway.run.child.stdin.write('2\n777\n');
    const { bot } = await gateway.waitFor(({ state }) => state === 'running');
    assert.equal(await gateway.ask(await gateway.mint('ada', bot), 'hello'), '2,777');
  });

  it('is not held up by a console that it offers while it starts slowly', async () => {
    const slow = `import { createInterface } from 'node:readline';
      createInterface(process.stdin, process.stdout).question('> ', () => {});
      await new Promise((resolve) => setTimeout(resolve, 3500));`;
    assert.equal(
      await firstAnswer(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': grammy(slow) })),
      'hi',
    );
  });
});

describe('a fresh clone, which lacks what its owner keeps to themselves', () => {
  const node = (files) => makeWorkspace({ command: 'node bot.mjs' }, files);

  for (const [title, before] of [
    ['a module', "import { token } from './token.mjs';"],
    [
      'a JSON file',
      "const require = (await import('node:module')).createRequire(import.meta.url);\nconst config = require('./config.json');\nconst token = config.botToken;",
    ],
    ['a text file', "const token = (await import('node:fs')).readFileSync('token.txt', 'utf8');"],
  ])
    it(`is given its token in ${title}, in its copy alone`, async () => {
      const folder = node({ 'bot.mjs': grammy(before, 'token') });
      assert.equal(await firstAnswer(folder), 'hi');
      assert.deepEqual(
        readdirSync(folder).filter((name) => /token|config/.test(name)),
        [],
      );
    });

  it('is given no module from which it takes more than its token', async () => {
    const gateway = await serve(
      node({ 'bot.mjs': grammy("import { token, prices } from './config.mjs';", 'token') }),
    );
    assert.match((await refusal(gateway.call('startBot', SHOP))).fix, /Create the missing file/);
  });

  const needsDatabase = grammy(
    "if (!process.env.DB_URI) throw new Error('No DB_URI');",
    undefined,
    'process.env.DB_URI',
  );

  it('is given the value that its README gives a variable', async () => {
    const files = {
      'bot.mjs': needsDatabase,
      'README.md': '```\nDB_URI="sqlite:///shop.db" # Or any other\n```',
    };
    assert.equal(await firstAnswer(node(files)), 'sqlite:///shop.db');
  });

  it('fails to start only once for want of it, however many scenarios it has', async () => {
    const starts = join(makeFolder(), 'starts');
    const counted = `(await import('node:fs')).appendFileSync(${JSON.stringify(starts)}, '.');\n${needsDatabase}`;
    const steps = [{ say: 'hi' }, { expect: 'shop.db' }];
    const files = {
      'bot.mjs': counted,
      '.env.example': 'DB_URI=shop.db',
      'a.chat.yaml': steps,
      'b.chat.yaml': steps,
    };
    assert.equal((await runCli(node(files), 'test')).code, 0);
    assert.equal(readFileSync(starts, 'utf8'), '...');
  });

  it('is given no example that leads out of its copy', async () => {
    const gateway = await serve(
      node({ 'bot.mjs': needsDatabase, '.env.example': 'DB_URI=sqlite:////srv/shop.db' }),
    );
    assert.match((await refusal(gateway.call('startBot', SHOP))).fix, /names DB_URI/);
  });

  it('is given a version of the Graph API, unless it has its own to fall back on', async () => {
    const source = cloud()
      .replace("'com/v21.0/'", "'com/' + process.env.VERSION + '/'")
      .replace("body: 'hi'", "body: process.env.API_VERSION ?? 'own'");
    const bot = { command: 'node bot.mjs', platforms: ['whatsapp-cloud'] };
    assert.equal(await firstAnswer(makeWorkspace(bot, { 'bot.mjs': source }), 'whatsapp-cloud'), 'own');
  });

  describeWith(PYTHON, 'in Python', () => {
    const source = `from config import BOT_TOKEN\nimport sqlite3\nsqlite3.connect("data/shop.db")\n${fixture('python/console_bot.py')}`;
    const open = (files) =>
      serve(makePythonProject({ command: `${PYTHON} bot.py` }, { 'bot.py': source, ...files }));

    it('is given its config.py, and the folder of its database that git ignores', async () => {
      const gateway = await open({ '.gitignore': 'data/\n' });
      await gateway.call('startBot', SHOP);
      await gateway.outputLine(/It lacked the folder data/);
    });

    it('is told of such a folder that git does not ignore', async () => {
      const { fix } = await refusal((await open({})).call('startBot', SHOP));
      assert.match(fix, /The folder of its SQLite file does not exist/);
    });
  });
});

describe('a bot that dies of an error with a great many fields', () => {
  it('is shown the error', async () => {
    const source = `const fields = Array.from({ length: 900 }, (_, index) => ['field' + index, 'x'.repeat(80)]);
      console.error(Object.assign(new Error('Out of cheese'), Object.fromEntries(fields)));
      process.exitCode = 1;`;
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': source }));
    assert.match((await refusal(gateway.call('startBot', SHOP))).output[0], /Out of cheese/);
  });
});

describe('a bot that cannot start without its owner’s id', () => {
  it('is given one', async () => {
    const needsOwner = "if (!process.env.OWNER_USER_ID) throw new Error('Set OWNER_USER_ID');";
    const files = { 'bot.mjs': grammy(needsOwner, undefined, 'process.env.OWNER_USER_ID') };
    assert.equal(await firstAnswer(makeWorkspace({ command: 'node bot.mjs' }, files)), '1');
  });
});
