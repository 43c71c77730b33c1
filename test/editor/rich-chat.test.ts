import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InlineKeyboard, InputFile } from 'grammy';
import { serve } from '../support/gateway.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { decodedWidth, makePicture, startBot } from '../webview/scene.ts';
import { makeProfile, openEditor } from './editor.ts';

describe('the editor, beyond text', () => {
  it('shows a photo and a button’s toast, saves and sends files, and opens a new group in its own tab', async () => {
    const gateway = await serve(makeWorkspace());
    await startBot(gateway, (bot) => {
      bot.command('start', async (ctx) => {
        await ctx.replyWithDocument(new InputFile(Buffer.from('tea,2'), 'prices.csv'));
        await ctx.replyWithPhoto(new InputFile(makePicture()), {
          caption:
            '<b>The sky</b>, <code>240×140</code>, <tg-spoiler>sold</tg-spoiler>\n<blockquote>Painted today</blockquote>',
          parse_mode: 'HTML',
          reply_markup: new InlineKeyboard().text('Buy').url('Gallery', 'https://example.com/'),
        });
      });
      bot.callbackQuery('Buy', (ctx) => ctx.answerCallbackQuery('It is yours'));
    });
    await gateway.say(await gateway.mint(), '/start');
    const editor = await openEditor(await makeProfile(), gateway.folder);
    const { page, chat } = editor;
    await editor.showView();
    await editor.click(editor.row('[photo] The sky, 240×140, ▒▒▒▒ Painted today'), editor.tab('Ada · shop'));
    assert.equal(await decodedWidth(chat.bubbles.locator('img')), 240);
    await chat.button('Buy').click();
    await chat.root.getByRole('status').getByText('It is yours').waitFor();
    await editor.screenshot('photo-and-toast');

    await chat.button('Save prices.csv').click();
    await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();

    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      chat.button('Attach a file').click(),
    ]);
    await chooser.setFiles({ name: 'mine.png', mimeType: 'image/png', buffer: makePicture(64, 64) });
    assert.equal(await decodedWidth(chat.root.getByAltText('mine.png')), 64);

    await editor.run('Threadlab: New Group');
    await page.getByText('The group’s title').waitFor();
    await page.keyboard.type('Book club\n');
    await page.getByPlaceholder('Who is in it?').press('Enter');
    await editor.pick('Supergroup');
    await editor.pick('Administrator');
    await page.getByRole('tab', { name: 'Book club · shop' }).waitFor();
    await page.getByRole('tab', { name: 'Ada · shop' }).waitFor();
    await chat.root.getByLabel('Speak as').selectOption('Lin');
    await chat.send('Hello all');
    await editor.row(/^Book club.*Hello all/).waitFor();
    await editor.row(/^Groups/).waitFor();
    await editor.row(/^Ada1 thread/).waitFor();
    await editor.screenshot('group');
    assert.equal(readFileSync(join(gateway.folder, 'prices.csv'), 'utf8'), 'tea,2');
  });
});
