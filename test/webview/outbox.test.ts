import assert from 'node:assert/strict';
import { openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { ADA, openPanel } from './panel.ts';
import { screenshots } from './scene.ts';

describe('text that is sent to a frozen gateway', () => {
  let gateway, page, chat, bench;
  beforeEach(async () => (gateway = await serve(makeWorkspace())));

  async function freezeAndType(opened) {
    ({ page, chat, bench } = await opened);
    await chat.send('before');
    gateway.run.child.kill('SIGSTOP');
    await page.keyboard.type('one\ntwo\n');
  }
  const pick = (name) => bench.openUser(name);
  const composerHolds = (text) =>
    page.waitForFunction((wanted) => document.querySelector('textarea').value === wanted, text);

  it('shows as waiting after a switch of user, and arrives in order', async () => {
    await freezeAndType(openInBrowser(gateway));
    await pick('Lin');
    await pick('Ada');
    await chat.composer.pressSequentially('three\n');
    const waiting = page.getByRole('status', { name: 'Waiting for the gateway' });
    await waiting.waitFor();
    assert.deepEqual(await waiting.locator('p').allTextContents(), ['one', 'two', 'three']);
    await screenshots(page, 'waiting');
    gateway.run.child.kill('SIGCONT');
    await chat.showsLines(['before', 'one', 'two', 'three']);
    await waiting.waitFor({ state: 'detached' });
    await composerHolds('');
  });

  it('is back in its own composer, in order, if the gateway dies after a switch of user', async () => {
    await freezeAndType(openInBrowser(gateway));
    await page.keyboard.type('unsent');
    await pick('Lin');
    await gateway.kill();
    await chat.sees('The gateway is not running.');
    assert.equal(await chat.composer.inputValue(), '');
    await pick('Ada');
    await composerHolds('one\ntwo\nunsent');
  });

  it('is in the chat or in the composer, and not in both, after the editor has discarded the page', async () => {
    const opening = ({ threadId }) => [{ type: 'open', target: ADA, threadId }];
    const panel = await openPanel(gateway, opening);
    await freezeAndType(panel);
    await panel.asked(({ input }) => input?.text === 'one');
    await page.goto('about:blank');
    gateway.run.child.kill('SIGCONT');
    await gateway.waitFor(({ message }) => message?.text === 'one');
    await page.goBack();
    await chat.showsLines(['before', 'one']);
    await composerHolds('two');
  });
});
