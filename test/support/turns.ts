import { setImmediate as tick } from 'node:timers/promises';
import { TurnRunner } from '../../gateway/core/turns/runner.ts';
import { onCleanup } from './cleanup.ts';
import { INBOX, makeCore } from './core.ts';

export const MINUTE = 60_000;
export const echo = (turn) => turn.reply(`echo: ${turn.message.text}`);
export const never = () => new Promise(() => {});

/** A handler bot in this process, on a core with a still clock. It is down until `start`. */
export function makeBot(handle = echo, { identity, transcripts, ...policy } = {}) {
  const core = makeCore({ hasHandler: true, transcripts });
  const bot = {
    ...core,
    turns: [],
    logs: [],
    thread: core.threads.mint(INBOX, 'ada'),
    mint: (user, platform = 'telegram') => core.threads.mint({ bot: 'shop', platform }, user),
    send: (text, thread = bot.thread) => core.say(thread, text),
    texts: (thread = bot.thread) => core.state.history(thread.id).map(({ text }) => text),
    start() {
      bot.runner = new TurnRunner(core, {
        bot: 'shop',
        identity,
        handle: (turn) => (bot.turns.push(turn), handle(turn)),
        log: (text) => bot.logs.push(text),
        policy: {
          freshnessWindow: 15 * MINUTE,
          turnTimeout: MINUTE,
          threadHistory: { maxMessages: 100, ttl: 60 * MINUTE },
          ...policy,
        },
      });
      return bot;
    },
    crash: () => bot.runner?.close(),
    /** Everything here runs on promises, so one pass of the event loop takes it as far as it can go. */
    settle: tick,
    /** Sends a message and waits until its turn has ended. */
    ask: (text, thread) => bot.ended(bot.send(text, thread)),
    ended: (message) =>
      new Promise((resolve) => {
        const check = () => message.turn && message.turn !== 'running' && resolve(message);
        core.ledger.events.subscribe(check);
        check();
      }),
    async advance(ms) {
      await tick();
      core.clock.advance(ms);
    },
  };
  onCleanup(bot.crash);
  return bot;
}
