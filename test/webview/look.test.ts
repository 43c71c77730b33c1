import assert from 'node:assert/strict';
import { join } from 'node:path';
import { openInBrowser } from '../support/browser.ts';
import { keepForSuite } from '../support/cleanup.ts';
import { audit, auditWithOverlays } from './audit.ts';
import { HEBREW, openShowcase } from './showcase.ts';

describe('the look of the chat', () => {
  let gateway;
  keepForSuite(async () => ({ gateway } = await openShowcase()));

  for (const [colorScheme, width] of [
    ['light', 320],
    ['dark', 1000],
  ]) {
    it(`passes axe-core and fits, in a ${colorScheme} browser ${width} pixels wide`, async () => {
      const { page, chat, bench } = await openInBrowser(gateway);
      const situation = `${colorScheme}-${width}`;
      const picture = (name) =>
        process.env.SCREENSHOTS &&
        page.screenshot({ path: join(process.env.SCREENSHOTS, `${situation}-${name}.png`) });
      await page.emulateMedia({ colorScheme });
      // Tall enough for every message, since axe-core measures the contrast only of what it can see.
      await page.setViewportSize({ width, height: 2200 });
      for (const [bot, last] of [
        ['desk', 'Shall we call you?'],
        ['shop', 'Which size would you like?'],
      ]) {
        await bench.openBot(bot);
        await chat.sees(last);
        await page.locator('img').first().waitFor();
        await picture(bot);
        await audit(page, `${situation}, ${bot}`);
      }
      await page.setViewportSize({ width, height: 700 });
      await auditWithOverlays(chat, situation, picture);
      await chat.button('Commands').click();
      await audit(page, `${situation}, commands`);
      await bench.press('New group…');
      await audit(page, `${situation}, new group`);
    });
  }

  it('draws an album as one bubble, whose items each have their own actions', async () => {
    const { page, chat } = await openInBrowser(gateway);
    const album = chat.bubble('New this week');
    await album.locator('img').nth(2).waitFor();
    await chat.act(album.locator('.item').last(), 'Reply');
    assert.equal(await page.locator('.subject p').textContent(), 'Replying to shop [photo]');
  });

  it('shows a send that WhatsApp took and never delivered as refused, with its call', async () => {
    const { page, chat, bench } = await openInBrowser(gateway);
    await bench.openBot('desk');
    await page.locator('.refused').getByText('131047').waitFor();
    await chat.button('Show the refused call').click();
    await page.getByRole('dialog').getByText('"body": "Too early"').waitFor();
  });

  it('hides a spoiler in a quote and above the composer', async () => {
    const { page, chat } = await openInBrowser(gateway);
    const masked = /Your code is ▒▒▒▒\./;
    assert.match(await chat.bubble('Two of those, please').getByRole('blockquote').textContent(), masked);
    await chat.act(chat.bubbles.nth(1), 'Reply');
    assert.match(await page.locator('.subject').textContent(), masked);
  });

  it('starts right-to-left text at the right of its bubble, with the time at the left', async () => {
    const { page, chat } = await openInBrowser(gateway);
    await page.setViewportSize({ width: 320, height: 700 });
    const bubble = chat.bubble(HEBREW);
    const [all, last] = await bubble
      .locator('.text')
      .evaluate((text) =>
        [text.getBoundingClientRect(), [...text.getClientRects()].at(-1)].map((box) => box.toJSON()),
      );
    assert.ok(last.top > all.top && last.left > all.left, 'its last line is a short one');
    assert.equal(Math.round(last.right), Math.round(all.right));
    const [box, time] = [await bubble.boundingBox(), await bubble.locator('time').boundingBox()];
    assert.ok(time.x < box.x + box.width / 2);
  });
});
