import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parseConfig } from '../../../gateway/config/load.ts';
import { serve } from '../../support/gateway.ts';
import { settledAs, webhookServer } from '../../support/webhook.ts';
import { BOT_SECRET, BOT_TOKEN, makeWorkspace, readAll, USERS, writeFiles } from '../../support/workspace.ts';

const PRODUCTION = 'https://shop.invalid/hook?from=telegram';

describe('registering a Telegram webhook', () => {
  let gateway, telegram, id, server;
  const info = async () => (await telegram('getWebhookInfo')).result;
  const describes = async (...call) => (await telegram(...call)).description;

  async function start(bot) {
    gateway = await serve(makeWorkspace(bot));
    [telegram, id] = [await gateway.telegram(), await gateway.mint()];
  }
  async function restart() {
    await gateway.kill();
    gateway = await serve(gateway.folder);
    telegram = await gateway.telegram();
  }
  beforeEach(async () => (server = await webhookServer()));

  it('checks, shows and deletes it as Telegram does', async () => {
    await start();
    const { url } = server;
    for (const [params, reason] of [
      [{ url: 'ftp://localhost' }, 'invalid webhook URL specified'],
      [{ url: 'tg://localhost' }, 'invalid webhook URL specified'],
      [{ url: 'http://localhost:0' }, 'invalid webhook URL specified'],
      [{ url: 'not a url', secret_token: '?' }, 'invalid webhook URL specified'],
      [{ url, secret_token: 'é'.repeat(129) }, 'secret token is too long'],
      [{ url, secret_token: 'a b' }, 'secret token contains unallowed characters'],
      [{ url, ip_address: 'localhost' }, 'bad webhook: Invalid IP address specified'],
    ]) {
      assert.equal(await describes('setWebhook', { url }), 'Webhook was set');
      assert.equal(await describes('setWebhook', params), `Bad Request: ${reason}`);
      assert.equal((await info()).url, '');
    }

    await telegram('setWebhook', { url, max_connections: 0 });
    const again = { url, max_connections: -1, allowed_updates: ['poll'] };
    assert.equal(await describes('setWebhook', again), 'Webhook is already set');
    const unset = {
      url: '',
      has_custom_certificate: false,
      pending_update_count: 0,
      allowed_updates: ['poll'],
    };
    assert.deepEqual(await info(), { ...unset, url, max_connections: 1, ip_address: '127.0.0.1' });

    assert.equal(await describes('setWebhook', { allowed_updates: [] }), 'Webhook was deleted');
    assert.deepEqual(await info(), unset);
    assert.equal(await describes('deleteWebhook', { allowed_updates: [] }), 'Webhook is already deleted');
    assert.equal((await info()).allowed_updates, undefined);
  });

  it('notes a certificate, and refuses one over 3 MiB', async () => {
    await start();
    function upload(size) {
      const body = new FormData();
      body.set('url', server.url);
      body.set('certificate', 'attach://pem');
      body.set('pem', new Blob([Buffer.alloc(size)]), 'cert.pem');
      return describes('setWebhook', {}, { body, headers: {} });
    }
    assert.equal(await upload(3145729), 'Bad Request: certificate size is too big (3145729 bytes)');
    await upload(10);
    assert.equal((await info()).has_custom_certificate, true);
  });

  it('ends a waiting poll, and refuses the next, also after a restart', async () => {
    await start();
    const poll = telegram('getUpdates', { timeout: 50 });
    await gateway.waitFor(({ state }) => state === 'running');
    await telegram('setWebhook', { url: server.url, secret_token: 'hush' });
    assert.equal((await poll).description, 'Conflict: terminated by setWebhook request');

    const message = await gateway.say(id, 'unconfirmed');
    const { update } = await server.next();
    await restart();
    assert.equal((await telegram('getUpdates')).status, 409);
    const repeated = await server.next();
    assert.deepEqual(repeated.update, update);
    assert.equal(repeated.headers['x-telegram-bot-api-secret-token'], 'hush');
    repeated.answer();
    await settledAs(gateway, message, 'delivered');
  });

  it('stores the names of the bot’s variables in place of their values, and reads them again', async () => {
    const env = { HOOK_SECRET: 'q8Zr4-kept-off-disk', HOOK_PATH: 'p7Xw2mNv5Lk9' };
    await start({ env });
    await telegram('setWebhook', {
      url: new URL(`/${env.HOOK_PATH}`, server.url).href,
      secret_token: env.HOOK_SECRET,
    });
    await restart();
    const stored = JSON.stringify(readAll(join(gateway.folder, '.threadlab')));
    for (const value of Object.values(env)) assert.ok(!stored.includes(value));
    await gateway.say(id, 'hello');
    const { headers } = await server.next();
    assert.equal(headers['x-telegram-bot-api-secret-token'], env.HOOK_SECRET);
    assert.ok((await info()).url.endsWith(env.HOOK_PATH));
  });

  it('sends nothing to a production URL, and says how to map it', async () => {
    await start();
    assert.equal((await telegram('setWebhook', { url: PRODUCTION })).result, true);
    await gateway.say(id, 'hello');
    await gateway.outputLine(/sends nothing.*"webhook": \{ "url"/);
    const { url, ip_address, pending_update_count, last_error_message } = await info();
    assert.deepEqual([url, ip_address, pending_update_count], [PRODUCTION, '<unknown>', 1]);
    assert.match(last_error_message, /threadlab\.json/);

    const host = `shop.invalid:${new URL(server.url).port}`;
    await telegram('setWebhook', { url: `http://ada:p%40ss@${host}`, ip_address: '127.1' });
    const { headers } = await server.next();
    assert.deepEqual([headers.host, headers.authorization], [host, `Basic ${btoa('ada:p@ss')}`]);
    assert.doesNotMatch(gateway.run.stderr, /LOOKUP/);
  });

  for (const [path, expected] of [
    ['', '/hook?from=telegram'],
    ['/local', '/local'],
  ]) {
    it(`maps a production URL to ${expected}`, async () => {
      await start({ webhook: { url: server.url + path } });
      await telegram('setWebhook', { url: PRODUCTION });
      await gateway.say(id, 'hello');
      assert.equal((await server.next()).path, expected);
    });
  }

  it('takes the config’s webhook as registered, until the bot polls, and again after an edit', async () => {
    const webhook = { url: server.url, secretToken: 'hush' };
    await start({ webhook });
    assert.equal((await info()).url, server.url);
    await gateway.say(id, 'hello');
    const { headers, update } = await server.next();
    assert.equal(headers['x-telegram-bot-api-secret-token'], 'hush');
    assert.deepEqual((await telegram('getUpdates')).result, [update]);
    assert.equal((await info()).url, '');

    for (const bot of [{}, { webhook }]) {
      gateway.events.length = 0;
      writeFiles(gateway.folder, {
        'threadlab.json': { users: USERS, bots: [{ name: 'shop', platforms: ['telegram'], ...bot }] },
      });
      await gateway.waitFor(({ type }) => type === 'config');
    }
    assert.equal((await info()).url, server.url);
  });

  for (const [place, path, secret] of [
    ['URL', `/${BOT_TOKEN}`, undefined],
    ['secret', '/', BOT_TOKEN.replace(':', '_')],
  ]) {
    it(`keeps a token in the ${place} in memory only`, async () => {
      await start();
      const register = () => telegram('setWebhook', { url: server.url + path, secret_token: secret });
      await register();
      const shown = await info();
      await restart();
      await gateway.say(id, 'hello');
      assert.match((await info()).last_error_message, /until the bot calls setWebhook again/);

      await register();
      const request = await server.next();
      assert.deepEqual([request.path, request.headers['x-telegram-bot-api-secret-token']], [path, secret]);
      assert.ok(!JSON.stringify([shown, readAll(`${gateway.folder}/.threadlab`)]).includes(BOT_SECRET));
    });
  }

  it('refuses a config whose webhook is not on this machine', () => {
    const parse = (url) =>
      parseConfig(
        `{ "bots": [{ "name": "shop", "platforms": ["telegram"],\n"webhook": { "url": "${url}" } }] }`,
      );
    for (const url of ['http://localhost:3000', 'https://127.9.9.9/a', 'http://[::1]:3000']) parse(url);
    for (const url of [
      PRODUCTION,
      'http://127.0.0.1.invalid',
      'http://localhost@a.invalid',
      'localhost:3000',
    ]) {
      assert.throws(() => parse(url), /threadlab\.json:2:\d+: bots\[0\]\.webhook\.url must be/);
    }
  });
});
