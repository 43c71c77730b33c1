// A grammY bot that passes every drill. See docs/library.md.
import { Bot } from 'grammy';
import { createContinuity } from 'threadlab/core';
import { connectGrammy } from 'threadlab/grammy';
import handler from '../durable-handler.mjs';

const continuity = await createContinuity({ handler });
const bot = new Bot(process.env.BOT_TOKEN);
connectGrammy(bot, continuity);

for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => bot.stop().catch(console.error));
await bot.start();
await continuity.close();
