import assert from 'node:assert/strict';
import { InlineKeyboard, InputFile, Keyboard } from 'grammy';
import { openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { makeFolder } from '../support/workspace.ts';
import { openPanel } from './panel.ts';
import { makePicture, startBot } from './scene.ts';

const HTML = '"><img src=x onerror=alert(1) data-trap>';
const ADDRESSES = [
  'javascript:alert(1)',
  'command:workbench.action.quit',
  'data:text/html,x',
  'vscode://file/x',
];
const LINKS = '[a](command:workbench.action.quit) <a href="javascript:alert(1)" data-trap>b</a>';

async function assertInert(page) {
  assert.equal(
    await page.locator('body').locator('[data-trap], [onerror], img:not([src^="blob:"]), [href]').count(),
    0,
  );
}

describe('markup and addresses that would run something', () => {
  it('stay text in messages, names, buttons, file names, tooltips and calls', async () => {
    const config = { users: [{ key: 'ada', name: HTML }], bots: [{ name: 'shop', platforms: ['telegram'] }] };
    const gateway = await serve(makeFolder({ 'threadlab.json': config }));
    const { api } = await startBot(gateway, (bot) =>
      bot.on('callback_query', (ctx) => ctx.answerCallbackQuery({ text: HTML, show_alert: true })),
    );
    const group = { bot: 'shop', platform: 'telegram', title: HTML, users: ['ada'] };
    const { threadId: id } = await gateway.call('createGroup', group);
    const { account } = (await gateway.page(id)).thread;
    const spans = ADDRESSES.map((url, offset) => ({ type: 'text_link', offset, length: 1, url }));
    const said = await gateway.call('sendMessage', { id, text: `${HTML} ${LINKS}`, spans });
    await gateway.call('react', { id, messageId: said.id, emoji: '👍' });
    await gateway.call('sendFile', {
      id,
      name: HTML,
      base64: makePicture().toString('base64'),
      replyTo: said.id,
    });
    await gateway.call('sendFile', { id, name: ADDRESSES[1], base64: 'eA==' });
    await api.sendDocument(account, new InputFile(Buffer.from('x'), '<img src=x data-trap>'));
    await api.sendPoll(account, HTML, [HTML, LINKS]);
    await api.sendMessage(account, 'x', {
      entities: [{ type: 'pre', offset: 0, length: 1, language: HTML }],
      reply_markup: new Keyboard().text(HTML).placeholder(HTML),
    });
    await api.sendMessage(account, 'Press', { reply_markup: new InlineKeyboard().text(LINKS, HTML) });
    await assert.rejects(api.sendMessage(account, HTML, { parse_mode: 'HTML' }));

    const { page, chat, bench } = await openInBrowser(gateway);
    await bench.openGroup(HTML);
    await chat.sees('sendMessage was refused.');
    await page.getByAltText(HTML).waitFor();
    assert.equal(await page.getByRole('heading').getAttribute('title'), HTML);
    assert.equal(await page.locator('.reactions > span').getAttribute('title'), HTML);
    assert.ok((await chat.lines()).includes(said.text));
    await assertInert(page);

    await chat.bubble('Press').getByTitle(HTML).click();
    await page.getByRole('alertdialog').getByText(HTML).waitFor();
    await assertInert(page);
    await chat.button('OK').click();
    await chat.act(chat.bubble('Press'), 'Show calls');
    await page.getByRole('dialog').getByText('sendMessage').click();
    await page.getByRole('dialog').getByText('data-trap').waitFor();
    await assertInert(page);

    await chat.button('Close').click();
    await bench.inspector.getByText('sendMessage').first().click();
    await bench.inspector.locator('pre').getByText('data-trap').waitFor();
    await chat.button('Search history').click();
    await page.keyboard.type('data-trap');
    await page.getByRole('listbox').getByText(HTML).first().waitFor();
    await assertInert(page);
    await page.keyboard.press('Escape');
    await bench.open(HTML, 'Transcript');
    await page.getByRole('listitem').getByText(said.text).waitFor();
    await assertInert(page);

    // Telegram refuses such buttons, so they reach the page only from another platform or in a recording.
    const buttons = [ADDRESSES.map((url) => ({ text: url, url }))];
    const threads = [{ label: HTML, messages: [{ ...said, forwardedFrom: HTML, buttons }], markers: [] }];
    const recording = { title: HTML, note: LINKS, platform: 'whatsapp-cloud', threads };
    const panel = await openPanel(gateway, () => ({ type: 'recording', recording }));
    await panel.chat.sees(ADDRESSES.at(-1));
    assert.deepEqual(await panel.page.getByRole('heading').allTextContents(), [HTML, HTML]);
    await assertInert(panel.page);
  });
});
