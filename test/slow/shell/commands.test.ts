import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attachOrSpawn } from '../../../extension/gateway-process.ts';
import { createClient } from '../../../gateway/api/client.ts';
import { addressOf, findRunning } from '../../../gateway/store/endpoint.ts';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { CLI, gone, isRunning, launch, runCli, runNode, TEST_ENV } from '../../support/processes.ts';
import { describeWith, PYTHON } from '../../support/python.ts';
import { act, gatewayPid, makeCounter, SHOP_SECRET, stoppedAfter } from '../../support/shell.ts';
import {
  fixture,
  makeFolder,
  makeHandlerWorkspace,
  makeProject,
  writeFiles,
} from '../../support/workspace.ts';

const ECHO = 'export default async (turn) => void (await turn.reply(`got ${turn.message.text}`));';

function piping(cwd, input, ...args) {
  const run = launch(process.execPath, [CLI, ...args], { cwd });
  run.child.stdin.end(input);
  return run.ended.then((code) => ({ ...run, code }));
}

describe('the shell’s commands, on the gateway of serve', () => {
  let folder, gateway;
  keepForSuite(async () => (gateway = await serve((folder = makeCounter()))));

  it('start the bot, and give its replies, its edits and what it printed', async () => {
    const { stdout } = await runCli(folder, 'say', '/start', '--as', 'lin', '--json');
    assert.deepEqual(JSON.parse(stdout), {
      replies: [{ text: 'Hello Lin', buttons: ['Green tea', 'Coffee'] }],
      refused: [],
      output: ['greeted Lin'],
    });
    const missing = await act(folder, 'press', 'Milk', '--as', 'lin');
    assert.equal(missing.code, 1);
    assert.match(missing.stderr, /finished without one\.\n.*"Green tea", "Coffee"/);
    const pressed = await runCli(folder, 'press', 'Green', 'tea', '--as', 'Lin');
    assert.equal(pressed.stdout, 'bot (edited): One tea\nnote: The bot shows the notice "Noted".\n');
  });

  it('wait for what a timer sends, and give each of two shells its own answer', async () => {
    const [slow, keys] = await Promise.all([act(folder, 'say', 'slow'), act(folder, 'say', 'keys')]);
    assert.deepEqual(slow.texts, ['…', 'Done']);
    assert.deepEqual(keys.replies, [{ text: 'Choose', buttons: ['Small'] }]);
  });

  it('tell of refused calls, of other chats, and of what time brings', async () => {
    const step = (fields, options) => gateway.call('performStep', { step: fields, ...options });
    await step({ do: 'say', text: 'hi', as: 'lin' });
    const { refused } = await step({ do: 'say', text: 'markup' });
    assert.deepEqual(
      refused.map(({ method, status }) => [method, status]),
      [['sendMessage', 400]],
    );
    const [, id] = /^(\d+) shop -> sendMessage 400 .*parse/.exec(
      (await runCli(folder, 'traffic', '--errors')).stdout,
    );
    assert.match((await runCli(folder, 'traffic', id)).stdout, /"parse_mode": "HTML"/);

    const { replies, elsewhere } = await step({ do: 'say', text: 'all' });
    assert.deepEqual([replies.length, elsewhere], [1, [{ text: 'To all', buttons: [], to: 'lin' }]]);
    await step({ do: 'say', text: 'remind' });
    assert.deepEqual((await step({ do: 'advance', by: '1h' })).replies, [
      { text: 'Reminder', buttons: [], to: 'ada' },
    ]);
    await step({ do: 'new group', title: 'Club' }, { wait: false });
    await step({ do: 'say', text: '/start', in: 'Club', as: 'lin' }, { wait: false });
    assert.deepEqual(
      (await step()).replies.map(({ text, to }) => [text, to]),
      [['Hello Lin', 'Club']],
    );
  });

  it('mask secrets, and let no text steer the terminal', async () => {
    const runs = await Promise.all([runCli(folder, 'say', 'leak'), runCli(folder, 'say', 'leak', '--json')]);
    for (const { stdout } of [...runs, await runCli(folder, 'logs')]) {
      assert.match(stdout, /\*{20}/);
      assert.ok(!stdout.includes(SHOP_SECRET) && !/[^\P{Cc}\n]/u.test(stdout), stdout);
    }
  });

  it('chat line by line, and run a scenario from stdin beside the served bot', async () => {
    const { pid } = await gateway.bot();
    const [chat, test] = await Promise.all([
      piping(folder, "/start\n:press Green tea\n:say it's a\\b --as lin\n", 'chat'),
      piping(folder, '- say: hi\n- expect: You said hi\n- expect: more\n  timeout: 1s\n', 'test', '-'),
    ]);
    assert.equal(chat.code, 0, chat.stderr);
    assert.match(
      chat.stdout,
      /^bot: Hello Ada\n.*\[Coffee]\n[^]*\(edited\): One tea\n[^]*bot: You said it's a\\b\n$/,
    );
    assert.equal(test.code, 1, test.stderr);
    assert.match(test.stdout, /<stdin>:3: Expected/);
    assert.equal((await gateway.bot()).pid, pid);
  });

  it('tell of a crash, and answer from the edited code', async () => {
    const crashed = await act(folder, 'say', 'crash');
    assert.equal(crashed.code, 1);
    assert.match(crashed.stderr, /exited with code 3[^]*The till is broken/);
    assert.match(crashed.notes.join(), /not confirmed.*purge/);
    await gateway.call('performStep', { step: { do: 'purge' } });
    await gateway.call('startBot', { name: 'shop' });
    writeFiles(folder, { 'bot.mjs': fixture('grammy-counter.mjs').replace('You said', 'I heard') });
    const { texts, notes } = await act(folder, 'say', 'hi');
    assert.deepEqual([texts, notes], [['I heard hi'], ['bot.mjs has changed, so shop was restarted.']]);
  });

  it('come to an end with a bot that sends on a schedule, also to someone else', async () => {
    await gateway.call('performStep', { step: { do: 'say', text: 'tick' }, wait: false });
    await gateway.drained();
    const { replies, notes, problem } = await gateway.call('performStep', {
      step: { do: 'say', text: 'hi', as: 'lin' },
    });
    assert.equal(problem, undefined);
    assert.ok(replies.some(({ text }) => text.endsWith(' hi')));
    assert.match(notes.join(), /keeps sending/);
  });

  it('export the chat from a folder further down, and say why a file cannot be written', async () => {
    writeFiles(folder, { 'docs/notes.txt': '' });
    await runCli(folder, 'say', 'keys', '--quiet', '100ms');
    const run = (...args) => runCli(join(folder, 'docs'), 'export', ...args);
    assert.match((await run()).stdout, /- say: keys/);
    assert.match((await run('-o', 'notes.txt/a.chat.yaml')).stderr, /cannot be written.*\nCheck the path/);
  });

  it('refuse an unknown user, and leave that gateway running', async () => {
    const { code, problem } = await act(folder, 'say', 'hi', '--as', 'nobody');
    assert.deepEqual([code, problem.code], [2, 'unknown_user']);
    assert.match((await runCli(folder, 'stop')).stdout, /left running/);
    assert.equal((await gateway.http('POST', '/gateway/stop', { body: {} })).status, 400);
  });
});

describe('a gateway in the background', () => {
  it('is started once for two shells with no config, holds no pipe, and ends with its bot on stop', async () => {
    const manifest = { scripts: { start: 'node bot.mjs' }, dependencies: { grammy: '*' } };
    const folder = stoppedAfter(
      makeProject({ 'bot.mjs': fixture('grammy-counter.mjs'), 'package.json': manifest }),
    );
    // A run ends only once its pipes have closed.
    const runs = await Promise.all([act(folder, 'say', 'pid'), act(folder, 'say', '/start', '--as', 'bob')]);
    assert.deepEqual(runs[1].texts, ['Hello bob']);
    assert.equal(runs.filter(({ stderr }) => /in the background.*15 minutes/.test(stderr)).length, 1);
    assert.ok(!existsSync(join(folder, 'threadlab.json')));

    const [pid, botPid] = [gatewayPid(folder), Number(runs[0].texts[0])];
    assert.ok(isRunning(botPid));
    assert.match((await runCli(folder, 'stop')).stdout, /have stopped/);
    assert.ok(!isRunning(botPid));
    await gone(pid);
    assert.match((await runCli(folder, 'export', '--user', 'bob')).stdout, /Hello bob/);
  });

  it('that has guessed its bot is not joined by the editor once there is a config', async () => {
    const manifest = { scripts: { start: 'node bot.mjs' }, dependencies: { grammy: '*' } };
    const folder = stoppedAfter(
      makeProject({ 'bot.mjs': fixture('grammy-counter.mjs'), 'package.json': manifest }),
    );
    await runCli(folder, 'wait', '--no-wait');
    writeFiles(folder, { 'threadlab.json': { bots: [{ name: 'written', platforms: ['telegram'] }] } });
    const release = new AbortController();
    const address = await attachOrSpawn({ folder, cliPath: CLI, log() {} }, release.signal);
    const pid = gatewayPid(folder);
    onCleanup(() => (release.abort(), gone(pid)));
    assert.equal((await createClient(address)('listBots', {})).bots[0].name, 'written');
  });

  it('says why a bot does not start, and ends once it is idle', async () => {
    const cwd = makeCounter({ command: 'node missing.mjs' });
    const env = { ...TEST_ENV, THREADLAB_IDLE_TIMEOUT: '2s' };
    const { code, stdout, stderr } = await runNode([CLI, 'say', 'hi', '--json'], { cwd, env });
    assert.equal(code, 2);
    assert.match(stderr, /Cannot find module/);
    assert.equal(JSON.parse(stdout).problem.code, 'bot_failed');
    await gone(gatewayPid(cwd));
  });

  it('makes way for a test that cannot run beside it and for serve, and ends with its data folder', async () => {
    const folder = stoppedAfter(makeHandlerWorkspace(ECHO, { files: 'in-place', platforms: ['telegram'] }));
    assert.deepEqual((await act(folder, 'say', 'one')).texts, ['got one']);
    const test = await piping(folder, '- say: two\n- expect: got two\n', 'test', '-');
    assert.equal(test.code, 0, test.stdout);
    const pid = gatewayPid(folder);
    await (await serve(folder)).kill('SIGTERM');
    await gone(pid);

    await runCli(folder, 'purge');
    const last = gatewayPid(folder);
    rmSync(join(folder, '.threadlab'), { recursive: true });
    await gone(last);
  });
});

describeWith(PYTHON, 'the shell’s commands, with a Python bot', () => {
  it('find it with no config, and wait for its thread', async () => {
    const source = `
import os, time, telebot
bot = telebot.TeleBot(os.environ["BOT_TOKEN"])

@bot.message_handler(func=lambda message: True)
def answer(message):
    bot.reply_to(message, "Wait")
    time.sleep(1.5)
    print("worked")
    bot.reply_to(message, "Done")

bot.infinity_polling()`;
    const cwd = stoppedAfter(makeFolder({ 'bot.py': source, 'requirements.txt': 'pyTelegramBotAPI' }));
    const env = { ...TEST_ENV, PATH: `${join(PYTHON, '..')}:${process.env.PATH}` };
    const { stdout, stderr } = await runNode([CLI, 'say', 'hi'], { cwd, env });
    // Its polling is standing work, so the quiet was skipped.
    const { clockOffsetMs } = await createClient(addressOf(await findRunning(cwd)))('getGateway', {});
    assert.ok(clockOffsetMs > 0);
    assert.match(stdout, /^bot: Wait\nbot: Done\n[^]*log: worked\n/, stderr);
  });
});
