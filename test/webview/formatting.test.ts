import assert from 'node:assert/strict';
import { spanTree } from '../../webview/span-tree.ts';
import { openScene, screenshots } from './scene.ts';

const span = (type, offset, length, rest) => ({ type, offset, length, ...rest });

describe('formatted text in the chat', () => {
  it('shows every style, hides a spoiler until asked, and sends a command that is clicked', async () => {
    const { api, account, page, chat } = await openScene((bot) =>
      bot.command('help', (ctx) => ctx.reply('Helping')),
    );
    await api.sendMessage(
      account,
      '<b>bold <i>both</i></b> <u>under</u> <s>gone</s> <code>x = 1</code> <tg-spoiler>secret</tg-spoiler>\n' +
        '<pre><code class="language-js">let y;</code></pre><blockquote>wise <b>words</b></blockquote>' +
        '<a href="https://example.com/a">site</a> example.org:8080 ada@example.com @someone /help',
      { parse_mode: 'HTML' },
    );
    const text = chat.bubbles.last().locator('.text');
    await text.locator('pre').waitFor();
    const shown = (selector) => text.locator(selector).allTextContents();
    assert.deepEqual(
      await Promise.all(['strong em', 'u', 's', 'code', 'pre', 'blockquote strong', '.mention'].map(shown)),
      [['both'], ['under'], ['gone'], ['x = 1'], ['let y;'], ['words'], ['@someone']],
    );
    assert.deepEqual(await text.getByRole('link').evaluateAll((links) => links.map(({ href }) => href)), [
      'https://example.com/a',
      'http://example.org:8080/',
      'mailto:ada@example.com',
    ]);
    await screenshots(page, 'formatting');

    assert.equal(await text.getByText('secret').isVisible(), false);
    await chat.button('Show spoiler').press('Enter');
    await chat.sees('secret');
    await chat.button('/help').click();
    await chat.sees('Helping');
  });

  it('keeps overlapping styles, and makes no link of an address that would run something', async () => {
    const { gateway, id, chat } = await openScene();
    const links = [
      'javascript:alert(1)',
      ' JaVa\tScript:alert(1)',
      'command:workbench.action.quit',
      'tg://user?id=1',
    ];
    await gateway.call('sendMessage', {
      id,
      text: 'abcd command:x',
      spans: [
        span('bold', 0, 3),
        span('italic', 1, 3),
        span('url', 5, 9),
        ...links.map((url, offset) => span('text_link', offset, 1, { url })),
      ],
    });
    await chat.showsLines(['hi', 'abcd command:x']);
    const joined = async (selector) =>
      (await chat.bubbles.last().locator(`.text ${selector}`).allTextContents()).join('');
    assert.deepEqual(await Promise.all(['strong', 'em', 'a'].map(joined)), ['abc', 'bcd', 'd']);
  });

  it('marks the links and commands in the user’s own words, but not inside code', async () => {
    const { gateway, id, chat } = await openScene();
    await gateway.call('sendMessage', {
      id,
      text: '/code /help example.com a/b done.It',
      spans: [span('code', 0, 5)],
    });
    await chat.button('/help').waitFor();
    const text = chat.bubbles.last().locator('.text');
    assert.deepEqual(await text.locator('a, button').allTextContents(), ['/help', 'example.com']);
  });

  it('stays shallow and small however many spans overlap', () => {
    const count = 50_000;
    const types = ['bold', 'italic', 'spoiler', 'blockquote', 'url'];
    const spans = Array.from({ length: count }, (_, index) =>
      span(types[index % types.length], index, count),
    );
    const text = 'x'.repeat(2 * count);
    const flatten = (nodes) =>
      nodes.flatMap((node) => (node.children ? [node, ...flatten(node.children)] : [node]));
    const nodes = flatten(spanTree(text, spans));
    assert.equal(nodes.filter((node) => !node.children).join(''), text);
    assert.ok(nodes.length < count * (types.length + 1));
  });
});
