import { openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { interleave, median, report } from './measure.ts';

/** Runs in the page, and keeps the longest time for which it could not have answered the user. */
const STOPWATCH = `{
  let last = performance.now();
  window.longestMs = 0;
  window.stopwatch ??= setInterval(() => {
    longestMs = Math.max(longestMs, performance.now() - last);
    last = performance.now();
  });
}`;

describe('many messages at once', () => {
  it('the page’s processor time, and its longest stall, while a bot floods an open chat', async () => {
    const gateway = await serve(makeWorkspace());
    const callTelegram = await gateway.telegram();
    const { page, chat } = await openInBrowser(gateway);
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
    async function busyMs() {
      const { metrics } = await devtools.send('Performance.getMetrics');
      return 1000 * metrics.find(({ name }) => name === 'TaskDuration').value;
    }

    const flood = (count) => async () => {
      await chat.button('New chat').click();
      await chat.sees('No messages yet.');
      await chat.send('hi');
      const { account } = (await gateway.page(await chat.threadId())).thread;
      const send = (text) => callTelegram('sendMessage', { chat_id: account, text });
      await page.evaluate(STOPWATCH);
      const before = await busyMs();
      await Promise.all(Array.from({ length: count - 1 }, (_, index) => send(`note ${index}`)));
      const { result } = await send('last');
      await page.waitForSelector(`[data-ids="${result.message_id}"]`);
      return { busyMs: (await busyMs()) - before, stallMs: await page.evaluate('longestMs') };
    };

    const { few, many } = await interleave({ few: flood(200), many: flood(1000) }, { rounds: 5 });
    const [fewMs, manyMs] = [few, many].map((samples) => median(samples.map((sample) => sample.busyMs)));
    report([
      ['200 messages', fewMs, 'ms'],
      ['1,000 messages', manyMs, 'ms'],
      ['1,000 against 200', manyMs / fewMs, '×', 5],
      ['The longest stall in 1,000', median(many.map(({ stallMs }) => stallMs)), 'ms', 200],
    ]);
  });
});
