import { converseIn } from '../../../support/conversation.ts';
import { freePort } from '../../../support/webhook.ts';
import { fixture, makeWorkspace } from '../../../support/workspace.ts';

const PYTHON = process.env.PYTHON_WITH_TELEGRAM;

/** Each fixture is the same bot, written as its library's manual has it. */
async function converse(file, settings) {
  const name = `bot.${file.split('.').at(-1)}`;
  const folder = makeWorkspace(
    { command: `node ${name}`, ...settings },
    { [name]: fixture(file.includes('/') ? file : `clients/${file}`) },
  );
  await converseIn(folder);
}

describe('real Telegram clients, with formatted text, a button and a file each way', () => {
  it('grammY, by webhook', async () => converse('grammy.mjs', { env: { PORT: await freePort() } }));

  it('Telegraf, by a webhook at its production address', async () => {
    const PORT = await freePort();
    await converse('telegraf.mjs', { env: { PORT }, webhook: { url: `http://127.0.0.1:${PORT}` } });
  });

  it('node-telegram-bot-api, polling', () => converse('node-telegram-bot-api.mjs'));

  it('the undici package, through a proxy that is not there', () => converse('undici.mjs'));

  it('Chat SDK, polling', () => converse('chat-sdk.mjs', { env: { MODE: 'polling' } }));

  it('Chat SDK, by a webhook that it never registers', async () => {
    const PORT = await freePort();
    const webhook = { url: `http://127.0.0.1:${PORT}/telegram`, secretToken: 'between-us' };
    await converse('chat-sdk.mjs', { env: { MODE: 'webhook', PORT }, webhook });
  });

  if (PYTHON) {
    it('python-telegram-bot, polling', () =>
      converse('python/ptb_bot.py', {
        command: `"${PYTHON}" bot.py`,
        env: { MIRROR: '${telegram.apiRoot}', TOKEN: '${telegram.token}' },
      }));
  } else {
    it('python-telegram-bot (skipped: set PYTHON_WITH_TELEGRAM to a Python that has it)');
  }
});
