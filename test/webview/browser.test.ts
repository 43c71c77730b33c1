import assert from 'node:assert/strict';
import { join } from 'node:path';
import { newPage, openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { fixture, makeWorkspace } from '../support/workspace.ts';

describe('the chat in a browser', () => {
  let gateway, page, chat, bench;

  beforeEach(async () => {
    gateway = await serve(
      makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': fixture('grammy-echo.mjs') }),
    );
  });
  const open = async () => ({ page, chat, bench } = await openInBrowser(gateway));

  it('chats from the keyboard, keeps text as text, and picks users and threads', async () => {
    await gateway.call('startBot', { name: 'shop' });
    await open();
    assert.ok(!page.url().includes(gateway.address.token));
    const markup = '<img src=x onerror=alert(1)> <a href="javascript:alert(1)">x</a>';
    await page.keyboard.type(markup);
    await page.keyboard.press('Shift+Enter');
    await page.keyboard.type('שלום');
    await page.keyboard.press('Enter');
    await chat.showsLines([`${markup}\nשלום`, `echo: ${markup}\nשלום`]);
    assert.equal(await page.getByRole('log').locator('img, a').count(), 0);

    await bench.restart('shop');
    await chat.sees('shop restarted');
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, 'browser.png') });
    await bench.openUser('Lin');
    await chat.button('Send /start').click();
    await chat.showsLines(['/start', 'Welcome, Lin']);
    await page.reload();
    await chat.showsLines(['/start', 'Welcome, Lin']);
  });

  it('mints once on a double click of New chat, and keeps the old thread', async () => {
    await open();
    await chat.send('old');
    const oldId = await chat.threadId();
    const mintedBefore = gateway.events.filter(({ type }) => type === 'thread').length;
    await chat.button('New chat').dblclick();
    await chat.sees('No messages yet.');
    await page.keyboard.type('new\n');
    await gateway.waitFor(({ message }) => message?.text === 'new');
    assert.equal(gateway.events.filter(({ type }) => type === 'thread').length, mintedBefore + 1);
    assert.notEqual(await chat.threadId(), oldId);
    await bench.open('Ada', 'old');
    await chat.bubble('old').waitFor();
  });

  it('keeps what was typed while the gateway is down, and reconnects by itself', async () => {
    await open();
    await chat.send('before');
    await gateway.kill();
    await chat.sees('The gateway is not running.');
    // The page cannot know whether the data folder is still there.
    assert.doesNotMatch(await page.getByRole('alert').textContent(), /kept/);
    await chat.composer.fill('during');
    await chat.composer.press('Enter');
    await page.waitForFunction(() => document.querySelector('textarea').value === 'during');
    await serve(gateway.folder);
    await chat.sees('Gateway restarted');
    await chat.composer.press('Enter');
    await chat.showsLines(['before', 'Gateway restarted', 'during']);
  });

  it('says what is missing when opened without the token', async () => {
    page = await newPage();
    await page.goto(gateway.address.url);
    await page.getByRole('alert').getByText('token is missing or wrong').waitFor();
  });
});
