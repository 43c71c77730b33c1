import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { refusal, serve } from '../../../support/gateway.ts';
import { listening } from '../../../support/processes.ts';
import { freePort } from '../../../support/webhook.ts';
import { BOT_SECRET, exampleFile, fixture, makeWorkspace, readAll } from '../../../support/workspace.ts';

const SHOP = { name: 'shop' };

async function serveBot(source, settings = {}) {
  const PORT = settings.port ?? (await freePort());
  const bot = {
    platforms: ['whatsapp-cloud'],
    command: 'node bot.mjs',
    env: { PORT, VERIFY_TOKEN: 'verify', APP_SECRET: 'secret', ...settings.env },
    startTimeout: settings.startTimeout,
    webhook: { url: `http://127.0.0.1:${PORT}/hook`, verifyToken: 'verify', appSecret: 'secret' },
  };
  const gateway = await serve(makeWorkspace(bot, { 'bot.mjs': source }));
  return { gateway, id: await gateway.mint('ada', 'shop', 'whatsapp-cloud') };
}

describe('unmodified Cloud API bots', () => {
  const example = exampleFile('whatsapp-cloud/server.mjs');

  it('a plain HTTP one chats, restarts, and catches up after a kill of the gateway', async () => {
    const { gateway, id } = await serveBot(example);
    await gateway.call('startBot', SHOP);
    const menu = await gateway.replyAfter(await gateway.say(id, 'héllo 😀'));
    assert.match(menu.text, /^You said: héllo 😀/);
    await gateway.call('restartBot', SHOP);
    await gateway.call('pressButton', { id, messageId: menu.id, button: 'tea' });
    await gateway.replyAfter(menu, 'One *tea*, coming up.');

    await gateway.call('stopBot', SHOP);
    await gateway.say(id, 'one');
    const last = await gateway.say(id, 'two');
    await gateway.kill();
    const next = await serve(gateway.folder, []);
    await next.replyAfter(last, 'You said: two. What will you have?');
    const { messages } = await next.page(id);
    assert.deepEqual(
      messages.slice(-2).map(({ text }) => text.slice(10, 13)),
      ['one', 'two'],
    );
    assert.ok(messages.every(({ role, delivery }) => role === 'assistant' || delivery === 'read'));
  });

  it('one that comes back after a day finds the window closed, and the developer sees it', async () => {
    const { gateway, id } = await serveBot(example);
    await gateway.say(id, 'anyone?');
    await gateway.call('advanceClock', { by: '25h' });
    await gateway.call('startBot', SHOP);
    await gateway.outputLine(/^Not delivered: Re-engagement message/);
    const { messages, markers } = await gateway.page(id);
    assert.deepEqual([messages.length, markers.at(-1).reason.slice(0, 9)], [1, '(#131047)']);
  });

  it('one whose port is taken is not started, and the other program gets nothing', async () => {
    const requests = [];
    const port = await listening(
      createServer((request, response) => response.end(String(requests.push(request.url)))),
    );
    const { gateway, id } = await serveBot(example, { port });
    await gateway.say(id, 'private');
    assert.match((await refusal(gateway.call('startBot', SHOP))).message, /something else is listening/);
    assert.deepEqual([(await gateway.bot()).state, requests], ['failed', []]);
  });

  it('one that fails the handshake is sent nothing, and is reported', async () => {
    const { gateway, id } = await serveBot(example, { env: { VERIFY_TOKEN: 'another' }, startTimeout: '4s' });
    await gateway.say(id, 'hi');
    assert.match((await refusal(gateway.call('startBot', SHOP))).fix, /verifyToken/);
    await gateway.outputLine(/failed verification.*403/);
    assert.equal((await gateway.page(id)).messages[0].delivery, 'queued');
  });

  it('@chat-adapter/whatsapp handles buttons, formatting and files both ways, and its token stays with it', async () => {
    const { gateway, id } = await serveBot(fixture('clients/chat-sdk-whatsapp.mjs'));
    await gateway.call('startBot', SHOP);
    const menu = await gateway.replyAfter(await gateway.say(id, 'hi'));
    await gateway.call('pressButton', { id, messageId: menu.id, button: 'Tea' });
    assert.equal((await gateway.replyAfter(menu)).spans.find(({ type }) => type === 'bold').length, 3);

    const { media } = await gateway.replyAfter(
      await gateway.call('sendFile', { id, name: 'a.txt', base64: btoa('quiet') }),
    );
    assert.deepEqual(
      [media.name, atob((await gateway.call('readFile', { id: media.file.id })).base64)],
      ['loud.txt', 'QUIET'],
    );
    assert.doesNotMatch(gateway.run.stderr, /LOOKUP/);
    assert.ok(
      !JSON.stringify([gateway.events, readAll(join(gateway.folder, '.threadlab'))]).includes(BOT_SECRET),
    );
  });
});
