import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { STEPS, VERBS } from '../../../gateway/actions/index.ts';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { CLI, gone, TEST_ENV } from '../../support/processes.ts';
import { gatewayPid, makeCounter, SHOP_SECRET } from '../../support/shell.ts';

async function connect(folder) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, 'mcp', folder],
    env: TEST_ENV,
  });
  const client = new Client({ name: 'test', version: '1' });
  // Anything on stdout that is not the protocol comes here.
  const errors = [];
  Object.assign(client, { onerror: (error) => errors.push(error) });
  await client.connect(transport);
  onCleanup(() => client.close());
  async function call(name, input = {}, options = undefined) {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return { text: content[0].text, isError };
  }
  return { client, transport, errors, call };
}

describe('threadlab mcp', () => {
  let folder, agent;
  keepForSuite(async () => (agent = await connect((folder = makeCounter()))));

  it('has a tool for every action, with that action’s fields', async () => {
    const { tools } = await agent.client.listTools();
    for (const verb of VERBS.filter((each) => STEPS[each].scope !== 'expectation')) {
      const tool = tools.find(
        ({ name }) => name === (verb === 'stop' ? 'stop_bot' : verb.replaceAll(' ', '_')),
      );
      assert.equal(tool.description, STEPS[verb].fields.description);
      for (const field of Object.keys(STEPS[verb].fields.shape))
        assert.ok(tool.inputSchema.properties[field], field);
    }
  });

  it('chats, and tells of mistakes without ending', async () => {
    const { call } = agent;
    const greeting = 'bot: Hello Ada\n    [Green tea] [Coffee]\nlog: greeted Ada';
    assert.deepEqual(await call('say', { text: '/start' }), { text: greeting, isError: false });
    assert.match((await call('press', { button: 'Coffee' })).text, /\(edited\): One coffee/);
    assert.ok(!(await call('say', { text: 'leak' })).text.includes(SHOP_SECRET));
    assert.match((await call('logs')).text, /greeted Ada/);
    for (const [name, input, said] of [
      ['say', { txt: 'hi' }, /"txt" is not a field/],
      ['press', { button: 'Milk' }, /finished without one/],
      ['check', { bot: '--accept' }, /"bot"/],
    ]) {
      const { text, isError } = await call(name, input);
      assert.match(text, said);
      assert.ok(isError);
    }
  });

  it('runs a scenario and the check beside that bot, with progress', async () => {
    const progress = [];
    const [test, check] = await Promise.all([
      agent.call('test', { scenario: '- say: hi\n- expect: You said hi\n- expect: Goodbye\n  timeout: 1s' }),
      agent.call(
        'check',
        { only: ['blocked'], probe: 'hi' },
        { onprogress: (each) => progress.push(each), timeout: 170_000 },
      ),
    ]);
    assert.match(test.text, /<stdin>:3: Expected[^]*You said hi[^]*1 failed$/);
    assert.match(check.text, /^fail blocked \(shop on telegram\)[^]*Cure: /);
    assert.ok(test.isError && check.isError && progress.length > 0);
  });

  it('has printed only the protocol, and leaves nothing running when its client goes or it is killed', async () => {
    const pidsOf = async ({ call, transport }) => {
      const botPid = Number(/bot: (\d+)/.exec((await call('say', { text: 'pid' })).text)[1]);
      return [transport.pid, gatewayPid(folder), botPid];
    };
    const pids = await pidsOf(agent);
    assert.deepEqual(agent.errors, []);
    await agent.client.close();
    await gone(...pids);

    const killed = await pidsOf(await connect(folder));
    process.kill(killed[0], 'SIGKILL');
    await gone(...killed);
  });
});
