import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { withCleanup } from './cleanup.ts';
import { refusal, serve } from './gateway.ts';
import { fixture, makeFolder, readAll, USERS } from './workspace.ts';

const TELEGRAM_KEEPS_HOURS = 24;
const TRANSCRIPT = { entries: 5, hours: 100 };

const ECHO_BOT = {
  name: 'shop',
  platforms: ['telegram'],
  command: 'node bot.mjs',
  env: { API_ROOT: '${telegram.apiRoot}', TOKEN: '${telegram.token}' },
};

/** What a gateway with an echo bot should hold, worked out from the docs alone. */
class Model {
  hours = 0;
  isRunning = false;
  count = 0;
  /** By user: `{id, messages, resets}`. */
  threads = new Map();
  /** By user: `{texts, writtenAt}`. */
  transcripts = new Map();
  queue = [];

  transcriptOf(user) {
    const { texts = [], writtenAt = 0 } = this.transcripts.get(user) ?? {};
    return this.hours - writtenAt < TRANSCRIPT.hours ? texts : [];
  }

  record(user, message) {
    this.threads.get(user).messages.push(message);
    const texts = [...this.transcriptOf(user), message.text].slice(-TRANSCRIPT.entries);
    this.transcripts.set(user, { texts, writtenAt: this.hours });
    if (message.role === 'user') this.queue.push({ user, message, at: this.hours });
  }

  letBotAnswer() {
    for (const { user, message } of this.isRunning ? this.queue.splice(0) : []) {
      message.delivery = 'delivered';
      this.record(user, { role: 'assistant', text: `echo ${message.text}`, delivery: undefined });
    }
  }

  dropQueued(user) {
    this.queue = this.queue.filter((queued) => queued.user !== user);
  }
}

const STEPS = {
  async send(model, { gateway }, user) {
    if (!model.threads.has(user))
      model.threads.set(user, { id: await gateway.mint(user), messages: [], resets: 0 });
    const text = `keep ${user} ${model.count++}.`;
    await gateway.say(model.threads.get(user).id, text);
    model.record(user, { role: 'user', text, delivery: 'queued' });
  },
  async start(model, { gateway }) {
    await gateway.call('startBot', { name: 'shop' });
    model.isRunning = true;
  },
  async stop(model, { gateway }, signal) {
    await gateway.call('stopBot', { name: 'shop', signal });
    model.isRunning = false;
  },
  async advance(model, { gateway }, hours) {
    await gateway.call('advanceClock', { by: `${hours}h` });
    model.hours += hours;
    const isExpired = ({ at }) => model.hours - at > TELEGRAM_KEEPS_HOURS;
    for (const { message } of model.queue.filter(isExpired)) message.delivery = 'expired';
    model.queue = model.queue.filter((queued) => !isExpired(queued));
  },
  async reset(model, { gateway }, user, keepHistory) {
    const thread = model.threads.get(user);
    if (!thread) return;
    await gateway.call('resetThread', { id: thread.id, keepHistory });
    thread.resets++;
    if (keepHistory) return;
    thread.messages = [];
    model.dropQueued(user);
  },
  async erase(model, { gateway }, user) {
    const thread = model.threads.get(user);
    const { messages } = await gateway.call('eraseUser', { key: user });
    assert.equal(messages, thread?.messages.length ?? 0);
    assert.ok(
      !Object.values(readAll(join(gateway.folder, '.threadlab')))
        .join()
        .includes(`keep ${user}`),
    );
    if (thread) assert.equal((await refusal(gateway.say(thread.id, 'late'))).code, 'unknown_thread');
    model.threads.delete(user);
    model.transcripts.delete(user);
    model.dropQueued(user);
  },
  async reopen(model, real, signal) {
    await real.gateway.kill(signal);
    real.gateway = await serve(real.gateway.folder);
    model.isRunning = false;
  },
};

async function assertAgrees(model, { gateway, textsById }) {
  if (model.isRunning) await gateway.drained();
  const { state, queued } = await gateway.bot();
  assert.deepEqual([state === 'running', queued], [model.isRunning, model.queue.length]);
  assert.equal((await gateway.call('getGateway', {})).clockOffsetMs, model.hours * 3_600_000);

  const highestId = Math.max(0, ...textsById.keys());
  for (const { key: user } of USERS) {
    const { entries } = await gateway.call('readTranscript', { key: user });
    assert.deepEqual(
      entries.map(({ text }) => text),
      model.transcriptOf(user),
    );
    const expected = model.threads.get(user);
    if (!expected) continue;
    const { messages, thread } = await gateway.page(expected.id, { limit: 1000 });
    assert.deepEqual(
      messages.map(({ role, text, delivery }) => ({ role, text, delivery })),
      expected.messages,
    );
    assert.equal(thread.resets.length, expected.resets);
    for (const [index, { id, text, timestamp }] of messages.entries()) {
      assert.ok(textsById.has(id) ? textsById.get(id) === text : id > highestId, `The id ${id} was reused`);
      assert.ok(timestamp > (messages[index - 1]?.timestamp ?? 0));
      textsById.set(id, text);
    }
  }
}

const command = (name, ...parameters) =>
  fc.tuple(...parameters).map((args) => ({
    check: () => true,
    toString: () => `${name}(${args})`,
    async run(model, real) {
      await STEPS[name](model, real, ...args);
      model.letBotAnswer();
      await assertAgrees(model, real);
    },
  }));

const user = fc.constantFrom(...USERS.map(({ key }) => key));
const signal = fc.constantFrom('SIGTERM', 'SIGKILL');
const COMMANDS = [
  ...Array.from({ length: 5 }, () => command('send', user)),
  command('start'),
  command('stop', signal),
  // No sum of these falls on a limit, where real time would decide.
  command('advance', fc.constantFrom(7, 14, 105)),
  command('reset', user, fc.boolean()),
  command('erase', user),
  command('reopen', signal),
];

/** Runs random steps on a real gateway with a real bot, and compares it with the model after each. */
export function checkAgainstModel({ seed, numRuns }) {
  const transcripts = { maxPerUser: TRANSCRIPT.entries, retention: `${TRANSCRIPT.hours}h` };
  const files = {
    'threadlab.json': { users: USERS, bots: [ECHO_BOT], transcripts },
    'bot.mjs': fixture('stubborn-echo.mjs'),
  };
  const property = fc.asyncProperty(fc.commands(COMMANDS, { maxCommands: 40, size: 'max' }), (commands) =>
    withCleanup(async () => {
      const real = { gateway: await serve(makeFolder(files)), textsById: new Map() };
      await fc.asyncModelRun(() => ({ model: new Model(), real }), commands);
    }),
  );
  // Shrinking would start hundreds of gateways.
  return fc.assert(property, { seed, numRuns, unbiased: true, endOnFailure: true });
}
