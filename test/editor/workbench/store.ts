import assert from 'node:assert/strict';
import { CLIENTS, describeOnServers, newPrefix } from '../../support/databases.ts';
import { HOSTILE } from './scene.ts';

export function store(scene) {
  function onRedis({ url, variable }) {
    it('shows what the bot kept beside what the gateway saw, and marks a one-sided history', async () => {
      const { editor, client } = scene;
      const [redis, prefix] = [await CLIENTS.redis(url), newPrefix()];
      await client('desk', 'stopBot', { name: 'desk' });
      await client('desk', 'eraseUser', { key: 'ada' });
      const { threadId: id } = await client('desk', 'mintThread', {
        bot: 'desk',
        platform: 'telegram',
        user: 'ada',
      });
      for (const text of [HOSTILE, 'Hello?']) await client('desk', 'sendMessage', { id, text });
      const [thread] = (await client('desk', 'listThreads', {})).threads;
      const key = `telegram:${thread.account}`;
      const keep = (role, text) =>
        redis.rPush(
          `${prefix}:list:transcripts:user:${key}`,
          JSON.stringify({ id: text, role, text, platform: 'telegram', threadId: key, timestamp: 1 }),
        );
      await keep('user', HOSTILE);
      scene.configureDesk({ store: { url: `\${env.${variable}}`, prefix } });

      await editor.run('View: Close All Editors');
      await editor.run('View: Show Threadlab');
      await editor.click(
        editor.row('Kept by desk'),
        editor.row(/^Kept by desk/).and(editor.page.locator('[aria-expanded=true]')),
      );
      const kept = editor.row('Ada1 from the user, 0 from the bot · the gateway saw 2');
      await kept.locator('.codicon-warning').waitFor();
      const { host, password } = new URL(url);
      await editor.row(`Kept by deskredis://${host}`).waitFor();
      await editor.click(kept, editor.line(/Telegram.·.Ada/));
      await editor.screenshot('kept');
      if (password) assert.ok(!(await editor.page.content()).includes(password));

      await keep('assistant', 'Noted');
      await editor.press(
        editor.row('Kept by desk'),
        'Read the Store Again',
        editor.row('Ada1 from the user, 1 from the bot').locator('.codicon-book'),
      );
      await editor.line('Noted').waitFor();

      await keep('user', 'More');
      await client('desk', 'sendMessage', { id, text: 'More' });
      await editor.row('Ada2 from the user, 1 from the bot · the gateway saw 3').waitFor();
    });

    it('says why a store cannot be read', async () => {
      scene.configureDesk({ store: { url: '${env.NO_SUCH_URL}' } });
      await scene.editor.row('needs NO_SUCH_URL, which is not set').waitFor();
    });
  }

  describeOnServers('A bot’s own store', onRedis, ['redis']);
}
