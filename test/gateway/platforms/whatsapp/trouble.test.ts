import assert from 'node:assert/strict';
import { makeBaileysWorkspace, startPuppet } from '../../../support/baileys.ts';
import { keepForSuite } from '../../../support/cleanup.ts';
import { refusal } from '../../../support/gateway.ts';

describe('a Baileys bot in trouble', () => {
  let bot, gateway;
  keepForSuite(async () => {
    bot = await startPuppet(makeBaileysWorkspace());
    ({ gateway } = bot);
  });

  it('gets a message again when it could not decrypt it, and keeps the order', async () => {
    const { id } = await bot.chat();
    await bot.run(({ socket: { signalRepository } }) => {
      const { decryptMessage } = signalRepository;
      signalRepository.decryptMessage = () => {
        Object.assign(signalRepository, { decryptMessage });
        throw new Error('Bad MAC');
      };
    });
    const [first, second] = [await gateway.say(id, 'one'), await gateway.say(id, 'two')];
    await gateway.replyAfter(second, 'echo two');
    assert.deepEqual((await gateway.texts(id)).slice(-2), ['echo one', 'echo two']);
    assert.equal(await bot.run(({ received, platformId }) => received.get(platformId).retryCount, first), 1);
  });

  it('gets a prompt error, and a notice, for what is not simulated', async () => {
    await assert.rejects(
      bot.run(({ socket }) => socket.getBotListV2()),
      { code: 501 },
    );
    assert.equal((await bot.refused(/the query "bot get bot"/)).status, 501);
    await assert.rejects(
      bot.run(({ socket }) => socket.createCallLink('audio')),
      { code: 501 },
    );
    const { jid } = await bot.chat();
    await bot.run(({ socket, to }) => socket.sendMessage(to, { requestPhoneNumber: true }), { to: jid });
    assert.equal((await bot.refused(/sending a requestPhoneNumberMessage/)).status, 501);
  });

  it('loses only its socket by sending a malformed frame', async () => {
    const opens = bot.all('open').length;
    await bot.run(({ socket }) => socket.sendRawMessage(Buffer.from([0, 248, 200, 255])));
    assert.equal((await bot.refused(/malformed/)).status, 400);
    await bot.sawCount('open', opens + 1);
    await bot.chat();
  });

  for (const [reason, code] of Object.entries({
    'connection-lost': 408,
    'restart-required': 515,
    replaced: 440,
    'logged-out': 401,
  })) {
    it(`is sent ${reason} as ${code}, and carries on`, async () => {
      const { id } = await bot.chat();
      const closes = bot.all('close').length;
      await gateway.call('disconnectBot', { name: 'shop', reason });
      assert.equal((await bot.sawCount('close', closes + 1)).code, code);
      assert.equal(await gateway.ask(id, 'still there?'), 'echo still there?');
    });
  }

  it('decrypts a long backlog while it answers, with no retry', async () => {
    const { id } = await bot.chat();
    await gateway.call('stopBot', { name: 'shop' });
    const texts = Array.from({ length: 30 }, (_, index) => `number ${index}`);
    for (const text of texts) await gateway.say(id, text);
    const before = gateway.events.length;
    await gateway.call('startBot', { name: 'shop' });
    for (const text of texts) await gateway.replyAfter({ id: 0, threadId: id }, `echo ${text}`);
    assert.deepEqual(
      gateway.events.slice(before).filter(({ line }) => /decrypt/i.test(line)),
      [],
    );
  });

  it('gets its backlog as append, in order, with each message’s own time', async () => {
    const { id } = await bot.chat();
    await gateway.call('stopBot', { name: 'shop', signal: 'SIGKILL' });
    const { message } = await refusal(gateway.call('disconnectBot', { name: 'shop', reason: 'replaced' }));
    assert.match(message, /no WhatsApp socket open/);
    const old = await gateway.say(id, 'old');
    const { clockOffsetMs } = await gateway.call('advanceClock', { by: '8h' });
    const recent = await gateway.say(id, 'recent');
    assert.deepEqual([old.delivery, (await gateway.bot()).queued], ['queued', 2]);

    await gateway.call('startBot', { name: 'shop' });
    const live = await gateway.say(id, 'live');
    await gateway.replyAfter(live, 'echo live');
    await bot.upsertOf(live);
    const seen = bot
      .all('upsert')
      .filter(({ key }) => [old, recent, live].some(({ platformId }) => platformId === key.id));
    const hoursAgo = (seconds) => Math.round(((Date.now() + clockOffsetMs) / 1000 - seconds + 1) / 3600);
    assert.deepEqual(
      seen.map(({ text, type, seconds }) => [text, type, hoursAgo(seconds)]),
      [
        ['old', 'append', 8],
        ['recent', 'append', 0],
        ['live', 'notify', 0],
      ],
    );
    assert.equal((await gateway.bot()).queued, 0);
  });
});
