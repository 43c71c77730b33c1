import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { exportThread } from '../../../gateway/runners/scenarios/export.ts';
import { serve } from '../../support/gateway.ts';
import { dialogue, runOffline } from '../../support/offline.ts';
import { runCli } from '../../support/processes.ts';
import { describeWith, makePythonProject, PYTHON } from '../../support/python.ts';
import { mockModel, REAL_KEY } from '../../support/web.ts';
import {
  exampleFile,
  makeFolder,
  makeHandlerWorkspace,
  makeProject,
  ROOT,
  writeFiles,
} from '../../support/workspace.ts';

/** With FORGETS, it leaves its own replies out of the prompt. Its system prompt differs in each run. */
const ASSISTANT = `export default async (turn) => {
  const { LLM_URL = 'https://api.openai.com/v1', OPENAI_API_KEY, FORGETS } = process.env;
  const rate = turn.message.text === 'rate' ? await (await fetch('https://rates.example/eur')).text() : '';
  const messages = [
    { role: 'system', content: 'It is ' + new Date().toISOString() },
    ...turn.context.filter(({ role }) => !FORGETS || role === 'user').map(({ role, text }) => ({ role, content: text })),
  ];
  const response = await fetch(LLM_URL + '/chat/completions', {
    method: 'POST', headers: { authorization: 'Bearer ' + OPENAI_API_KEY }, body: JSON.stringify({ model: 'm', messages }),
  });
  await turn.reply(response.ok ? (await response.json()).choices[0].message.content + rate : 'Sorry');
};`;
const assistant = (bot, files) => makeHandlerWorkspace(ASSISTANT, { platforms: ['telegram'], ...bot }, files);
const REMEMBERS =
  '- model: Hello Ada\n- say: hi\n- expect: Hello Ada\n- say: again\n- expect prompt: [hi, Hello Ada]';

describe('scenarios with a model', () => {
  it('fail for a forgotten reply, a leak and a rule that answered nothing', async () => {
    const folder = assistant(
      { env: { FORGETS: 'true' } },
      {
        'forgot.chat.yaml': REMEMBERS,
        'leak.chat.yaml': '- say: my pin\n- say: hi\n- expect prompt: {not: /PIN/i}',
        'unused.chat.yaml': '- model: {status: 500, when: weather, times: 2}\n- say: hi\n- expect: Stand-in',
      },
    );
    const { code, stdout } = await runCli(folder, 'test');
    assert.match(
      stdout,
      /forgot\.chat\.yaml:5: Expected a prompt with "Hello Ada", but[^]*user: "hi"\s+user: "again"/,
    );
    assert.match(stdout, /leak\.chat\.yaml:3: Expected no prompt with "\/PIN\/i", but one had it/);
    assert.match(stdout, /unused\.chat\.yaml:1: This answered no call/);
    assert.equal(code, 1);
  });

  it('record a real model with no key or prompt, replay it, and notice a changed prompt', async () => {
    const real = await mockModel();
    const configure = (env) => {
      const shop = {
        name: 'shop',
        platforms: ['telegram'],
        handler: './bot.ts',
        network: { allow: [real.host] },
      };
      writeFiles(folder, { 'threadlab.json': { bots: [{ ...shop, env: { LLM_URL: real.url, ...env } }] } });
    };
    const folder = assistant(
      {},
      { 'a.chat.yaml': '- say: first\n- expect: Real answer 1\n- say: second\n- expect running' },
    );
    configure({ OPENAI_API_KEY: REAL_KEY });
    const recorded = await runCli(folder, 'test', '--record');
    assert.match(recorded.stdout, /Recorded 2 of the model’s answers in a\.recording\.json/);
    assert.equal(real.requests[0].headers.authorization, `Bearer ${REAL_KEY}`);
    assert.doesNotMatch(readFileSync(join(folder, 'a.recording.json'), 'utf8'), /sk-|first/);

    configure({});
    const replayed = await runCli(folder, 'test');
    assert.equal(replayed.code, 0, replayed.stdout);
    configure({ FORGETS: 'true' });
    assert.match(
      (await runCli(folder, 'test')).stdout,
      /a\.chat\.yaml:3: The recording has no answer[^]*1 failed/,
    );
    writeFiles(folder, { 'a.recording.json': { telegram: [{ prompt: 'a' }] } });
    assert.match(
      (await runCli(folder, 'test')).stdout,
      /Could not read a\.recording\.json.*telegram\[0\]\.call/,
    );
    assert.equal(real.requests.length, 2);
  });

  it('are saved from a chat with the answers that it had', async () => {
    const folder = assistant();
    const gateway = await serve(folder);
    await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint();
    await gateway.ask(id, 'one');
    await gateway.call('scriptModel', { status: 500 });
    assert.equal(await gateway.ask(id, 'two'), 'Sorry');
    await gateway.call('scriptModel', { reply: 'It is ' });
    await gateway.call('stubHttp', { url: 'rates.example/*', json: { usd: [1.5, null] } });
    assert.equal(await gateway.ask(id, 'rate'), 'It is {"usd":[1.5,null]}');
    const text = await exportThread(gateway.call, id);
    await gateway.kill('SIGTERM');
    assert.match(text, /model: Stand-in answer \w+\n\s*- say: one[^]*status: 500[^]*say: two[^]*http: rates/);
    writeFiles(folder, { 'saved.chat.yaml': text });
    const { code, stdout } = await runCli(folder, 'test');
    assert.equal(code, 0, `${text}\n${stdout}`);
  });
});

describe('a program with no preload', () => {
  const { GO_BOTS, JS_RUNTIMES } = process.env;
  if (!GO_BOTS || !JS_RUNTIMES || process.platform !== 'linux')
    return void it('(skipped: on Linux, set GO_BOTS and JS_RUNTIMES)');
  async function assertPasses(files) {
    const { code, output } = await runOffline(makeProject(files), ['test']);
    assert.equal(code, 0, output);
  }

  it('gets the stand-in through its proxy, at any base URL', () => {
    const bases = ['https://api.openai.com/v1', 'https://llm.corp.example/v1', 'http://localhost:11434/v1'];
    const answers = Object.fromEntries(bases.map((base) => [base, 'Stand-in answer']));
    const source = `import { Bot } from 'grammy';
      const [bot, body] = [new Bot('1:hard-coded'), JSON.stringify({ model: 'm', messages: [] })];
      bot.on(':text', async (ctx) =>
        ctx.reply(await (await fetch(ctx.msg.text + '/chat/completions', { method: 'POST', body })).text()));
      bot.start();`;
    return assertPasses({
      ...dialogue({ command: `${join(JS_RUNTIMES, 'bun')} bot.mjs` }, answers),
      'bot.mjs': source,
    });
  });

  it('gets the stand-in and its stubs in its namespace, though it ignores the proxy', () => {
    const http = ['https://rates.example/*', 'http://plain.example/*', 'http://localhost:7005/*'].map(
      (url) => ({ url, body: 'stubbed' }),
    );
    const answers = Object.fromEntries(http.map(({ url }) => [url.replace('*', 'a'), 'got: stubbed']));
    const bot = { command: join(GO_BOTS, 'own-transport'), http };
    return assertPasses(dialogue(bot, { ...answers, 'https://api.openai.com/v1/models': 'stand-in' }));
  });
});

describeWith(PYTHON, 'a Python bot on a model', () => {
  it('is not taken for silent while it waits, and has the stand-in on an open network without a key', async () => {
    const request = `urllib.request.Request("https://api.openai.com/v1/chat/completions", b'{"messages": []}', {"authorization": os.environ["OPENAI_API_KEY"]})`;
    const say = `import os\nurllib.request.urlopen(${request}).read()`;
    const folder = makePythonProject(
      { command: `"${PYTHON}" bot.py`, network: 'open' },
      {
        'key.py': 'import openai',
        'a.chat.yaml': [{ model: { delay: '3s' } }, { say }, { 'expect silence': { quiet: '300ms' } }],
      },
    );
    const { code, output } = await runOffline(folder, ['test']);
    assert.match(output, /Expected silence[^]*Stand-in answer/);
    assert.equal(code, 1);
  });

  it('passes the example’s scenarios with no key', async () => {
    const names = readdirSync(join(ROOT, 'examples/assistant')).filter((name) => /^\w.*\./.test(name));
    const copyOf = (name) =>
      exampleFile(`assistant/${name}`).replace(
        '"python bot.py"',
        `${JSON.stringify(`"${PYTHON}" bot.py`)}, "startTimeout": "2m"`,
      );
    const { code, stdout } = await runCli(
      makeFolder(Object.fromEntries(names.map((name) => [name, copyOf(name)]))),
      'test',
    );
    assert.equal(code, 0, stdout);
    assert.match(stdout, /2 passed/);
  });
});
