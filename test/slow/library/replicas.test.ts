import assert from 'node:assert/strict';
import { keepForSuite } from '../../support/cleanup.ts';
import { cuttable, describeOnServers, newPrefix } from '../../support/databases.ts';
import { FakePlatform } from '../../support/library.ts';
import { serveReplicas } from '../../support/library-bots.ts';
import { printed } from '../../support/processes.ts';

describeOnServers(
  'two replica processes behind one webhook',
  (server) => {
    const prefix = newPrefix();
    let fleet, gateway, line, replicas;
    keepForSuite(async () => {
      line = await cuttable(server.url);
      fleet = await serveReplicas({ STORE_URL: line.url, PREFIX: prefix });
      ({ gateway, replicas } = fleet);
    });
    beforeEach(() => (fleet.targets = replicas));

    /** Starts a turn that does not end, and gives the replica that has it and the other. */
    async function startWaiting(id) {
      for (const replica of replicas) replica.stdout = '';
      await gateway.ask(id, 'wait');
      const holder = await Promise.any(replicas.map((run) => printed(run, /WAITING/).then(() => run)));
      fleet.targets = replicas.filter((replica) => replica !== holder);
      return [holder, fleet.targets[0]];
    }

    it('run a thread’s turns one at a time, with ids that are unique, though all is delivered twice', async () => {
      const ids = await Promise.all([1, 2, 3].map(() => gateway.mint()));
      await gateway.call('addFault', { kind: 'deliver-twice' });
      const counts = Array.from({ length: 10 }, (_, index) => `${index}`);
      await Promise.all(
        ids.map(async (id) => {
          const first = await gateway.say(id, 'count');
          for (const index of counts.slice(1)) await gateway.say(id, `count ${index}`);
          await gateway.replyAfter(first, '9');
          await gateway.replyAfter(await gateway.say(id, 'end'), 'echo: end');
          assert.deepEqual(
            (await gateway.texts(id)).filter((text) => /^\d+$/.test(text)),
            counts,
          );
        }),
      );
      await gateway.call('clearFaults', {});

      const platform = new FakePlatform();
      platform.channel.isReady = () => false;
      const onlooker = await platform.start(await server.connect(prefix));
      const { threads } = await gateway.call('listThreads', {});
      const read = ({ account }) => onlooker.history(`telegram:${account}`).read({ limit: 21 });
      const stored = (await Promise.all(threads.map(read))).flat();
      assert.equal(new Set(stored.map(({ id }) => id)).size, 63);
    });

    it('stop a turn on a /stop that the other replica received', async () => {
      const id = await gateway.mint();
      await startWaiting(id);
      await gateway.say(id, '/stop');
      assert.equal(await gateway.ask(id, 'next'), 'echo: next');
    });

    it('let one that was paused neither send nor store once it has been replaced', async () => {
      const id = await gateway.mint();
      const [paused, other] = await startWaiting(id);
      paused.child.kill('SIGSTOP');
      await gateway.replyAfter({ id: 0, threadId: id }, `done by ${other.name}`);
      paused.child.kill('SIGUSR2');
      paused.child.kill('SIGCONT');
      await printed(paused, /is left for its next claim/);
      const expected = ['wait', 'waiting', `done by ${other.name}`, 'context'];
      assert.deepEqual(JSON.parse(await gateway.ask(id, 'context')), expected);
      assert.deepEqual((await gateway.texts(id)).slice(0, -1), expected);
    });

    it('refuse the webhook while the store is down, and answer once it is back', async () => {
      const id = await gateway.mint();
      line.cut();
      const said = await gateway.say(id, 'in the outage');
      await gateway.waitFor(
        ({ type, call }) => type === 'call' && call.threadIds.includes(id) && call.status === 500,
      );
      line.restore();
      await gateway.replyAfter(said, 'echo: in the outage');
    });

    it('take up the turn of one that was killed, before the next', async () => {
      const id = await gateway.mint();
      const [killed, other] = await startWaiting(id);
      killed.child.kill('SIGKILL');
      await gateway.replyAfter(await gateway.say(id, 'next'), 'echo: next');
      assert.deepEqual(await gateway.texts(id), [
        'wait',
        'waiting',
        'next',
        `done by ${other.name}`,
        'echo: next',
      ]);
    });
  },
  ['redis', 'pg'],
);
