import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import * as fc from 'fast-check';
import { NOTICES } from '../../gateway/core/turns/commands.ts';
import { cuttable, describeOnServers, newPrefix } from '../support/databases.ts';
import { serveLibraryBot, serveReplicas } from '../support/library-bots.ts';
import { FakePlatform } from '../support/library.ts';

const CHATS = 4;
const BLOWS = Number(process.env.BLOWS ?? 20);
const SEED = Number(process.env.SEED ?? 8);

/** Users write all the while, and the blows fall at seeded moments. Gives what each said, and the harm done. */
async function batter(gateway, ids, blows) {
  // A WhatsApp session's first message has a window for loss of its own: see docs/library.md.
  for (const id of ids) await gateway.ask(id, 'first');
  const said = ['first'];
  let isOver = false;
  const writing = (async () => {
    // oxlint-disable-next-line no-unmodified-loop-condition
    while (!isOver) {
      said.push(`m${said.length}`);
      await Promise.all([delay(100), ...ids.map((id) => gateway.say(id, said.at(-1)))]);
    }
  })();
  const moments = fc.sample(fc.noBias(fc.tuple(fc.nat(600), fc.constantFrom(...blows))), {
    seed: SEED,
    numRuns: BLOWS,
  });
  for (const [pauseMs, blow] of moments) await delay(pauseMs).then(blow);
  isOver = true;
  await writing;
  said.push('last');
  for (const id of ids) await gateway.say(id, 'last');
  // A webhook that has failed is tried again up to a minute later.
  const hasEnded = async (id) => (await gateway.page(id)).messages.some(({ text }) => text === 'echo: last');
  for (const id of ids) while (!(await hasEnded(id))) await delay(200);

  let [repeats, apologies] = [0, 0];
  for (const id of ids) {
    const replies = await textsOf(
      (query) => gateway.page(id, { limit: 1000, offset_id: query }),
      'assistant',
    );
    const echoes = replies
      .filter((text) => text !== NOTICES.failure)
      .map((text) => text.slice('echo: '.length));
    const unanswered = said.filter((text) => !echoes.includes(text));
    assert.ok(unanswered.length <= replies.length - echoes.length, `No answer and no apology: ${unanswered}`);
    repeats += echoes.length - new Set(echoes).size;
    apologies += replies.length - echoes.length;
  }
  console.log(
    `      ${said.length * CHATS} messages, ${BLOWS} blows: ${repeats} replies repeated, ${apologies} apologies`,
  );
  assert.ok(repeats <= BLOWS * CHATS, 'A blow repeats at most the reply that is in flight in each chat');
  return { said, repeats, apologies };
}

async function textsOf(readPage, role) {
  const all = [];
  for (let page; (page = (await readPage(all[0]?.id)).messages).length > 0;) all.unshift(...page);
  return all.filter((message) => message.role === role).map(({ text }) => text);
}

const mintAll = (mint) => Promise.all(Array.from({ length: CHATS }, () => mint()));

describe('a library bot under random blows', () => {
  for (const client of ['polling', 'baileys']) {
    const restart = (gateway, signal) => () => gateway.call('restartBot', { name: 'shop', signal });

    it(`answers every message once, through restarts and cuts on ${client}`, async () => {
      const gateway = await serveLibraryBot(client);
      const cut = () => gateway.call('addFault', { kind: 'cut', method: 'send', count: 1 });
      const { repeats, apologies } = await batter(gateway, await mintAll(gateway.newChat), [
        restart(gateway, 'SIGTERM'),
        cut,
      ]);
      assert.deepEqual({ repeats, apologies }, { repeats: 0, apologies: 0 });
    });

    it(`answers or apologises for every message, through kills on ${client}`, async () => {
      const gateway = await serveLibraryBot(client);
      await batter(gateway, await mintAll(gateway.newChat), [restart(gateway, 'SIGKILL')]);
    });
  }
});

describeOnServers(
  'two replicas that are killed and lose their store at random',
  (server) => {
    it('store every message once, and answer or apologise for it', async () => {
      const [line, prefix] = [await cuttable(server.url), newPrefix()];
      const { gateway, replicas, start } = await serveReplicas({ STORE_URL: line.url, PREFIX: prefix });
      const kill = (index) => async () => {
        replicas[index].child.kill('SIGKILL');
        replicas[index] = await start(replicas[index].name);
      };
      const outage = () => (line.cut(), delay(500).then(line.restore));
      const { said } = await batter(gateway, await mintAll(() => gateway.mint()), [kill(0), kill(1), outage]);

      const platform = new FakePlatform();
      platform.channel.isReady = () => false;
      const onlooker = await platform.start(await server.connect(prefix));
      for (const { account } of (await gateway.call('listThreads', {})).threads) {
        const history = onlooker.history(`telegram:${account}`);
        const readPage = async (offsetId) => ({ messages: await history.read({ limit: 1000, offsetId }) });
        assert.deepEqual(await textsOf(readPage, 'user'), said);
      }
    });
  },
  ['redis', 'pg'],
);
