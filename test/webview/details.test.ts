import assert from 'node:assert/strict';
import { InputFile } from 'grammy';
import { openInBrowser } from '../support/browser.ts';
import { keepForSuite } from '../support/cleanup.ts';
import { serve } from '../support/gateway.ts';
import { makeHandlerWorkspace, makeWorkspace } from '../support/workspace.ts';
import { audit } from './audit.ts';
import { makePicture, screenshots, startBot } from './scene.ts';

const ONE_TIME = { keyboard: [['Yes']], one_time_keyboard: true };

/** Two clicks on one spot, with whatever the first leads to between them. */
async function doubleClick(page, control, between) {
  await control.click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

describe('the details of a chat', () => {
  let gateway, api;
  keepForSuite(async () => {
    gateway = await serve(makeWorkspace());
    ({ api } = await startBot(gateway, (bot) => {
      bot.hears('Yes', (ctx) => ctx.reply('Sure?', { reply_markup: ONE_TIME }));
    }));
  });

  async function openChat() {
    const id = await gateway.mint();
    const { page, chat } = await openInBrowser(gateway);
    await chat.send('hi');
    return { page, chat, id, account: (await gateway.page(id)).thread.account };
  }

  it('marks a lost send and a withheld reaction, and opens the one call behind each refusal', async () => {
    const { page, chat, id, account } = await openChat();
    for (const text of ['first', 'second'])
      await assert.rejects(api.sendMessage(account, text, { reply_parameters: { message_id: 999_999 } }));
    for (const kind of ['cut', 'lose-response']) {
      await gateway.call('addFault', { kind, method: 'send', count: 1, threadId: id });
      await assert.rejects(api.sendMessage(account, kind));
    }
    const refused = 'sendMessage was refused. Bad Request: message to be replied not found';
    await chat.showsLines([
      'hi',
      refused,
      refused,
      'sendMessage never arrived. The connection was cut',
      'lose-response',
    ]);
    await chat.act(chat.bubble('lose-response'), '👍');
    await chat.bubble('lose-response').getByText('Not shown to the bot').waitFor();
    await screenshots(page, 'marks');

    const dialog = page.getByRole('dialog');
    for (const [name, index, text] of [
      ['refused', 0, 'first'],
      ['refused', 1, 'second'],
      ['lost', 0, 'cut'],
    ]) {
      await chat.button(`Show the ${name} call`).nth(index).click();
      await dialog.getByText(`"text": "${text}"`).waitFor();
      assert.equal(await dialog.locator('details').count(), 1);
      await dialog.getByRole('button', { name: 'Close' }).click();
    }
  });

  it('draws spoilers, captions above, descriptions, long quotes and whole words on buttons', async () => {
    const { page, chat, account } = await openChat();
    const quote = '<blockquote expandable>one\ntwo\nthree\nfour\nfive</blockquote>';
    await api.sendMessage(account, `${quote}<blockquote expandable>short</blockquote>`, {
      parse_mode: 'HTML',
    });
    const look = { caption: 'The ending', has_spoiler: true, show_caption_above_media: true };
    await api.sendPhoto(account, new InputFile(makePicture(), 'a.png'), look);
    await api.sendPoll(account, 'Lunch?', ['Soup', 'Salad'], {
      description: 'Vote <b>today</b>',
      description_parse_mode: 'HTML',
    });
    const keys = (labels) => labels.split(' ').map((text) => ({ text, callback_data: 'x' }));
    const inline_keyboard = [keys('Mo Tu We Th Fr Sa Su'), keys('1 2 3 4 5 6 7')];
    await api.sendMessage(account, 'When?', { reply_markup: { inline_keyboard } });
    await api.sendMessage(account, 'Long', { reply_markup: { inline_keyboard: [keys('W'.repeat(60))] } });
    await chat.sees('Long');
    await page.locator('.poll strong').getByText('today').waitFor();
    await screenshots(page, 'details');

    const boxOf = (locator) => locator.boundingBox();
    const { width, height } = page.viewportSize();
    for (const size of [
      { width: 320, height },
      { width, height },
    ]) {
      await page.setViewportSize(size);
      const [monday, sunday, first] = await Promise.all(
        ['Mo', 'Su', '1'].map((name) => boxOf(chat.button(name))),
      );
      assert.deepEqual([monday.height, monday.y], [first.height, sunday.y]);
    }
    await audit(page, 'the details');
    assert.ok((await boxOf(page.getByText('The ending'))).y < (await boxOf(page.locator('.picture'))).y);
    const filter = () => page.locator('.picture img').evaluate((image) => getComputedStyle(image).filter);
    assert.match(await filter(), /blur/);
    await chat.button('Show spoiler').click();
    assert.equal(await filter(), 'none');
    const folded = await boxOf(page.locator('blockquote').first());
    await chat.button('Whole quote').click();
    assert.ok((await boxOf(page.locator('blockquote').first())).height > 1.4 * folded.height);
  });

  it('takes a double click on the opener or a one-time key as one', async () => {
    const id = await gateway.mint();
    const { page, chat } = await openInBrowser(gateway);
    await chat.button('Send /start').dblclick();
    await chat.send('Yes');
    await doubleClick(page, chat.button('Yes'), async () => {
      await chat.bubble('Sure?').nth(1).waitFor();
      await chat.button('Yes').waitFor();
    });
    await chat.send('end');
    assert.deepEqual(await gateway.texts(id), ['/start', 'Yes', 'Sure?', 'Yes', 'Sure?', 'end']);
  });

  it('shows the last of 1,000 messages that come at once, in order', async () => {
    const { page, chat, id, account } = await openChat();
    const callTelegram = await gateway.telegram();
    const send = (text) => callTelegram('sendMessage', { chat_id: account, text });
    await Promise.all(
      Array.from({ length: 10 }, async (_, lane) => {
        for (let index = 0; index < 100; index++) await send(`note ${lane} ${index}`);
      }),
    );
    await send('last');
    await page.getByRole('log').getByText('last', { exact: true }).waitFor();
    assert.deepEqual(await chat.lines(), (await gateway.texts(id)).slice(-300));
  });
});

describe('the Stop button', () => {
  it('ends one turn on a double click', async () => {
    const source = `export default (turn) => new Promise((resolve) => turn.signal.addEventListener('abort', resolve));`;
    const gateway = await serve(makeHandlerWorkspace(source));
    await gateway.call('startBot', { name: 'shop' });
    const { page, chat } = await openInBrowser(gateway);
    for (const text of ['one', 'two']) await chat.send(text);
    const stop = page.locator('.composer').getByRole('button', { name: 'Stop' });
    await doubleClick(page, stop, async () => {
      await gateway.waitFor(({ message }) => message?.text === 'two' && message.turn === 'running');
      await chat.sees('Stopped');
      await stop.waitFor();
    });
    // The chat's requests go one at a time, so a second stop would have come before this.
    await chat.send('three');
    const { messages } = await gateway.page(await chat.threadId());
    assert.deepEqual(
      messages.map(({ turn }) => turn),
      ['stopped', 'running', undefined],
    );
  });
});
