import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { onCleanup } from '../../support/cleanup.ts';
import { listening, runCli } from '../../support/processes.ts';
import { describeWith, PYTHON } from '../../support/python.ts';
import { BOT_TOKEN, makeFolder, makeHandlerWorkspace, makeWorkspace, ROOT } from '../../support/workspace.ts';

/** The owner's own server, which must hear nothing. */
async function holdPort() {
  const heard = [];
  const server = createServer((request, response) => response.end(String(heard.push(request.url))));
  return { port: await listening(server), heard, server };
}

const scenarios = (count, steps) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`s${index}.chat.yaml`, steps(index)]));

/** Each run says its own word, and then hears it from the bot's own port. */
const ownWords = (count, expected) =>
  scenarios(count, (index) => [{ say: `word${index}` }, { expect: expected(`word${index}`) }]);

const nodeBot = (port) => `
  import { execFile } from 'node:child_process';
  import { createServer } from 'node:http';
  import { text } from 'node:stream/consumers';
  import { promisify } from 'node:util';
  const call = (method, body) => fetch('https://api.telegram.org/bot${BOT_TOKEN}/' + method,
    { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });
  const run = async (...args) => (await promisify(execFile)(args[0], args.slice(1))).stdout.trim();
  let word = 'none';
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') return response.end(word);
    const { message } = JSON.parse(await text(request));
    word = message.text;
    const heard = await Promise.all([
      fetch('http://localhost:${port}').then((answer) => answer.text()),
      run('node', '-e', 'fetch("http://127.0.0.1:${port}").then((answer) => answer.text()).then(console.log)'),
      run('curl', '-s', 'http://localhost:${port}'),
      new Promise((resolve) => createServer().listen(${port}).on('error', ({ code }) => resolve(code))),
    ]);
    await call('sendMessage', { chat_id: message.chat.id, text: [server.address().port, ...heard].join(' ') });
    response.end();
  });
  await call('setWebhook', { url: 'http://localhost:${port}/hook' });
  server.listen(${port});`;

async function assertAllPass(folder, count) {
  const { code, stdout, stderr } = await runCli(folder, 'test', '--workers', String(count));
  assert.match(stdout, new RegExp(`\n${count} passed\n$`), stdout + stderr);
  assert.equal(code, 0);
}

describe('a bot with a fixed port that its owner’s server holds', () => {
  it('runs beside itself on Node, where it and its children find their own server', async () => {
    const { port, heard } = await holdPort();
    const files = ownWords(3, (word) => `${port} ${word} ${word} ${word} EADDRINUSE`);
    files['s0.chat.yaml'].push('restart', ...files['s1.chat.yaml']);
    await assertAllPass(
      makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': nodeBot(port), ...files }),
      3,
    );
    assert.deepEqual(heard, []);
  });

  it('runs beside itself on the Cloud API, in a cluster', async () => {
    const { port, heard } = await holdPort();
    const bot = `
      import cluster from 'node:cluster';
      import { createServer } from 'node:http';
      import { json } from 'node:stream/consumers';
      if (cluster.isPrimary) cluster.fork();
      else createServer(async (request, response) => {
        if (request.method === 'GET') return response.end(new URL(request.url, 'http://a').searchParams.get('hub.challenge'));
        const { metadata, messages = [] } = (await json(request)).entry[0].changes[0].value;
        for (const { from, text } of messages)
          await fetch('https://graph.facebook.com/v21.0/' + metadata.phone_number_id + '/messages', {
            method: 'POST', headers: { 'content-type': 'application/json', authorization: 'Bearer a' },
            body: JSON.stringify({ messaging_product: 'whatsapp', to: from, text }) });
        response.end();
      }).listen(${port});`;
    const webhook = { url: `http://127.0.0.1:${port}/webhook`, verifyToken: 'open' };
    const config = { command: 'node bot.mjs', platforms: ['whatsapp-cloud'], webhook };
    await assertAllPass(makeWorkspace(config, { 'bot.mjs': bot, ...ownWords(2, String) }), 2);
    assert.deepEqual(heard, []);
  });

  describeWith(PYTHON, 'on Python', () => {
    const start = (port) => `
import requests
API = "https://api.telegram.org/bot${BOT_TOKEN}/"
word = "none"
def answer(update):
    global word
    word = update["message"]["text"]
    heard = requests.get("http://localhost:${port}/word").text
    requests.post(API + "sendMessage", json={"chat_id": update["message"]["chat"]["id"], "text": "own " + heard})
    return "ok"
requests.post(API + "setWebhook", json={"url": "https://shop.example/hook"})
`;
    const servers = {
      'Flask with its reloader': (port) => `
from flask import Flask, request
app = Flask(__name__)
app.add_url_rule("/word", "word", lambda: word)
app.add_url_rule("/hook", "hook", lambda: answer(request.json), methods=["POST"])
app.run(port=${port}, debug=True)`,
      'aiohttp on uvloop': (port) => `
import asyncio, uvloop
from aiohttp import web
async def get(request): return web.Response(text=word)
async def hook(request): return web.Response(text=await asyncio.to_thread(answer, await request.json()))
app = web.Application()
app.add_routes([web.get("/word", get), web.post("/hook", hook)])
web.run_app(app, port=${port}, loop=uvloop.new_event_loop())`,
    };
    for (const [name, server] of Object.entries(servers))
      it(`runs beside itself under ${name}`, async () => {
        const { port, heard } = await holdPort();
        const files = { 'bot.py': start(port) + server(port), ...ownWords(2, (word) => `own ${word}`) };
        await assertAllPass(makeWorkspace({ command: `${PYTHON} bot.py` }, files), 2);
        assert.deepEqual(heard, []);
      });
  });

  if (process.platform === 'linux')
    it('runs beside itself in a namespace, with no webhook.url', async () => {
      const { port, heard } = await holdPort();
      const files = {
        'run.sh': 'exec node bot.mjs',
        'bot.mjs': nodeBot(port).replace(`http://localhost:${port}/hook`, 'https://shop.example/hook'),
        ...ownWords(2, (word) => `${port} ${word} ${word} ${word}`),
      };
      await assertAllPass(makeWorkspace({ command: 'sh run.sh' }, files), 2);
      assert.deepEqual(heard, []);
    });
});

describe('a lab', () => {
  it('lets the test call the bot at its fixed port, if that is free', async () => {
    const { port, server } = await holdPort();
    server.close();
    const { openLab } = createRequire(import.meta.url)(join(ROOT, 'dist/lab.cjs'));
    const lab = await openLab({
      folder: makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': nodeBot(port) }),
    });
    onCleanup(lab.close);
    await lab.say('mine');
    await lab.expect('mine');
    assert.equal(await (await fetch(`http://127.0.0.1:${port}`)).text(), 'mine');
  });
});

describe('threadlab test', () => {
  /** It answers with the number of runs that it has seen at once, and waits a while for a second. */
  const counting = (meeting) => `
    import { readdirSync, rmSync, writeFileSync } from 'node:fs';
    import { setTimeout } from 'node:timers/promises';
    const meeting = ${JSON.stringify(meeting)};
    export default async (turn) => {
      writeFileSync(meeting + '/' + process.pid, '');
      for (let tries = Number(turn.message.text); tries > 0 && readdirSync(meeting).length < 2; tries--) await setTimeout(20);
      await turn.reply(readdirSync(meeting).length + ' at once');
      if (readdirSync(meeting).length < 2) rmSync(meeting + '/' + process.pid);
    }`;

  for (const [title, settings, say, expect] of [
    ['runs scenarios at once', {}, '400', '2 at once'],
    [
      'has runs with an allowed database take turns',
      { network: { allow: ['localhost:5432'] } },
      '30',
      '1 at once',
    ],
    ['has runs in place take turns', { files: 'in-place' }, '30', '1 at once'],
  ])
    it(title, () => {
      const files = scenarios(2, () => [{ say }, { expect }]);
      const bot = { platforms: ['telegram'], ...settings };
      return assertAllPass(makeHandlerWorkspace(counting(makeFolder()), bot, files), 2);
    });

  it('deals the files out to shards, and reports as JSON in their order', async () => {
    const files = scenarios(4, (index) => [{ say: 'hi' }, { expect: index === 1 ? 'bye' : 'hi' }]);
    const folder = makeHandlerWorkspace(
      'export default (turn) => turn.reply("hi")',
      { platforms: ['telegram'] },
      files,
    );
    const { code, stdout, stderr } = await runCli(
      folder,
      'test',
      '--shard',
      '2/2',
      '--workers',
      '2',
      '--json',
    );
    const { scenarios: results, ...counts } = JSON.parse(stdout);
    assert.deepEqual(counts, { ok: false, passed: 1, failed: 1, errors: 0 });
    assert.deepEqual(
      results.map(({ file, outcome }) => `${file} ${outcome}`),
      ['s1.chat.yaml failed', 's3.chat.yaml passed'],
    );
    assert.match(stderr, /1 passed, 1 failed/);
    assert.equal(code, 1);

    assert.equal((await runCli(folder, 'test', '--shard', '5/5')).code, 0);
    for (const [args, cause] of [
      [['--shard', '5/5', '--platform', 'whatsapp'], /No scenario is on whatsapp/],
      [['--shard', '0/2'], /counted from 1/],
      [['--workers', '0'], /whole number/],
    ]) {
      const refused = await runCli(folder, 'test', ...args);
      assert.match(refused.stderr, cause);
      assert.equal(refused.code, 2);
    }
  });
});
