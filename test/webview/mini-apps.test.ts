import assert from 'node:assert/strict';
import { openInBrowser } from '../support/browser.ts';
import { keepForSuite } from '../support/cleanup.ts';
import { serve } from '../support/gateway.ts';
import { BOT_SECRET, fixture, makeWorkspace, readAll } from '../support/workspace.ts';
import { screenshots } from './scene.ts';

describe('Mini Apps in the chat, from a bot with a hard-coded token', () => {
  let gateway, page, chat, app;
  keepForSuite(async () => {
    gateway = await serve(
      makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': fixture('grammy-mini-app.mjs') }),
    );
    await gateway.call('startBot', { name: 'shop' });
  });
  beforeEach(async () => {
    await gateway.mint();
    ({ page, chat } = await openInBrowser(gateway));
    app = page.frameLocator('iframe');
  });
  const isClosed = () => page.getByRole('region', { name: 'Mini App' }).waitFor({ state: 'detached' });
  async function openShop() {
    await chat.send('/shop');
    await chat.button('Open').click();
    await app.getByText('Hello Ada').waitFor();
  }

  it('runs Telegram’s script: buttons, a popup, an invoice, sharing and the answer to its query', async () => {
    await openShop();
    await chat.button('Back').click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'OK' }).click();
    await app.getByText('Sure: true').waitFor();
    await screenshots(page, 'mini-app');

    await chat.button('Buy').click();
    await chat.button('Cancel').click();
    await app.getByText('cancelled').waitFor();
    await chat.button('Buy').click();
    await chat.button('Pay').click();
    await app.getByText('paid').waitFor();
    await chat.bubble('Paid').waitFor();

    await chat.button('Settings').click();
    await chat.button('Share').click();
    await app.getByText('Shared: true').waitFor();
    await chat.sees('Ada shared with a friend: Try this tea');

    await chat.button('Order').click();
    await chat.sees('Ordered: Tea for Ada');
    await isClosed();
    assert.ok(!JSON.stringify(readAll(`${gateway.folder}/.threadlab`)).includes(BOT_SECRET));
  });

  it('sends data from a key, which gets no initData', async () => {
    await chat.send('/form');
    await chat.button('Fill in').click();
    await app.getByText('Hello stranger').waitFor();
    await chat.button('Order').click();
    await chat.sees('Fill in: two teas');
    await isClosed();
  });

  it('runs tma.js from the menu button, though that posts only to web.telegram.org', async () => {
    await chat.button('Catalogue').click();
    await app.getByText('Ada on tma.js').waitFor();
    await chat.button('Order').click();
    await chat.sees('Ordered: Tea for Ada');
  });

  it('gives the page neither the gateway’s token nor more than the protocol', async () => {
    await openShop();
    const frame = page.frames()[1];
    const seen = await frame.evaluate(async (gatewayUrl) => {
      const reads = await Promise.allSettled([
        Promise.resolve().then(() => top.sessionStorage.token),
        fetch(`${gatewayUrl}/api/bots`),
      ]);
      return {
        own: JSON.stringify([
          location.href,
          document.referrer,
          document.cookie,
          { ...sessionStorage },
          { ...localStorage },
        ]),
        errors: reads.map(({ reason }) => reason?.name),
      };
    }, gateway.address.url);
    assert.ok(!seen.own.includes(gateway.address.token));
    assert.deepEqual(seen.errors, ['SecurityError', 'TypeError']);

    await frame.evaluate(() => {
      top.postMessage({ type: 'call', id: 1, operation: 'sendMessage', input: { text: 'forged' } }, '*');
      for (const [eventType, eventData] of [
        ['web_app_setup_main_button', { is_visible: true, text: '<img src=x>', color: 'url(/x)' }],
        ['web_app_data_send', { data: 'forged' }],
        ['web_app_open_scan_qr_popup'],
      ])
        top.postMessage(JSON.stringify({ eventType, eventData }), '*');
    });
    await chat.sees('web_app_open_scan_qr_popup is not simulated.');
    await chat.sees('Telegram ignores sendData');
    await chat.button('<img src=x>').waitFor();
    assert.deepEqual(await gateway.texts(await chat.threadId()), ['/shop', 'Our shop']);
  });
});
