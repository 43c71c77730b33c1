import assert from 'node:assert/strict';
import { MAX_SHOWN } from '../../webview/message-window.ts';
import { openInBrowser } from '../support/browser.ts';
import { keepForSuite } from '../support/cleanup.ts';
import { serveLongThread } from './long-thread.ts';
import { ADA, openPanel } from './panel.ts';

const rowOf = (page, messageId) => page.locator(`[data-ids~="${messageId}"]`);
const topOf = async (page, messageId) => (await rowOf(page, messageId).boundingBox()).y;
const shownIds = (page) =>
  page.locator('[data-ids]').evaluateAll((rows) => rows.map((row) => Number(row.dataset.ids)));
const isOnScreen = (row) =>
  row.evaluate((element) => {
    const [box, view] = [element, element.closest('.timeline')].map((each) => each.getBoundingClientRect());
    return box.top >= view.top && box.bottom <= view.bottom;
  });

/** Scrolls to one end, and checks that the page which this loads moves nothing. */
async function scrollForMore(page, end) {
  const edge = await page.getByRole('log').evaluate((log, isUp) => {
    log.scrollTop = isUp ? 0 : log.scrollHeight;
    const row = [...log.querySelectorAll('[data-ids]')].at(isUp ? 1 : -1);
    return { id: row.dataset.ids, top: row.getBoundingClientRect().top };
  }, end === 'earlier');
  const beyond = `xpath=${end === 'earlier' ? 'preceding' : 'following'}-sibling::article`;
  await rowOf(page, edge.id).locator(beyond).nth(2).waitFor({ state: 'attached' });
  assert.ok(Math.abs((await topOf(page, edge.id)) - edge.top) <= 1, `message ${edge.id} moved`);
}

describe('a thread of 10,000 messages', () => {
  let gateway, id, ids;
  keepForSuite(async () => {
    ({ gateway, id, ids } = await serveLongThread(10_000));
  });
  const say = async (text, rest) => ids.push((await gateway.call('sendMessage', { id, text, ...rest })).id);
  const openAt = (messageId) =>
    openPanel(gateway, () => [
      { type: 'open', target: ADA, threadId: id },
      { type: 'reveal', threadId: id, messageId },
    ]);

  async function assertUnbroken(page) {
    const shown = await shownIds(page);
    const start = ids.indexOf(shown[0]);
    assert.deepEqual(shown, ids.slice(start, start + shown.length));
    assert.ok(shown.length <= MAX_SHOWN);
  }

  it('loads as it is scrolled either way, holds its place, and lets go of what is far off', async () => {
    const { page, chat } = await openInBrowser(gateway);
    await rowOf(page, ids.at(-1)).waitFor();
    for (let pages = 0; pages < 7; pages++) await scrollForMore(page, 'earlier');
    await assertUnbroken(page);
    assert.equal(await rowOf(page, ids.at(-1)).count(), 0);
    for (let pages = 0; pages < 2; pages++) await scrollForMore(page, 'later');
    await assertUnbroken(page);
    await chat.button('Go to the latest message').click();
    await chat.button('Go to the latest message').waitFor({ state: 'detached' });
    assert.ok(await isOnScreen(rowOf(page, ids.at(-1))));
  });

  it('stays put while messages arrive, and counts them as seen only once they are', async () => {
    const { page, chat, received, asked } = await openAt(ids.at(-40));
    const [read, wasLast] = [ids.at(-40), ids.at(-1)];
    await page.locator('.found').waitFor();
    const top = await topOf(page, read);
    await say('unseen');
    await chat.bubble('unseen').waitFor();
    assert.equal(await topOf(page, read), top);
    assert.ok(received.every(({ type, messageId }) => type !== 'seen' || messageId <= wasLast));
    await chat.button('Go to the latest message').click();
    assert.deepEqual(await asked(({ messageId }) => messageId === ids.at(-1)), {
      type: 'seen',
      threadId: id,
      messageId: ids.at(-1),
    });
  });

  it('reveals a message 9,000 back without reading those between, and keeps it through a resync', async () => {
    const wanted = ids[1000];
    const { page, post, received, asked } = await openAt(wanted);
    await rowOf(page, wanted).and(page.locator('.found:focus')).waitFor();
    assert.ok(await isOnScreen(rowOf(page, wanted)));
    await assertUnbroken(page);
    const read = received.filter(({ operation }) => operation === 'readMessages');
    assert.ok(read.reduce((sum, { input }) => sum + input.limit, 0) < 500);

    const top = await topOf(page, wanted);
    received.length = 0;
    await post({ type: 'event', event: { type: 'resync' } });
    await asked(({ operation }) => operation === 'listBots');
    assert.equal(await topOf(page, wanted), top);
  });

  it('replies to an old message, across a reload, and goes back to it from the quote', async () => {
    const { page, chat, post } = await openPanel(gateway, () => ({
      type: 'open',
      target: ADA,
      threadId: id,
    }));
    await chat.bubbles.first().waitFor();
    await post({ type: 'reveal', threadId: id, messageId: ids[0] });
    await chat.act(page.locator('.found'), 'Reply');
    await chat.sees('Replying to Ada');
    await page.reload();
    await chat.sees('Replying to Ada note 0');
    await chat.send('Long ago');
    const reply = (await gateway.page(id)).messages.at(-1);
    ids.push(reply.id);
    assert.equal(reply.replyTo, ids[0]);
    await chat.bubble('Long ago').getByRole('button', { name: 'Ada note 0' }).click();
    await rowOf(page, ids[0]).and(page.locator('.found')).waitFor();

    await chat.send('Back again');
    assert.ok(await isOnScreen(chat.bubble('Back again')));
    ids.push((await gateway.page(id)).messages.at(-1).id);
    await assertUnbroken(page);
  });

  it('says when a page cannot be loaded, and asks again only when told to', async () => {
    const { page, chat } = await openInBrowser(gateway);
    await rowOf(page, ids.at(-1)).waitFor();
    let requests = 0;
    await page.route(/offset_id=\d{3}/, (route) => route.fulfill({ status: 502, body: String(++requests) }));
    await page.getByRole('log').press('Home');
    await chat.sees('Earlier messages could not be loaded.');
    await page.getByRole('log').evaluate((log) => log.scrollBy(0, 5));
    const [first] = await shownIds(page);
    await page.unrouteAll({ behavior: 'wait' });
    assert.equal(requests, 1);
    await chat.button('Try again').click();
    await rowOf(page, ids[ids.indexOf(first) - 1]).waitFor({ state: 'attached' });
  });

  it('says when the message to reveal is gone', async () => {
    const { chat } = await openAt(ids.at(-1) + 1000);
    await chat.sees('That message is no longer in this thread.');
  });
});
