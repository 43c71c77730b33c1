import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { gone } from '../support/processes.ts';
import { BOT_TOKEN, makeFolder, makeProject } from '../support/workspace.ts';
import { clientOf, makeProfile, openEditor } from './editor.ts';

// The file is written at once, so it shows even a moment of running on.
const answering = (reply) => `{
  writeFileSync(process.env.TRACES + '/paused', String(process.pid));
  writeFileSync(process.env.TRACES + '/node of ${reply}', process.execPath);
  debugger;
  writeFileSync(process.env.TRACES + '/ran-on', '');
  await ${reply}('ran on');
}`;

const filesWith = (env) => ({
  'threadlab.json': {
    bots: [
      { name: 'shop', platforms: ['telegram'], command: 'npm start', env },
      { name: 'desk', platforms: ['telegram'], handler: './desk.mjs', env },
    ],
  },
  'package.json': { type: 'module', scripts: { start: 'node shop.mjs' } },
  'shop.mjs': `import { writeFileSync } from 'node:fs';
    import { Bot } from 'grammy';
    const bot = new Bot('${BOT_TOKEN}');
    bot.on('message', async (ctx) => ${answering('ctx.reply')});
    process.once('SIGTERM', () => bot.stop());
    await bot.start();`,
  'shop.ts':
    '// It stands for the source of shop.mjs, which has no source map.\nexport const bot: object = {};\n',
  'desk.mjs': `import { writeFileSync } from 'node:fs';
    export default async (turn) => ${answering('turn.reply')}`,
  'hi.chat.yaml': 'bot: desk\nsteps:\n  - say: hi\n  - expect: ran on\n',
});

describe('stopping at a breakpoint', () => {
  skipAfterFailure();
  let folder, traces, editor, client;
  keepForSuite(async () => {
    traces = makeFolder();
    folder = makeProject(filesWith({ TRACES: traces }));
    editor = await openEditor(await makeProfile(), folder);
    await editor.status('Threadlab: 0/2 online').waitFor();
    client = clientOf(folder);
  });

  const frameIn = (name) =>
    editor.page.locator('.debug-call-stack .stack-frame').getByText(`${name}.mjs`).first();

  async function stopsThere(name, stop) {
    await editor.run('View: Show Run and Debug');
    await frameIn(name).waitFor();
    const pid = Number(readFileSync(join(traces, 'paused'), 'utf8'));
    await stop();
    await gone(pid);
    assert.ok(!existsSync(join(traces, 'ran-on')), 'It ran past the breakpoint');
  }

  const sessionEnded = () =>
    editor.page.locator('.debug-call-stack').getByRole('treeitem').first().waitFor({ state: 'hidden' });

  for (const name of ['shop', 'desk']) {
    const STOPS = {
      'the debugger’s Stop': () => editor.run('Debug: Stop'),
      'Stop Bot': () => editor.run('Threadlab: Stop Bot').then(() => editor.pick(name)),
      async 'the debugger’s Restart, and then the stop that the chat asks for'() {
        const pid = Number(readFileSync(join(traces, 'paused'), 'utf8'));
        await editor.run('Debug: Restart');
        await gone(pid);
        await frameIn(name).waitFor({ state: 'hidden' });
        await stopsThere(name, () => client('stopBot', { name }));
        await editor.run('Debug: Stop');
      },
    };
    for (const [title, stop] of Object.entries(STOPS)) {
      it(`runs nothing more of ${name} after ${title}`, async () => {
        await client('eraseUser', { key: 'ada' });
        const { threadId: id } = await client('mintThread', { bot: name, platform: 'telegram', user: 'ada' });
        await client('sendMessage', { id, text: 'hi' });
        await editor.run('Threadlab: Debug Bot');
        await editor.pick(name);
        await stopsThere(name, stop);
        await sessionEnded();
        await editor.run('View: Show Threadlab');
        await editor.row(new RegExp(`^${name}offline · 1 waiting$`)).waitFor();
        await editor.screenshot(`stopped-${name}`);
        const { messages, markers } = await client('readMessages', { id });
        assert.deepEqual([messages.length, markers.filter(({ kind }) => kind === 'bot-exited')], [1, []]);
      });
    }
  }

  for (const command of ['Debug: Stop', 'Test: Cancel Test Run']) {
    it(`runs nothing more of a test’s bot after ${command}`, async () => {
      await editor.openFile(join(folder, 'hi.chat.yaml'));
      await editor.page.locator('.testing-run-glyph').first().waitFor();
      await editor.run('Test: Debug Tests in Current File');
      await stopsThere('desk', () => editor.run(command));
      await sessionEnded();
    });
  }

  it('has run the handler on the same Node as a command, and not on the editor’s', () => {
    const nodeOf = (reply) => readFileSync(join(traces, `node of ${reply}`), 'utf8');
    assert.equal(nodeOf('turn.reply'), nodeOf('ctx.reply'));
  });

  it('tells of a breakpoint that no source map binds', async () => {
    await editor.openFile(join(folder, 'shop.ts'), 2);
    await editor.run('Debug: Toggle Breakpoint');
    const { threadId: id } = await client('mintThread', { bot: 'shop', platform: 'telegram', user: 'ada' });
    await client('sendMessage', { id, text: 'hi' });
    await editor.run('Threadlab: Debug Bot');
    await editor.pick('shop');
    await editor.notification('The breakpoints in shop.ts are not bound').waitFor();
    await editor.screenshot('unbound');
  });

  it('runs nothing more after the window is reloaded', () => stopsThere('shop', editor.reload));
});
