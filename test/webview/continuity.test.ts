import assert from 'node:assert/strict';
import { openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { makeHandlerWorkspace } from '../support/workspace.ts';

const BOT =
  "export default (turn) => turn.message.text === 'think' ? new Promise(() => {}) : turn.reply('ok');";

describe('the chat keeps its thread', () => {
  let gateway, page, chat, bench;
  beforeEach(async () => {
    gateway = await serve(makeHandlerWorkspace(BOT));
    await gateway.call('startBot', { name: 'shop' });
    ({ page, chat, bench } = await openInBrowser(gateway));
    await chat.send('first');
    await chat.showsLines(['first', 'ok']);
  });

  it('for each platform and user, though a newer thread exists', async () => {
    await gateway.ask(await gateway.mint(), 'newer');
    await bench.press('WhatsApp');
    await chat.sees('No messages yet.');
    await bench.press('Telegram');
    await chat.showsLines(['first', 'ok']);
  });

  it('through a failed check, and says that earlier messages could not be loaded', async () => {
    const id = await chat.threadId();
    await page.route(`**/api/threads/${id}?*`, (route) =>
      route.fulfill({ status: 502, body: 'Bad Gateway' }),
    );
    await page.reload();
    await chat.sees('Earlier messages could not be loaded.');
    await chat.send('second');
    assert.equal(await chat.threadId(), id);
    await page.unrouteAll();
    await chat.button('Try again').click();
    await chat.showsLines(['first', 'ok', 'second', 'ok']);
    assert.equal(await page.getByRole('alert').count(), 0);
  });

  it('unless it has vanished: then it silently takes a fresh one', async () => {
    const id = await chat.threadId();
    await page.goto('about:blank');
    await gateway.call('eraseUser', { key: 'ada' });
    await page.goBack();
    await chat.sees('No messages yet.');
    assert.notEqual(await chat.threadId(), id);
    assert.equal(await page.getByRole('alert').count(), 0);
  });

  it('and clears it only once that is confirmed', async () => {
    await chat.more('Clear…');
    await page.keyboard.press('Enter');
    await chat.button('Reset').click();
    await chat.showsLines(['first', 'ok', 'Session reset']);
    await chat.more('Clear…');
    await chat.button('Delete').click();
    await chat.sees('No messages yet.');
    await chat.showsLines(['History cleared', 'Session reset']);
  });

  it('and stops a turn with the button', async () => {
    await chat.send('think');
    await chat.button('Stop').click();
    await chat.bubble('think').getByText('Stopped').waitFor();
    await chat.showsLines(['first', 'ok', 'think']);
  });
});
