import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { check, makeCheckedBot } from '../../support/check.ts';
import { serve } from '../../support/gateway.ts';
import { CLI, gone, launch, listening, printed, runCli, runNode, TEST_ENV } from '../../support/processes.ts';
import { makeFolder, makeProject, makeWorkspace, readAll, writeFiles } from '../../support/workspace.ts';

const grammyBot = (body) => `import { Bot } from 'grammy';
const bot = new Bot('1:made-up');
${body}
await bot.start();`;

describe('the command threadlab check', () => {
  it('needs no config for a command, finds a probe by itself, and writes a report and a scenario', async () => {
    const folder = makeProject({
      'my bot.mjs': grammyBot(`bot.hears('hello', (c) => c.reply('Hi <you>'));`),
    });
    const args = [
      '--platform',
      'telegram',
      '--only',
      'burst,blocked',
      '--junit',
      'out/check.xml',
      '--save',
      'out',
    ];
    const { code, stdout } = await runCli(folder, 'check', ...args, '--', 'node', 'my bot.mjs');
    assert.equal(code, 1);
    assert.match(stdout, /"hello" is answered with 1 message/);
    assert.match(
      stdout,
      /FAIL blocked[^]*calls sendMessage \(Tester \w\): 403[^]*Likely cause: .*\n {2}Cure: /,
    );
    assert.match(readFileSync(join(folder, 'out/check.xml'), 'utf8'), /tests="2" failures="1"/);
    assert.equal(existsSync(join(folder, '.threadlab')), false);
    assert.equal((await runCli(folder, 'test', 'out')).code, 1);
  });

  it('keeps real tokens and keys out of a saved scenario, which still runs', async () => {
    const secret = 'AAH'.padEnd(35, 'k9Zx');
    const token = `7654321098:${secret}`;
    const folder = makeProject({
      'bot.mjs': `import { Bot } from 'grammy';
        if (process.argv[2] !== process.env.TOKEN) process.exit(3);
        const bot = new Bot(process.env.TOKEN);
        bot.on('message', (c) => c.reply('Hi'));
        await bot.start();`,
    });
    const env = [`TOKEN=${token}`, `MODEL_API_KEY=${secret}`, `DB=redis://:${secret}@localhost`, 'MODE=test'];
    const options = [
      '--platform=telegram',
      '--only=blocked',
      '--save=out',
      ...env.map((one) => `--env=${one}`),
    ];
    const run = await check(folder, ...options, '--', 'node', 'bot.mjs', token);
    assert.match(run.drill('blocked').scenario, /MODE: test/);
    assert.ok(!JSON.stringify([run.stdout, run.stderr, readAll(join(folder, 'out'))]).includes(secret));
    const variables = { MODEL_API_KEY: secret, DB: `redis://:${secret}@localhost` };
    const replay = await runNode([CLI, 'test', 'out'], { cwd: folder, env: { ...TEST_ENV, ...variables } });
    assert.equal(replay.code, 1);
    assert.match(replay.stdout, /exited with code 1/);
  });

  it('does not judge a bot that fails the control, and says what to set', async () => {
    const folder = makeWorkspace(
      { command: 'node bot.mjs' },
      { 'bot.mjs': grammyBot(`console.log('Listening');`) },
    );
    const { code, drills, stderr } = await check(folder, '--timeout', '1s');
    assert.deepEqual([code, drills.map(({ id, verdict }) => `${verdict} ${id}`)], [2, ['warn start']]);
    assert.match(
      stderr,
      /did not answer, in 1 second, "\/start", "hello", "\/help" or the like\.\n {2}\| Listening\nSet "probe"/,
    );

    const broken = await check(makeWorkspace({ command: 'node missing.mjs' }));
    assert.equal(broken.code, 2);
    assert.match(broken.notJudged[0].problem.output.join('\n'), /Cannot find module/);
  });

  it('runs beside a served bot that has a fixed port, unless they would share a host, and leaves its record alone', async () => {
    const folder = await makeCheckedBot('grammy-webhook');
    const gateway = await serve(folder);
    const { pid } = await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint();
    await gateway.ask(id, 'mine');
    await gateway.drained();
    const refused = await check(folder, '--allow', `127.0.0.1:${await listening(createServer())}`);
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, /shop is already running/);

    const before = readAll(join(folder, '.threadlab'));
    assert.deepEqual((await check(folder, '--only', 'burst')).having('pass'), ['burst']);
    assert.deepEqual(readAll(join(folder, '.threadlab')), before);
    await gateway.ask(id, 'still mine');
    assert.equal((await gateway.bot()).pid, pid);
  });

  it('logs a Baileys bot in with credentials that another gateway issued, and in place leaves them as they are', async () => {
    const folder = await makeCheckedBot('baileys', { files: 'in-place' });
    const gateway = await serve(folder);
    await gateway.call('startBot', { name: 'shop' });
    await gateway.ask(await gateway.mint('ada', 'shop', 'whatsapp'), 'hello');
    await gateway.kill('SIGTERM');
    rmSync(join(folder, '.threadlab'), { recursive: true });
    const before = readAll(join(folder, 'auth'));

    writeFiles(folder, { 'login.chat.yaml': 'steps:\n  - restart\n  - expect running\n' });
    assert.equal((await runCli(folder, 'test')).code, 0);
    // Baileys itself resets this one cache at every login.
    const ownDevices = Object.keys(before).find((name) =>
      name.startsWith(`device-list-${JSON.parse(before['creds.json']).me.id.split(':')[0]}`),
    );
    const without = (files) => ({ ...files, [ownDevices]: undefined });
    assert.deepEqual(without(readAll(join(folder, 'auth'))), without(before));

    // Talking to new users adds sessions, and nothing else.
    assert.deepEqual((await check(folder, '--only', 'restart')).having('pass'), ['restart']);
    assert.equal(readAll(join(folder, 'auth'))['creds.json'], before['creds.json']);
  });

  for (const signal of ['SIGINT', 'SIGKILL']) {
    it(`leaves no process behind on ${signal}`, async () => {
      const stubborn = `import { writeFileSync } from 'node:fs';
        for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => {});
        writeFileSync(process.env.PID_FILE, String(process.pid));
        bot.on('message', (c) => c.reply('Hi'));`;
      const PID_FILE = join(makeFolder(), 'pid');
      const folder = makeWorkspace(
        { command: 'node bot.mjs', env: { PID_FILE } },
        { 'bot.mjs': grammyBot(stubborn) },
      );
      const TMPDIR = makeFolder();
      const run = launch(process.execPath, [CLI, 'check'], { cwd: folder, env: { ...TEST_ENV, TMPDIR } });
      await printed(run, /pass +burst/);
      run.child.kill(signal);
      await run.ended;
      await gone(Number(readFileSync(PID_FILE, 'utf8')));
      if (signal === 'SIGINT') assert.deepEqual([await run.ended, readdirSync(TMPDIR)], [2, []]);
    });
  }

  it('refuses mistakes in its arguments, with the fix', async () => {
    const folder = makeWorkspace({ command: 'node bot.mjs' });
    for (const [args, message] of [
      [['--only', 'restrat'], /no drill "restrat"\. Did you mean "restart"/],
      [['shap'], /no bot "shap".*\n.*use shop/],
      [['node', 'bot.js'], /A command goes after "--"/],
      [['--', 'node', 'bot.js'], /Correct the command/],
      [['--platform', 'whatsapp'], /No bot is on whatsapp/],
      [
        ['--platform', 'telegram', '--webhook', 'https://example.com', '--', 'node'],
        /webhook\.url must be .* on this machine/,
      ],
    ]) {
      const { code, stderr } = await runCli(folder, 'check', ...args);
      assert.equal(code, 2);
      assert.match(stderr, message);
    }
  });
});
