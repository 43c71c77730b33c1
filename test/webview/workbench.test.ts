import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { chatUrlOf } from '../../gateway/api/client.ts';
import { newPage, openInBrowser } from '../support/browser.ts';
import { chatView } from '../support/chat-view.ts';
import { keepForSuite } from '../support/cleanup.ts';
import { refusal, serve } from '../support/gateway.ts';
import { listening } from '../support/processes.ts';
import { exampleFile, fixture, makeProject } from '../support/workspace.ts';
import { audit } from './audit.ts';

const BESIDE = { modifiers: ['ControlOrMeta'] };

async function downloadOf(page, action) {
  const [download] = await Promise.all([page.waitForEvent('download'), action()]);
  return { name: download.suggestedFilename(), text: await readText(await download.createReadStream()) };
}

describe('the workbench, on the demo', () => {
  let gateway;
  keepForSuite(async () => {
    const config = JSON.parse(exampleFile('demo/threadlab.json'));
    const files = { 'threadlab.json': { ...config, bots: config.bots.slice(0, 1) } };
    gateway = await serve(makeProject({ ...files, 'cafe.mjs': exampleFile('demo/cafe.mjs') }));
    await gateway.call('startBot', { name: 'cafe' });
  });

  it('has a customer’s chat beside the barista’s, with the traffic and the output behind them', async () => {
    const { page, bench } = await openInBrowser(gateway);
    const [ada, barista] = [bench.chat(0), bench.chat(1)];
    await bench.openUser('Barista', BESIDE);
    await page.keyboard.type('hello\n');
    await barista.showsLines(['hello', 'Send /menu to see what we have.']);
    await ada.send('/start');
    for (const label of ['Drinks', 'Latte', 'Order']) await ada.button(label).click();
    await barista.button('Ready').click();
    await ada.sees('Your Latte is ready.');
    await barista.more('Clear…');
    await page.keyboard.press('Escape');
    await barista.composer.and(page.locator(':focus')).waitFor();

    await bench.inspector.getByRole('button', { name: 'This chat' }).click();
    await bench.inspector.getByText('editMessageText').click();
    await bench.inspector.getByText('"text": "New order from Ada: Latte. Served."').waitFor();
    await audit(page, 'two chats', { isStrict: true });
    await bench.inspector.getByRole('button', { name: 'Show in chat' }).click();
    await barista.root.locator('.found').getByText('Served.').waitFor();
    await bench.tab('Output');
    await bench.inspector.getByText('Ada ordered: Latte').waitFor();

    await page.reload();
    await barista.sees('Served.');
    await page.getByRole('button', { name: 'Close Ada' }).click();
    await bench.chat(0).sees('Served.');
    const saved = await downloadOf(page, () => bench.chat(0).more('Save as scenario…'));
    assert.equal(saved.name, 'cafe-barista.chat.yaml');
    assert.match(saved.text, /say: hello/);
  });

  it('counts what waits and what is unread, and stops and starts a bot', async () => {
    const { page, chat, bench } = await openInBrowser(gateway);
    await bench.press('Stop cafe');
    await bench.rows('Bots', 'offline').waitFor();
    const id = await gateway.mint('lin', 'cafe');
    for (const text of ['one', 'two']) await gateway.say(id, text);
    await bench.rows('Lin', '2 queued').waitFor();
    await bench.press('Start cafe');
    await bench.rows('Lin', '2 unread').waitFor();
    await page.waitForFunction(() => document.title === '(2) Threadlab');
    await bench.open('Lin', 'unread');
    await chat.bubble('two').waitFor();
    await bench.rows('Lin', 'unread').waitFor({ state: 'detached' });

    await bench.open('Lin', 'Transcript');
    await page.getByLabel('Role').selectOption('user');
    await page.getByText('Entries: 2 of 4').waitFor();
    await audit(page, 'a transcript', { isStrict: true });
    const saved = await downloadOf(page, () => chat.more('Export as JSON'));
    assert.deepEqual(
      JSON.parse(saved.text).entries.map(({ text }) => text),
      ['one', 'two'],
    );
  });

  it('adds a user, breaks a send and finds a message, from the keyboard, in the dark', async () => {
    const { page, chat, bench } = await openInBrowser(gateway);
    await page.emulateMedia({ colorScheme: 'dark' });
    const isAt = (locator) => locator.and(page.locator(':focus')).waitFor();
    await chat.button('Add user…').press('Enter');
    await isAt(page.getByLabel('Name', { exact: true }));
    await page.keyboard.type('Zoë');
    await page.getByLabel('Username').fill('no spaces');
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').getByRole('alert').getByText('username').waitFor();
    await page.getByLabel('Username').fill('@zoe');
    await page.keyboard.press('Enter');
    await chat.sees('as Zoë');
    await chat.sees('No messages yet.');
    await isAt(chat.composer);

    await page.getByRole('tab', { name: 'Traffic' }).press('ArrowLeft');
    await bench.inspector.getByRole('button', { name: 'Held sends' }).press('Enter');
    await chat.send('a needle');
    await bench.inspector.getByText('1 held').waitFor();
    await audit(page, 'faults', { isStrict: true });
    await bench.inspector.getByRole('button', { name: 'Clear: Hold' }).press('Enter');
    await chat.sees('Send /menu');

    await bench.rows('Bots', 'cafe').press('ArrowDown');
    await page.keyboard.press('Enter');
    await chat.sees('as Ada');
    await page.keyboard.press('Control+k');
    await page.keyboard.type('needle');
    await page.getByRole('option', { name: 'a needle' }).waitFor();
    await audit(page, 'search', { isStrict: true });
    // Enter does nothing until the list answers all that was typed.
    await page.getByRole('listbox').and(page.locator('[aria-busy=false]')).waitFor();
    await page.keyboard.press('Enter');
    await isAt(chat.bubble('a needle'));
  });

  it('fits a phone, with the sidebar in a drawer', async () => {
    const { page, chat, bench } = await openInBrowser(gateway);
    await page.setViewportSize({ width: 320, height: 700 });
    await chat.button('Sidebar').click();
    await audit(page, 'the drawer', { isStrict: true });
    await bench.openUser('Lin');
    await bench.sidebar.waitFor({ state: 'hidden' });
    await chat.sees('as Lin');
    await audit(page, 'a phone', { isStrict: true });
  });

  it('opens its address in a second tab, and leaves the token to no other port or later page', async () => {
    const { page, bench } = await openInBrowser(gateway);
    await bench.openUser('Lin');
    const second = await page.context().newPage();
    await second.goto(page.url());
    await chatView(second).sees('as Lin');

    const port = await listening(
      createServer(({ headers }, response) => response.end(JSON.stringify(headers))),
    );
    await second.goto(`http://127.0.0.1:${port}/`);
    const seen = [page.url(), await second.content(), JSON.stringify(await page.context().storageState())];
    assert.ok(!seen.join().includes(gateway.address.token));
  });

  it('gets over any one request that fails while it loads', async () => {
    for (const path of ['users', 'events', 'traffic']) {
      const page = await newPage();
      await page.route(`**/api/${path}*`, (route) => route.abort(), { times: 1 });
      await page.goto(chatUrlOf(gateway.address));
      await chatView(page).sees('as Ada');
      await page.getByRole('tabpanel').getByText('sendMessage').first().waitFor();
    }
    const page = await newPage();
    await page.route('**/webview.js', (route) => route.abort());
    await page.goto(chatUrlOf(gateway.address));
    await page.getByText('Reload this page.').waitFor();
  });
});

describe('the check in the workbench', () => {
  it('shows its progress, its map, a finding as a chat and a live chat at a screen, and can be stopped', async function () {
    this.timeout(240_000);
    const gateway = await serve(
      makeProject({
        'threadlab.json': { bots: [{ name: 'cafe', platforms: ['telegram'], command: 'node cafe.mjs' }] },
        'cafe.mjs': fixture('check/cafe.mjs'),
      }),
    );
    await gateway.call('startBot', { name: 'cafe' });
    const { page, chat, bench } = await openInBrowser(gateway);
    await chat.button('Run check').click();
    await page.getByRole('progressbar').waitFor();
    const subject = { bot: 'cafe', platform: 'telegram' };
    assert.match((await refusal(gateway.call('startCheck', subject))).message, /still running/);
    await chat.button('Stop').click();
    await bench.rows('Checks', 'stopped').waitFor();

    await gateway.call('startCheck', { ...subject, only: ['actions'] });
    await bench.rows('Checks', '2 findings').waitFor({ timeout: 150_000 });
    await page.getByRole('link', { name: 'Finding 1' }).click();
    await bench.chat(1).sees('cafe exited with code 1');
    await audit(page, 'a report beside a finding', { isStrict: true });
    const scenario = await downloadOf(page, () => chat.button('Save as scenario').click());
    assert.match(scenario.text, /press: Cocoa/);
    assert.match((await downloadOf(page, () => chat.button('Save report').click())).text, /^<!doctype html>/);

    await page.locator('.box a').filter({ hasText: 'Latte costs' }).click();
    await bench.chat(1).button('Order').click();
    await bench.chat(1).sees('It will be ready');
    assert.equal(await page.getByRole('alert').count(), 0);
  });
});
