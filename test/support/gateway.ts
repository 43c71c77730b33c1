import { EventEmitter, on } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createClient, followEvents } from '../../gateway/api/client.ts';
import { pathIn } from '../../gateway/bots/copy/places.ts';
import { onCleanup } from './cleanup.ts';
import { CLI, launch, printed } from './processes.ts';

/** Runs the built `threadlab serve` in a folder. Its bots start only when the test starts them. */
export function serve(folder, args = ['--no-start'], { cli = CLI, ...options } = {}) {
  return attach(
    folder,
    launch(process.execPath, [cli, 'serve', '--json', ...args], { cwd: folder, ...options }),
  );
}

/** The same for a `threadlab serve --json` that the test has launched. */
export async function attach(folder, run) {
  const [firstLine] = await printed(run, /^\{.*\n/);
  const address = JSON.parse(firstLine);
  const gateway = new TestGateway(folder, run, address);
  await gateway.waitFor(({ type }) => type === 'connected');
  return gateway;
}

class TestGateway {
  events = [];
  #arrivals = new EventEmitter().setMaxListeners(0);

  constructor(folder, run, address) {
    Object.assign(this, { folder, run, address, call: createClient(address) });
    this.unfollow = followEvents(address, (event) => {
      this.events.push(event);
      this.#arrivals.emit('event', event);
    });
    onCleanup(this.unfollow);
  }

  /** The first event, past or future, that passes the test. */
  async waitFor(test, timeoutMs = 20_000) {
    const past = this.events.find(test);
    if (past) return past;
    try {
      for await (const [event] of on(this.#arrivals, 'event', { signal: AbortSignal.timeout(timeoutMs) })) {
        if (test(event)) return event;
      }
    } catch (cause) {
      throw new Error(`No event passed ${test}\n${this.run.stderr}`, { cause });
    }
    return undefined;
  }

  async outputLine(pattern) {
    const { line } = await this.waitFor((event) => event.type === 'output' && pattern.test(event.line));
    return pattern.exec(line);
  }

  async bot(name = 'shop') {
    return (await this.call('listBots', {})).bots.find((bot) => bot.name === name);
  }

  /** Where one of the workspace's files is in the bots' copy. */
  async inCopy(name = '.') {
    return pathIn((await this.call('getCopy', {})).base, join(this.folder, name));
  }

  /** No event tells that a bot has confirmed all, so this polls. It fails only if the bot makes no headway. */
  async drained(name) {
    for (let left = Infinity, deadline; ; await delay(20)) {
      const { queued } = await this.bot(name);
      if (queued === 0) return;
      if (queued < left) [left, deadline] = [queued, Date.now() + 30_000];
      if (Date.now() > deadline) throw new Error(`The bot is stuck, with ${left} messages left`);
    }
  }

  async mint(user = 'ada', bot = 'shop', platform = 'telegram') {
    return (await this.call('mintThread', { bot, platform, user })).threadId;
  }

  say(id, text) {
    return this.call('sendMessage', { id, text });
  }

  async replyAfter({ id, threadId }, text) {
    const { message } = await this.waitFor(
      ({ type, message: reply }) =>
        type === 'message' &&
        reply.threadId === threadId &&
        reply.role === 'assistant' &&
        reply.id > id &&
        (text ?? reply.text) === reply.text,
    );
    return message;
  }

  /** Says something, and gives the text of the next reply. */
  async ask(id, text) {
    return (await this.replyAfter(await this.say(id, text))).text;
  }

  page(id, query = {}) {
    return this.call('readMessages', { id, ...query });
  }

  async texts(id) {
    return (await this.page(id, { limit: 1000 })).messages.map(({ text }) => text);
  }

  /** A raw request to the control API. */
  async http(method, path, { body, headers } = {}) {
    const response = await fetch(`${this.address.url}/api${path}`, {
      method,
      body: typeof body === 'object' ? JSON.stringify(body) : body,
      headers: {
        authorization: `Bearer ${this.address.token}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
    });
    return { status: response.status, body: await response.json() };
  }

  /** A function that makes Bot API calls as a bot. */
  async telegram(name) {
    const { apiRoot, token } = (await this.bot(name)).telegram;
    return async (method, params = {}, init = {}) => {
      const response = await fetch(`${apiRoot}/bot${token}/${method}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(params),
        ...init,
      });
      return { status: response.status, ...(await response.json()) };
    };
  }

  kill(signal = 'SIGKILL') {
    this.unfollow();
    this.run.child.kill(signal);
    return this.run.ended;
  }
}

/** The problem that a call is refused with. */
export function refusal(call) {
  return call.then(
    (answer) => Promise.reject(new Error(`Expected a refusal, got ${JSON.stringify(answer)}`)),
    (error) => error.problem ?? Promise.reject(error),
  );
}
