// An ordinary grammY bot: it knows nothing of Threadlab. A customer orders, and the barista says when it is ready.
// It has faults for the check to find. One is that Cocoa has no price.
import { Bot, InlineKeyboard } from 'grammy';

const BARISTA = 777;
const FEEDBACK_AFTER_MS = 30 * 60_000;
const SHELVES = {
  Drinks: { text: 'All our drinks are made to order.', items: ['Espresso', 'Latte', 'Cocoa'] },
  Bakery: { text: 'Baked this morning.', items: ['Croissant', 'Brownie'] },
};
const PRICES = { Espresso: 2.4, Latte: 3.6, Croissant: 2.2, Brownie: 2.9 };

const bot = new Bot('123456:replace-with-your-token');

/** Each button is a label, or a label with its data. */
const withButtons = (...rows) => ({
  parse_mode: 'HTML',
  reply_markup: InlineKeyboard.from(
    rows.map((row) => row.map((each) => InlineKeyboard.text(...[each].flat()))),
  ),
});
const showMenu = (ctx) =>
  ctx.reply('Welcome to the <b>Corner Café</b>! What can we get you?', withButtons(Object.keys(SHELVES)));

bot.on('callback_query', async (ctx, next) => {
  await ctx.answerCallbackQuery();
  await next();
});
bot.command(['start', 'menu'], showMenu);
bot.callbackQuery('Menu', showMenu);
bot.callbackQuery(Object.keys(SHELVES), (ctx) => {
  const { text, items } = SHELVES[ctx.match];
  return ctx.reply(text, withButtons(items, ['Menu']));
});
bot.callbackQuery(
  Object.values(SHELVES).flatMap(({ items }) => items),
  ({ match: item, api, chatId }) =>
    api.sendMessage(
      chatId,
      `<b>${item}</b> costs €${PRICES[item].toFixed(2)}.`,
      withButtons([['Order', `order ${item}`], 'Menu']),
    ),
);
bot.callbackQuery(/^order (\w+)$/, async (ctx) => {
  const [, item] = ctx.match;
  console.log(`${ctx.from.first_name} ordered: ${item}`);
  await ctx.reply('Thank you! We will tell you when it is ready.');
  await ctx.api.sendMessage(BARISTA, `New order from ${ctx.from.first_name}: ${item}`, {
    reply_markup: new InlineKeyboard().text('Ready', `ready ${ctx.chatId} ${item}`),
  });
});
bot.callbackQuery(/^ready (-?\d+) (\w+)$/, async (ctx) => {
  const [, customer, item] = ctx.match;
  console.log(`Served: ${item}`);
  await ctx.editMessageText(`${ctx.msg.text}. Served.`);
  await ctx.api.sendMessage(customer, `Your ${item} is ready. Enjoy!`);
  const ask = () =>
    bot.api.sendMessage(customer, `How was your ${item}?`).catch(({ message }) => console.error(message));
  setTimeout(ask, FEEDBACK_AFTER_MS);
});
bot.on('message', (ctx) => ctx.reply('Send /menu to see what we have.'));
bot.catch(({ error }) => console.error(error));

await bot.api.setMyCommands([{ command: 'menu', description: 'See what we have' }]);
await bot.start({ onStart: () => console.log('The Corner Café is open.') });
