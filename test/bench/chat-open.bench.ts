import { chatUrlOf } from '../../gateway/api/client.ts';
import { newPage } from '../support/browser.ts';
import { serveLongThread } from '../webview/long-thread.ts';

const SIZES = [100, 10_000];
const ROUNDS = 15;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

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
    // A gateway each, so that the short thread does not pay for the long one.
    const runs = [];
    for (const size of SIZES) {
      const { gateway, ids } = await serveLongThread(size);
      runs.push({ size, url: chatUrlOf(gateway.address), lastId: ids.at(-1), times: [] });
    }
    const page = await newPage();
    await page.addInitScript(STOPWATCH);
    // Interleaved, so that a change in the machine's load weighs on both. The first round only warms up.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const { url, lastId, times } of round % 2 ? runs : runs.toReversed()) {
        await page.goto('about:blank');
        await page.goto(url);
        const elapsed = await page.evaluate('opened');
        await page.locator(`[data-ids="${lastId}"]`).waitFor();
        if (round > 0) times.push(elapsed);
      }
    }

    const rowOf = ({ size, times }) => [
      `${size} messages`,
      { ms: Math.round(median(times)), ratio: Number((median(times) / median(runs[0].times)).toFixed(2)) },
    ];
    console.table(Object.fromEntries(runs.map(rowOf)));
  });
});
