import { EventEmitter, once } from 'node:events';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createContinuity } from '../../gateway/library/core.ts';
import { onCleanup } from './cleanup.ts';
import { serve } from './gateway.ts';
import { echo } from './turns.ts';
import { fixture, makeFolder, makePng, ROOT, USERS } from './workspace.ts';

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

/** A project in which the built package is installed, with these of its peers and clients. */
export function makeLibraryProject(files, packages = ['grammy', '@whiskeysockets', 'redis', 'pg']) {
  const folder = makeFolder(files);
  const link = (name, target) => symlinkSync(target, join(folder, 'node_modules', name), 'junction');
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  link('threadlab', ROOT);
  for (const name of packages) link(name, join(ROOT, 'node_modules', name));
  return folder;
}

/** A copy and not a link, so that the package can reach nothing that its user has not installed. */
export function installCopy(files, packages = {}) {
  const folder = makeFolder(files);
  for (const path of ['package.json', 'dist/library', 'dist/types'])
    cpSync(join(ROOT, path), join(folder, 'node_modules/threadlab', path), { recursive: true });
  for (const [name, source] of Object.entries(packages))
    symlinkSync(join(ROOT, 'node_modules', source), join(folder, 'node_modules', name), 'junction');
  return folder;
}

/** A gateway whose bot, named shop, is test/fixtures/library-bot.mjs. It is running. */
export async function serveLibraryBot(CLIENT, env = {}) {
  const isBaileys = CLIENT === 'baileys';
  const platform = isBaileys ? 'whatsapp' : 'telegram';
  const access = isBaileys ? {} : { API_ROOT: '${telegram.apiRoot}', TOKEN: '${telegram.token}' };
  const PNG = makePng(4, 4).toString('base64');
  const shop = {
    name: 'shop',
    platforms: [platform],
    command: 'node bot.mjs',
    env: { CLIENT, PNG, ...access, ...env },
  };
  const files = { 'threadlab.json': { users: USERS, bots: [shop] }, 'bot.mjs': fixture('library-bot.mjs') };
  const gateway = await serve(makeLibraryProject(files));
  await gateway.call('startBot', { name: 'shop' });
  return Object.assign(gateway, { newChat: (user = 'ada') => gateway.mint(user, 'shop', platform) });
}
