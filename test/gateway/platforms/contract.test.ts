import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { maskForLog } from '../../../gateway/core/secrets.ts';
import { ALL_PLATFORMS } from '../../../gateway/platforms/registry.ts';
import { keepForSuite } from '../../support/cleanup.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { freePort } from '../../support/webhook.ts';
import { fixture, makeWorkspace } from '../../support/workspace.ts';

const SHOP = { name: 'shop' };
const reportIn = ({ line }) => (line?.startsWith('REPORT ') ? JSON.parse(line.slice(7)) : {});
const wireId = ({ id, platformId }) => platformId ?? String(id);

const RAW_TEXTS = {
  telegram: (text, id) => ({
    message: { text, from: { id: Number(id) }, chat: { id: Number(id), type: 'private' } },
  }),
  whatsapp: (text) => ({ extendedTextMessage: { text, contextInfo: { isForwarded: true } } }),
  'whatsapp-cloud': (body) => ({ type: 'text', text: { body } }),
};

// Each platform needs a bot in test/fixtures/contract, which echoes and reports what its client library saw.
for (const { id: platform, title, capabilities, config, tokenShape } of ALL_PLATFORMS) {
  describe(`the platform contract, on ${title}`, () => {
    let gateway, id;
    const reports = (kind) => gateway.events.map(reportIn).filter((report) => report.kind === kind);
    const reported = async (kind, test) =>
      reportIn(await gateway.waitFor((event) => reportIn(event).kind === kind && test(reportIn(event))));
    const reportedText = (kind, text) => reported(kind, (report) => report.text === text);
    async function converse(text, thread = id) {
      const message = await gateway.say(thread, text);
      const reply = await gateway.replyAfter(message, `echo ${text}`);
      return {
        message,
        reply,
        seen: await reportedText('message', text),
        sent: await reportedText('sent', text),
      };
    }

    keepForSuite(async () => {
      const PORT = await freePort();
      const webhook = config.missingWebhook && { url: `http://127.0.0.1:${PORT}/` };
      const files = {
        'bot.mjs': fixture(`contract/${platform}.mjs`),
        'report.mjs': fixture('contract/report.mjs'),
      };
      gateway = await serve(
        makeWorkspace({ platforms: [platform], command: 'node bot.mjs', env: { PORT }, webhook }, files),
      );
      id = await gateway.mint('ada', 'shop', platform);
      await gateway.call('startBot', SHOP);
    });

    it('carries text both ways, under ids that the bot and the record agree on', async () => {
      const turns = [await converse('héllo 😀'), await converse('two\nlines')];
      const ids = turns.flatMap(({ seen, sent }) => [seen.id, sent.id]);
      assert.deepEqual(
        ids,
        turns.flatMap(({ message, reply }) => [wireId(message), wireId(reply)]),
      );
      assert.equal(new Set(ids).size, 4);
    });

    it('gives each user an address and a chat of their own', async () => {
      const other = await gateway.mint('lin', 'shop', platform);
      const [ada, lin] = [await converse('from Ada'), await converse('from Lin', other)];
      assert.notEqual(ada.seen.from, lin.seen.from);
      assert.deepEqual(await gateway.texts(other), ['from Lin', 'echo from Lin']);
    });

    it('delivers a raw payload, and refuses what is none', async () => {
      const payload = RAW_TEXTS[platform]('raw', (await gateway.page(id)).thread.account);
      await gateway.replyAfter(await gateway.call('sendUpdate', { id, payload }), 'echo raw');
      const problem = await refusal(gateway.call('sendUpdate', { id, payload: { txet: 'hi' } }));
      assert.equal(problem.code, 'invalid_request');
    });

    it('redelivers a message under the same id', async () => {
      const { message } = await converse('again');
      await gateway.drained();
      await gateway.call('redeliver', { id, messageId: message.id });
      await converse('after the repeat');
      const seen = reports('message').filter(({ text }) => text === 'again');
      assert.deepEqual(
        seen.map((report) => report.id),
        [wireId(message), wireId(message)],
      );
    });

    it('keeps a held message from the bot until it is released', async () => {
      await gateway.drained();
      const fault = await gateway.call('addFault', { kind: 'hold', method: 'deliver' });
      const message = await gateway.say(id, 'held');
      await gateway.waitFor(({ faults }) => faults?.some((each) => each.id === fault.id && each.held > 0));
      assert.equal((await gateway.texts(id)).at(-1), 'held');
      await gateway.call('clearFaults', {});
      await gateway.replyAfter(message, 'echo held');
    });

    it('refuses a send, and tells the bot as `lateRefusals` and `retryAfter` say', async () => {
      await gateway.call('addFault', {
        kind: 'refuse',
        method: 'send',
        status: 429,
        retryAfter: 7,
        count: 1,
      });
      await gateway.say(id, 'too fast');
      await converse('slower');
      assert.ok(!(await gateway.texts(id)).includes('echo too fast'));
      const outcome = await reportedText(capabilities.lateRefusals ? 'sent' : 'refused', 'too fast');
      assert.equal(outcome.retryAfter, capabilities.retryAfter ? 7 : undefined);
    });

    it('tells of an edit as `edits` says', async () => {
      const { message } = await converse('teh');
      await gateway.call('editMessage', { id, messageId: message.id, text: 'the' });
      await converse('after the edit');
      assert.deepEqual(
        reports('edit').map(({ text }) => text),
        capabilities.edits ? ['the'] : [],
      );
      assert.ok(!reports('message').some(({ text }) => text === 'the'));
    });

    it('returns the bot’s own messages as `echo` says', async () => {
      const { sent } = await converse('mirror');
      if (capabilities.echo) await reported(capabilities.echo, (report) => report.id === sent.id);
      await converse('after the echo');
      for (const kind of ['messages', 'statuses'])
        assert.equal(reports(kind).length > 0, kind === capabilities.echo, kind);
    });

    it('changes a user’s address as `secondAddress` says', async () => {
      const first = await converse('old address');
      const change = gateway.call('setAddressing', { id, addressing: 'lid' });
      if (!capabilities.secondAddress)
        return assert.match((await refusal(change)).message, /one kind of address/);
      await change;
      return assert.notEqual((await converse('new address')).seen.from, first.seen.from);
    });

    it('ends the bot’s socket as `socket` says', async () => {
      const closes = reports('closed').length;
      const ending = gateway.call('disconnectBot', { ...SHOP, reason: 'connection-lost' });
      if (capabilities.socket) await ending;
      else assert.match((await refusal(ending)).message, /has no .* socket open/);
      await converse('still there');
      assert.equal(reports('closed').length - closes, capabilities.socket ? 1 : 0);
    });

    it('shows a value for each of its placeholders, and nothing else', async () => {
      const access = (await gateway.bot())[platform] ?? {};
      assert.deepEqual(Object.keys(access), config.placeholders);
      assert.ok(Object.values(access).every(Boolean));
    });

    if (tokenShape)
      it('has tokens that a log masks', () =>
        fc.assert(
          fc.property(fc.stringMatching(tokenShape), (token) => maskForLog(token).endsWith('*'.repeat(30))),
        ));

    it('hands over a backlog once and in order, though the gateway was killed', async () => {
      await gateway.drained();
      await gateway.call('stopBot', SHOP);
      const backlog = [await gateway.say(id, 'a'), await gateway.say(id, 'b'), await gateway.say(id, 'c')];
      await gateway.kill();
      gateway = await serve(gateway.folder, []);
      await gateway.drained();
      await converse('caught up');
      const replies = (await gateway.page(id, { limit: 1000 })).messages.filter(
        ({ id: later, role }) => role === 'assistant' && later > backlog[0].id,
      );
      assert.deepEqual(
        replies.map(({ text }) => text),
        ['echo a', 'echo b', 'echo c', 'echo caught up'],
      );
    });
  });
}
