import assert from 'node:assert/strict';
import { seenCall } from '../../support/faults.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { freePort } from '../../support/webhook.ts';
import { BOT_TOKEN, makeHandlerWorkspace, makeWorkspace } from '../../support/workspace.ts';

const SHOP = { name: 'shop' };
const ATTACH = { 'attach.cjs': `globalThis.attachedTo = process.env.SESSION;` };
const debugIn = ({ folder }) => ({
  env: { NODE_OPTIONS: `--require "${folder}/attach.cjs"`, SESSION: 'one' },
});

const WEBHOOK_BOT = `
  import { createServer } from 'node:http';
  import { json } from 'node:stream/consumers';
  import { Api } from 'grammy';
  const api = new Api('${BOT_TOKEN}');
  createServer(async (request, response) => {
    const { message, callback_query: press } = await json(request);
    if (message?.text === 'bug') return response.writeHead(500).end();
    const reply_markup = { inline_keyboard: [[{ text: 'Tea', callback_data: 'tea' }]] };
    if (press) await api.answerCallbackQuery(press.id).catch(() => {});
    else await api.sendMessage(message.chat.id, globalThis.attachedTo + ' ' + Error.stackTraceLimit, { reply_markup });
    response.end();
  }).listen(process.env.PORT, '127.0.0.1');`;

const HANDLER = `
  import { once } from 'node:events';
  export default async function (turn) {
    if (turn.message.text === 'pause') {
      const resumed = once(process, 'SIGUSR2');
      console.log('paused in', process.pid);
      await resumed;
    }
    if (turn.message.text === 'crash' && turn.attempt === 1) process.exit(1);
    await turn.reply(globalThis.attachedTo + ' ' + turn.attempt);
  }`;

describe('a bot that is being debugged', () => {
  it('keeps the redirect and its own options, gets no retry, and may answer a press late', async () => {
    const PORT = await freePort();
    const webhook = { url: `http://127.0.0.1:${PORT}`, secretToken: 'hush' };
    const bot = { command: 'node bot.mjs', env: { PORT, NODE_OPTIONS: '--stack-trace-limit=33' }, webhook };
    const gateway = await serve(makeWorkspace(bot, { 'bot.mjs': WEBHOOK_BOT, ...ATTACH }));
    const id = await gateway.mint();
    await gateway.call('startBot', SHOP);
    assert.equal((await gateway.call('startBot', { ...SHOP, debug: debugIn(gateway) })).isDebugging, true);
    await gateway.call('restartBot', SHOP);

    const bug = await gateway.say(id, 'bug');
    const menu = await gateway.replyAfter(await gateway.say(id, 'hi'));
    assert.equal(menu.text, 'one 33');
    assert.deepEqual(
      (await gateway.call('listCalls', { messageId: bug.id })).calls.map(({ status }) => status),
      [500],
    );

    await gateway.call('addFault', { kind: 'delay', by: '1m', method: 'answerCallbackQuery' });
    await gateway.call('pressButton', { id, messageId: menu.id, button: 'tea' });
    const held = await seenCall(gateway, { state: 'held' });
    await gateway.call('advanceClock', { by: '1m' });
    assert.equal((await seenCall(gateway, { id: held.id, state: 'done' })).status, 200);

    assert.equal((await gateway.call('stopBot', { ...SHOP, debug: null })).isDebugging, false);
    await gateway.call('startBot', SHOP);
    assert.equal(await gateway.ask(id, 'hi'), 'undefined 33');
  });

  it('as a handler, has no time limits, and stays attached after a crash', async () => {
    const limits = { turnTimeout: '1s', startTimeout: '1ms' };
    const gateway = await serve(makeHandlerWorkspace(HANDLER, limits, ATTACH));
    const id = await gateway.mint();
    await gateway.call('startBot', { ...SHOP, debug: debugIn(gateway) });
    const said = await gateway.say(id, 'pause');
    const [, pid] = await gateway.outputLine(/paused in (\d+)/);
    await gateway.call('advanceClock', { by: '2m' });
    process.kill(Number(pid), 'SIGUSR2');
    assert.equal((await gateway.replyAfter(said)).text, 'one 1');
    assert.equal(await gateway.ask(id, 'crash'), 'one 2');
  });

  it('must run on Node or Python', async () => {
    const gateway = await serve(makeWorkspace({ command: 'ruby bot.rb' }));
    const { message } = await refusal(gateway.call('startBot', { ...SHOP, debug: { env: {} } }));
    assert.match(message, /runs on ruby/);
    assert.equal((await gateway.bot()).isDebugging, false);
  });
});
