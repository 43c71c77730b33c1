import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { ROUTES } from '../../../gateway/api/routes.ts';
import { keepForSuite } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { makeWorkspace } from '../../support/workspace.ts';

describe('the control API', () => {
  let gateway;
  keepForSuite(async () => (gateway = await serve(makeWorkspace({ resetCommand: '/forget' }))));

  async function statusWith(path, headers) {
    const [response] = await once(get(gateway.address.url + path, { headers }), 'response');
    response.destroy();
    return response.statusCode;
  }

  it('needs the gateway’s token, for which a bot’s does not do', async () => {
    const botToken = (await gateway.bot()).telegram.token;
    for (const path of ['/api/bots', '/api/checks', '/api/events', '/api/openapi.json', '/%61pi/bots']) {
      assert.equal(await statusWith(path, {}), 401, path);
      assert.equal(await statusWith(path, { authorization: `Bearer ${botToken}` }), 401, path);
    }
  });

  it('refuses a foreign Host or Origin', async () => {
    const authorization = `Bearer ${gateway.address.token}`;
    assert.equal(await statusWith('/api/bots', { authorization, origin: gateway.address.url }), 200);
    for (const foreign of [
      { host: 'site.example' },
      { origin: 'https://site.example' },
      { origin: 'null' },
    ]) {
      assert.equal(await statusWith('/api/bots', { authorization, ...foreign }), 403);
      assert.equal(await statusWith('/', foreign), 403);
    }
  });

  it('knows a thread once it holds a message', async () => {
    const id = await gateway.mint();
    const check = async (which) => (await gateway.http('GET', `/threads/${which}`)).body;
    assert.deepEqual([await check(id), await check(randomUUID())], [{ known: false }, { known: false }]);
    const { body } = await gateway.http('POST', `/threads/${id}/messages`, {
      body: { text: ' <b>hi</b>\t' },
    });
    assert.deepEqual([body.role, body.text, Number.isInteger(body.id)], ['user', ' <b>hi</b>\t', true]);
    assert.deepEqual(await check(id), { known: true });
  });

  it('pages and searches', async () => {
    const id = await gateway.mint();
    const sent = [];
    for (let n = 0; n < 35; n++) sent.push(await gateway.say(id, `note ${n}`));
    assert.deepEqual((await gateway.page(id)).messages, sent.slice(5));
    assert.deepEqual((await gateway.page(id, { offset_id: sent[5].id })).messages, sent.slice(0, 5));
    const before = new Date(sent[9].timestamp).toISOString();
    assert.deepEqual((await gateway.page(id, { before, limit: 2 })).messages, sent.slice(7, 9));
    assert.deepEqual((await gateway.page(id, { q: 'NOTE 34' })).messages, [sent[34]]);
    assert.deepEqual(await gateway.call('countMessages', { id }), { replies: 0, queued: 35 });
  });

  it('resets without a body, keeps the history, and sends the bot its reset command', async () => {
    const id = await gateway.mint();
    await gateway.say(id, 'remember me');
    assert.equal((await gateway.http('POST', `/threads/${id}/reset`)).status, 200);
    assert.deepEqual(await gateway.texts(id), ['remember me', '/forget']);
    assert.equal((await gateway.page(id)).markers[0].kind, 'reset');
  });

  it('answers bad input with a 4xx, a code, the cause and the fix', async () => {
    const messages = `/threads/${await gateway.mint()}/messages`;
    const mint = { bot: 'shop', platform: 'telegram', user: 'ada' };
    for (const [method, path, body, status, said] of [
      ['GET', '/threads/42', undefined, 400, /id is not a thread id/],
      ['GET', '/threads/%E0%A4', undefined, 400, /malformed/],
      ['GET', `${messages}?before=yesterday`, undefined, 400, /before is not an ISO date/],
      ['GET', `${messages}?before=2026-02-30`, undefined, 400, /before is not an ISO date/],
      ['GET', `${messages}?limit=1001`, undefined, 400, /limit/],
      ['GET', `${messages}?offsetid=1`, undefined, 400, /offsetid/],
      ['GET', '/nothing', undefined, 404, /no such route/],
      ['POST', `/threads/${randomUUID()}/messages`, { text: 'x' }, 404, /no thread/],
      ['POST', messages, '{"text":', 400, /JSON/],
      ['POST', messages, { text: 7 }, 400, /text/],
      ['POST', messages, { text: ' \n' }, 400, /empty/],
      ['POST', messages, { text: 'x'.repeat(4097) }, 400, /at most 4096/],
      ['POST', messages, { text: 'x'.repeat(2 ** 20) }, 413, /1 MiB/],
      ['POST', '/threads/mint', { ...mint, bot: 'shpo' }, 404, /use shop/],
      ['POST', '/threads/mint', { ...mint, user: 'adda' }, 404, /use ada, lin/],
      ['POST', '/threads/mint', { ...mint, platform: 'whatsapp' }, 400, /not on whatsapp/],
      ['POST', '/bots/__proto__/start', {}, 404, /no bot/],
      ['POST', '/bots/shop/stop', { signal: 'SIGFOO' }, 400, /SIGKILL/],
      ['POST', '/clock/advance', { by: '8' }, 400, /^"8" is not a duration.*"8h"/],
      ['POST', '/clock/advance', { by: 8 }, 400, /^8 is not a duration.*"8h"/],
      ['POST', '/clock/advance', { by: '-1h' }, 400, /not a duration/],
      ['POST', '/clock/advance', { by: '9999y' }, 400, /50 years/],
    ]) {
      const answer = await gateway.http(method, path, { body });
      const { code, message, fix } = answer.body.error;
      assert.equal(answer.status, status, `${method} ${path}`);
      assert.ok(code && message && fix);
      assert.match(`${message} ${fix}`, said);
    }
    assert.deepEqual((await gateway.http('GET', messages)).body.messages, []);
  });

  it('describes every route in its OpenAPI document', async () => {
    const { paths } = (await gateway.http('GET', '/openapi.json')).body;
    for (const [operation, [method, path]] of Object.entries(ROUTES)) {
      const described = paths[`/api${path.replace(/:(\w+)/g, '{$1}')}`][method.toLowerCase()];
      assert.equal(described.operationId, operation);
      assert.equal(described.responses[200].content['application/json'].schema.type, 'object');
    }
  });
});
