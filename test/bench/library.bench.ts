import { describeOnServers, newPrefix } from '../support/databases.ts';
import { FakePlatform } from '../support/library.ts';
import { interleave, mediansOf, report, timed } from './measure.ts';

const SIZES = [200, 20_000];

async function fill(store, count) {
  const lease = { platform: 'telegram', threadId: 'telegram:1', token: 'fill' };
  const bot = await new FakePlatform().start(store);
  await bot.ask('first');
  await bot.close();
  await store.admit({ platform: 'telegram', addresses: [lease.threadId], key: 'fill', body: '' });
  const head = await store.claim(lease, 600_000);
  const [{ seq }] = await store.readInbox(lease.threadId, 1);
  const messages = [];
  for (let index = 0; index < count; index++) {
    const id = await store.nextId();
    const row = { id, timestamp: Date.now() + index, platformId: `old${id}` };
    const said = { threadId: lease.threadId, role: 'user', author: 'Ada', text: 'An ordinary line of chat' };
    messages.push({ ...row, body: JSON.stringify({ ...row, ...said, delivery: 'delivered', turn: 'done' }) });
  }
  await store.commit(lease, { head, messages, filings: [], taken: [seq], isUnfinished: false, leaseMs: 0 });
}

describeOnServers(
  'a new replica’s start and first answer',
  (server) => {
    it('on a short thread and on a long one', async () => {
      const contestants = {};
      for (const size of SIZES) {
        const store = await server.connect(newPrefix());
        await fill(store, size);
        contestants[size] = async () => {
          let bot;
          const ms = await timed(async () => {
            bot = await new FakePlatform().start(store);
            await bot.ask('hello', { key: crypto.randomUUID() });
          });
          await bot.close();
          return ms;
        };
      }
      const medians = mediansOf(await interleave(contestants, { rounds: 31 }));
      report([
        ...SIZES.map((size) => [`${size} stored messages`, medians[size], 'ms']),
        ['long / short', medians[SIZES[1]] / medians[SIZES[0]], '×', 1.5],
      ]);
    });
  },
  ['redis', 'pg'],
);
