import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { InlineKeyboard, InlineQueryResultBuilder, Keyboard } from 'grammy';
import { openScene, screenshots } from './scene.ts';

describe('buttons and menus in the chat', () => {
  it('waits for the answer to a press, and shows it as a toast or an alert', async () => {
    const presses = new EventEmitter();
    const { api, account, page, chat } = await openScene((bot) =>
      bot.on('callback_query', (ctx) => presses.emit('press', ctx)),
    );
    const press = async (name) =>
      (await Promise.all([once(presses, 'press'), chat.button(name).click()]))[0][0];
    await api.sendMessage(account, 'Order?', {
      reply_markup: new InlineKeyboard().text('Tea', 'tea').text('Gin', 'gin'),
    });

    const tea = await press('Tea');
    assert.equal(tea.callbackQuery.data, 'tea');
    await chat.button('Tea').and(page.locator('[aria-busy=true]')).waitFor();
    await tea.answerCallbackQuery('Brewing');
    await page.getByRole('status').getByText('Brewing').waitFor();
    assert.equal(await page.locator('[aria-busy=true]').count(), 0);
    await screenshots(page, 'toast');

    const gin = await press('Gin');
    await gin.answerCallbackQuery({ text: 'Sold out', show_alert: true });
    await page.getByRole('alertdialog').getByText('Sold out').waitFor();
    await page.keyboard.press('Enter');
    await page.getByRole('alertdialog').waitFor({ state: 'detached' });
    await gin.editMessageText('Closed');
    await chat.bubble('Closed').getByText('Edited').waitFor();
    assert.equal(await chat.button('Tea').count(), 0);
  });

  it('says when the bot never answers a press', async () => {
    const { api, account, page, chat } = await openScene();
    await api.sendMessage(account, 'Order?', { reply_markup: new InlineKeyboard().text('Tea') });
    await page.clock.install();
    await chat.button('Tea').click();
    await page.locator('[aria-busy=true]').waitFor();
    await page.clock.fastForward(15_000);
    await chat.sees('shop did not answer the press.');
    assert.equal(await page.locator('[aria-busy=true]').count(), 0);
  });

  it('links, copies, starts an inline query, and admits to a button that is not simulated', async () => {
    const { api, account, page, chat } = await openScene();
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    const keys = new InlineKeyboard().url('Site', 'https://example.com/').copyText('Code', 'A-1').row();
    await api.sendMessage(account, 'More', {
      reply_markup: keys
        .switchInlineCurrent('Find', 'tea')
        .switchInlineChosen('Share', { allow_group_chats: true }),
    });
    assert.equal(await page.getByRole('link', { name: 'Site' }).getAttribute('href'), 'https://example.com/');
    await chat.button('Code').click();
    await chat.sees('Copied');
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'A-1');
    await chat.button('Share').click();
    await chat.sees('What “Share” does is not simulated.');
    await chat.button('Find').click();
    assert.equal(await chat.composer.inputValue(), '@shop_bot tea');
  });

  it('offers the reply keyboard, shares a contact and a location, and folds a one-time keyboard', async () => {
    const { api, account, page, chat } = await openScene((bot) => {
      bot.on(':contact', (ctx) => ctx.reply(`call ${ctx.msg.contact.first_name}`));
      bot.on(':location', (ctx) => ctx.reply(`at ${ctx.msg.location.latitude}`));
    });
    const offer = (keyboard) => api.sendMessage(account, 'Pick', { reply_markup: keyboard });
    const keyboard = page.getByRole('group', { name: 'Keyboard' });
    await offer(new Keyboard().requestContact('Phone').requestLocation('Place').placeholder('Share one'));
    await chat.button('Phone').click();
    await chat.sees('call Ada');
    await chat.button('Place').click();
    await chat.sees('at 51.4779');
    assert.equal(await chat.composer.getAttribute('placeholder'), 'Share one');
    await screenshots(page, 'keyboard');

    for (const count of [1, 2]) {
      await offer(new Keyboard().text('Yes').oneTime());
      await chat.button('Yes').click();
      await chat
        .bubble('Yes')
        .nth(count - 1)
        .waitFor();
      await keyboard.waitFor({ state: 'detached' });
    }
    await page.reload();
    await chat.button('Bot keyboard').click();
    await keyboard.waitFor();
    await offer({ remove_keyboard: true });
    await chat.button('Bot keyboard').waitFor({ state: 'detached' });
    assert.equal(await keyboard.count(), 0);
  });

  it('answers a forced reply once', async () => {
    const { api, account, chat } = await openScene((bot) =>
      bot.hears(/^Ada/, (ctx) => ctx.reply(`${ctx.msg.text} to ${ctx.msg.reply_to_message?.text}`)),
    );
    await api.sendMessage(account, 'Name?', {
      reply_markup: { force_reply: true, input_field_placeholder: 'Your name' },
    });
    await chat.sees('Replying to shop');
    assert.equal(await chat.composer.getAttribute('placeholder'), 'Your name');
    await chat.send('Ada');
    await chat.sees('Ada to Name?');
    await chat.send('Ada again');
    await chat.sees('Ada again to undefined');
  });

  it('follows the command menu, and filters it while a command is typed', async () => {
    const { api, page, chat } = await openScene();
    await api.setMyCommands(
      ['start', 'stats', 'help'].map((command) => ({ command, description: 'Does it' })),
    );
    const options = page.getByRole('listbox', { name: 'Commands' }).getByRole('option');
    await chat.button('Commands').click();
    await options.getByText('/help').click();
    await chat.showsLines(['hi', '/help']);

    await page.keyboard.type('/st');
    assert.deepEqual(await options.allTextContents(), ['/start Does it', '/stats Does it']);
    await page.keyboard.press('ArrowUp');
    await screenshots(page, 'commands');
    await page.keyboard.press('Enter');
    await page.keyboard.type('/sta\n');
    await chat.showsLines(['hi', '/help', '/stats', '/sta']);
  });

  it('asks an inline query, and sends the chosen result', async () => {
    const { page, chat } = await openScene((bot) =>
      bot.on('inline_query', (ctx) =>
        ctx.answerInlineQuery([
          InlineQueryResultBuilder.article('1', `Green ${ctx.inlineQuery.query}`).text('One green tea'),
        ]),
      ),
    );
    await page.keyboard.type('@');
    await page.getByRole('option', { name: 'Start an inline query' }).click();
    assert.equal(await chat.composer.inputValue(), `${await page.locator('.username').textContent()} `);
    await page.keyboard.type('tea');
    await page.getByRole('option', { name: 'Green tea' }).waitFor();
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await chat.bubble('One green tea').getByText('via @shop_bot').waitFor();
    assert.equal(await chat.composer.inputValue(), '');
  });
});
