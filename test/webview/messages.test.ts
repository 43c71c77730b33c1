import assert from 'node:assert/strict';
import { openScene, screenshots } from './scene.ts';

describe('acting on messages in the chat', () => {
  it('replies, edits, reacts and deletes from the keyboard', async () => {
    const { gateway, id, page, chat } = await openScene(
      (bot) => {
        bot.on('edited_message', (ctx) => ctx.reply(`now ${ctx.msg.text}`));
        bot.on('message_reaction', (ctx) => ctx.reply(`felt ${ctx.reactions().emoji[0] ?? 'nothing'}`));
      },
      { allowed_updates: ['message', 'edited_message', 'message_reaction'] },
    );
    const first = chat.bubbles.first();
    async function pick(steps) {
      await first.getByRole('button', { name: 'Actions' }).press('Enter');
      await page.getByRole('menuitem', { name: 'Reply' }).waitFor();
      for (let step = 0; step < steps; step++) await page.keyboard.press('ArrowDown');
      await page.keyboard.press('Enter');
      await page.getByRole('menuitem').first().waitFor({ state: 'detached' });
    }
    const [reply, edit, remove, heart] = [0, 1, 2, 5];

    await pick(reply);
    await page.keyboard.type('me again\n');
    await chat.bubble('me again').getByRole('blockquote').getByText('hi').waitFor();

    await page.keyboard.type('unsent');
    await pick(edit);
    await page.keyboard.type(' there\n');
    await chat.sees('now hi there');
    await first.getByText('Edited').waitFor();
    assert.equal(await chat.composer.inputValue(), 'unsent');

    await pick(heart);
    await chat.sees('felt ❤');
    await first.getByRole('img', { name: '❤ by Ada' }).waitFor();
    await pick(heart);
    await chat.sees('felt nothing');

    await pick(remove);
    await first.getByText('Deleted').waitFor();
    assert.equal(
      await first.locator('.text').evaluate((text) => getComputedStyle(text).textDecorationLine),
      'line-through',
    );
    assert.equal((await gateway.page(id)).messages[0].isDeleted, true);

    await chat.bubble('felt nothing').getByRole('button', { name: 'Actions' }).click();
    await page.getByRole('menuitem', { name: 'Reply' }).waitFor();
    assert.deepEqual(await page.getByRole('menuitem').allTextContents(), [
      'Reply',
      'Delete',
      'Forward…',
      'Show calls',
    ]);
  });

  it('shows what the bot pins, forwards and reacts to', async () => {
    const { gateway, id, api, account, page, chat } = await openScene();
    const [{ id: messageId }] = (await gateway.page(id)).messages;
    await api.setMessageReaction(account, messageId, [{ type: 'emoji', emoji: '🔥' }]);
    await api.pinChatMessage(account, messageId);
    await api.forwardMessage(account, account, messageId);
    await chat.bubbles.last().getByText('Forwarded from Ada').waitFor();
    await chat.bubbles.first().getByText('Pinned').waitFor();
    assert.equal(await chat.bubbles.first().getByRole('img', { name: '🔥 by shop' }).count(), 1);
    await screenshots(page, 'messages');
  });

  it('previews the answer that the bot is writing, until it arrives', async () => {
    const { api, account, page, chat } = await openScene();
    await api.sendMessageDraft(Number(account), 1, 'Once upon');
    await page.getByRole('article', { name: 'Draft by shop' }).getByText('Once upon').waitFor();
    await api.sendMessage(account, 'Once upon a time');
    await chat.showsLines(['hi', 'Once upon a time']);
    assert.equal(await chat.bubbles.count(), 2);
  });

  it('votes in polls, and shows the results', async () => {
    const { api, account, page, chat } = await openScene((bot) =>
      bot.on('poll_answer', ({ pollAnswer: { user, option_ids: ids } }) =>
        bot.api.sendMessage(user.id, `chose [${ids}]`),
      ),
    );
    const results = (name) => page.getByRole('group', { name }).locator('.result').allInnerTexts();
    const open = { is_anonymous: false };
    const drinks = await api.sendPoll(account, 'Drinks?', ['Tea', 'Gin', 'Milk'], {
      ...open,
      allows_multiple_answers: true,
    });
    await page.getByLabel('Tea').check();
    await page.getByLabel('Milk').check();
    await chat.button('Vote').click();
    await chat.sees('chose [0,2]');
    assert.deepEqual(await results('Drinks?'), [
      'Tea\n100%\nYour vote · Ada',
      'Gin\n0%',
      'Milk\n100%\nYour vote · Ada',
    ]);
    await chat.button('Retract vote').click();
    await chat.sees('chose []');

    await api.sendPoll(account, 'Two and two?', ['4', '5'], {
      ...open,
      type: 'quiz',
      correct_option_ids: [0],
      explanation: 'Count them',
    });
    await chat.button('5').click();
    await chat.sees('Count them');
    assert.deepEqual(await results('Two and two?'), ['4\n0%\nCorrect', '5\n100%\nYour vote · Ada']);
    await screenshots(page, 'polls');
    await api.stopPoll(account, drinks.message_id);
    await chat.sees('Public poll · 0 votes · closed');
    assert.equal(await chat.button('Vote').count(), 0);
  });

  it('blocks and unblocks the bot, from a header that fits in 320 pixels', async () => {
    const { api, account, page, chat } = await openScene();
    await page.setViewportSize({ width: 320, height: 600 });
    await chat.more('Block bot');
    await chat.sees('shop is blocked.');
    await assert.rejects(api.sendMessage(account, 'Hello?'), { error_code: 403 });
    assert.equal(await chat.composer.count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    await chat.button('Unblock').click();
    await chat.composer.waitFor();
    await page.keyboard.type('back\n');
    await chat.bubble('back').waitFor();
  });
});
