import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { keepForSuite } from '../../support/cleanup.ts';
import { describeWith, makePythonProject, openConsole, PYTHON } from '../../support/python.ts';
import { CONSOLE_BOT, openNodeConsole, STAND_IN } from '../../support/web.ts';
import { fixture, makeFolder, USERS } from '../../support/workspace.ts';

const { NODE_CLIENTS } = process.env;
const STORY = 'A long 😀 answer 😀😀 that comes in several pieces.';
const CONVERSATION = [
  { role: 'system', text: 'Be brief.' },
  { role: 'user', text: 'one' },
  { role: 'assistant', text: 'two' },
  { role: 'user', text: 'three' },
];

/** Each client in the fixtures has these functions. `use` calls one, and gives its result or its error. */
function itHasClients(clients, lab) {
  for (const client of clients)
    it(`${client} gets text, streams, tool calls, structured output and errors`, async () => {
      const { gateway, use } = lab();
      const script = (rule) => gateway.call('scriptModel', rule);
      assert.match(await use(client, 'text'), STAND_IN);
      assert.deepEqual((await gateway.call('listModelCalls', {})).calls.at(-1).prompt, CONVERSATION);

      await script({ reply: STORY });
      const pieces = await use(client, 'stream');
      assert.equal(pieces.join?.(''), STORY, JSON.stringify(pieces));
      assert.ok(pieces.filter(Boolean).length > 1);
      await script({ reply: STORY, breakOff: true });
      assert.ok((await use(client, 'stream')).error);

      await script({ toolCall: { name: 'weather', arguments: { city: 'Oslo' } } });
      assert.deepEqual(await use(client, 'tool'), ['weather', { city: 'Oslo' }]);
      const order = await use(client, 'structured');
      assert.deepEqual({ ...order, note: undefined }, { size: 'small', count: 1, note: undefined });
      assert.match(order.note, STAND_IN);

      await script({ status: 400 });
      assert.match((await use(client, 'text')).error, /told to fail with 400/);
    });

  it('openai gets embeddings, a transcript, speech and a picture, and google embeddings', async () => {
    const { gateway, use } = lab();
    await gateway.call('scriptModel', { call: 'transcription', reply: 'hello' });
    assert.deepEqual(await use('media', 'all'), [1536, 1, 'hello', 'OggS', 'PNG', 3072]);
  });
}

(NODE_CLIENTS ? describe : describe.skip)('model clients in a Node bot with no key (NODE_CLIENTS)', () => {
  let lab;
  keepForSuite(async () => {
    const bots = [{ name: 'shop', platforms: ['telegram'], command: 'node bot.mjs' }];
    const files = { ...CONSOLE_BOT, 'clients.mjs': fixture('model/clients.mjs') };
    const folder = makeFolder({ 'threadlab.json': { users: USERS, bots }, ...files });
    symlinkSync(join(NODE_CLIENTS, 'node_modules'), join(folder, 'node_modules'), 'junction');
    const { gateway, run } = await openNodeConsole(folder);
    lab = {
      gateway,
      use: (client, name) => run(`return (await load('./clients.mjs')).CLIENTS.${client}.${name}()`),
    };
  });
  const clients = ['openai', 'responses', 'azure', 'groq', 'anthropic', 'google', 'ollama'];
  itHasClients([...clients, 'vercelOpenai', 'vercelAnthropic', 'vercelGoogle'], () => lab);
});

describeWith(PYTHON, 'model clients in a Python bot with no key', () => {
  let lab;
  keepForSuite(async () => {
    const files = { 'clients.py': fixture('model/clients.py') };
    const { gateway, run } = await openConsole(makePythonProject({ command: `"${PYTHON}" bot.py` }, files));
    const use = async (client, name) => {
      const answer = await run('import clients', `clients.use("${client}", "${name}")`);
      return answer.startsWith('= ') ? JSON.parse(answer.slice(2)) : { error: answer };
    };
    lab = { gateway, run, use };
  });
  itHasClients(['openai', 'responses', 'anthropic', 'google', 'ollama'], () => lab);

  it('each HTTP client is refused, with its URL in the log, until a stub answers', async () => {
    const { gateway, run } = lab;
    await run('import asyncio, http.client, aiohttp, httpx, requests', '1');
    const calls = {
      urllib: 'urllib.request.urlopen(url).read().decode()',
      requests: 'requests.get(url).text',
      httpx: 'httpx.get(url).text',
      aiohttp: 'asyncio.run(clients.with_aiohttp(url))',
    };
    for (const [name, code] of Object.entries(calls)) {
      const url = `https://${name}.example:8443/eur?day=1`;
      assert.doesNotMatch(await run('import clients', `url = "${url}"`, code), /^=/);
      assert.equal((await gateway.call('listCalls', { errors: true })).calls.at(-1).url, url);
      await gateway.call('stubHttp', { url: `https://${name}.example:8443/eur`, body: name });
      assert.equal(await run(code), `= ${name}`);
    }
    await gateway.call('stubHttp', { url: 'https://plain.example/*', body: 'plain' });
    const lines = ['line = http.client.HTTPSConnection("plain.example")', 'line.request("GET", "/a")'];
    assert.equal(await run(...lines, 'line.getresponse().read().decode()'), '= plain');
  });
});
