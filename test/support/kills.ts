import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as fc from 'fast-check';
import { onCleanup, withCleanup } from './cleanup.ts';
import { serve } from './gateway.ts';
import { CLI, gone, TEST_ENV } from './processes.ts';
import { fixture, makeWorkspace, readAll } from './workspace.ts';

const MOMENTS = ['load', 'checkpoint', 'erasure', 'stop', 'recovery'];
/** Lin writes at length, so that the journal soon calls for a checkpoint. */
const FILLER = '語'.repeat(4000);

/**
 * Kills a busy gateway again and again, on one data folder. Ada's messages are for keeps, and the bot answers
 * them. Lin's are erased from time to time. Gives the number of kills, and what they were seen to cut short.
 */
export async function endureKills({ kills, seed }) {
  const trial = new Trial();
  const { tally } = trial;
  const draws = fc.sample(fc.noBias(fc.nat(59)), { seed, numRuns: kills });
  // A kill can come too late for what it was aimed at, so it goes on until each has been hit.
  const isDone = () => tally.kills >= kills && tally.checkpointsCut > 0 && tally.erasuresCut > 0;
  for (let round = 0; !isDone(); round++) {
    assert.ok(round < kills + 50, `No kill hit a checkpoint or an erasure: ${JSON.stringify(tally)}`);
    await withCleanup(() => trial.round(round, MOMENTS[round % MOMENTS.length], draws[round % kills]));
  }
  await trial.finish();
  return { ...tally, acknowledged: trial.texts.size };
}

class Trial {
  tally = { kills: 0, checkpointsCut: 0, erasuresCut: 0 };
  /** Of every acknowledged message, by its id. */
  texts = new Map();
  /** By thread: its user, the ids acknowledged in it, and `isErased` once that is certain. */
  threads = new Map();
  unverified = new Set();
  mayBeErased = false;
  highestId = 0;
  lastKillAt = 0;
  /** In the command line, so that `ps` finds the bots of this trial, and their shells. */
  mark = crypto.randomUUID();
  folder = makeWorkspace(
    {
      command: `node bot.mjs ${this.mark}`,
      env: { API_ROOT: '${telegram.apiRoot}', TOKEN: '${telegram.token}' },
    },
    { 'bot.mjs': fixture('stubborn-echo.mjs'), 'bot.jsonl': '' },
  );
  data = join(this.folder, '.threadlab');

  async round(round, moment, draw) {
    const gateway = await serve(this.folder, []);
    gateway.unfollow();
    await this.verify(gateway);
    // Otherwise the kill may also find the bot still starting.
    if (draw % 2) await gateway.call('startBot', { name: 'shop' });

    const acknowledgements = new EventEmitter();
    const floor = this.highestId;
    const keepSending = async (id, textOf) => {
      for (;;) {
        const message = await gateway.say(id, textOf(this.texts.size));
        assert.ok(message.id > floor, `The id ${message.id} was given after ${floor}`);
        this.acknowledge(message);
        this.threads.get(id).ids.push(message.id);
        acknowledgements.emit('one');
      }
    };
    const [ada, lin] = [await this.mint(gateway, 'ada'), await this.mint(gateway, 'lin')];
    const words = (count) => `forget ${lin} ${count} ${moment === 'checkpoint' ? FILLER : ''}`;
    const senders = [ada, ada, lin, lin].map((id) =>
      keepSending(id, id === ada ? (count) => `keep ${round}.${count}` : words),
    );
    const load = Promise.all(senders.map((sender) => sender.catch(expectCutOff)));
    const checkpointBegins = this.whenWritten('db.json.tmp');
    for (let count = 0; count <= draw; count++) await Promise.race([once(acknowledgements, 'one'), load]);

    const erasure = ['erasure', 'recovery'].includes(moment) && this.erase(gateway);
    if (moment === 'stop') gateway.run.child.kill('SIGTERM');
    if (moment !== 'load') await Promise.race([checkpointBegins, load]);
    // Spread over the write, the rename and the cut of the journal.
    if (draw >= 30) await delay(draw - 30);
    await this.kill(gateway.run.child);
    await Promise.all([load, erasure]);
    await gone(...this.botPids());
    if (moment === 'recovery') await this.killWhileStarting(draw);
  }

  async killWhileStarting(draw) {
    const writes = Promise.race(['db.json.tmp', 'gateway.json.tmp'].map((name) => this.whenWritten(name)));
    const child = spawn(process.execPath, [CLI, 'serve'], {
      cwd: this.folder,
      env: TEST_ENV,
      stdio: 'ignore',
    });
    await Promise.race([writes, once(child, 'exit').then(([code]) => assert.ifError(code))]);
    await delay(draw % 5);
    await this.kill(child);
    await gone(...this.botPids());
  }

  async kill(child) {
    if (child.exitCode !== null) return assert.equal(child.exitCode, 0);
    child.kill('SIGKILL');
    const [, signal] = await once(child, 'exit');
    if (signal !== 'SIGKILL') return;
    this.tally.kills++;
    const halfWrittenAt = statSync(join(this.data, 'db.json.tmp'), { throwIfNoEntry: false })?.mtimeMs;
    if (halfWrittenAt > this.lastKillAt) this.tally.checkpointsCut++;
    this.lastKillAt = Date.now();
    if (readFileSync(join(this.data, 'journal.jsonl')).includes('"type":"erase"')) this.tally.erasuresCut++;
  }

  erase(gateway) {
    this.mayBeErased = true;
    return gateway.call('eraseUser', { key: 'lin' }).then(() => this.noteErased(), expectCutOff);
  }

  /** An erasure that was not acknowledged has happened wholly or not at all. */
  async verify(gateway) {
    if (this.mayBeErased) {
      const { threads } = await gateway.call('listThreads', { user: 'lin' });
      if (threads.length === 0) this.noteErased();
      else for (const [id] of this.threadsOfLin()) this.unverified.add(id);
      this.mayBeErased = false;
    }
    let onDisk;
    for (const id of this.unverified) {
      const { ids, isErased } = this.threads.get(id);
      if (isErased) {
        onDisk ??= Object.values(readAll(this.data)).join();
        assert.ok(!onDisk.includes(`forget ${id}`), `The erased thread ${id} is still on disk`);
        assert.equal((await gateway.call('checkThread', { id })).known, false);
        continue;
      }
      const stored = await readWhole(gateway, id);
      for (const messageId of ids) assert.equal(stored.get(messageId), this.texts.get(messageId));
    }
    this.unverified.clear();
  }

  /** Checks all once more, with what the bot was told, after it has worked off its queue. */
  async finish() {
    const gateway = await serve(this.folder, []);
    await this.verify(gateway);
    gateway.unfollow();
    await gateway.drained();
    await gateway.call('stopBot', { name: 'shop', signal: 'SIGKILL' });
    this.unverified = new Set(this.threads.keys());
    await this.verify(gateway);

    const stored = new Map();
    const threadsOfAda = [...this.threads].filter(([, { user }]) => user === 'ada');
    for (const [id] of threadsOfAda) for (const entry of await readWhole(gateway, id)) stored.set(...entry);
    const updates = new Map();
    for (const line of readFileSync(await gateway.inCopy('bot.jsonl'), 'utf8')
      .trim()
      .split('\n')) {
      const { sentId, text, updateId, messageId } = JSON.parse(line);
      if (sentId) {
        this.acknowledge({ id: sentId, text });
        assert.equal(stored.get(sentId), text);
      } else {
        assert.equal(updates.get(updateId) ?? messageId, messageId, `The update id ${updateId} was reused`);
        updates.set(updateId, messageId);
      }
    }
    const answers = new Set(stored.values());
    for (const id of threadsOfAda.flatMap(([, { ids }]) => ids))
      assert.ok(answers.has(`echo ${this.texts.get(id)}`), `The message ${id} never reached the bot`);
  }

  acknowledge({ id, text }) {
    assert.ok(!this.texts.has(id), `The id ${id} was reused`);
    this.texts.set(id, withoutFiller(text));
    this.highestId = Math.max(this.highestId, id);
  }

  async mint(gateway, user) {
    const id = await gateway.mint(user);
    this.threads.set(id, { user, ids: [] });
    this.unverified.add(id);
    return id;
  }

  threadsOfLin() {
    return [...this.threads].filter(([, { user, isErased }]) => user === 'lin' && !isErased);
  }

  noteErased() {
    for (const [id, thread] of this.threadsOfLin()) {
      thread.isErased = true;
      this.unverified.add(id);
    }
  }

  whenWritten(name) {
    return new Promise((resolve) => {
      const watcher = watch(this.data, (_, changed) => changed === name && resolve());
      onCleanup(() => watcher.close());
    });
  }

  botPids() {
    const { stdout } = spawnSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' });
    return stdout
      .split('\n')
      .filter((line) => line.includes(this.mark))
      .map((line) => Number.parseInt(line));
  }
}

const withoutFiller = (text) => text.replace(FILLER, '…');

/** The gateway is gone, or Lin's thread is. */
function expectCutOff(error) {
  if (!['gateway_unavailable', 'unknown_thread'].includes(error.problem?.code)) throw error;
}

async function readWhole(gateway, id) {
  const texts = new Map();
  for (let page = { hasMore: true }; page.hasMore;) {
    page = await gateway.page(id, { limit: 1000, offset_id: page.messages?.[0].id });
    for (const message of page.messages) texts.set(message.id, withoutFiller(message.text));
  }
  return texts;
}
