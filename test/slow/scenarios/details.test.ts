import assert from 'node:assert/strict';
import { openLab } from '../../../dist/index.js';
import { onCleanup } from '../../support/cleanup.ts';
import { makeWorkspace } from '../../support/workspace.ts';

const URL = 'https://shop.example/7';

// Each shows that it is typing if it is told "slow", and answers with a bold sum. Where it can, it adds a link.
const BOTS = {
  telegram: {
    source: `import { Bot } from 'grammy';
      const bot = new Bot('1:made-up');
      bot.on('message', async (ctx) => {
        if (ctx.msg.text === 'slow') await ctx.replyWithChatAction('typing');
        const reply_markup = { inline_keyboard: [[{ text: 'Track', url: '${URL}' }]] };
        await ctx.reply('Total: <b>5 <i>€</i></b>', { parse_mode: 'HTML', reply_markup });
      });
      bot.start();`,
    call: ['sendMessage', (parse_mode) => ({ parse_mode }), 'HTML'],
    read: (raw) => raw.parse_mode,
  },
  'whatsapp-cloud': {
    source: `import { createServer } from 'node:http';
      import { json } from 'node:stream/consumers';
      const post = (body) => fetch('https://graph.facebook.com/v25.0/1065/messages', {
        method: 'POST',
        headers: { authorization: 'Bearer made-up', 'content-type': 'application/json' },
        body: JSON.stringify({ messaging_product: 'whatsapp', ...body }),
      });
      createServer(async (request, response) => {
        if (request.method === 'GET') return response.end(new URL(request.url, 'http://bot').searchParams.get('hub.challenge'));
        for (const { id, from, text } of (await json(request)).entry[0].changes[0].value.messages ?? []) {
          if (text.body === 'slow') await post({ status: 'read', message_id: id, typing_indicator: { type: 'text' } });
          const action = { name: 'cta_url', parameters: { display_text: 'Track', url: '${URL}' } };
          await post({ to: from, type: 'interactive', interactive: { type: 'cta_url', body: { text: 'Total: *5 _€_*' }, action } });
        }
        response.end();
      }).listen(3000, '127.0.0.1');`,
    call: ['messages', (type) => ({ interactive: { type } }), 'cta_url'],
    read: (raw) => raw.interactive.type,
  },
  whatsapp: {
    source: `import { makeWASocket, useMultiFileAuthState } from '@whiskeysockets/baileys';
      const { state, saveCreds } = await useMultiFileAuthState('auth');
      (function connect() {
        const socket = makeWASocket({ auth: state });
        socket.ev.on('creds.update', saveCreds);
        socket.ev.on('connection.update', ({ connection }) => connection === 'close' && connect());
        socket.ev.on('messages.upsert', async ({ messages: [{ key, message }] }) => {
          if (key.fromMe) return;
          if (message.conversation === 'slow') await socket.sendPresenceUpdate('composing', key.remoteJid);
          await socket.sendMessage(key.remoteJid, { text: 'Total: *5 _€_*' });
        });
      })();`,
    call: ['message', (text) => ({ content: { extendedTextMessage: { text } } }), 'Total: *5 _€_*'],
    read: (raw) => raw.content.extendedTextMessage.text,
    hasNoButton: true,
  },
};

const unmet = (step, message) => assert.rejects(step, { name: 'AssertionError', message });

describe('expectations of a message’s details', () => {
  for (const [platform, { source, call, read, hasNoButton }] of Object.entries(BOTS))
    it(`pass and fail on ${platform}`, async () => {
      const folder = makeWorkspace({ platforms: [platform], command: 'node bot.mjs' }, { 'bot.mjs': source });
      const lab = await openLab({ folder });
      onCleanup(lab.close);
      const [method, paramsWith, value] = call;
      const soon = { timeout: '1ms' };

      await lab.say('slow');
      await lab.expectTyping();
      const [reply] = await lab.expect('Total', {
        formatting: [{ type: 'bold', text: '5 €' }, { type: 'italic' }],
      });
      assert.equal(read(reply.raw), value);
      await unmet(lab.expectTyping('record_voice', soon), /a sign of record_voice.*It showed typing\./);
      await lab.expectCall(method, { params: paramsWith(value) });
      await unmet(
        lab.expectCall(method, { params: paramsWith('other'), ...soon }),
        /In the nearest, [\w.]+ was ".+", not "other"\./,
      );
      if (!hasNoButton) await lab.expect({ buttons: [{ text: 'Track', url: URL }, { url: /\/\d$/ }] });

      await lab.say('quick');
      await lab.expect({ atLeast: 1 });
      await unmet(lab.expectTyping(soon), /Expected a typing indicator to ada/);
      for (const formatting of [[], [{ type: 'bold', text: '5' }], [{ type: 'code' }]])
        await unmet(
          lab.expect({ formatting, ...soon }),
          /Its last was .* with the formatting {type: "bold", text: "5 €"}/,
        );
      const found = hasNoButton
        ? /with no buttons/
        : /with the buttons {text: "Track", url: "https:\/\/shop.example\/7"}/;
      await unmet(lab.expect({ buttons: [{ text: 'Track', url: 'https://shop.example' }], ...soon }), found);
    });
});
