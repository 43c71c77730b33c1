import assert from 'node:assert/strict';
import { NOTICES } from '../../../gateway/core/turns/commands.ts';
import { keepForSuite } from '../../support/cleanup.ts';
import { activeFaults, refusalsIn, seenCall } from '../../support/faults.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { BOT_SECRET } from '../../support/workspace.ts';
import { ECHO_BOTS } from './echo-bots.ts';

const SHOP = { name: 'shop' };
const RATE_LIMITS = {
  polling: /failed: .*429: Too Many Requests: retry after 1\b/,
  webhook: /failed: .*429: Too Many Requests: retry after 1\b/,
  cloud: /failed: 429 .*"code":130429/,
  socket: /"messageStubParameters":\["429"\]/,
};

for (const [name, { platform, workspace }] of Object.entries(ECHO_BOTS)) {
  describe(`faults and traffic, with a ${name} bot`, () => {
    const isHandler = name === 'handler';
    let gateway, id;
    const mint = () => gateway.mint('ada', 'shop', platform);
    const add = (fault) => gateway.call('addFault', fault);
    const clear = (held) => gateway.call('clearFaults', { held });
    const seen = (fields) => seenCall(gateway, { threadId: id, ...fields });
    const delivered = ({ id: messageId }) => seen({ direction: 'to-bot', state: 'done', messageId });
    /** All that the bot said before it answered one more message. */
    async function replies() {
      await gateway.replyAfter(await gateway.say(id, 'last'), 'echo last');
      const { messages } = await gateway.page(id);
      return messages
        .filter(({ role }) => role === 'assistant')
        .map(({ text }) => text)
        .slice(0, -1);
    }

    keepForSuite(async () => {
      gateway = await serve(await workspace());
      await gateway.call('startBot', SHOP);
    });
    beforeEach(async () => {
      await clear('drop');
      id = await mint();
    });

    it('logs the calls behind each message, without a token', async () => {
      const said = await gateway.say(id, `hi 8123456789:${BOT_SECRET}`);
      const reply = await gateway.replyAfter(said);
      const [incoming, send] = [await delivered(said), await seen({ isSend: true, messageId: reply.id })];
      assert.deepEqual([send.status, send.state, send.direction], [200, 'done', 'from-bot']);
      for (const call of [incoming, send]) {
        const detail = JSON.stringify(await gateway.call('readCall', { id: call.id }));
        assert.match(detail, /hi 8123456789:\*{35}/);
        assert.doesNotMatch(detail, new RegExp(BOT_SECRET));
      }
      const { calls } = await gateway.call('listCalls', { messageId: said.id });
      assert.equal(calls[0].id, incoming.id);
      assert.equal((await gateway.bot()).transports[platform], name === 'cloud' ? 'webhook' : name);
    });

    it('holds a send while the bot is killed, and drops it', async () => {
      await add({ kind: 'hold', method: 'send', threadId: id });
      await gateway.say(id, 'one');
      const held = await seen({ state: 'held', isSend: true });
      assert.equal((await activeFaults(gateway))[0].held, 1);
      await gateway.call('stopBot', { ...SHOP, signal: 'SIGKILL' });
      await clear('drop');
      assert.equal((await seen({ id: held.id, state: 'lost' })).status, undefined);
      assert.deepEqual(await gateway.texts(id), ['one']);
      await gateway.call('startBot', SHOP);
      // The other two had confirmed the message before they answered it.
      const isGivenAgain = name !== 'cloud' && name !== 'socket';
      assert.deepEqual(await replies(), isGivenAgain ? ['echo one'] : []);
    });

    it('holds deliveries, and releases them together', async () => {
      await add({ kind: 'hold', method: 'deliver', bot: 'shop' });
      const said = [];
      for (const threadId of [id, await mint(), await mint()])
        said.push(await gateway.say(threadId, 'burst'));
      await seen({ state: 'held', direction: 'to-bot' });
      assert.deepEqual(await gateway.texts(id), ['burst']);
      await clear('release');
      await Promise.all(said.map((message) => gateway.replyAfter(message, 'echo burst')));
      const batch = await delivered(said[0]);
      const { request, response } = await gateway.call('readCall', { id: batch.id });
      const items = { polling: response?.result, cloud: request.entry, socket: request }[name];
      assert.deepEqual([batch.threadIds.length, items?.length], items ? [3, 3] : [1, undefined]);
    });

    it('delays a delivery on the simulated clock', async () => {
      await add({ kind: 'delay', by: '2m', method: 'deliver', count: 1 });
      const said = await gateway.say(id, 'late');
      await seen({ state: 'held' });
      await gateway.call('advanceClock', { by: '2m' });
      await gateway.replyAfter(said, 'echo late');
      assert.deepEqual(await activeFaults(gateway), []);
    });

    it('refuses a send once with 429, and shows it in the chat', async () => {
      const fault = await add({ kind: 'refuse', status: 429, retryAfter: 1, method: 'send', count: 1 });
      await gateway.say(id, 'one');
      const refused = await seen({ status: 429, isSend: true, faultId: fault.id });
      if (!isHandler) await gateway.outputLine(RATE_LIMITS[name]);
      assert.deepEqual(await replies(), isHandler ? ['echo one'] : []);
      assert.deepEqual(await refusalsIn(gateway, id), [refused.reason]);
      assert.deepEqual(await activeFaults(gateway), []);
    });

    it('applies a send and loses its response', async () => {
      await add({ kind: 'lose-response', method: 'send', count: 1 });
      const reply = await gateway.replyAfter(await gateway.say(id, 'one'));
      assert.equal((await seen({ state: 'lost', messageId: reply.id, isSend: true })).status, 200);
      assert.deepEqual(await replies(), ['echo one']);
    });

    it('gives a held send the platform’s own answer once the bot is blocked', async () => {
      await add({ kind: 'hold', method: 'send', threadId: id });
      await gateway.say(id, 'one');
      const held = await seen({ state: 'held' });
      await gateway.call('setBlocked', { id });
      await clear('release');
      const { status, reason, messageIds } = await seen({ id: held.id, state: 'done' });
      assert.deepEqual([status, messageIds], [platform === 'telegram' ? 403 : 200, []]);
      assert.match(reason, /blocked|131026/);
      assert.deepEqual(await refusalsIn(gateway, id), [reason]);
    });

    it('delivers twice, under the same ids', async () => {
      const twice = add({ kind: 'deliver-twice', threadId: id, count: 1 });
      if (name === 'polling') assert.match((await refusal(twice)).message, /never repeats/);
      else await twice;
      const said = await gateway.say(id, 'one');
      await gateway.replyAfter(said);
      await gateway.call('redeliver', { id, messageId: said.id });
      const copies = { polling: 2, handler: 1 }[name] ?? 3;
      assert.deepEqual(await replies(), Array(copies).fill('echo one'));
      const { calls } = await gateway.call('listCalls', { messageId: said.id });
      const incoming = calls.filter(({ method }) => method !== 'duplicate');
      const details = await Promise.all(incoming.map((call) => gateway.call('readCall', { id: call.id })));
      const bodies = details.map(({ request, response }) => JSON.stringify(response?.result?.[0] ?? request));
      // The time may differ by a millisecond, and so by a second.
      const undated = bodies.map((body) => body.replace(/"(t|timestamp)":"?\d+/g, ''));
      assert.deepEqual([undated.length, new Set(undated).size], [copies, 1]);
    });

    it('kills the bot after a send, before it has the response', async () => {
      await add({ kind: 'kill', when: 'after', method: 'send', count: 1 });
      await gateway.say(id, 'one');
      await seen({ state: 'lost', isSend: true, status: 200 });
      assert.deepEqual(
        [(await gateway.bot()).state, await gateway.texts(id)],
        ['stopped', ['one', 'echo one']],
      );
    });

    it('kills the bot before a delivery, which the next run gets', async () => {
      await gateway.call('startBot', SHOP);
      await add({ kind: 'kill', when: 'before', method: 'deliver', threadId: id, count: 1 });
      await gateway.say(id, 'one');
      await gateway.waitFor(
        ({ marker }) => marker?.kind === 'bot-stopped' && marker.afterMessageId >= lastSaid(),
      );
      assert.deepEqual(await gateway.texts(id), ['one']);
      await gateway.call('startBot', SHOP);
      assert.deepEqual(await replies(), ['echo one']);
    });
    const lastSaid = () => gateway.events.find(({ message }) => message?.threadId === id)?.message.id;

    if (name === 'polling' || name === 'socket') {
      it('cuts the connection, and answers 502 until it is cleared', async () => {
        const refusing = await add({ kind: 'refuse', status: 502, bot: 'shop' });
        const cut = await add({ kind: 'cut', bot: 'shop' });
        const method = name === 'socket' ? 'connect' : 'getUpdates';
        // A poll that was just ending is refused without being cut.
        if (name === 'socket') await seenCall(gateway, { faultId: cut.id, state: 'lost' });
        await seenCall(gateway, { faultId: refusing.id, method, status: 502 });
        await clear('release');
        assert.deepEqual(await replies(), []);
      });
    }

    if (name === 'cloud') {
      it('withholds status webhooks', async () => {
        await add({ kind: 'withhold', threadId: id });
        const reply = await gateway.replyAfter(await gateway.say(id, 'one'));
        await gateway.waitFor(({ faults }) => faults?.[0]?.kind === 'withhold' && faults[0].hits === 3);
        const { calls } = await gateway.call('listCalls', { messageId: reply.id });
        assert.deepEqual(
          calls.map(({ method, state }) => `${method} ${state}`),
          ['messages done', ...Array(3).fill('status lost')],
        );
        assert.equal((await gateway.bot()).queued, 0);
      });
    }

    if (isHandler) {
      it('tries the turn again after a 5xx, and not after a 403', async () => {
        await add({ kind: 'refuse', status: 503, method: 'reply', count: 1 });
        const said = await gateway.say(id, 'one');
        await delivered(said);
        await seen({ method: 'turn', status: 200 });
        await add({ kind: 'refuse', status: 403, method: 'reply', count: 1 });
        await gateway.say(id, 'two');
        assert.deepEqual(await replies(), ['echo one', NOTICES.failure]);
        const { calls } = await gateway.call('listCalls', { messageId: said.id });
        const attempts = await Promise.all(calls.map((call) => gateway.call('readCall', { id: call.id })));
        assert.deepEqual(
          attempts.map(({ request, status, reason }) => [
            request.attempt,
            request.message.text,
            status,
            reason,
          ]),
          [
            [1, 'one', 500, '503 Service Unavailable'],
            [2, 'one', 200, undefined],
          ],
        );
      });

      it('stops gracefully while a turn is held, and uses up none of its attempts', async () => {
        await add({ kind: 'hold', method: 'deliver', count: 1 });
        const said = await gateway.say(id, 'one');
        await seen({ state: 'held' });
        await gateway.call('restartBot', SHOP);
        await gateway.replyAfter(said, 'echo one');
        assert.equal((await gateway.page(id)).messages[0].attempts, 1);
      });
    }
  });
}
