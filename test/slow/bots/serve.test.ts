import assert from 'node:assert/strict';
import { cpSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { serve } from '../../support/gateway.ts';
import { listening, runCli, TEST_ENV } from '../../support/processes.ts';
import {
  fixture,
  makeFolder,
  makeProject,
  makeWorkspace,
  readAll,
  USERS,
  writeFiles,
} from '../../support/workspace.ts';

async function folderWithHistory(signal) {
  const gateway = await serve(makeWorkspace(), [], { env: { ...TEST_ENV, NODE_ENV: 'test' } });
  const id = await gateway.mint();
  await gateway.say(id, 'keep me');
  await gateway.kill(signal);
  return { folder: gateway.folder, data: join(gateway.folder, '.threadlab'), id };
}

async function assertRefused(folder, pattern, ...args) {
  const { code, stdout, stderr } = await runCli(folder, 'serve', '--json', ...args);
  assert.deepEqual([code, stdout], [2, '']);
  assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /^\s+at /m);
}

describe('threadlab serve', () => {
  it('starts the bots, and carries on when one fails', async () => {
    const bots = [
      { name: 'broken', platforms: ['telegram'], command: 'exit 7', network: 'open' },
      { name: 'desk', platforms: ['telegram'], handler: './missing.ts' },
      { name: 'shop', platforms: ['telegram'], command: 'node bot.mjs' },
    ];
    const gateway = await serve(
      makeProject({ 'threadlab.json': { bots }, 'bot.mjs': fixture('grammy-echo.mjs') }),
      [],
    );
    assert.equal(await gateway.ask(await gateway.mint(), 'hi'), 'echo: hi');
    assert.match((await gateway.bot('broken')).problem.message, /exited with code 7/);
    assert.match((await gateway.bot('desk')).problem.message, /there is no .*missing\.ts/);
    await gateway.call('advanceClock', { by: '1h' });
  });

  it('keeps its data private, out of git, and on disk even under NODE_ENV=test', async () => {
    const { folder, data, id } = await folderWithHistory('SIGTERM');
    assert.equal(readFileSync(join(data, '.gitignore'), 'utf8'), '*\n');
    for (const name of ['.', ...Object.keys(readAll(data))])
      assert.equal(statSync(join(data, name)).mode & 0o077, 0, name);
    assert.deepEqual(await (await serve(folder)).texts(id), ['keep me']);
  });

  it('applies edits to the config, and keeps the last good one through a mistake', async () => {
    const gateway = await serve(makeWorkspace());
    writeFiles(gateway.folder, { 'threadlab.json': '{\n"bots": [}' });
    assert.equal((await gateway.waitFor(({ type }) => type === 'config')).problem.line, 2);
    assert.ok(await gateway.bot());
    writeFiles(gateway.folder, {
      'threadlab.json': { users: USERS, bots: [{ name: 'new', platforms: ['telegram'] }] },
    });
    await gateway.waitFor(({ type, problem }) => type === 'config' && !problem);
    assert.ok(await gateway.bot('new'));
  });

  it('names a missing config, a mistake in it, and a bad option', async () => {
    await assertRefused(makeFolder(), /There is no .*threadlab\.json.*\n.*threadlab init/);
    await assertRefused(
      makeFolder({ 'threadlab.json': '{\n  "bot": []\n}' }),
      /threadlab\.json:2:3.*\nDid you mean "bots"/,
    );
    await assertRefused(makeWorkspace(), /up to 65535/, '--port', 'http');
  });

  it('refuses a busy port that was asked for, and moves off one that was only remembered', async () => {
    const first = await serve(makeWorkspace());
    await first.kill();
    const squatter = createServer();
    await listening(squatter);
    const { port } = new URL(first.address.url);
    await new Promise((resolve) => squatter.close().listen(port, '127.0.0.1', resolve));
    await assertRefused(
      first.folder,
      new RegExp(`Port ${port} is already in use.*\n.*--port`),
      '--port',
      port,
    );
    assert.notEqual((await serve(first.folder)).address.url, first.address.url);
  });

  it('refuses a second gateway on a folder, even while the first is suspended, but not on a copy', async () => {
    const first = await serve(makeWorkspace());
    const id = await first.mint();
    first.run.child.kill('SIGSTOP');
    await assertRefused(first.folder, new RegExp(`process ${first.run.child.pid}.*already running`));
    first.run.child.kill('SIGCONT');
    await first.say(id, 'still mine');

    const copy = makeFolder();
    cpSync(first.folder, copy, { recursive: true });
    assert.deepEqual(await (await serve(copy)).texts(id), ['still mine']);
  });

  it('lets exactly one of several gateways that start together have the folder', async () => {
    const folder = makeWorkspace();
    const outcomes = await Promise.allSettled([serve(folder), serve(folder), serve(folder)]);
    const refused = outcomes.filter(({ status }) => status === 'rejected');
    assert.equal(refused.length, 2);
    for (const { reason } of refused) assert.match(reason.message, /already running/);
  });

  it('stops at a damaged or newer store, and changes nothing', async () => {
    const { folder, data, id } = await folderWithHistory('SIGKILL');
    const intact = readAll(data);
    for (const [name, text, pattern] of [
      ['db.json', intact['db.json'].slice(0, 30), /db\.json is damaged.*Nothing was changed.*\n.*aside/],
      ['db.json', '{"format": 99}', /newer Threadlab \(format 99.*\nUpgrade/],
      ['journal.jsonl', `garbage\n${intact['journal.jsonl']}`, /journal\.jsonl is damaged at line 1/],
    ]) {
      writeFiles(data, { [name]: text });
      await assertRefused(folder, pattern);
      assert.deepEqual(readAll(data), { ...intact, [name]: text });
      writeFiles(data, intact);
    }
    assert.deepEqual(await (await serve(folder)).texts(id), ['keep me']);
  });

  it('loses no acknowledged message and reuses no id when killed under load', async () => {
    const folder = makeWorkspace();
    const acknowledged = [];
    let id;
    for (const count of [5, 23, 61]) {
      const gateway = await serve(folder);
      id ??= await gateway.mint();
      const target = acknowledged.length + count;
      const sender = async () => {
        for (;;)
          if (acknowledged.push(await gateway.say(id, `m${acknowledged.length}`)) === target) gateway.kill();
      };
      await Promise.allSettled([sender(), sender(), sender(), gateway.run.ended]);
    }
    const { messages } = await (await serve(folder)).page(id, { limit: 1000 });
    assert.ok(acknowledged.length >= 89);
    assert.equal(new Set(acknowledged.map((message) => message.id)).size, acknowledged.length);
    for (const sent of acknowledged)
      assert.deepEqual(
        messages.find((message) => message.id === sent.id),
        sent,
      );
  });
});
