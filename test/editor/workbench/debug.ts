import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { gone } from '../../support/processes.ts';
import { REPLY_LINES } from './scene.ts';

const TURN_TIMEOUT_MS = 500;

export function debug(scene) {
  before(() => scene.configureDesk({ turnTimeout: `${TURN_TIMEOUT_MS}ms` }));
  after(() => scene.configureDesk({}));
  const botOf = async (name) => (await scene.client(name, 'listBots', {})).bots[0];

  /** It polls, because the gateway itself may be gone for a while. */
  async function backOnline(name, oldPid) {
    for (;;) {
      const bot = await botOf(name).catch(() => undefined);
      if (bot?.state === 'running' && bot.pid !== oldPid) return;
      await delay(50);
    }
  }

  for (const [name, kind, prefix, restart] of [
    ['shop', 'a wire bot under npm and tsx', 'echo', 'Crash'],
    ['desk', 'a handler', 'noted', 'Gateway'],
  ]) {
    async function sendAndResume(text, whilePaused) {
      const { editor } = scene;
      await editor.run('View: Show Run and Debug');
      await editor.tab(`Ada · ${name}`).click();
      await editor.chat.root.locator('[data-thread]').waitFor();
      // A tab passes the focus to its page a moment after the click, and a key that is pressed meanwhile is lost.
      await editor.chat.composer.and(editor.chat.root.locator(':focus')).waitFor();
      await editor.chat.composer.fill(text);
      // The breakpoint brings the source to the front, perhaps before the message is drawn.
      await editor.chat.button('Send').click({ noWaitAfter: true });
      await editor.pausedAt(`${name}.ts`, REPLY_LINES[name], `'${prefix}: ${text}'`);
      await whilePaused?.();
      await editor.run('Debug: Continue');
      await editor.tab(`Ada · ${name}`).click();
      await editor.chat.sees(`${prefix}: ${text}`);
    }

    it(`stops at a breakpoint in the TypeScript of ${kind}, for as long as it takes`, async () => {
      const { editor, client } = scene;
      await scene.chatWith(name);
      await scene.breakAtReply(name);
      await editor.menu(scene.botRow(name), 'Debug Bot', editor.row(new RegExp(`^${name}.*debugging`)));
      await editor.row(`${name}online · debugging`).waitFor();
      await sendAndResume('first', async () => {
        await editor.screenshot(`breakpoint-${name}`);
        await delay(2 * TURN_TIMEOUT_MS);
      });
      const { messages } = await client(name, 'readMessages', { id: await editor.chat.threadId(), limit: 2 });
      assert.deepEqual(
        messages.map(({ text, attempts = 1 }) => [text, attempts]),
        [
          ['first', 1],
          [`${prefix}: first`, 1],
        ],
      );
    });

    it(`stops there again after Simulate Restart: ${restart}`, async () => {
      const { editor } = scene;
      while ((await botOf(name)).queued > 0);
      const { pid } = await botOf(name);
      await editor.run('Threadlab: Simulate Restart');
      await editor.pick(restart);
      await gone(pid);
      // A tree that was hidden still shows the last run as online, and shop drops what comes before it polls.
      await backOnline(name, pid);
      await editor.run('View: Show Threadlab');
      await editor.row(`${name}online · debugging`).waitFor();
      await sendAndResume('second');
      assert.equal(await editor.notification('not bound').count(), 0);
    });

    it('stops the bot along with the debugger', async () => {
      const { editor } = scene;
      const { pid } = await botOf(name);
      await editor.run('Debug: Stop');
      await gone(pid);
      await editor.run('View: Show Threadlab');
      await editor.row(new RegExp(`^${name}offline$`)).waitFor();
      await editor.run('Remove All Breakpoints');
    });
  }

  it('shows what the bot has written in its copy, and resets it', async () => {
    const { editor, folders } = scene;
    const written = editor.row('Written Files').last();
    await editor.click(written, written.and(editor.page.locator('[aria-expanded=true]')));
    await editor.click(editor.row('pidcreated'), editor.tab('pid'));
    await editor.screenshot('written');
    assert.ok(!existsSync(join(folders.desk, 'pid')));
    await editor.press(written, 'Reset Written Files', editor.dialog);
    await editor.confirm('Reset');
    await editor.row('No file has been written').waitFor();
    await editor.click(written, written.and(editor.page.locator('[aria-expanded=false]')));
  });
}
