import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { gone } from '../support/processes.ts';
import { describeWith, makePythonProject, py, PYTHON } from '../support/python.ts';
import { BOT_TOKEN, makeFolder } from '../support/workspace.ts';
import { clientOf, makeProfile, openEditor } from './editor.ts';

const BREAK_LINE = 9;
const source = (marks) => `from telegram.ext import Application, MessageHandler

from pathlib import Path
marks = Path(${py(marks)})


async def echo(update, _context):
    reply = f"echo: {update.message.text}"
    (marks / update.message.text).touch()
    await update.message.reply_text(reply)


app = Application.builder().token("${BOT_TOKEN}").build()
app.add_handler(MessageHandler(None, echo))
app.run_polling()
`;

describeWith(PYTHON, 'debugging a Python bot', () => {
  skipAfterFailure();
  let folder, marks, editor, client, id;
  keepForSuite(async () => {
    marks = makeFolder();
    folder = makePythonProject({ command: `"${PYTHON}" bot.py` }, { 'bot.py': source(marks) });
    editor = await openEditor(await makeProfile(), folder);
    await editor.status('Threadlab: 0/1 online').waitFor();
    client = clientOf(folder);
    ({ threadId: id } = await client('mintThread', { bot: 'shop', platform: 'telegram', user: 'ada' }));
  });

  async function pauseAt(text) {
    await client('sendMessage', { id, text });
    await editor.pausedAt('bot.py', BREAK_LINE, `'echo: ${text}'`);
  }

  it('stops at a breakpoint in the owner’s file, with no launch.json', async () => {
    await editor.openFile(join(folder, 'bot.py'), BREAK_LINE);
    await editor.run('Debug: Toggle Breakpoint');
    await editor.run('Threadlab: Debug Bot');
    await editor.run('View: Show Run and Debug');
    await pauseAt('first');
    await editor.screenshot('breakpoint-python');
    // The copy's file would have opened in a second tab.
    assert.equal(await editor.page.getByRole('tab', { name: /^bot\.py/ }).count(), 1);
    await editor.page.locator('.editor-instance .debug-top-stack-frame-line').waitFor();
    await editor.run('Debug: Continue');
    while ((await client('readMessages', { id })).messages.at(-1).text !== 'echo: first');
  });

  it('stops there again after a restart', async () => {
    await client('restartBot', { name: 'shop' });
    await pauseAt('second');
  });

  it('runs nothing more once the debugger is stopped', async () => {
    const { pid } = (await client('listBots', {})).bots[0];
    await editor.run('Debug: Stop');
    await gone(pid);
    await editor.page.locator('.debug-call-stack').getByRole('treeitem').first().waitFor({ state: 'hidden' });
    assert.ok(existsSync(join(marks, 'first')));
    assert.ok(!existsSync(join(marks, 'second')), 'It ran past the breakpoint');
  });
});
