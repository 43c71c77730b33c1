// Takes the pictures in docs/images from the real editor and the example bots: `npm run screenshots`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { newPage } from '../support/browser.ts';
import { runCli } from '../support/processes.ts';
import { exampleFile, makeProject, ROOT } from '../support/workspace.ts';
import { CAFE } from './cafe.ts';
import { clientOf, makeProfile, openEditor } from './editor.ts';

const SETTINGS = {
  // The folder's name is a random one.
  'window.title': 'Threadlab',
  'breadcrumbs.enabled': false,
  'testing.automaticallyOpenTestResults': 'neverOpen',
};

async function open(files, settings) {
  const folder = makeProject(files);
  const editor = await openEditor(await makeProfile({ ...SETTINGS, ...settings }), folder);
  await editor.page.setViewportSize({ width: 1280, height: 760 });
  await editor.status('Threadlab: 0/1 online').waitFor();
  await editor.showView();
  return { editor, folder, client: clientOf(folder) };
}

async function save({ page }, name) {
  await page.mouse.move(640, 750);
  await page.screenshot({ path: join(ROOT, 'docs/images', `${name}.png`), animations: 'disabled' });
}

const filesOf = (example, ...names) =>
  Object.fromEntries(names.map((name) => [name, exampleFile(`${example}/${name}`)]));

const SHOPPING_LIST = filesOf('grammy', 'threadlab.json', 'package.json', 'bot.js', 'list.chat.yaml');
const CONCIERGE = filesOf('concierge', 'threadlab.json', 'bot.ts');

describe('the pictures in the docs', () => {
  it('chat.png: a crash, a refused send and an outage', async () => {
    const { editor, client } = await open(SHOPPING_LIST);
    const { chat } = editor;
    const name = 'shopping-list';
    async function ask(text, answer) {
      await chat.send(text);
      await chat.sees(answer);
      while ((await client('listBots', {})).bots[0].queued > 0);
    }
    await client('startBot', { name });
    await editor.press(editor.row('Ada'), 'Open Chat', editor.tab('Ada'));
    await ask('milk', 'Added milk.');
    await client('restartBot', { name, signal: 'SIGKILL' });
    await ask('/list', 'Your list is empty.');
    await client('stopBot', { name });
    await chat.send('coffee');
    await client('advanceClock', { by: '8h' });
    await client('startBot', { name });
    await chat.sees('8 h after you asked');
    await client('addFault', { kind: 'refuse', status: 429, retryAfter: 3, method: 'send', count: 1 });
    await chat.send('eggs');
    await editor.notification('exited').waitFor();
    await editor.run('Notifications: Clear All Notifications');
    await chat.button('Start bot').click();
    await editor.row('shopping-listonline').waitFor();
    await save(editor, 'chat');
  });

  it('debug.png: a handler at a breakpoint, beside its chat', async () => {
    const { editor, folder } = await open(CONCIERGE);
    const line = CONCIERGE['bot.ts'].split('\n').findIndex((text) => text.includes('return entry')) + 1;
    await editor.openFile(join(folder, 'bot.ts'), line);
    await editor.run('Debug: Toggle Breakpoint');
    await editor.run('Threadlab: Debug Bot');
    await editor.row('online · debugging').waitFor();
    await editor.run('Threadlab: Open Chat to the Side');
    for (const answer of ['WhatsApp', 'Ada']) await editor.pick(answer);
    await editor.chat.send('My flight is LH 438');
    await editor.chat.sees('Noted: flight LH 438.');
    await editor.run('View: Show Run and Debug');
    await editor.chat.send('Which flight am I on?');
    await editor.pausedAt('bot.ts', line, 'undefined');
    await save(editor, 'debug');
  });

  it('finding.png: a drill’s finding, as its conversation', async () => {
    const { editor } = await open(SHOPPING_LIST, { 'workbench.colorTheme': 'Light Modern' });
    const test = (hasText) => editor.page.locator('.test-explorer').getByRole('treeitem').filter({ hasText });
    await editor.run('View: Show Testing');
    await test(/^Drills/).click();
    await test(/^shopping-list on/).click();
    await editor.press(test(/^blocked/), 'Run Test');
    await test(/^blocked/)
      .locator('.codicon-testing-failed-icon')
      .waitFor({ timeout: 180_000 });
    await editor.press(test(/^blocked/), 'Open Finding as Conversation');
    await editor.chat.sees('was refused');
    await save(editor, 'finding');
  });

  it('report.png: the page that the check writes', async () => {
    const folder = makeProject(CAFE);
    await runCli(folder, 'check', '--only', 'start,actions', '--report', 'report.html');
    const page = await newPage();
    await page.setViewportSize({ width: 1280, height: 760 });
    const report = readFileSync(join(folder, 'report.html'), 'utf8');
    // The folder's name is a random one.
    await page.setContent(report.replaceAll(pathToFileURL(folder).href, 'file:///cafe'));
    const { y, height } = await page.getByRole('article').first().boundingBox();
    const clip = { x: 0, y: 0, width: 1280, height: y + height + 12 };
    await page.screenshot({ path: join(ROOT, 'docs/images/report.png'), fullPage: true, clip });
  });
});
