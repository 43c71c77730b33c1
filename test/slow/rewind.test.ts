import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportThread } from '../../gateway/runners/scenarios/export.ts';
import { keepForSuite } from '../support/cleanup.ts';
import { refusal, serve } from '../support/gateway.ts';
import { makePizzeria, mendPizzeria } from '../support/pizzeria.ts';
import { freePort } from '../support/webhook.ts';
import { ASKING_BOT, STAND_IN } from '../support/web.ts';
import { exampleFile, makeHandlerWorkspace, makeWorkspace, writeFiles } from '../support/workspace.ts';

async function start(folder) {
  const gateway = await serve(folder);
  await gateway.call('startBot', { name: 'shop' });
  return gateway;
}

const rewind = (gateway, { threadId: id, id: messageId }, more = {}) =>
  gateway.call('rewind', { id, messageId, ...more });

/** Gives the message once it has been answered. */
async function tell(gateway, id, text, more = {}) {
  const message = await gateway.call('sendMessage', { id, text, ...more });
  await gateway.replyAfter(message);
  return message;
}

async function press(gateway, { threadId: id, id: messageId }, button) {
  const last = (await gateway.page(id)).messages.at(-1);
  await gateway.call('pressButton', { id, messageId, button });
  await gateway.replyAfter(last);
}

describe('rewinding a chat', () => {
  it('replays it to the mended bot, on clean files, and says what is gone', async () => {
    const gateway = await start(makePizzeria());
    const id = await gateway.mint();
    const menu = await gateway.replyAfter(await gateway.say(id, '/menu'));
    for (const pizza of ['Margherita', 'Hawaii', 'Funghi']) await press(gateway, menu, pizza);
    const base64 = Buffer.alloc(2 ** 21).toString('base64');
    await gateway.replyAfter(await gateway.call('sendFile', { id, name: 'map.bin', base64 }));
    await tell(gateway, id, 'this one', { replyTo: menu.id });
    const crashing = await gateway.say(id, '/order');
    await gateway.waitFor(({ state }) => state === 'failed');
    await gateway.say(id, 'hello?');
    const before = await gateway.texts(id);

    const again = await rewind(gateway, crashing);
    assert.deepEqual([again.state, again.problem.code, again.skipped], ['failed', 'bot_failed', []]);

    mendPizzeria(gateway.folder);
    const { state, threadId, skipped } = await rewind(gateway, crashing);
    assert.equal(state, 'finished');
    assert.deepEqual(await gateway.texts(threadId), [
      '/menu',
      'Welcome.',
      'Choose a pizza.',
      'Added.',
      'Added.',
      '[document: map.bin]',
      '2097152 bytes',
      'this one',
      'You answer: Choose a pizza.',
      '/order',
      'Luigi, Margherita, Funghi',
    ]);
    const gone = 'Could not replay the press of "Hawaii". The bot now offers "Funghi", "Margherita".';
    assert.deepEqual(skipped, [gone]);
    assert.deepEqual(
      (await gateway.page(threadId)).markers.map(({ reason }) => reason),
      [gone],
    );
    assert.deepEqual(await gateway.texts(id), before);
    assert.equal(await gateway.ask(threadId, '/order'), 'Luigi, Margherita, Funghi');
    assert.equal(existsSync(join(gateway.folder, 'order.txt')), false);
  });

  describe('with a pinned user and a chat in the config', () => {
    let gateway;
    keepForSuite(async () => {
      const users = [
        { key: 'ada', name: 'Ada', telegramId: 777 },
        { key: 'lin', name: 'Lin' },
      ];
      const chats = [{ key: 'club', id: -1001234, members: ['lin'] }];
      gateway = await start(makePizzeria({}, { users, chats }));
    });
    const club = async () =>
      (await gateway.call('listThreads', {})).threads.find(({ group }) => group?.listing).id;

    it('takes back a join, and leaves the old thread out of a second rewind and of an export', async () => {
      const id = await gateway.mint();
      await tell(gateway, id, '/member');
      await gateway.call('joinChat', { id: await club(), user: 'ada' });
      let last = await tell(gateway, id, '/member');
      for (let round = 0; round < 2; round++) {
        const { threadId, skipped, stepCount } = await rewind(gateway, last);
        assert.deepEqual([skipped, stepCount], [[], 3]);
        assert.deepEqual(await gateway.texts(threadId), ['/member', 'left', '/member', 'member']);
        last = (await gateway.page(threadId)).messages[2];
      }
      assert.equal((await exportThread(gateway.call, last.threadId)).match(/say: \/member/g).length, 2);
    });

    it('addresses a raw update to the new thread', async () => {
      const id = await gateway.mint('lin');
      const chat = { id: Number((await gateway.page(id)).thread.account), type: 'private' };
      const payload = { message: { message_id: 1, date: 1, chat, text: 'raw' } };
      await gateway.replyAfter(await gateway.call('sendUpdate', { id, payload }));
      const last = await tell(gateway, id, 'hi');
      const before = await gateway.texts(id);
      const { threadId } = await rewind(gateway, last);
      assert.deepEqual([await gateway.texts(threadId), await gateway.texts(id)], [before, before]);
    });

    it('ends at the live update that a stand-in came in', async () => {
      const id = await gateway.mint('lin');
      const chat = { id: Number((await gateway.page(id)).thread.account), type: 'private' };
      const payload = { message: { message_id: 1, date: 1, chat, text: 'live' } };
      await gateway.replyAfter(await gateway.call('sendUpdate', { id, payload, live: true }));
      const before = await gateway.texts(id);
      await tell(gateway, id, 'later');
      const { threadId } = await rewind(gateway, (await gateway.page(id)).messages[0]);
      assert.deepEqual([before[0], await gateway.texts(threadId)], ['live', before]);
    });

    it('gives a group’s replay a new thread, with the id or the username that the bot knows it by', async () => {
      const group = {
        bot: 'shop',
        platform: 'telegram',
        title: 'Fans',
        users: ['ada', 'lin'],
        username: 'pizzafans',
      };
      const chats = [
        [await club(), /^-1001234 /],
        [(await gateway.call('createGroup', group)).threadId, / pizzafans$/],
      ];
      for (const [id, expected] of chats) {
        const asked = await tell(gateway, id, '/where', { user: 'lin' });
        const before = await gateway.texts(id);
        const { threadId, state } = await rewind(gateway, asked);
        const [said, answer] = (await gateway.page(threadId)).messages.slice(-2);
        assert.deepEqual([state, said.user, said.text], ['finished', 'lin', '/where']);
        assert.match(answer.text, expected);
        assert.deepEqual(await gateway.texts(id), before);
      }
    });

    it('repeats a fault, refuses what it cannot do, and can be stopped', async () => {
      const id = await gateway.mint('lin');
      const answer = await gateway.replyAfter(await gateway.say(id, 'hi'));
      await gateway.call('addFault', { kind: 'hold', method: 'send', threadId: id });
      const held = await gateway.say(id, 'held');
      await gateway.waitFor(({ call }) => call?.state === 'held');
      await gateway.call('clearFaults', {});
      await gateway.replyAfter(held);
      assert.equal((await refusal(rewind(gateway, answer))).message, 'That message was not sent by a user.');

      // A fault of every bot's outlasts the clean start, and so keeps the rewind from ending.
      await gateway.call('addFault', { kind: 'hold', method: 'getMe' });
      await rewind(gateway, held, { wait: false });
      assert.equal((await refusal(rewind(gateway, held))).message, 'Another chat is being replayed.');
      assert.equal((await gateway.call('endRewind', {})).rewind.state, 'stopped');
      await gateway.call('clearFaults', {});
      const { threadId } = await rewind(gateway, held);
      assert.equal((await gateway.page(threadId)).thread.user, 'lin');
      assert.deepEqual(await gateway.texts(threadId), ['hi', 'You answer: nothing', 'held']);
      await gateway.call('clearFaults', {});
      await gateway.replyAfter((await gateway.page(threadId)).messages[2]);

      await gateway.call('eraseUser', { key: 'lin' });
      assert.deepEqual(await gateway.call('getRewind', {}), {});
    });
  });

  it('neither cleans nor sets up the files of a bot that runs in place', async () => {
    const folder = makePizzeria({ files: 'in-place' });
    writeFiles(folder, { 'order.txt': 'Diavola\n', 'shop.txt': 'Mine' });
    mendPizzeria(folder);
    const gateway = await start(folder);
    const { threadId, notes } = await rewind(gateway, await tell(gateway, await gateway.mint(), '/order'));
    assert.deepEqual(await gateway.texts(threadId), ['/order', 'Mine, Diavola']);
    assert.ok(
      notes.includes('shop runs in your own folder, so it keeps its files, and "setup" was not run.'),
    );
    assert.equal(readFileSync(join(folder, 'shop.txt'), 'utf8'), 'Mine');
  });

  it('shows a handler nothing of the old thread, and expires nobody’s transcript', async () => {
    const source = `export default async (turn) => {
      const said = await turn.transcripts.list({ roles: ['user'] });
      await turn.reply(said.map(({ text }) => text).join(' '));
    };`;
    const gateway = await start(makeHandlerWorkspace(source));
    const id = await gateway.mint();
    await tell(gateway, id, 'one');
    await gateway.call('advanceClock', { by: '20d' });
    await tell(gateway, await gateway.mint('lin'), 'mine');
    const second = await tell(gateway, id, 'two');
    await tell(gateway, id, 'three');
    await rewind(gateway, second);
    const { threadId } = await rewind(gateway, second);
    assert.equal((await gateway.call('readTranscript', { key: 'lin' })).entries.length, 2);
    assert.deepEqual(await gateway.texts(threadId), ['one', 'one', 'two', 'one two']);
    assert.equal(await gateway.ask(await gateway.mint(), 'four'), 'one two four');
    assert.equal((await gateway.call('readTranscript', { key: 'ada' })).entries.length, 16);
  });

  it('has the model give its scripted answers again', async () => {
    const gateway = await start(makeHandlerWorkspace(ASKING_BOT));
    const id = await gateway.mint();
    await gateway.call('scriptModel', { reply: 'It is sunny.' });
    const asked = await tell(gateway, id, 'Weather?');
    const { threadId } = await rewind(gateway, asked);
    assert.deepEqual(await gateway.texts(threadId), ['Weather?', 'It is sunny.']);
    assert.match(await gateway.ask(threadId, 'And tomorrow?'), STAND_IN);
  });

  it('presses a button of a Cloud API bot, whose presses are replies', async () => {
    const [bot] = JSON.parse(
      exampleFile('whatsapp-cloud/threadlab.json').replaceAll('3000', await freePort()),
    ).bots;
    const files = { 'server.mjs': exampleFile('whatsapp-cloud/server.mjs') };
    const gateway = await start(makeWorkspace({ ...bot, name: 'shop' }, files));
    const id = await gateway.mint('ada', 'shop', 'whatsapp-cloud');
    const offer = await gateway.replyAfter(await gateway.say(id, 'hello'));
    await gateway.call('pressButton', { id, messageId: offer.id, button: 'tea' });
    await gateway.replyAfter(offer);
    const { messages } = await gateway.page(id);
    const { threadId } = await rewind(gateway, messages[2]);
    assert.deepEqual(
      await gateway.texts(threadId),
      messages.map(({ text }) => text),
    );
  });

  it('pairs a Baileys bot afresh, and ends the outage that a message waited through', async () => {
    const bot = { platforms: ['whatsapp'], command: 'node bot.mjs' };
    const gateway = await start(makeWorkspace(bot, { 'bot.mjs': exampleFile('baileys/bot.js') }));
    const id = await gateway.mint('ada', 'shop', 'whatsapp');
    await tell(gateway, id, 'milk');
    await gateway.call('stopBot', { name: 'shop' });
    const late = await gateway.say(id, 'eggs');
    await gateway.call('advanceClock', { by: '2h' });
    await gateway.call('startBot', { name: 'shop' });
    await gateway.replyAfter(late);
    const { threadId } = await rewind(gateway, late);
    assert.deepEqual(await gateway.texts(threadId), [
      'milk',
      'Noted: *milk*.',
      'eggs',
      'Noted: *eggs*, 2 h after you wrote.',
    ]);
  });
});
