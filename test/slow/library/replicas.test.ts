import assert from 'node:assert/strict';
import { createServer, request } from 'node:http';
import { keepForSuite } from '../../support/cleanup.ts';
import { cuttable, describeOnServers, newPrefix } from '../../support/databases.ts';
import { serve } from '../../support/gateway.ts';
import { FakePlatform, makeLibraryProject } from '../../support/library.ts';
import { launch, listening, printed, TEST_ENV } from '../../support/processes.ts';
import { fixture, USERS } from '../../support/workspace.ts';

describeOnServers(
  'two replica processes behind one webhook',
  (server) => {
    const prefix = newPrefix();
    let gateway, line, replicas;
    /** The replicas that the load balancer sends to, in turn. */
    let targets;

    keepForSuite(async () => {
      let count = 0;
      const balancer = createServer((incoming, response) => {
        const { port } = targets[count++ % targets.length];
        const onward = request({ host: '127.0.0.1', port, method: 'POST', headers: incoming.headers });
        onward.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode)));
        incoming.pipe(onward.on('error', () => response.writeHead(502).end()));
      });
      const webhook = { url: `http://127.0.0.1:${await listening(balancer)}`, secretToken: 'hush' };
      const config = { users: USERS, bots: [{ name: 'shop', platforms: ['telegram'], webhook }] };
      const folder = makeLibraryProject({ 'threadlab.json': config, 'bot.mjs': fixture('library-bot.mjs') });
      [gateway, line] = await Promise.all([serve(folder), cuttable(server.url)]);
      const { apiRoot: API_ROOT, token: TOKEN } = (await gateway.bot()).telegram;
      const start = async (NAME) => {
        const env = {
          ...TEST_ENV,
          CLIENT: 'webhook',
          STORE_URL: line.url,
          PREFIX: prefix,
          API_ROOT,
          TOKEN,
          NAME,
        };
        const run = launch(process.execPath, ['bot.mjs'], { cwd: folder, env });
        return Object.assign(run, { name: NAME, port: (await printed(run, /PORT (\d+)/))[1] });
      };
      replicas = await Promise.all(['a', 'b'].map(start));
    });
    beforeEach(() => (targets = replicas));

    /** Starts a turn that does not end, and gives the replica that has it and the other. */
    async function startWaiting(id) {
      for (const replica of replicas) replica.stdout = '';
      await gateway.ask(id, 'wait');
      const holder = await Promise.any(replicas.map((run) => printed(run, /WAITING/).then(() => run)));
      targets = replicas.filter((replica) => replica !== holder);
      return [holder, targets[0]];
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
