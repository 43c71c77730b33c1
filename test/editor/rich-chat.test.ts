import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { InlineKeyboard, InputFile } from 'grammy';
import { keepForSuite, onCleanup, skipAfterFailure } from '../support/cleanup.ts';
import { serve } from '../support/gateway.ts';
import { isRunning } from '../support/processes.ts';
import { makeWorkspace, ROOT } from '../support/workspace.ts';
import { decodedWidth, makePicture, startBot } from '../webview/scene.ts';
import { makeProfile, openEditor } from './editor.ts';

describe('the editor, on a gateway that was already serving the folder', () => {
  skipAfterFailure();
  const HOSTILE = '$(bug) [x](command:workbench.action.quit)';
  let site, gateway, api, editor, page, chat;

  keepForSuite(async () => {
    site = createServer();
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onCleanup(() => void site.close());
    gateway = await serve(
      makeWorkspace({ telegram: { miniApp: `http://127.0.0.1:${site.address().port}` } }),
    );
    ({ api } = await startBot(gateway, (bot) => {
      bot.command('start', async (ctx) => {
        await ctx.replyWithDocument(new InputFile(Buffer.from('tea,2'), 'prices.csv'));
        await ctx.replyWithPhoto(new InputFile(makePicture()), {
          caption:
            '<b>The sky</b>, <code>240×140</code>, <tg-spoiler>sold</tg-spoiler>\n<blockquote>Painted today</blockquote>',
          parse_mode: 'HTML',
          reply_markup: new InlineKeyboard().text('Buy').url('Gallery', 'https://example.com/'),
        });
      });
      bot.on('pre_checkout_query', (ctx) => ctx.answerPreCheckoutQuery(true));
      bot.callbackQuery('Buy', (ctx) => ctx.answerCallbackQuery('It is yours'));
      bot.chatType('private').on('message:text', (ctx) => ctx.reply(`echo: ${ctx.message.text}`));
    }));
    await gateway.say(await gateway.mint(), '/start');
    await gateway.ask(await gateway.mint('lin'), HOSTILE);
    editor = await openEditor(await makeProfile(), gateway.folder);
    ({ page, chat } = editor);
    await editor.showView();
  });

  it('joins it, and chats through it', async () => {
    await editor.click(editor.row(`echo: ${HOSTILE}`), editor.tab('Lin · shop'));
    await chat.send('from the editor');
    await gateway.waitFor(({ message }) => message?.text === 'echo: from the editor');
  });

  it('shows a timed poll as closed once its time is up', async () => {
    const { account } = (await gateway.page(await chat.threadId())).thread;
    await api.sendPoll(account, 'Lunch?', ['Soup', 'Salad'], { open_period: 60 });
    await chat.button('Soup').click();
    await chat.sees('Your vote');
    await gateway.call('advanceClock', { by: '2m' });
    await chat.sees('1 vote · closed');
    assert.equal(await chat.root.getByRole('group', { name: 'Lunch?' }).getByRole('button').count(), 0);
    await editor.screenshot('poll-closed');
  });

  it('keeps text that waits for a frozen gateway through a switch of user', async () => {
    const waiting = chat.root.getByRole('status', { name: 'Waiting for the gateway' });
    await chat.composer.click();
    gateway.run.child.kill('SIGSTOP');
    onCleanup(() => gateway.run.child.kill('SIGCONT'));
    await page.keyboard.type('one\ntwo\n');
    await waiting.getByText('two').waitFor();
    await editor.screenshot('waiting');
    await editor.click(editor.row('[photo] The sky'), editor.tab('Ada · shop'));
    await chat.sees('Telegram, as ada');
    await waiting.waitFor();
    assert.equal(await waiting.locator('p').count(), 0);
    await editor.screenshot('waiting-other-user');
    await editor.tab('Lin · shop').click();
    await waiting.getByText('two').waitFor();
    await editor.screenshot('waiting-after-switch');
    gateway.run.child.kill('SIGCONT');
    await chat.sees('echo: one');
    await waiting.waitFor({ state: 'detached' });
    await editor.screenshot('waiting-over');
    assert.equal(await chat.composer.inputValue(), 'two');
    await editor.run('View: Close All Editors');
  });

  it('shows a photo and a button’s toast, saves and sends files, and opens a new group in its own tab', async () => {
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
    await chat.root.getByLabel('Speak as').selectOption('Ada');
    await chat.root.getByLabel('Send as').selectOption('Book club');
    await editor.screenshot('group');
    assert.equal(readFileSync(join(gateway.folder, 'prices.csv'), 'utf8'), 'tea,2');
  });

  it('sends a poll, and forwards it', async () => {
    await gateway.ask(await gateway.mint('lin'), 'A question');
    await editor.run('View: Close All Editors');
    await editor.click(editor.row('echo: A question'), editor.tab('Lin · shop'));
    await chat.button('Send something else').click();
    await editor.screenshot('send-menu');
    await chat.root.getByRole('menuitem', { name: 'Poll…' }).click();
    await chat.root.getByLabel('Question', { exact: true }).fill('Tea?');
    await chat.root.getByLabel('Options').fill('yes\nno');
    await editor.screenshot('new-poll');
    await chat.root.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
    await chat.act(chat.bubble('Tea?'), 'Forward…');
    await chat.button('Forward').click();
    await chat.sees('Forwarded from');
  });

  it('opens a Mini App, which pays an invoice', async () => {
    const link = await api.createInvoiceLink('Tea', 'A pot', 'tea', '', 'XTR', [{ label: 'Tea', amount: 5 }]);
    const sdk = readFileSync(join(ROOT, 'node_modules/@twa-dev/sdk/src/telegram-web-apps.js'));
    const html = `<!doctype html><script>${sdk}</script><body style="color: var(--tg-theme-text-color)"><script>
      const app = Telegram.WebApp;
      const show = (text) => (document.body.textContent = text);
      show('Hello ' + app.initDataUnsafe.user.first_name);
      app.MainButton.setText('Order').show().onClick(() => app.openInvoice('${link}', show));
    </script>`;
    site.on('request', (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(html));
    const threadId = await gateway.mint('lin');
    await gateway.ask(threadId, 'The shop, please');
    const markup = { reply_markup: new InlineKeyboard().webApp('Shop', 'https://shop.example.com') };
    await api.sendMessage((await gateway.page(threadId)).thread.account, 'Our shop', markup);
    await editor.run('View: Close All Editors');
    await editor.click(editor.row('Our shop'), editor.tab('Lin · shop'));
    await chat.button('Shop').click();
    const app = chat.root.frameLocator('iframe');
    await app.getByText('Hello Lin').waitFor();
    await chat.button('Order').click();
    await chat.button('Pay').waitFor();
    await editor.screenshot('payment');
    await chat.button('Pay').click();
    await app.getByText('paid').waitFor();
    await editor.screenshot('mini-app');
  });

  it('leaves it running when closed', async () => {
    await editor.close();
    assert.ok(isRunning(gateway.run.child.pid));
  });
});
