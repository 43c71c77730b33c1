import assert from 'node:assert/strict';
import { makePicture, openScene, screenshots } from './scene.ts';

const picture = (name) => ({ name, mimeType: 'image/png', buffer: makePicture() });

async function choose(page, open, files) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), open()]);
  await chooser.setFiles(files);
}

describe('what a user can send from the chat', () => {
  it('sends albums, files, marks, polls, dice and forwards, and opens deep links', async () => {
    const { page, chat, api, account } = await openScene((bot) => {
      bot.command('start', (ctx) => ctx.reply(`came by ${ctx.match}`));
      bot.on(':forward_origin', (ctx) => ctx.reply(`a forward from a ${ctx.msg.forward_origin.type}`));
      bot.on(':photo', (ctx) => ctx.reply(ctx.msg.media_group_id ? 'part of an album' : 'a photo'));
      bot.on(':animation', (ctx) => ctx.reply('a GIF'));
      bot.on(':document', (ctx) => ctx.reply(`a file, ${ctx.msg.document.mime_type}`));
      bot.on(':poll', (ctx) => ctx.reply(`a poll of ${ctx.msg.poll.options.length}`));
      bot.on(':dice', (ctx) => ctx.reply(`threw ${ctx.msg.dice.emoji}`));
      bot.on('::bold', (ctx) => ctx.reply(`bold ${ctx.entities('bold')[0].text}`));
    });
    async function other(name) {
      await chat.button('Send something else').click();
      await page.getByRole('menuitem', { name }).click();
    }
    const submit = (name) => page.getByRole('dialog').getByRole('button', { name }).click();
    const attach = () => chat.button('Attach a file').click();

    await choose(page, attach, [picture('a.png'), picture('b.png')]);
    await page.getByRole('group', { name: 'Album of 2' }).waitFor();
    await chat.sees('part of an album');
    await choose(page, attach, { name: 'a.gif', mimeType: 'image/gif', buffer: Buffer.from('GIF89a') });
    await chat.sees('a GIF');
    await choose(page, () => other('as a file'), picture('c.png'));
    await chat.sees('a file, image/png');
    await chat.composer.fill('a **big** cat');
    await chat.composer.press('Enter');
    await chat.sees('bold big');
    await other('🎯');
    await chat.sees('threw 🎯');
    await other('Poll…');
    await page.getByLabel('Question').fill('Tea?');
    await page.getByLabel('Options').fill('yes\nno\n');
    await screenshots(page, 'new-poll');
    await submit('Send');
    await chat.sees('a poll of 2');
    await chat.act(chat.bubble('a GIF'), 'Forward…');
    await submit('Forward');
    await chat.sees('a forward from a user');
    await other('Forward from someone…');
    await page.getByRole('textbox', { name: 'From' }).fill('Bo');
    await page.getByLabel('What they wrote').fill('psst');
    await submit('Send');
    await chat.sees('a forward from a hidden_user');
    const inline_keyboard = [[{ text: 'Begin', url: 'https://t.me/shop_bot?start=ad' }]];
    await api.sendMessage(account, 'Welcome', { reply_markup: { inline_keyboard } });
    await chat.button('Begin').click();
    await chat.sees('came by ad');
    await chat.button('Send something else').click();
    await screenshots(page, 'send-menu');
  });

  it('stops a draft, and answers for a business account', async () => {
    const { page, chat, bench, api, account } = await openScene((bot) => {
      bot.on('stopped_message_generation', (ctx) =>
        ctx.api.sendRichMessage(account, { markdown: '# Stopped\n\n- **one**\n- two\n\n> Enough' }),
      );
      bot.on('business_message:text', (ctx) =>
        ctx.api.sendChecklist(ctx.businessConnectionId, ctx.chatId, {
          title: 'Your order',
          tasks: [{ id: 1, text: 'Pay' }],
          others_can_mark_tasks_as_done: true,
        }),
      );
    });
    await api.sendMessageDraft(Number(account), 1, 'Let me think', { can_stop: true });
    await chat.button('Stop').click();
    await chat.sees('Stopped');
    await chat.more('Business account…');
    await page.getByLabel('Customer').selectOption('lin');
    await screenshots(page, 'business-dialog');
    await chat.button('Save').click();
    await bench.openGroup('Lin with Ada');
    await chat.sees('a business chat');
    await chat.send('One tea');
    await page.getByRole('checkbox', { name: 'Pay' }).click();
    await chat.sees('Lin marked “Pay” as done');
    assert.ok(await page.getByRole('checkbox', { name: 'Pay' }).isChecked());
    await screenshots(page, 'business-chat');
  });
});
