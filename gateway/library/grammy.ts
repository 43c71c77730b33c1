// `threadlab/grammy`
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Api, Bot, Context } from 'grammy';
import { refuse } from '../core/errors.ts';
import { inletOf } from './connectors/inlet.ts';
import { telegramChannel } from './connectors/telegram-channel.ts';
import { arrivalsOfCall, toArrival } from './connectors/telegram-messages.ts';
import type { Continuity, Inlet } from './continuity/api.ts';

/** Set during a send that the core makes, and so records itself. */
const coreSend = new AsyncLocalStorage<true>();
/** A user has one thread, whose answers would all go through the bot that was connected last. */
const botIds = new WeakMap<Inlet, number>();

/**
 * Gives private messages to the handler, and records what the bot sends. Middleware that is installed before
 * this call sees a message first, and may keep it. Other updates go on to later middleware.
 */
export function connectGrammy<C extends Context, A extends Api>(
  bot: Bot<C, A>,
  continuity: Continuity,
): void {
  const inlet = inletOf(continuity);
  const botId = parseInt(bot.token) || 0;
  if ((botIds.get(inlet) ?? botId) !== botId)
    refuse('This continuity already has another Telegram bot.', 'Give each bot its own, with its own store.');
  botIds.set(inlet, botId);
  let isPolling = false;

  bot.api.config.use(async (call, method, payload, signal) => {
    if (method === 'getUpdates') {
      // Its offset confirms every update that grammY has tried, even one whose middleware threw. So does the
      // call in `bot.stop()`. If this throws, grammY asks again in three seconds.
      isPolling = true;
      await inlet.flush();
    }
    if (method === 'setWebhook') isPolling = false;
    const response = await call(method, payload, signal);
    if (response.ok && !coreSend.getStore())
      for (const arrival of arrivalsOfCall(method, payload, response.result)) inlet.hold(arrival);
    return response;
  });

  bot.use(async ({ update: { message, edited_message: edited } }, next) => {
    const arrival = (message && toArrival('message', message)) ?? (edited && toArrival('edit', edited));
    // A webhook is confirmed by its answer, which a rejection here turns into an error.
    if (arrival) await (isPolling ? inlet.hold(arrival) : inlet.receive(arrival));
    if (arrival?.kind !== 'message') await next();
  });

  const channel = telegramChannel(bot.api);
  inlet.attach({ ...channel, send: (...args) => coreSend.run(true, channel.send, ...args) });
}
