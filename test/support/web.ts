import http from 'node:http';
import { text } from 'node:stream/consumers';
import { serve } from './gateway.ts';
import { listening } from './processes.ts';
import { fixture } from './workspace.ts';

export const CONSOLE_BOT = { 'bot.mjs': fixture('console-bot.mjs') };
export const STAND_IN = /^Stand-in answer [a-z]{6}$/;
/** Shaped like a real key, and put together here so that secret scanners pass over it. */
export const REAL_KEY = ['sk', 'proj', 'Zq81NotARealKey7x44KpLm902'].join('-');

/** Starts console-bot.mjs. `run` gives what the code in a message returned. */
export async function openNodeConsole(folder) {
  const gateway = await serve(folder);
  await gateway.call('startBot', { name: 'shop' });
  const id = await gateway.mint();
  const run = async (source, threadId = id) => JSON.parse(await gateway.ask(threadId, source));
  return { gateway, id, run };
}

/** Stands where a real model would. It numbers its answers, and streams them if it is asked to. */
export async function mockModel() {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || '{}');
    const content = `Real answer ${requests.push({ url: request.url, headers: request.headers, body })}`;
    response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
    if (!body.stream) return response.end(JSON.stringify({ choices: [{ message: { content } }] }));
    for (const word of content.split(/(?= )/))
      response.write(`data: ${JSON.stringify({ choices: [{ delta: { content: word } }] })}\n\n`);
    return response.end('data: [DONE]\n\n');
  });
  const port = await listening(server);
  return { requests, host: `localhost:${port}`, url: `http://localhost:${port}/v1` };
}

/** A handler that asks a model with its context. To "rate", it gives what another host answers. */
export const ASKING_BOT = `export default async (turn) => {
  if (turn.message.text === 'rate')
    return turn.reply(await fetch('https://rates.example/eur?day=1').then((answer) => answer.text(), () => 'No rate'));
  const context = turn.context.map(({ role, text }) => ({ role, content: text }));
  const body = JSON.stringify({ model: 'gpt', messages: [{ role: 'system', content: 'Be brief.' }, ...context] });
  const response = await fetch('https://api.openai.com/v1/chat/completions', { method: 'POST', body });
  await turn.reply((await response.json()).choices[0].message.content);
};`;
