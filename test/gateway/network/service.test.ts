import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createClient } from '../../../gateway/api/client.ts';
import { startGateway } from '../../../gateway/gateway.ts';
import { serveCall } from '../../../gateway/network/http.ts';
import { urlOf } from '../../../gateway/store/endpoint.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { CLI } from '../../support/processes.ts';
import { makeWorkspace } from '../../support/workspace.ts';

/** A service that is no platform. It answers a prompt in capitals. */
const oracleOn = (host) => ({
  id: 'oracle',
  methods: ['complete'],
  hosts: { domains: ['model.test'] },
  routesFor: () => [{ host: '^api\\.model\\.test$', path: '^/v1', to: '/oracle' }],
  async plugin(app) {
    app.setErrorHandler((error, _request, reply) => reply.code(error.status).send(error.body));
    app.post('/oracle/complete', async ({ body }, reply) => {
      const opening = { bot: 'shop', service: 'oracle', method: 'complete', request: body };
      const answer = await serveCall(host, opening, reply, {
        run: () => ({ text: body.prompt.toUpperCase() }),
        inject: ({ status }) => Object.assign(new Error('Overloaded'), { status, body: { error: 'busy' } }),
        explain: (error) => error,
      });
      return reply.send(answer);
    });
  },
});

const BOT = `const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"prompt":"bot"}' };
console.log(await (await fetch('https://api.model.test/v1/complete', post)).text());
await fetch('https://other.model.test/').catch((error) => console.log(String(error.cause ?? error)));`;

describe('a service that is no platform', () => {
  let gateway, call, url;
  beforeEach(async () => {
    const folder = makeWorkspace({ command: 'node ask.mjs' });
    writeFileSync(join(folder, 'ask.mjs'), BOT);
    gateway = await startGateway({
      workspaceFolder: folder,
      assetFolder: dirname(CLI),
      services: (host) => [oracleOn(host)],
      log() {},
    });
    onCleanup(gateway.close);
    url = urlOf(gateway.endpoint);
    call = createClient({ url, token: gateway.endpoint.token });
  });
  async function ask() {
    const response = await fetch(`${url}/oracle/complete`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: '{"prompt":"hi"}',
    });
    return [response.status, await response.json()];
  }
  const ANSWERED = [200, { text: 'HI' }];

  it('has its calls logged, with their bodies', async () => {
    assert.deepEqual(await ask(), ANSWERED);
    const [{ id }] = (await call('listCalls', {})).calls;
    const { service, platform, method, request, response } = await call('readCall', { id });
    assert.deepEqual(
      [service, platform, method, request, response],
      ['oracle', undefined, 'complete', { prompt: 'hi' }, { text: 'HI' }],
    );
  });

  it('gets a bot’s calls to its host, and closes its other hosts', async () => {
    const lines = [];
    gateway.events.subscribe(({ type, line }) => type === 'output' && lines.push(line));
    await assert.rejects(call('startBot', { name: 'shop' }), /exited/);
    assert.equal(lines[0], '{"text":"BOT"}');
    assert.match(lines.at(-1), /Threadlab.*other\.model\.test/);
  });

  it('is refused in its own words, cut and held', async () => {
    const scope = { service: 'oracle', count: 1 };
    await call('addFault', { ...scope, kind: 'refuse', status: 529, method: 'COMPLETE' });
    assert.deepEqual(await ask(), [529, { error: 'busy' }]);
    for (const kind of ['cut', 'lose-response']) {
      await call('addFault', { ...scope, kind });
      await assert.rejects(ask(), /fetch failed/);
    }
    await call('addFault', { ...scope, kind: 'hold' });
    const held = new Promise((resolve) =>
      gateway.events.subscribe((event) => event.call?.state === 'held' && resolve()),
    );
    const asking = ask();
    await held;
    await call('clearFaults', {});
    assert.deepEqual(await asking, ANSWERED);
    assert.deepEqual(
      (await call('listCalls', {})).calls.map(({ state, status, faultId }) => [state, status, faultId]),
      [
        ['done', 529, 1],
        ['lost', undefined, 2],
        ['lost', 200, 3],
        ['done', 200, 4],
      ],
    );
  });

  it('meets no fault of the platforms, nor they any of its', async () => {
    for (const scope of [{}, { platform: 'telegram' }, { service: 'telegram' }])
      await call('addFault', { ...scope, kind: 'refuse', status: 500 });
    assert.deepEqual(await ask(), ANSWERED);
    await call('clearFaults', {});
    await call('addFault', { service: 'oracle', kind: 'cut' });
    const { telegram } = (await call('listBots', {})).bots[0];
    assert.equal((await fetch(`${telegram.apiRoot}/bot${telegram.token}/getMe`)).status, 200);
    const { service, platform } = (await call('listCalls', {})).calls.at(-1);
    assert.deepEqual([service, platform], ['telegram', 'telegram']);
  });

  it('takes no fault that could not hit it', async () => {
    for (const [fault, message] of [
      [{ service: 'orcale' }, /no service "orcale"/],
      [{ platform: 'telegram' }, /one or the other/],
      [{ method: 'send' }, /no method "send" on oracle/],
      [{ kind: 'deliver-twice' }, /delivers nothing/],
      [{ kind: 'withhold' }, /no status webhooks/],
      [{ kind: 'flood-limits' }, /No flood limits/],
    ])
      await assert.rejects(call('addFault', { kind: 'hold', service: 'oracle', ...fault }), message);
  });
});
