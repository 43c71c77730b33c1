import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENTS, describeOnServers, newPrefix } from '../../support/databases.ts';
import { writeFiles } from '../../support/workspace.ts';
import { HOSTILE } from './scene.ts';

export function store(scene) {
  describeOnServers(
    'A bot’s own store',
    ({ url, variable }) => {
      it('shows what the bot kept beside what the gateway saw, and marks a one-sided history', async () => {
        const { editor, folders } = scene;
        const [redis, prefix] = [await CLIENTS.redis(url), newPrefix()];
        const keep = (role, text) =>
          redis.rPush(
            `${prefix}:list:transcripts:user:ada`,
            JSON.stringify({ id: text, role, text, platform: 'slack', threadId: 't', timestamp: 1 }),
          );
        await keep('user', HOSTILE);
        const config = JSON.parse(readFileSync(join(folders.desk, 'threadlab.json'), 'utf8'));
        config.bots[0].store = { url: `\${env.${variable}}`, prefix };
        writeFiles(folders.desk, { 'threadlab.json': config });

        await editor.run('View: Show Threadlab');
        await editor.row(/^Store/).click();
        await editor.row('Kept by desk').click();
        const kept = editor.row(/^Ada1 from the user/);
        await kept.filter({ hasText: '0 from the bot' }).locator('.codicon-warning').waitFor();
        const { host } = new URL(url);
        assert.equal(await editor.row('Kept by desk').textContent(), `Kept by deskredis://${host}`);
        await kept.click();
        await editor.line(/slack.·.Ada/).waitFor();
        await editor.screenshot('kept');

        await keep('assistant', 'Noted');
        await editor.press(editor.row('Kept by desk'), 'Read the Store Again');
        await kept.filter({ hasText: '1 from the bot' }).locator('.codicon-book').waitFor();
        await editor.line('Noted').waitFor();
        await editor.row(/^Store/).click();
      });
    },
    ['redis'],
  );
}
