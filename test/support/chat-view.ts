import assert from 'node:assert/strict';

const LINES = '.bubble .text, .marker, .service';

/** The chat, in a page, in one of its panes or in a webview's frame, driven as a user would. */
export function chatView(root) {
  const view = {
    root,
    composer: root.getByRole('textbox', { name: 'Message' }),
    bubbles: root.getByRole('article'),
    button: (name) => root.getByRole('button', { name, exact: true }),
    bubble: (text) => view.bubbles.filter({ has: (root.page?.() ?? root).getByText(text, { exact: true }) }),
    sees: (text) => root.locator('.chat').getByText(text).last().waitFor(),
    threadId: () => root.locator('.chat').getAttribute('data-thread'),
    async send(text) {
      await view.composer.click();
      await view.composer.fill(text);
      await view.composer.press('Enter');
      await view.bubble(text).last().waitFor();
    },
    /** Picks from the header's menu. */
    async more(name) {
      await view.button('More').click();
      await root.getByRole('menuitem', { name, exact: true }).click();
    },
    async breakThings(name) {
      await view.button('Break things').click();
      await root.getByRole('menuitem', { name, exact: true }).click();
    },
    /** Picks from a message's menu. */
    async act(bubble, name) {
      await bubble.getByRole('button', { name: 'Actions' }).click();
      await root.getByRole('menu').getByText(name, { exact: true }).click();
    },
    /** The messages and markers, top to bottom. */
    lines: () => root.locator(LINES).allTextContents(),
    async showsLines(expected) {
      await root
        .locator(LINES)
        .nth(expected.length - 1)
        .waitFor({ state: 'attached' });
      assert.deepEqual(await view.lines(), expected);
    },
  };
  return view;
}
