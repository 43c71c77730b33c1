import { createServer } from 'node:http';
import { InlineKeyboard, InputFile, InputMediaBuilder, Keyboard } from 'grammy';
import { serve } from '../support/gateway.ts';
import { listening } from '../support/processes.ts';
import { settledAs } from '../support/webhook.ts';
import { makeFolder, USERS } from '../support/workspace.ts';
import { makePicture, startBot } from './scene.ts';

export const LONG_WORD = 'Donaudampfschifffahrts'.repeat(6);
export const HEBREW = 'שלום! ההזמנה שלך (מספר 42) כבר בדרך, ותגיע מחר בבוקר.';

/** A chat on Telegram with shop, and one on WhatsApp with desk, that hold some of everything. */
export async function openShowcase() {
  const hook = createServer((request, response) => request.resume().on('end', () => response.end()));
  const webhook = { url: `http://127.0.0.1:${await listening(hook)}`, appSecret: 'secret' };
  const bots = [
    { name: 'shop', platforms: ['telegram'] },
    { name: 'desk', platforms: ['whatsapp-cloud'], webhook },
  ];
  const gateway = await serve(makeFolder({ 'threadlab.json': { users: USERS, bots } }));
  const [telegram, whatsapp] = [await gateway.mint(), await gateway.mint('ada', 'desk', 'whatsapp-cloud')];
  const say = async (id, text, rest) => {
    const message = await gateway.call('sendMessage', { id, text, ...rest });
    await settledAs(gateway, message, 'delivered');
    return message;
  };
  await fillTelegram(gateway, telegram, say);
  await fillWhatsApp(gateway, whatsapp, say);
  await gateway.call('addFault', { kind: 'refuse', status: 429, method: 'send', bot: 'shop', count: 2 });
  return { gateway, telegram, whatsapp };
}

async function fillTelegram(gateway, id, say) {
  const { api } = await startBot(gateway, () => {});
  const { account } = (await gateway.page(id)).thread;
  const photo = (width, height, rest) =>
    InputMediaBuilder.photo(new InputFile(makePicture(width, height)), rest);
  await api.setMyCommands([{ command: 'start', description: 'Begin again' }]);
  await say(id, '/start');
  const welcome = await api.sendMessage(
    account,
    '<b>Welcome, Ada.</b> Your code is <tg-spoiler>4711</tg-spoiler>. See /help or example.com.\n' +
      '<blockquote>Tea is always a good idea</blockquote>\n<pre><code class="language-js">brew(2)</code></pre>',
    {
      parse_mode: 'HTML',
      reply_markup: new Keyboard().text('Menu').text('My orders').requestLocation('Near me'),
    },
  );
  await api.sendMediaGroup(account, [
    photo(240, 140, { caption: 'New this week' }),
    photo(90, 140),
    photo(200, 90),
  ]);
  await api.sendPhoto(account, new InputFile(makePicture()), {
    caption: 'The garden, seen from the terrace on a clear day',
  });
  await api.sendDocument(account, new InputFile(Buffer.from('tea,2'), `${LONG_WORD}.csv`));
  await api.sendVenue(account, 48.85, 2.29, 'The tea house', 'Champ de Mars');
  await api.sendPoll(account, 'Milk first?', ['Yes', 'Never']);
  await gateway.call('advanceClock', { by: '26h' });
  await say(id, LONG_WORD);
  await api.sendMessage(account, HEBREW);
  await say(id, 'شكرا، أين طلبي؟');
  const order = await say(id, 'Two of those, please', { replyTo: welcome.message_id });
  await api.setMessageReaction(account, order.id, [{ type: 'emoji', emoji: '❤' }]);
  await api.sendMessage(account, '*Total: 4.50*', { parse_mode: 'MarkdownV2' }).catch(() => {});
  const keys = new InlineKeyboard()
    .text('Small')
    .text('Large')
    .row()
    .url('Price list', 'https://example.com/');
  await api.sendMessage(account, 'Which size would you like?', { reply_markup: keys });
}

async function fillWhatsApp(gateway, id, say) {
  const { apiRoot, token, phoneNumberId } = (await gateway.bot('desk'))['whatsapp-cloud'];
  const { account: to } = (await gateway.page(id)).thread;
  const post = (body) =>
    fetch(`${apiRoot}/v25.0/${phoneNumberId}/messages`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ messaging_product: 'whatsapp', ...body }),
    });
  const send = (type, content) => post({ to, type, [type]: content });
  const reply = (title) => ({ type: 'reply', reply: { id: title, title } });

  await send('text', { body: 'Too early' });
  const hello = await say(id, 'Hello, is *the desk* open?');
  await post({ status: 'read', message_id: hello.platformId });
  await send('reaction', { message_id: hello.platformId, emoji: '❤' });
  await send('text', { body: 'It is. Opening hours are at https://example.com/hours' });
  await send('text', { body: HEBREW });
  await gateway.call('sendFile', { id, name: 'sky.png', base64: makePicture().toString('base64') });
  await say(id, LONG_WORD, { replyTo: hello.id });
  const rows = [
    { id: 'late', title: 'A late order', description: 'It should have come by now' },
    { id: 'other', title: 'Something else' },
  ];
  await send('interactive', {
    type: 'list',
    body: { text: 'What is it about?' },
    action: { button: 'Topics', sections: [{ rows }] },
  });
  await send('interactive', {
    type: 'button',
    body: { text: 'Shall we call you?' },
    action: { buttons: [reply('Yes'), reply('No')] },
  });
}
