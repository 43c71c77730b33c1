import assert from 'node:assert/strict';
import { NOTICES } from '../../../gateway/core/turns/commands.ts';
import { keepForSuite } from '../../support/cleanup.ts';
import { cuttable, describeOnServers, newPrefix } from '../../support/databases.ts';
import { serveLibraryBot } from '../../support/library-bots.ts';
import { makePng } from '../../support/workspace.ts';

const name = 'shop';

for (const client of ['polling', 'baileys']) {
  describe(`a library bot on ${client === 'polling' ? 'grammY' : 'Baileys'}`, () => {
    let gateway, id;
    keepForSuite(async () => (gateway = await serveLibraryBot(client)));
    beforeEach(async () => (id = await gateway.newChat()));

    const fault = (kind, more) =>
      gateway.call('addFault', { kind, method: 'send', threadId: id, count: 1, ...more });
    const answer = async (text, reply = `echo: ${text}`) =>
      gateway.replyAfter(await gateway.say(id, text), reply);
    const context = async () => JSON.parse(await gateway.ask(id, 'context')).slice(0, -1);
    const sends = async () =>
      (await gateway.call('listCalls', { threadId: id })).calls.filter(({ isSend }) => isSend);

    it('quotes, reacts, sends files, splits long text, and records what its own code sends', async () => {
      await answer('rich');
      const [said, photo, sticker, after] = (await gateway.page(id)).messages;
      assert.deepEqual(
        [said.reactions.length, photo.replyTo, photo.text, photo.media.kind, sticker.media.kind, after.text],
        [1, said.id, 'a caption', 'photo', 'sticker', 'after a sticker'],
      );
      const quote = await gateway.call('sendMessage', { id, text: 'quote', replyTo: after.id });
      await gateway.replyAfter(quote, 'quoted after a sticker');

      id = await gateway.newChat();
      await answer('long');
      const parts = (await gateway.texts(id)).slice(1, -1);
      assert.deepEqual(
        [parts.length, parts.join(' ').match(/word/g).length],
        [2, client === 'baileys' ? 14_000 : 1000],
      );

      id = await gateway.newChat();
      await answer('by hand');
      if (client === 'baileys') await gateway.outputLine(/UPSERT sent by hand/);
      assert.deepEqual((await context()).toSorted(), ['by hand', 'echo: by hand', 'sent by hand']);
    });

    if (client === 'baileys')
      it('answers wrapped messages, follows the timer, and ignores a status update and a call', async () => {
        const photo = { id, name: 'a.png', base64: makePng(1, 1).toString('base64') };
        await gateway.call('sendMessage', { id, text: 'away', form: 'status' });
        await gateway.call('startCall', { id });
        await gateway.call('hangUp', { id });
        for (const [fields, reply] of [
          [{ text: 'peek', form: 'view-once' }, /peek/],
          [{ form: 'view-once-hidden' }, /\[view once]/],
          [{ text: 'bill', kind: 'document' }, /bill/],
        ])
          assert.match(
            (await gateway.replyAfter(await gateway.call('sendFile', { ...photo, ...fields }))).text,
            reply,
          );
        await gateway.call('changeSettings', { id, disappearing: '24h' });
        assert.equal((await answer('brief')).disappearingMs, 86_400_000);
        await gateway.call('changeSettings', { id, disappearing: 'off' });
        assert.equal((await answer('lasting')).disappearingMs, undefined);
        assert.doesNotMatch(String(await context()), /away|call/);
      });

    it('waits out a 429 and a 502, and answers once', async () => {
      await fault('refuse', { status: 429, retryAfter: 2 });
      await answer('one');
      const [refused, accepted] = await sends();
      assert.deepEqual([refused.status, accepted.status], [429, 200]);
      assert.ok(accepted.startedAt - refused.startedAt >= 2000, 'It tried again before it was allowed to');
      await fault('refuse', { status: 502 });
      await answer('two');
      await fault('cut');
      await answer('three');
      assert.deepEqual(await context(), ['one', 'echo: one', 'two', 'echo: two', 'three', 'echo: three']);
      assert.equal((await gateway.texts(id)).length, 8);
    });

    it('sends an apology again after a 502 and after a cut', async () => {
      await fault('refuse', { status: 502 });
      await answer('bug', NOTICES.failure);
      await fault('cut');
      await answer('bug', NOTICES.failure);
      assert.equal((await gateway.texts(id)).length, 4);
    });

    it('answers a fresh message after weeks have passed on its own clock', async () => {
      await gateway.call('advanceClock', { by: '20d' });
      await answer('later');
    });

    it('answers after a kill with the reply in flight, and leaves a stale backlog unanswered', async () => {
      const stale = await gateway.newChat('lin');
      const hasTimer = client === 'baileys';
      if (hasTimer) await gateway.call('changeSettings', { id, disappearing: '24h' });
      const hold = await fault('hold');
      const said = await gateway.say(id, 'cut off');
      await gateway.waitFor(({ type, call }) => type === 'call' && call.faultId === hold.id);
      await gateway.call('stopBot', { name, signal: 'SIGKILL' });
      await gateway.call('clearFaults', { held: 'drop' });
      await gateway.say(stale, 'stale');
      await gateway.call('advanceClock', { by: '8h' });
      const fresh = await gateway.say(stale, 'context');
      await gateway.call('startBot', { name });

      const reply = await gateway.replyAfter(said, 'echo: cut off');
      assert.equal(reply.disappearingMs, hasTimer ? 86_400_000 : undefined);
      assert.equal((await gateway.replyAfter(fresh)).text, '["stale","context"]');
      await answer('next');
      const texts = (await gateway.texts(id)).slice(hasTimer ? 1 : 0);
      assert.deepEqual(texts, ['cut off', 'echo: cut off', 'next', 'echo: next']);
    });

    it('follows an edit, takes a photo, and gives no turn to a reaction or a group', async () => {
      const reply = await answer('teh');
      await gateway.call('editMessage', { id, messageId: reply.id - 1, text: 'the' });
      await gateway.call('react', { id, messageId: reply.id, emoji: '👍' });
      const { platform } = (await gateway.call('listThreads', {})).threads[0];
      const group = await gateway.call('createGroup', {
        bot: name,
        platform,
        title: 'G',
        users: ['ada'],
        botIsAdmin: true,
      });
      await gateway.say(group.threadId, 'in a group');
      const photo = await gateway.call('sendFile', {
        id,
        name: 'a.png',
        base64: makePng(2, 2).toString('base64'),
      });
      await gateway.replyAfter(photo, 'echo: [photo]');
      assert.deepEqual(await context(), ['the', 'echo: teh', '[photo]', 'echo: [photo]']);
      assert.equal((await gateway.texts(group.threadId)).at(-1), 'in a group');
    });

    it('goes on after a refusal for good, and tries no apology', async () => {
      await fault('refuse', { status: 403 });
      await gateway.say(id, 'blocked');
      await answer('unblocked');
      assert.deepEqual(
        (await sends()).map(({ status }) => status),
        [403, 200],
      );
    });

    if (client === 'polling') {
      it('leaves a message to the middleware before it', async () => {
        await gateway.say(id, 'kept out');
        assert.deepEqual(await context(), []);
      });

      it('records a copy, of which Telegram gives only the id', async () => {
        await answer('copy');
        assert.deepEqual((await context()).toSorted(), ['[copied message]', 'copy', 'echo: copy']);
      });
      return;
    }

    it('ignores its own phone and a redelivery, and knows a user by their LID', async () => {
      const key = await gateway.ask(id, 'key');
      await gateway.call('sendMessage', { id, text: 'typed on the phone', fromBot: true });
      await gateway.call('redeliver', { id, messageId: (await gateway.page(id)).messages[0].id });
      await gateway.call('setAddressing', { id, addressing: 'lid' });
      await gateway.call('disconnectBot', { name, reason: 'connection-lost' });
      assert.equal(await gateway.ask(id, 'key'), key);
      assert.deepEqual(await context(), ['key', key, 'key', key]);
      await gateway.waitFor(({ message }) => message?.threadId === id && message.delivery === 'read');
    });

    it('shows a reply once, though its ack was lost', async () => {
      await fault('lose-response');
      await answer('one');
      await answer('two');
      assert.deepEqual(await gateway.texts(id), ['one', 'echo: one', 'two', 'echo: two']);
    });

    it('loses nothing to a kill at the receipt', async () => {
      await answer('first');
      await gateway.call('stopBot', { name });
      const backlog = [await gateway.say(id, 'a'), await gateway.say(id, 'b')];
      await fault('kill', { method: 'deliver', when: 'after' });
      const from = gateway.events.length;
      await gateway.call('startBot', { name }).catch(() => {});
      await gateway.waitFor(
        (event) => gateway.events.indexOf(event) >= from && event.marker?.signal === 'SIGKILL',
      );
      await gateway.call('startBot', { name });
      for (const said of backlog) await gateway.replyAfter(said, `echo: ${said.text}`);
    });
  });
}

describeOnServers(
  'a library bot whose store is down',
  (server) => {
    const client = server.client === 'pg' ? 'baileys' : 'polling';

    it(`acknowledges nothing on ${client}, so a stop then loses nothing`, async () => {
      const line = await cuttable(server.url);
      const gateway = await serveLibraryBot(client, { STORE_URL: line.url, PREFIX: newPrefix() });
      const id = await gateway.newChat();
      line.cut();
      const said = await gateway.say(id, 'in the outage');
      await gateway.outputLine(/(held back|unacknowledged).* (Redis|PostgreSQL) is unavailable/);
      await gateway.call('stopBot', { name });
      line.restore();
      await gateway.call('startBot', { name });
      await gateway.replyAfter(said, 'echo: in the outage');
    });
  },
  ['redis', 'pg'],
);
