import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { gone } from '../../support/processes.ts';
import { REPLY_LINES } from './scene.ts';

const TURN_TIMEOUT_MS = 500;

export function debug(scene) {
  before(() => scene.configureDesk({ turnTimeout: `${TURN_TIMEOUT_MS}ms` }));
  after(() => scene.configureDesk({}));
  const botOf = async (name) => (await scene.client(name, 'listBots', {})).bots[0];

  for (const [name, kind, prefix, restart] of [
    ['shop', 'a wire bot under npm and tsx', 'echo', 'Crash'],
    ['desk', 'a handler', 'noted', 'Gateway'],
  ]) {
    async function sendAndResume(text, whilePaused) {
      const { editor } = scene;
      await editor.run('View: Show Run and Debug');
      await editor.tab(`Ada · ${name}`).click();
      // The breakpoint brings the source to the front, perhaps before the message is drawn or the key is up.
      await editor.chat.composer.fill(text);
      await editor.page.keyboard.press('Enter');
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
      await editor.run('View: Show Threadlab');
      await editor.row(`${name}online · debugging`).waitFor();
      await sendAndResume('second');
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
}
