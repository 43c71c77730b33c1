import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { eraseUser } from '../../../gateway/core/erasure.ts';
import { FileStore } from '../../../gateway/store/file-store.ts';
import { jsonPieces } from '../../../gateway/store/json-pieces.ts';
import { INBOX, makeCore, thrown } from '../../support/core.ts';
import { makeFolder, readAll, writeFiles } from '../../support/workspace.ts';

function open(folder, options = {}) {
  const store = new FileStore(folder, { warn: assert.fail, ...options });
  return { store, ...makeCore({ store }) };
}

/** A folder as a killed gateway leaves it: everything is still in the journal. */
function killedAfter(...texts) {
  const folder = makeFolder();
  const core = open(folder);
  const thread = core.threads.mint(INBOX, 'ada');
  for (const text of texts) core.say(thread, text);
  const textsIn = ({ state }) => state.history(thread.id).map(({ text }) => text);
  return { folder, core, thread, textsIn, journal: join(folder, 'journal.jsonl') };
}

const asStored = (state) => JSON.parse(JSON.stringify(state.snapshot()));

describe('the file store', () => {
  it('gives back the same state and the same queue after any mix of work, closes and kills', () => {
    const step = fc.oneof(
      fc.tuple(fc.constantFrom('say', 'answer'), fc.nat(), fc.string({ unit: 'binary', maxLength: 8 })),
      fc.tuple(fc.constantFrom('mint', 'poll', 'confirm', 'advance', 'reset', 'close', 'kill'), fc.nat()),
    );
    const property = fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
      const folder = makeFolder();
      let core = open(folder, { minJournalBytes: 1500 });
      const threadIds = [core.threads.mint(INBOX, 'ada').id];
      const ids = [];
      let queued = [];
      for (const [what, n, text] of steps) {
        const thread = core.threads.get(threadIds[n % threadIds.length]);
        if (what === 'say' || what === 'answer') ids.push(core[what](thread, `>${text}`).id);
        if (what === 'say') queued.push(ids.at(-1));
        if (what === 'mint') threadIds.push(core.threads.mint(INBOX, n % 2 ? 'pinned' : 'lin').id);
        if (what === 'poll') core.deliveries.handOut(INBOX, n % 3);
        if (what === 'advance') core.clock.advance(n % 1000);
        if (what === 'reset') core.threads.reset(thread, true);
        if (what === 'confirm' && queued.length > 0) {
          core.deliveries.confirmBefore(INBOX, core.deliveries.handOut(INBOX, 1)[0].seq + 1);
          queued = queued.slice(1);
        }
        if (what === 'close' || what === 'kill') {
          const before = asStored(core.state);
          if (what === 'close') core.store.close();
          core = open(folder, { minJournalBytes: 1500 });
          assert.deepEqual(asStored(core.state), before);
        }
        assert.deepEqual(
          [...core.deliveries.pending(INBOX)].map(({ event }) => event.messageId),
          queued,
        );
      }
      assert.equal(new Set(ids).size, ids.length);
      core.store.close();
    });
    fc.assert(property, { seed: 2, numRuns: 40 });
  });

  it('drops a last line torn at any byte, and writes on after it', () => {
    const { folder, thread, textsIn, journal } = killedAfter('whole', 'torn 😀');
    const bytes = readFileSync(journal);
    for (let size = bytes.lastIndexOf('\n', -2) + 1; size < bytes.length; size += 3) {
      writeFiles(folder, { 'journal.jsonl': bytes });
      truncateSync(journal, size);
      open(folder).say(thread, 'next');
      assert.deepEqual(textsIn(open(folder)), ['whole', 'next']);
    }
  });

  it('applies nothing twice when killed between a checkpoint and the cut', () => {
    const { folder, core, textsIn, journal } = killedAfter('once');
    const uncut = readFileSync(journal);
    core.store.close();
    assert.equal(statSync(journal).size, 0);
    writeFiles(folder, { 'journal.jsonl': uncut });
    assert.deepEqual(textsIn(open(folder)), ['once']);
  });

  it('acknowledges nothing once its files are deleted, and leaves a folder that opens', () => {
    const { folder, core, thread } = killedAfter('a');
    for (const name of Object.keys(readAll(folder))) rmSync(join(folder, name));
    assert.match(thrown(() => core.say(thread, 'b')).message, /deleted while in use/);
    core.store.close();
    assert.equal(open(folder).state.threads.size, 0);
  });

  it('acknowledges nothing once its folder is moved away, as to the trash', () => {
    const { folder, core, thread, textsIn } = killedAfter('a');
    const trashed = join(makeFolder(), 'trashed');
    renameSync(folder, trashed);
    assert.match(thrown(() => core.say(thread, 'b')).message, /moved or deleted while in use/);
    core.store.close();
    assert.deepEqual(textsIn(open(trashed)), ['a']);
  });

  it('notices at once a new folder in the place of its own, and leaves it alone', () => {
    const [successor, trashed] = [killedAfter('new'), join(makeFolder(), 'trashed')];
    const before = Object.values(readAll(successor.folder));
    const { folder, core, thread } = killedAfter('old');
    renameSync(folder, trashed);
    renameSync(successor.folder, folder);
    assert.match(thrown(() => core.say(thread, 'lost')).message, /moved or deleted while in use/);
    core.store.close();
    assert.deepEqual(Object.values(readAll(folder)), before);
  });

  it('takes no change that it could not replay', () => {
    const { folder, core, thread, textsIn } = killedAfter('a');
    const [stored] = core.store.state.history(thread.id);
    for (const fields of [{ timestamp: 1.5 }, { delivery: 'lost' }, { replyTo: 'one' }]) {
      const message = { ...stored, id: 2, ...fields };
      const named = new RegExp(Object.keys(fields)[0]);
      assert.throws(() => core.store.commit([{ type: 'message', message }]), named);
      assert.throws(() => core.store.commit([{ type: 'amend-message', id: stored.id, fields }]), named);
    }
    assert.throws(() => core.store.commit([{ type: 'amend-message', id: 99, fields: {} }]), /message 99/);
    assert.throws(() => core.store.commit([{ type: 'clock', offsetMs: NaN }]), /offsetMs/);
    assert.deepEqual(textsIn(open(folder)), ['a']);
  });

  it('keeps the journal when a checkpoint fails', () => {
    const { folder, thread, textsIn } = killedAfter('a');
    const warnings = [];
    mkdirSync(join(folder, 'db.json.tmp'));
    open(folder, { minJournalBytes: 1, warn: (text) => warnings.push(text) }).say(thread, 'b');
    assert.match(warnings.join(), /Could not write .*db\.json/);
    assert.deepEqual(textsIn(open(folder)), ['a', 'b']);
  });

  it('takes only an erasure once it has passed its limit, and then the rest again', () => {
    const core = open(makeFolder(), { minJournalBytes: 2000, maxRecordBytes: 20_000 });
    const thread = core.threads.mint(INBOX, 'ada');
    const { code, message } = thrown(() => {
      for (let count = 0; count < 100; count++) core.say(thread, 'x'.repeat(100));
    });
    assert.equal(code, 'store_unwritable');
    assert.match(message, /passed its limit/);
    eraseUser(core.ledger, 'ada');
    assert.equal(core.say(core.threads.mint(INBOX, 'ada'), 'room').text, 'room');
  });

  it('writes a checkpoint in pieces that add up to its JSON', () => {
    const value = fc.object({ withDate: true, withSparseArray: true, stringUnit: 'binary' });
    const property = fc.property(fc.array(value), fc.nat(5), (values, depth) => {
      const whole = { values, long: Array(200).fill('x'.repeat(100)) };
      assert.equal(JSON.stringify(JSON.parse([...jsonPieces(whole, depth)].join(''))), JSON.stringify(whole));
    });
    fc.assert(property, { seed: 3, numRuns: 50 });
  });

  for (const [damage, harm, said] of [
    [
      'a last line that is numbered as if the checkpoint held it',
      (lines) => ({ 'journal.jsonl': lines.join('\n').replace(/^\{"seq":3/m, '{"seq":0') }),
      /line 3: entry 3 should be here/,
    ],
    [
      'a missing line',
      (lines) => ({ 'journal.jsonl': lines.toSpliced(1, 1).join('\n') }),
      /line 2: entry 2 should be here/,
    ],
    ['a garbled last line', (lines) => ({ 'journal.jsonl': `${lines.join('\n')}{"seq\n` }), /line 4/],
    [
      'a transcript that is to keep fewer than no entries',
      (lines) => {
        const entry = {
          id: 'e',
          userKey: 'ada',
          role: 'user',
          text: 'a',
          platform: 'telegram',
          bot: 'shop',
          threadId: 't',
          timestamp: 1,
        };
        const changes = [{ type: 'transcribe', entry, at: 1, keep: -1, expiresAt: 2 }];
        return { 'journal.jsonl': `${lines.join('\n')}${JSON.stringify({ seq: 4, changes })}\n` };
      },
      /line 4.*keep/,
    ],
    [
      'a wrong field',
      (lines) => ({ 'journal.jsonl': lines.join('\n').replace('"text":"b"', '"text":7') }),
      /line 3.*text/,
    ],
    ['an emptied checkpoint', () => ({ 'db.json': '' }), /db\.json is damaged/],
    ['a checkpoint without its state', () => ({ 'db.json': '{"format":1}' }), /db\.json is damaged/],
    [
      'a missing checkpoint',
      (_, folder) => rmSync(join(folder, 'db.json')),
      /db\.json is damaged: it is missing/,
    ],
    [
      'a missing journal',
      (_, folder) => rmSync(join(folder, 'journal.jsonl')),
      /journal\.jsonl is damaged: it is missing/,
    ],
  ]) {
    it(`refuses ${damage}, and writes nothing`, () => {
      const { folder, journal } = killedAfter('a', 'b');
      writeFiles(folder, harm(readFileSync(journal, 'utf8').split('\n'), folder) ?? {});
      const before = readAll(folder);
      assert.match(thrown(() => open(folder)).message, said);
      assert.deepEqual(readAll(folder), before);
    });
  }
});
