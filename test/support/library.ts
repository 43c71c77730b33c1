import { EventEmitter, once } from 'node:events';
import { createContinuity } from '../../gateway/library/core.ts';
import { onCleanup } from './cleanup.ts';
import { echo } from './turns.ts';

/** A handler that answers with all that the user has said in the context. */
export const recite = (turn) =>
  turn.reply(turn.context.flatMap(({ role, text }) => (role === 'user' ? text : [])).join('|'));

/** A platform in memory, for the library's bots in this process. It outlasts them. */
export class FakePlatform {
  sent = [];
  reactions = [];
  logs = [];
  turns = [];
  /** Thrown by the next sends, one each. */
  refusals = [];
  #changes = new EventEmitter().setMaxListeners(0);
  #lastId = 0;

  channel = {
    platform: 'telegram',
    maxTextLength: 100,
    maxCaptionLength: 20,
    captionless: ['sticker'],
    isReady: () => true,
    send: async (address, message) => {
      if (this.refusals.length > 0) throw Object.assign(new Error('No'), this.refusals.shift());
      const platformId = `p${++this.#lastId}`;
      this.note(this.sent, { address, platformId, at: Date.now(), ...message });
      return platformId;
    },
    react: async (_, target, emoji) => this.note(this.reactions, [target.platformId, emoji]),
    judge: ({ kind, retryAfterMs }) => ({ kind, retryAfterMs }),
  };

  note(list, item) {
    list.push(item);
    this.#changes.emit('change');
  }

  arrival(text, fields = {}) {
    const [id, accounts] = [`p${++this.#lastId}`, fields.accounts ?? ['1']];
    const who = { platform: 'telegram', accounts, address: accounts.at(-1), author: 'Ada' };
    return { kind: 'message', ...who, key: id, platformId: id, sentAt: Date.now(), text, ...fields };
  }

  async until(test) {
    const signal = AbortSignal.timeout(20_000);
    while (!test()) {
      await once(this.#changes, 'change', { signal }).catch(() => {
        throw new Error(`Never: ${test}\nSent: ${this.texts()}\n${this.logs.join('\n')}`);
      });
    }
  }

  texts = () => this.sent.map(({ text }) => text);
  hears = (text) => this.until(() => this.texts().includes(text));
  logged = (pattern) => this.until(() => this.logs.some((line) => pattern.test(line)));

  /** A replica that is connected to this platform. */
  async start(store, { handler = echo, ...options } = {}) {
    const bot = await createContinuity({
      store,
      handler: (turn) => (this.note(this.turns, turn), handler(turn)),
      log: (text) => this.note(this.logs, text),
      ...options,
    });
    onCleanup(() => bot.close().catch(() => {}));
    bot.inlet.attach(this.channel);
    bot.say = (...args) => bot.inlet.receive(this.arrival(...args));
    /** Gives the text of the next send. */
    bot.ask = async (...args) => {
      const { length } = this.sent;
      await bot.say(...args);
      await this.until(() => this.sent.length > length);
      return this.sent[length].text;
    };
    return bot;
  }
}
