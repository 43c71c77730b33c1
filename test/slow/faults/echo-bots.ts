import { makeBaileysWorkspace } from '../../support/baileys.ts';
import { freePort } from '../../support/webhook.ts';
import { BOT_TOKEN, makeHandlerWorkspace, makeWorkspace } from '../../support/workspace.ts';

// Each answers "echo" and the text, survives a refusal, and has no defence against anything else.
// With ECHO_AFTER_MS, a wire bot takes that long over it.

const THINK = `if (process.env.ECHO_AFTER_MS) await new Promise((resolve) => setTimeout(resolve, process.env.ECHO_AFTER_MS));`;

const grammy = (start) => `
  import { createServer } from 'node:http';
  import { Bot, webhookCallback } from 'grammy';
  const bot = new Bot('${BOT_TOKEN}');
  bot.on('message:text', async (ctx) => {
    ${THINK}
    await ctx.reply('echo ' + ctx.message.text).catch((error) => console.log('failed:', error.message));
  });
  ${start}`;

const CLOUD = `
  import { createServer } from 'node:http';
  import { json } from 'node:stream/consumers';
  createServer(async (request, response) => {
    const { entry } = await json(request);
    response.end();
    for (const { from, text } of entry.flatMap(({ changes }) => changes[0].value.messages ?? [])) {
      ${THINK}
      const body = JSON.stringify({ messaging_product: 'whatsapp', to: from, type: 'text', text: { body: 'echo ' + text.body } });
      const headers = { authorization: 'Bearer real', 'content-type': 'application/json' };
      await fetch('https://graph.facebook.com/v25.0/1065/messages', { method: 'POST', headers, body }).then(
        async (answer) => answer.ok || console.log('failed:', answer.status, await answer.text()),
        (error) => console.log('failed:', error.message),
      );
    }
  }).listen(process.env.PORT, '127.0.0.1');`;

async function withPort(source, env, settings) {
  const PORT = await freePort();
  const bot = { command: 'node bot.mjs', env: { PORT, ...env }, ...settings(`http://127.0.0.1:${PORT}`) };
  return makeWorkspace(bot, { 'bot.mjs': source });
}

export const ECHO_BOTS = {
  polling: {
    platform: 'telegram',
    workspace: (env) => withPort(grammy('bot.start();'), env, () => ({})),
  },
  webhook: {
    platform: 'telegram',
    workspace: (env) =>
      withPort(
        grammy(`createServer(webhookCallback(bot, 'http')).listen(process.env.PORT, '127.0.0.1');`),
        env,
        (url) => ({ webhook: { url, secretToken: 'hush' } }),
      ),
  },
  cloud: {
    platform: 'whatsapp-cloud',
    workspace: (env) => withPort(CLOUD, env, (url) => ({ platforms: ['whatsapp-cloud'], webhook: { url } })),
  },
  socket: { platform: 'whatsapp', workspace: (env) => makeBaileysWorkspace({ env }) },
  handler: {
    platform: 'telegram',
    workspace: () =>
      makeHandlerWorkspace(`export default (turn) => turn.reply('echo ' + turn.message.text);`),
  },
};
