import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { launch, listening, runCli } from '../support/processes.ts';
import { BOT_TOKEN, makeWorkspace } from '../support/workspace.ts';
import { interleave, mediansOf, report, timed } from './measure.ts';

const TARGET_RATIO = 1.5;
const SCENARIOS = 6;
const { PYTHON_WITH_BOTS } = process.env;

const BOTS = {
  grammY: [
    process.execPath,
    'bot.mjs',
    `import { Bot } from 'grammy';
    const bot = new Bot('${BOT_TOKEN}', { client: { apiRoot: process.env.API_ROOT ?? 'https://api.telegram.org' } });
    bot.on('message:text', (ctx) => ctx.reply(ctx.message.text));
    bot.start();`,
  ],
  ...(PYTHON_WITH_BOTS && {
    'python-telegram-bot': [
      PYTHON_WITH_BOTS,
      'bot.py',
      `import os
from telegram.ext import Application, MessageHandler
root = os.environ.get("API_ROOT", "https://api.telegram.org")
app = Application.builder().token("${BOT_TOKEN}").base_url(root + "/bot").build()
app.add_handler(MessageHandler(None, lambda update, _: update.message.reply_text(update.message.text)))
app.run_polling()`,
    ],
  }),
};

describe('a scenario', () => {
  for (const [name, [program, file, source]] of Object.entries(BOTS))
    it(`against the start-up of its bot, on ${name}`, async function () {
      this.timeout(600_000);
      const steps = [{ say: 'hi' }, { expect: 'hi' }];
      const files = Array.from({ length: SCENARIOS }, (_, index) => [`${index}.chat.yaml`, steps]);
      const folder = makeWorkspace(
        { command: `${program} ${file}` },
        { [file]: source, ...Object.fromEntries(files) },
      );
      if (file.endsWith('.py')) rmSync(join(folder, 'node_modules'));

      // The bot alone runs until its first poll, against a server that gives a fixed answer.
      const me = { id: 1, is_bot: true, first_name: 'Shop', username: 'shop_bot' };
      const server = createServer(({ url }, response) => {
        if (url.endsWith('getUpdates')) server.emit('poll');
        else response.end(JSON.stringify({ ok: true, result: url.endsWith('getMe') ? me : true }));
      });
      const env = { ...process.env, API_ROOT: `http://127.0.0.1:${await listening(server)}` };
      async function alone() {
        let run;
        const ms = await timed(() => {
          run = launch(program, [file], { cwd: folder, env });
          return once(server, 'poll');
        });
        run.child.kill('SIGKILL');
        await run.ended;
        return ms;
      }
      const timeTest = (...args) =>
        timed(async () => {
          const { code, stdout } = await runCli(folder, 'test', ...args);
          assert.equal(code, 0, stdout);
        });
      const contestants = {
        alone,
        one: () => timeTest('0.chat.yaml'),
        all: () => timeTest(),
        paired: () => timeTest('--workers', '2'),
      };
      const medians = mediansOf(await interleave(contestants, { rounds: 5 }));
      // The command's own start is paid once, so a scenario costs what one more adds.
      const each = (medians.all - medians.one) / (SCENARIOS - 1);
      report([
        ['the bot alone, until its first poll', medians.alone, 'ms'],
        ['one more scenario of one exchange', each, 'ms'],
        ['scenario ÷ start-up', each / medians.alone, '', TARGET_RATIO],
        [`${SCENARIOS} scenarios, two workers ÷ one`, medians.paired / medians.all, ''],
      ]);
    });
});
