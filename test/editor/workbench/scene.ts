import { join } from 'node:path';
import { BOT_TOKEN, makeFolder, makeProject, writeFiles } from '../../support/workspace.ts';
import { clientOf, makeProfile, openEditor } from '../editor.ts';

export const HOSTILE = '$(bug) <b>x</b> [y](command:workbench.action.closeAllEditors) javascript:alert(1)';

const SHOP_CONFIG = `{
  // The people of the shop
  "users": [
    { "key": "ada", "name": "Ada" }, // a regular
    { "key": "lin", "name": "Lin" }
  ],
  "bots": [{ "name": "shop", "platforms": ["telegram"], "command": "npm start" }]
}
`;

// The types take up lines that the compiled code does not have, so only a source map finds a breakpoint.
const SHOP_BOT = `import { Bot } from 'grammy';

interface Order {
  item: string;
}

const bot = new Bot('${BOT_TOKEN}');
bot.on('message:text', async (ctx) => {
  const order: Order = { item: ctx.message.text };
  const answer: string = 'echo: ' + order.item;
  await ctx.reply(answer);
});
bot.catch(({ message }) => console.error(message));
process.once('SIGTERM', () => bot.stop());
await bot.start({ drop_pending_updates: true });
`;

const DESK_BOT = `import { writeFileSync } from 'node:fs';
import type { Turn } from 'threadlab';

writeFileSync('pid', String(process.pid));

enum Mood {
  Calm = 'noted',
}

export default async function (turn: Turn): Promise<void> {
  if (turn.message.text === 'stumble' && turn.attempt === 1) process.exit(1);
  const answer: string = Mood.Calm + ': ' + turn.message.text;
  await turn.reply(answer);
}
`;

const DESK = { name: 'desk', platforms: ['telegram', 'whatsapp'], handler: './desk.ts' };

const lineOfReply = (source) => source.split('\n').findIndex((text) => text.includes('(answer)')) + 1;
export const REPLY_LINES = { shop: lineOfReply(SHOP_BOT), desk: lineOfReply(DESK_BOT) };

/** One window on three folders: a grammY bot in TypeScript, a handler, and one with no config. */
export async function openScene() {
  const shop = makeProject({
    'threadlab.json': SHOP_CONFIG,
    'package.json': { type: 'module', scripts: { start: 'tsx shop.ts' } },
    'shop.ts': SHOP_BOT,
  });
  const desk = makeFolder({
    'threadlab.json': { bots: [DESK] },
    'desk.ts': DESK_BOT,
  });
  const notes = makeFolder({ 'todo.md': '' });
  const folders = Object.entries({ Store: shop, Office: desk, Notes: notes }).map(([name, path]) => ({
    name,
    path,
  }));
  const workspace = join(makeFolder({ 'all.code-workspace': { folders } }), 'all.code-workspace');
  const editor = await openEditor(await makeProfile({ 'files.simpleDialog.enable': true }), workspace);
  await editor.page.setViewportSize({ width: 1400, height: 1000 });
  await editor.status('Threadlab: 0/2 online').waitFor();
  await editor.run('View: Show Threadlab');

  const botRow = (name) => editor.row(new RegExp(`^${name}(online|offline|starting|stopping)`));
  return {
    editor,
    folders: { shop, desk, notes },
    client: (bot, ...call) => clientOf({ shop, desk }[bot])(...call),
    botRow,
    configureDesk: (settings) => writeFiles(desk, { 'threadlab.json': { bots: [{ ...DESK, ...settings }] } }),
    async breakAtReply(bot) {
      await editor.openFile(join({ shop, desk }[bot], `${bot}.ts`), REPLY_LINES[bot]);
      await editor.run('Debug: Toggle Breakpoint');
      await editor.page.locator('.editor-instance .codicon-debug-breakpoint').waitFor();
    },
    /** Leaves Ada's chat with the bot on Telegram as the only tab. */
    async chatWith(bot) {
      await editor.run('View: Close All Editors');
      await editor.run('View: Show Threadlab');
      const answer = { shop: 'Ada', desk: 'Telegram' }[bot];
      await editor.click(botRow(bot), editor.choice(answer));
      await editor.pick(answer);
      await editor.tab(`Ada · ${bot}`).waitFor();
      await editor.chat.root.locator('[data-thread]').waitFor();
    },
  };
}
