// An ordinary grammY bot: it knows nothing of Threadlab. Its reminders are kept in a file, so they outlast a restart.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Bot } from 'grammy';

const FILE = 'reminders.json';
const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000 };
const LATE_MS = UNIT_MS.h;

const bot = new Bot('123456:replace-with-your-token');
const reminders = new Set(existsSync(FILE) ? JSON.parse(readFileSync(FILE, 'utf8')) : []);
const save = () => writeFileSync(FILE, JSON.stringify([...reminders]));

function plan(reminder) {
  // A timer cannot run for longer than about 24 days, so a far reminder is planned again each day.
  const leftMs = reminder.dueAt - Date.now();
  if (leftMs > 0) setTimeout(plan, Math.min(leftMs, UNIT_MS.d), reminder);
  else if (reminders.has(reminder)) void send(reminder);
}

async function send(reminder) {
  const apology = Date.now() - reminder.dueAt > LATE_MS ? ' Sorry, this is late.' : '';
  try {
    await bot.api.sendMessage(reminder.chatId, `Reminder: ${reminder.text}.${apology}`);
  } catch (error) {
    // Someone who has blocked the bot gets no reminder. Any other failure may pass.
    if (error.error_code !== 403) {
      setTimeout(plan, (error.parameters?.retry_after ?? 60) * 1000, reminder);
      return;
    }
  }
  reminders.delete(reminder);
  save();
}

bot.command('remind', (ctx) => {
  const [, count, unit, text] = /^(\d{1,4})([mhd]) (.{1,200})$/.exec(ctx.match) ?? [];
  if (!text) return ctx.reply('Say when and what, as in /remind 2h call Lin');
  // The time counts from when the user wrote, which may be long ago if the bot was down.
  const reminder = { chatId: ctx.chat.id, text, dueAt: ctx.message.date * 1000 + count * UNIT_MS[unit] };
  reminders.add(reminder);
  save();
  return ctx.reply(`I will remind you in ${count}${unit}.`).finally(() => plan(reminder));
});
bot.command('cancel', (ctx) => {
  for (const reminder of reminders) if (reminder.chatId === ctx.chat.id) reminders.delete(reminder);
  save();
  return ctx.reply('Your reminders are cancelled.');
});
bot.on('message', (ctx) => ctx.reply('Try /remind 2h call Lin, or /cancel.'));
bot.catch(({ error }) => console.error(error.message));

process.once('SIGTERM', () => bot.stop().finally(() => process.exit()));
await bot.start({ onStart: () => reminders.forEach(plan) });
