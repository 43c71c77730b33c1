import assert from 'node:assert/strict';
import axe from 'axe-core';

/** Runs axe-core on the document that holds the chat, and checks that nothing in it sticks out sideways. `isStrict` allows no minor fault either. */
export async function audit(root, situation, { isStrict = false } = {}) {
  const body = root.locator('body');
  await body.evaluate((_, source) => void (window.axe ?? window.eval(source)), axe.source);
  const { violations, passes } = await body.evaluate(() => window.axe.run(document, { iframes: false }));
  const serious = violations
    .filter(({ impact }) => isStrict || impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  assert.deepEqual(serious, [], `${situation}\n${serious.join('\n')}`);
  assert.ok(
    passes.some(({ id }) => id === 'color-contrast'),
    `${situation}: no contrast was measured`,
  );

  const overflowing = await body.evaluate(() =>
    [...document.querySelectorAll('html, header, .timeline, dialog, .composer, .keys, .body')]
      .filter((box) => box.scrollWidth > box.clientWidth + 1)
      .map((box) => box.outerHTML.slice(0, 200)),
  );
  assert.deepEqual(overflowing, [], `${situation}\n${overflowing.join('\n')}`);
}

/** Audits a chat as it is, and with each of its menus and dialogs open. `onAudited` can take a picture. */
export async function auditWithOverlays(chat, situation, onAudited = () => {}) {
  const { root } = chat;
  const last = chat.bubbles.last();
  const overlays = {
    'message-menu': [() => last.press('Enter'), 'menu'],
    'more-menu': [() => chat.button('More').click(), 'menu'],
    'fault-dialog': [() => chat.breakThings('Inject a fault…'), 'dialog'],
    'time-dialog': [() => chat.breakThings('Advance time…'), 'dialog'],
    'clear-dialog': [() => chat.more('Clear…'), 'dialog'],
  };
  for (const [name, [open, role]] of Object.entries(overlays)) {
    await open();
    await root.getByRole(role).locator(':focus').waitFor();
    await audit(root, `${situation}, ${name}`);
    await onAudited(name);
    await root.locator(':focus').press('Escape');
    await root.getByRole(role).waitFor({ state: 'hidden' });
  }
}
