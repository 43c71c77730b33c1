import { EventEmitter, once } from 'node:events';
import { followEvents } from '../../gateway/api/client.ts';
import { problemOf } from '../../gateway/core/errors.ts';
import { ToExtension } from '../../webview/panel-messages.ts';
import { newPage } from '../support/browser.ts';
import { chatView } from '../support/chat-view.ts';
import { onCleanup } from '../support/cleanup.ts';

export const ADA = { bot: 'shop', platform: 'telegram', user: 'ada' };

/**
 * The chat as the editor's panel runs it, with the test in the extension's place.
 * `opening` is given the panel's saved state each time that the page is ready, and says what to post to it.
 */
export async function openPanel(gateway, opening) {
  const page = await newPage();
  const [received, arrivals] = [[], new EventEmitter()];
  let posting = Promise.resolve();
  // As in the editor, what is posted to a page that is going away is lost.
  const post = (message) =>
    (posting = posting.then(() => page.evaluate((data) => postMessage(data), message).catch(() => {})));

  await page.exposeFunction('toExtension', async (raw, state) => {
    const message = ToExtension.parse(raw);
    received.push(message);
    arrivals.emit('message');
    if (message.type === 'ready') [opening(state)].flat().forEach(post);
    if (message.type !== 'call') return;
    const answer = await gateway.call(message.operation, message.input).then(
      (output) => ({ output }),
      (error) => ({ problem: problemOf(error) }),
    );
    post({ type: 'answer', id: message.id, ...answer });
  });
  await page.addInitScript(`{
    const getState = () => JSON.parse(sessionStorage.state ?? '{}');
    window.acquireVsCodeApi = () => ({
      getState,
      setState: (state) => (sessionStorage.state = JSON.stringify(state)),
      postMessage: (message) => toExtension(message, getState()),
    });
  }`);
  onCleanup(followEvents(gateway.address, (event) => post({ type: 'event', event })));
  await page.goto(gateway.address.url);

  async function asked(test) {
    while (!received.some(test)) await once(arrivals, 'message', { signal: AbortSignal.timeout(15_000) });
    return received.find(test);
  }
  return { page, chat: chatView(page), post, received, asked };
}
