import assert from 'node:assert/strict';
import { once } from 'node:events';
import tls from 'node:tls';
import { keepForSuite } from '../../support/cleanup.ts';
import { askProxy, GET_ME, openProxy } from '../../support/proxy.ts';

const TARGETS = [
  GET_ME,
  '/bot1:hard-coded/getMe',
  'api.telegram.org:443',
  'http://a.invalid/',
  'a.invalid:5432',
];

describe('a bot’s proxy', () => {
  if (process.platform !== 'linux') return void it('(skipped: it needs Linux)');
  const proxies = {};
  keepForSuite(async () => {
    [proxies.outside, proxies.inside] = await Promise.all([openProxy(), openProxy('sh run.sh')]);
  });

  for (const [place, other] of [
    ['outside', 'inside'],
    ['inside', 'outside'],
  ])
    describe(`for a bot ${place} a namespace`, () => {
      it('gives nothing to another program with no password, a wrong one or another gateway’s', async () => {
        const { at, gateway } = proxies[place];
        for (const authorization of [
          undefined,
          `Basic ${btoa('threadlab:no')}`,
          proxies[other].authorization,
        ])
          for (const path of TARGETS)
            assert.deepEqual(await askProxy({ at, authorization }, path), { status: 407, body: '' }, path);
        const secure = tls.connect({ ...at, servername: 'api.telegram.org' });
        assert.equal((await once(secure, 'error'))[0].code, 'ECONNRESET');
        assert.ok(!gateway.events.some(({ type }) => type === 'connection-refused'));
      });

      it('serves a client that has its password', async () => {
        assert.match((await askProxy(proxies[place], GET_ME)).body, /"is_bot":true/);
        assert.equal((await askProxy(proxies[place], 'api.telegram.org:443')).status, 200);
      });

      it('serves the bot’s own programs without one', async () => {
        const { run, at } = proxies[place];
        for (const url of [GET_ME, GET_ME.replace('http', 'https')]) {
          const curl = `curl --silent --proxy 127.0.0.1:${at.port} ${url}`;
          const answer = await run(
            `return JSON.parse((await load('node:child_process')).execSync('${curl}'))`,
          );
          assert.equal(answer.result?.is_bot, true, JSON.stringify(answer));
        }
      });
    });
});
