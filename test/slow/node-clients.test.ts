import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { startPuppet } from '../support/baileys.ts';
import { refusal, serve } from '../support/gateway.ts';
import { freePort } from '../support/webhook.ts';
import { fixture, makeFolder, USERS } from '../support/workspace.ts';

/** A folder in which test/fixtures/node-clients/package.json is installed. */
const { NODE_CLIENTS } = process.env;

function makeBot(platform, source, env = {}) {
  const bots = [{ name: 'shop', platforms: [platform], command: 'node bot.mjs', env }];
  const folder = makeFolder({ 'threadlab.json': { users: USERS, bots }, 'bot.mjs': source });
  symlinkSync(join(NODE_CLIENTS, 'node_modules'), join(folder, 'node_modules'), 'junction');
  return folder;
}

async function assertRefused(platform, source, line) {
  const gateway = await serve(makeBot(platform, source));
  const { output, fix } = await refusal(gateway.call('startBot', { name: 'shop' }));
  assert.match(output.at(-1), line);
  assert.equal(output.filter((each) => /Threadlab|Error/.test(each)).length, 1);
  assert.match(fix, /client library/);
}

(NODE_CLIENTS ? describe : describe.skip)('Node clients that are installed apart (NODE_CLIENTS)', () => {
  it('Baileys 6.7 logs in every time, however slowly it derives its keys', async () => {
    const slowKeys = `
      const { deriveBits } = crypto.subtle;
      crypto.subtle.deriveBits = (...args) => delay(40).then(() => deriveBits.apply(crypto.subtle, args));`;
    const source = fixture('baileys-puppet.mjs').replace('let socket;', `let socket;${slowKeys}`);
    const bot = await startPuppet(makeBot('whatsapp', source));
    const { id } = await bot.chat();
    await bot.gateway.call('stopBot', { name: 'shop' });
    const waiting = await bot.gateway.say(id, 'later');
    await bot.gateway.call('startBot', { name: 'shop' });
    await bot.gateway.replyAfter(waiting, 'echo later');
    assert.deepEqual(
      bot.all('close').map(({ code }) => code),
      [515],
    );
    assert.deepEqual(
      bot.gateway.events.filter(({ type }) => type === 'refusal'),
      [],
    );
  });

  it('Baileys 6.7.7, which has another dictionary, pairs and chats', async () => {
    const source = fixture('baileys-puppet.mjs').replace(
      /\* as baileys from .*/,
      "baileys from 'old-baileys';",
    );
    const bot = await startPuppet(makeBot('whatsapp', source));
    const { id } = await bot.chat();
    await bot.gateway.call('stopBot', { name: 'shop' });
    const waiting = await bot.gateway.say(id, 'later');
    await bot.gateway.call('startBot', { name: 'shop' });
    await bot.gateway.replyAfter(waiting, 'echo later');
    assert.deepEqual(
      bot.gateway.events.filter(({ type }) => type === 'refusal'),
      [],
    );
  });

  it('BuilderBot pairs, and follows a flow', async () => {
    const source = `
      import { addKeyword, createBot, createFlow, createProvider, MemoryDB } from '@builderbot/bot';
      import { BaileysProvider } from '@builderbot/provider-baileys';
      const welcome = addKeyword('hola').addAnswer('Your name?', { capture: true }, (ctx, { flowDynamic }) =>
        flowDynamic('Hello, ' + ctx.body),
      );
      const provider = createProvider(BaileysProvider);
      const { httpServer } = await createBot({ flow: createFlow([welcome]), provider, database: new MemoryDB() });
      httpServer(Number(process.env.PORT));`;
    const gateway = await serve(makeBot('whatsapp', source, { PORT: await freePort() }));
    await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint('ada', 'shop', 'whatsapp');
    assert.equal(await gateway.ask(id, 'hola'), 'Your name?');
    assert.equal(await gateway.ask(id, 'Ada'), 'Hello, Ada');
  });

  it('GramJS is refused in one line', () =>
    assertRefused(
      'telegram',
      `import { TelegramClient, sessions } from 'telegram';
       await new TelegramClient(new sessions.StringSession(''), 1, 'hash', {}).start({ botAuthToken: '1:a' });`,
      /^Threadlab cannot run GramJS: it speaks MTProto/,
    ));

  it('whatsapp-web.js is refused in one line, before it opens a browser', () =>
    assertRefused(
      'whatsapp',
      `import web from 'whatsapp-web.js';
       await new web.Client({ authStrategy: new web.LocalAuth() }).initialize();`,
      /^Threadlab cannot run whatsapp-web\.js/,
    ));

  it('so is WPPConnect', () =>
    assertRefused(
      'whatsapp',
      `import { create } from '@wppconnect-team/wppconnect';
       await create({ session: 'shop' });`,
      /^Threadlab cannot run wppconnect/,
    ));
});
