import assert from 'node:assert/strict';
import { InlineKeyboard } from 'grammy';
import { openScene } from './scene.ts';

describe('the chat from the keyboard alone', () => {
  it('reaches messages, their buttons and the header, however long the history is', async () => {
    const { gateway, api, account, page, chat } = await openScene((bot) =>
      bot.on('callback_query', (ctx) => ctx.answerCallbackQuery(`Pressed ${ctx.callbackQuery.data}`)),
    );
    for (let n = 1; n <= 80; n++)
      await api.sendMessage(account, `Offer ${n}`, { reply_markup: new InlineKeyboard().text(`Take ${n}`) });
    await chat.bubble('Offer 80').waitFor();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const isAt = (locator) => locator.and(page.locator(':focus')).waitFor();

    await press('Shift+Tab', 'Shift+Tab', 'Shift+Tab');
    await isAt(chat.bubble('Offer 80'));
    await press('ArrowUp', 'ArrowUp', 'ArrowDown', 'Tab', 'Enter');
    await chat.sees('Pressed Take 79');
    await press('Shift+Tab', 'Enter');
    await isAt(page.getByRole('menuitem', { name: 'Reply' }));
    await press('Escape');
    await isAt(chat.bubble('Offer 79'));
    await press('Shift+Tab', 'Tab');
    await isAt(chat.bubble('Offer 80'));

    await press('Shift+Tab', 'Shift+Tab', 'Shift+Tab', 'Enter');
    await isAt(page.getByRole('menuitem', { name: 'Inject a fault…' }));
    await press('Enter');
    await isAt(page.getByRole('dialog').getByLabel('Fault'));
    await press('ArrowDown', 'Tab', 'ArrowDown', 'Tab', 'ArrowUp', 'Enter');
    await chat.sees('Refuse the next 2 sends with 502 · every chat');
    await isAt(chat.composer);

    await press('Shift+Tab', 'Shift+Tab', 'Shift+Tab', 'Shift+Tab', 'Shift+Tab', 'Enter');
    await page.getByText('Refuse the next').waitFor({ state: 'detached' });
    assert.deepEqual(await gateway.call('listFaults', {}), { faults: [] });
    await isAt(chat.composer);
    await press('Shift+Tab', 'Shift+Tab', 'Shift+Tab', 'Escape');
    await isAt(chat.composer);
  });
});
