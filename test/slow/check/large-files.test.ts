import assert from 'node:assert/strict';
import { check, CHECK_TIMEOUT_MS } from '../../support/check.ts';
import { makeWorkspace } from '../../support/workspace.ts';

/** It answers a sticker with seven new files of 45 MB, after a smaller one. Then it downloads the first. */
const BOT = `import { randomFillSync } from 'node:crypto';
  import { Bot, InputFile } from 'grammy';
  const bot = new Bot('1:a');
  const send = (c, size) => c.replyWithDocument(new InputFile(randomFillSync(Buffer.alloc(size), 0, 16), 'a.bin'));
  bot.on('message', async (c) => {
    if (!c.msg.sticker) return c.reply('Hi');
    const { document } = await send(c, 2e6);
    for (let count = 0; count < 7; count++) await send(c, 45e6);
    const { file_path } = await c.api.getFile(document.file_id);
    if (!(await fetch('https://api.telegram.org/file/bot1:a/' + file_path)).ok) process.exit(1);
  });
  await bot.start();`;

describe('a check of a bot that sends large files', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  it('gives no verdict once the bot asks for a file that had to make room', async () => {
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': BOT });
    const { code, having, notJudged } = await check(folder, '--only', 'odd-updates');
    assert.deepEqual([code, having('fail', 'warn')], [2, []]);
    assert.match(notJudged[0].problem.message, /no longer kept.*256 MiB/);
  });
});
