import assert from 'node:assert/strict';
import { createServer } from 'node:net';
import { converseIn } from '../../support/conversation.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { listening } from '../../support/processes.ts';
import { describeWith, makePythonProject, PYTHON } from '../../support/python.ts';
import { freePort } from '../../support/webhook.ts';
import { fixture } from '../../support/workspace.ts';

const converse = (file, bot) =>
  converseIn(
    makePythonProject({ command: `"${PYTHON}" bot.py`, ...bot }, { 'bot.py': fixture(`python/${file}`) }),
  );

/** The bot may connect to this server, and must have no need to. */
async function withBystander(test) {
  let connections = 0;
  const port = await listening(createServer((socket) => connections++ + socket.destroy()));
  await test(`127.0.0.1:${port}`, { allow: [`localhost:${port}`] });
  assert.equal(connections, 0);
}

describeWith(PYTHON, 'Python bots with a hard-coded token', () => {
  it('aiogram on uvloop, with aiodns', () => converse('aiogram_bot.py'));
  it('python-telegram-bot', () => converse('ptb_bot.py'));
  it('pyTelegramBotAPI', () => converse('telebot_bot.py'));
  it('pyTelegramBotAPI, with a placeholder for a token', () => {
    const source = fixture('python/telebot_bot.py').replace(/TeleBot\("[^"]+"/, 'TeleBot("YOUR TOKEN"');
    return converseIn(makePythonProject({ command: `"${PYTHON}" bot.py` }, { 'bot.py': source }));
  });
  it('requests under Flask, with trust_env off and certifi', async () =>
    converse('flask_bot.py', { env: { PORT: await freePort() } }));

  for (const [file, scheme] of [
    ['aiogram_bot.py', 'socks5'],
    ['ptb_bot.py', 'http'],
    ['telebot_bot.py', 'socks5h'],
  ]) {
    it(`${file} skips its own ${scheme} proxy`, () =>
      withBystander(async (address, network) =>
        converse(file, { network, env: { OWN_PROXY: `${scheme}://${address}`, PORT: await freePort() } }),
      ));
  }

  it('skips a mirror of the Bot API, even one that is allowed', () =>
    withBystander((address, network) =>
      converse('ptb_bot.py', { network, env: { MIRROR: `http://${address}` } }),
    ));

  for (const [module, name] of [
    ['telethon', 'Telethon'],
    ['pyrogram', 'Pyrogram'],
  ]) {
    it(`refuses ${name} in one line`, async () => {
      const client = { telethon: 'TelegramClient', pyrogram: 'Client' }[module];
      const source = `from ${module} import ${client}\n${client}("bot", 1, "hash").start()`;
      const gateway = await serve(makePythonProject({ command: `"${PYTHON}" bot.py` }, { 'bot.py': source }));
      const { output, fix } = await refusal(gateway.call('startBot', { name: 'shop' }));
      assert.doesNotMatch(output.join('\n'), /Traceback/);
      assert.match(output.at(-1), new RegExp(`${name}.*MTProto`));
      assert.match(fix, /Bot API/);
    });
  }
});
