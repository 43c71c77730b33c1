import { chatUrlOf } from '../../gateway/api/client.ts';
import { newPage } from '../support/browser.ts';
import { serveLongThread } from '../webview/long-thread.ts';
import { interleave, mediansOf, report } from './measure.ts';

/** Runs in the page, and notes when the frame with the first messages has been painted. */
const STOPWATCH = `window.opened = new Promise((resolve) => {
  new MutationObserver((_, observer) => {
    if (!document.querySelector('article')) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  }).observe(document, { childList: true, subtree: true });
});`;

describe('the time to open a thread', () => {
  it('from the start of loading the page until its newest messages are painted', async () => {
    const page = await newPage();
    await page.addInitScript(STOPWATCH);

    /** A gateway each, so that the short thread does not pay for the long one. */
    async function opening(size) {
      const { gateway, ids } = await serveLongThread(size);
      return async () => {
        await page.goto('about:blank');
        await page.goto(chatUrlOf(gateway.address));
        const elapsed = await page.evaluate('opened');
        await page.locator(`[data-ids="${ids.at(-1)}"]`).waitFor();
        return elapsed;
      };
    }

    const contestants = { short: await opening(100), long: await opening(10_000) };
    const { short, long } = mediansOf(await interleave(contestants, { rounds: 15 }));
    report([
      ['100 messages', short, 'ms'],
      ['10,000 messages', long, 'ms'],
      ['10,000 against 100', long / short, '×', 1.5],
    ]);
  });
});
