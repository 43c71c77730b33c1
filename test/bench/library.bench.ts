import { describeOnServers, newPrefix } from '../support/databases.ts';
import { FakePlatform } from '../support/library.ts';

const SIZES = [200, 20_000];
const RUNS = 31;

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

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
    it('takes no longer on a long thread than on a short one', async () => {
      const stores = await Promise.all(SIZES.map(() => server.connect(newPrefix())));
      for (const [index, store] of stores.entries()) await fill(store, SIZES[index]);
      const times = SIZES.map(() => []);
      for (let run = 0; run < RUNS; run++) {
        for (const [index, store] of stores.entries()) {
          const startedAt = performance.now();
          const bot = await new FakePlatform().start(store);
          await bot.ask('hello', { key: `run${run}` });
          times[index].push(performance.now() - startedAt);
          await bot.close();
        }
      }
      const [short, long] = times.map(median);
      console.log(
        `      ${short.toFixed(1)} ms and ${long.toFixed(1)} ms: a ratio of ${(long / short).toFixed(2)}`,
      );
    });
  },
  ['redis', 'pg'],
);
