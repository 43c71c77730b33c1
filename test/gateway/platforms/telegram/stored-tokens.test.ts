import assert from 'node:assert/strict';
import { join } from 'node:path';
import { useWorld } from '../../../support/telegram-world.ts';
import { BOT_TOKEN, readAll } from '../../../support/workspace.ts';

describe('a real token outside a message', () => {
  const world = useWorld({ inlineMode: true });

  it('is masked before it is stored', async () => {
    const { api, ada } = world;
    const button = { text: 'Shop', web_app: { url: `https://shop.example/?token=${BOT_TOKEN}` } };
    const { chatId } = await world.group();
    const places = {
      keyboard: () => api.sendMessage(ada.userId, 'Open it', { reply_markup: { keyboard: [[button]] } }),
      menu: () => api.setChatMenuButton({ menu_button: { type: 'web_app', ...button } }),
      description: () => api.setChatDescription(chatId, BOT_TOKEN),
      command: () => api.setMyCommands([{ command: 'token', description: BOT_TOKEN }]),
      bio: () => world.call('setProfile', { id: ada.id, bio: BOT_TOKEN }),
      query: () => world.call('askInline', { id: ada.id, query: BOT_TOKEN }),
      async title() {
        const { id } = await world.group({ title: BOT_TOKEN });
        await world.call('sendMessage', { id, text: 'still works' });
      },
    };
    for (const [place, put] of Object.entries(places)) {
      await put();
      const stored = JSON.stringify(readAll(join(world.gateway.folder, '.threadlab')));
      assert.ok(!stored.includes(BOT_TOKEN.split(':')[1]), place);
    }
  });
});
