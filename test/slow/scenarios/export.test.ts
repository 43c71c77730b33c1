import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as fc from 'fast-check';
import { exportThread } from '../../../gateway/runners/scenarios/export.ts';
import { parseScenario } from '../../../gateway/runners/scenarios/parse.ts';
import { serve } from '../../support/gateway.ts';
import { runCli } from '../../support/processes.ts';
import {
  exampleFile,
  fixture,
  makeHandlerWorkspace,
  makePng,
  makeWorkspace,
  writeFiles,
} from '../../support/workspace.ts';
import { ECHO_BOTS } from '../faults/echo-bots.ts';

/** For a longer search: EXPORT_RUNS=30 EXPORT_SEED=7. */
const SAMPLING = {
  numRuns: Number(process.env.EXPORT_RUNS ?? 1),
  seed: Number(process.env.EXPORT_SEED ?? 1),
};

const TEXTS = ['yes', '007', 'a: b # c', ' two\n\nlines ', 'silence', '/tmp/', '2024-01-05 *é*'];
const photo = { name: 'cat.png', base64: makePng(2, 2).toString('base64') };

/** Someone at the chat, who does what the moment allows. `pick` chooses among what there is. */
const DEEDS = {
  say: ({ call, at, pick, texts }) => call('sendMessage', { ...at, text: pick(texts) }),
  photo: ({ call, at, pick }) => call('sendFile', { ...at, ...photo, text: pick(['', 'Look']) }),
  place: ({ call, at }) => call('sendMessage', { ...at, location: { latitude: 1.5, longitude: 2 } }),
  reply: ({ call, at, find }) => call('sendMessage', { ...at, text: 'this', replyTo: find(() => true) }),
  press: ({ call, at, find, pick }) =>
    call('pressButton', { ...at, messageId: find(({ buttons }) => buttons), button: pick(['More', 'Done']) }),
  edit: ({ call, at, find, pick }) =>
    call('editMessage', { ...at, messageId: find(({ role }) => role === 'user'), text: pick(TEXTS) }),
  react: ({ call, at, find, pick }) =>
    call('react', { ...at, messageId: find(() => true), emoji: pick(['👍', '🔥']) }),
  vote: ({ call, at, find, pick }) =>
    call('vote', { ...at, messageId: find(({ poll }) => poll), options: [pick([0, 1])] }),
  member: ({ call, at: { id }, pick }) =>
    call('setMember', {
      id,
      ...pick([
        { member: 'lin', status: 'member' },
        { member: 'lin', status: 'left' },
        { status: 'administrator' },
      ]),
    }),
  reset: ({ call, at: { id } }) => call('resetThread', { id }),
  restart: ({ call, pick }) => call('restartBot', { name: 'shop', signal: pick(['SIGTERM', 'SIGKILL']) }),
  async outage(moment) {
    await moment.call('stopBot', { name: 'shop' });
    try {
      await DEEDS.say(moment);
      await moment.call('advanceClock', { by: moment.pick(['90s', '8h', '2d']) });
      await DEEDS.say(moment);
    } finally {
      await moment.call('startBot', { name: 'shop' });
    }
  },
};

const deedsOf = (...names) =>
  fc.array(fc.tuple(fc.constantFrom(...names), fc.nat()), { minLength: 14, maxLength: 14 });

async function chat(gateway, ids, deeds, texts) {
  await gateway.call('startBot', { name: 'shop' });
  for (const [name, choice] of deeds) {
    const id = ids[choice % ids.length];
    const { messages, thread } = await gateway.page(id, { limit: 1000 });
    const pick = (items) => items[Math.floor(choice / 7) % items.length];
    const find = (test) =>
      pick(messages.filter((message) => !message.isDeleted && !message.service && test(message)))?.id ?? 0;
    const at = { id, user: thread.group && choice % 3 === 0 ? 'lin' : undefined };
    await DEEDS[name]({ call: gateway.call, at, pick, find, texts }).catch((error) => {
      if (!/invalid_request|unknown_message/.test(error.problem?.code)) throw error;
    });
    // The end of a queue has no event.
    for (let bot; (bot = await gateway.bot()).queued > 0; await delay(5))
      assert.equal(bot.state, 'running', JSON.stringify(bot.problem));
  }
}

async function replay(gateway, id) {
  const text = await exportThread(gateway.call, id);
  await gateway.call('stopBot', { name: 'shop' });
  writeFiles(gateway.folder, { 'saved.chat.yaml': text });
  const { code, stdout, stderr } = await runCli(gateway.folder, 'test');
  assert.equal(code, 0, `${text}\n${stdout}${stderr}`);
  return text;
}

const kiosk = () =>
  makeWorkspace(
    { command: 'node bot.mjs', resetCommand: '/mute' },
    { 'bot.mjs': fixture('grammy-kiosk.mjs') },
  );
const COMMANDS = ['/menu', '/parts', '/stream', '/order', '/size', '/poll'];
const opening = (...commands) => commands.map((command) => ['say', 7 * COMMANDS.indexOf(command)]);

describe('an exported chat passes', function () {
  this.timeout(SAMPLING.numRuns * 120_000);

  it('with a grammY bot', async () => {
    const gateway = await serve(kiosk());
    for (const deeds of fc.sample(
      deedsOf('say', 'press', ...Object.keys(DEEDS).filter((name) => name !== 'member')),
      SAMPLING,
    )) {
      const id = await gateway.mint();
      await chat(gateway, [id], [...opening('/menu', '/poll', '/order'), ...deeds], [...COMMANDS, ...TEXTS]);
      await replay(gateway, id);
    }
  });

  for (const name of ['socket', 'cloud']) {
    it(`with a ${name} bot, which confirms a message before it answers`, async () => {
      const { platform, workspace } = ECHO_BOTS[name];
      const gateway = await serve(await workspace());
      for (const deeds of fc.sample(
        deedsOf('say', 'say', 'say', 'say', 'reply', 'reset', 'restart', 'outage'),
        SAMPLING,
      )) {
        const id = await gateway.mint('ada', 'shop', platform);
        await chat(gateway, [id], deeds.slice(0, 8), TEXTS);
        // An empty queue does not mean that it has answered.
        await gateway.replyAfter(await gateway.say(id, 'last'), 'echo last');
        assert.match(await replay(gateway, id), /echo/);
      }
    });
  }

  it('in a group', async () => {
    const gateway = await serve(kiosk());
    for (const deeds of fc.sample(
      deedsOf('say', 'say', 'press', 'member', 'member', 'reply', 'photo', 'react', 'outage'),
      SAMPLING,
    )) {
      const group = { bot: 'shop', platform: 'telegram', title: 'Team: 1', users: ['ada'] };
      await gateway.call('startBot', { name: 'shop' });
      const { threadId } = await gateway.call('createGroup', group);
      await chat(gateway, [threadId], [...opening('/menu'), ...deeds], [...COMMANDS, ...TEXTS]);
      await replay(gateway, threadId);
    }
  });

  it('with a handler that remembers the user’s other chats', async () => {
    const gateway = await serve(makeHandlerWorkspace(exampleFile('concierge/bot.ts')));
    const texts = ['My flight is LH 438', 'Which flight?', 'U2 8041', 'My flight?', '/reset', '/help'];
    for (const deeds of fc.sample(
      deedsOf('say', 'say', 'say', 'say', 'say', 'photo', 'reset', 'restart', 'outage'),
      SAMPLING,
    )) {
      const ids = [await gateway.mint('ada', 'shop', 'whatsapp'), await gateway.mint()];
      await chat(gateway, ids, [['say', 0], ...deeds, ['say', 7]], texts);
      assert.match(await replay(gateway, ids[1]), /platform: whatsapp/);
      await gateway.call('eraseUser', { key: 'ada' });
    }
  });

  it('with a block in a chat that the user came back to', async () => {
    const gateway = await serve(makeHandlerWorkspace('export default (turn) => turn.reply("ok")'));
    const ids = [await gateway.mint(), await gateway.mint('ada', 'shop', 'whatsapp')];
    for (const id of ids) await chat(gateway, [id], [['say', 0]], ['hi']);
    for (const blocked of [true, false]) await gateway.call('setBlocked', { id: ids[0], blocked });
    await chat(gateway, [ids[0]], [['say', 0]], ['again']);
    assert.match(await replay(gateway, ids[0]), /- block:\s+in: chat 1/);
  });

  it('from the command, with no gateway running, and fails once the bot changes', async () => {
    const gateway = await serve(
      makeHandlerWorkspace('export default (turn) => turn.reply("Ticket #" + process.pid)'),
    );
    await chat(gateway, [await gateway.mint()], [['say', 0]], ['007']);
    await gateway.kill();
    const { folder } = gateway;
    assert.equal((await runCli(folder, 'export', '-o', 'a.chat.yaml')).code, 0);
    assert.match(
      readFileSync(join(folder, 'a.chat.yaml'), 'utf8'),
      /steps:\n {2}- say: "007"\n {2}- expect:\n {6}matches: .\^Ticket #/,
    );
    assert.match((await runCli(folder, 'export', '-o', 'a.chat.yaml')).stderr, /already exists/);
    assert.equal((await runCli(folder, 'test')).code, 0);
    writeFiles(folder, { 'bot.ts': 'export default (turn) => turn.reply("Ticket lost")' });
    assert.equal((await runCli(folder, 'test')).code, 1);
  });
});

describe('an exported chat', () => {
  it('keeps the faults that hit it, across a restart of the gateway, and no others', async () => {
    const folder = makeHandlerWorkspace(`export default (turn) => turn.reply('echo ' + turn.message.text)`, {
      platforms: ['telegram'],
    });
    const first = await serve(folder);
    await first.call('startBot', { name: 'shop' });
    const [id, other] = [await first.mint(), await first.mint('lin')];
    await first.call('addFault', { kind: 'cut', method: 'react' });
    await first.call('addFault', { kind: 'delay', by: '1ms', method: 'send', threadId: other });
    await first.call('addFault', { kind: 'refuse', status: 502, method: 'send', count: 2 });
    await first.call('clearFaults', { kind: 'refuse' });
    await first.ask(other, 'elsewhere');
    await first.call('addFault', { kind: 'refuse', status: 429, method: 'send', count: 1 });
    await first.ask(id, 'refused once');
    await first.call('addFault', { kind: 'delay', by: '10ms', method: 'send', threadId: id });
    await first.ask(id, 'delayed');
    await first.call('clearFaults', {});
    await first.ask(id, 'plain');
    await first.kill('SIGTERM');

    const { steps } = parseScenario(await replay(await serve(folder), id)).scenario;
    assert.deepEqual(
      steps.filter((step) => /say|fault/.test(step.do)),
      [
        { do: 'fault', kind: 'refuse', status: 429, method: 'send', count: 1 },
        { do: 'say', text: 'refused once' },
        { do: 'fault', kind: 'delay', by: '10ms', method: 'send', as: 'ada' },
        { do: 'say', text: 'delayed' },
        { do: 'clear faults' },
        { do: 'say', text: 'plain' },
      ],
    );
  });
});
