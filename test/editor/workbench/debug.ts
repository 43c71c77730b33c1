import assert from 'node:assert/strict';
import { gone } from '../../support/processes.ts';
import { DESK_BOT, lineOfReply, SHOP_BOT } from './scene.ts';

export function debug(scene) {
  const botOf = async (name) => (await scene.client(name, 'listBots', {})).bots[0];

  for (const [name, kind, source, prefix, restart] of [
    ['shop', 'a wire bot under npm and tsx', SHOP_BOT, 'echo', 'Crash'],
    ['desk', 'a handler', DESK_BOT, 'noted', 'Gateway'],
  ]) {
    const line = lineOfReply(source);

    async function sendAndResume(text, whilePaused) {
      const { editor } = scene;
      await editor.run('View: Show Run and Debug');
      await editor.tab(`Ada · ${name}`).click();
      await editor.chat.send(text);
      await editor.pausedAt(`${name}.ts`, line, `'${prefix}: ${text}'`);
      await whilePaused?.();
      await editor.run('Debug: Continue');
      await editor.tab(`Ada · ${name}`).click();
      await editor.chat.sees(`${prefix}: ${text}`);
    }

    it(`stops at a breakpoint in the TypeScript of ${kind}, for as long as it takes`, async () => {
      const { editor, client } = scene;
      await scene.chatWith(name);
      await editor.openFile(`${name}.ts`, line);
      await editor.run('Debug: Toggle Breakpoint');
      await editor.menu(scene.botRow(name), 'Debug Bot');
      await editor.row(`${name}online · debugging`).waitFor();
      await sendAndResume('first', async () => {
        await editor.screenshot(`breakpoint-${name}`);
        await client(name, 'advanceClock', { by: '5m' });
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
    });
  }
}
