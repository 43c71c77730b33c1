import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { CLI, launch, printed } from '../support/processes.ts';
import { makeProject, makeWorkspace } from '../support/workspace.ts';
import { makeHistory, threadlab } from './contestants.ts';
import { interleave, mediansOf, report, timed } from './measure.ts';

const BARE_FASTIFY = `const app = require('fastify')();
app.get('/', async () => ({}));
app.listen({ host: '127.0.0.1', port: 0 }).then((url) => console.log(JSON.stringify({ url })));`;

/** The most memory that the process has ever held. Only Linux tells. */
const peakMegabytes = (pid) =>
  process.platform === 'linux'
    ? (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024) / 1e6
    : NaN;

/** From the spawn until it prints its address. The kill leaves the folder as it was. */
async function timeStart(cwd, args = [CLI, 'serve', '--json', '--no-start']) {
  let run;
  const elapsed = await timed(() => printed((run = launch(process.execPath, args, { cwd })), /^\{"url"/));
  run.child.kill('SIGKILL');
  await run.ended;
  return elapsed;
}

const growth = (what, { small, large }, unit, target) => [
  [`${what}, 10,000 messages`, small, unit],
  [`${what}, 100,000 messages`, large, unit],
  [`${what}, 100,000 / 10,000`, large / small, '×', target],
];

describe('the start of the gateway', () => {
  it('with an empty record', async () => {
    const folder = makeProject({ 'server.cjs': BARE_FASTIFY });
    const { bare, ours } = mediansOf(
      await interleave(
        { bare: () => timeStart(folder, ['server.cjs']), ours: () => timeStart(makeWorkspace()) },
        { rounds: 15 },
      ),
    );
    report([
      ['A bare Fastify server', bare, 'ms'],
      ['Threadlab', ours, 'ms'],
      ['Threadlab / bare', ours / bare, '×', 2],
    ]);
  });
});

for (const isKilled of [false, true]) {
  describe(`a long thread, as a ${isKilled ? 'killed' : 'stopped'} gateway left it`, () => {
    it('to start on, page through, search and checkpoint', async () => {
      const histories = {
        small: makeHistory(10_000, { isKilled }),
        large: makeHistory(100_000, { isKilled }),
      };
      const compare = async ({ small, large }, rounds, work) =>
        mediansOf(await interleave({ small: () => work(small), large: () => work(large) }, { rounds }));
      const start = await compare(histories, 5, ({ folder }) => timeStart(folder));

      const served = { small: await threadlab(histories.small), large: await threadlab(histories.large) };
      served.small.count = 10_000;
      served.large.count = 100_000;
      const page = await compare(served, 300, (one) => {
        // Strides through the whole thread.
        one.cursor = ((one.cursor ?? 0) + 7919) % (one.count - 30);
        const read = () => one.gateway.page(one.id, { offset_id: one.cursor + 31 });
        return timed(async () => assert.equal((await read()).messages.length, 30));
      });
      // Only the first message matches, so all are read.
      const search = await compare(served, 21, ({ gateway, id }) =>
        timed(async () => assert.equal((await gateway.page(id, { q: 'NOTE 0' })).messages.length, 1)),
      );
      // Clearing a transcript forces a checkpoint.
      const checkpoint = await compare(served, 3, ({ gateway }) =>
        timed(() => gateway.call('clearTranscript', { key: 'lin' })),
      );
      const [small, large] = Object.values(served).map(({ gateway }) => peakMegabytes(gateway.run.child.pid));

      report([
        ...growth('Start', start, 'ms', 10),
        ...growth('A page', page, 'ms', 1.5),
        ...growth('A search', search, 'ms', 10),
        ...growth('A checkpoint', checkpoint, 'ms'),
        ['Peak memory, 10,000 messages', small, 'MB'],
        ['Peak memory, 100,000 messages', large, 'MB', 300],
        ['Peak memory, 100,000 / 10,000', large / small, '×', 10],
      ]);
    });
  });
}
