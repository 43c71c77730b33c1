import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { eraseUser } from '../../../gateway/core/erasure.ts';
import { readHistory } from '../../../gateway/core/history.ts';
import { FileStore } from '../../../gateway/store/file-store.ts';
import { withCleanup } from '../cleanup.ts';
import { INBOX, makeCore } from '../core.ts';
import { makeFolder, readAll, ROOT } from '../workspace.ts';
import { byteDamage, valueDamage } from './mutations.ts';

const open = (folder) => new FileStore(folder, { warn: assert.fail });
const asStored = ({ state }) => JSON.parse(JSON.stringify(state.snapshot()));
const onLines = (harm) => (text) =>
  harm(
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  )
    .map((entry) => `${JSON.stringify(entry)}\n`)
    .join('');

/** A damaged folder is refused and left as it is, or else it opens as a record that works. */
export async function fuzzDataFolder(runs) {
  const intact = readAll(join(ROOT, 'test/fixtures/format-1'));
  const damage = fc.oneof(
    fc.tuple(
      fc.constantFrom('journal.jsonl', 'db.json'),
      byteDamage.map((harm) => (text) => harm(Buffer.from(text))),
    ),
    fc.tuple(fc.constant('journal.jsonl'), valueDamage.map(onLines)),
    fc.tuple(
      fc.constant('db.json'),
      valueDamage.map((harm) => (text) => harm(JSON.parse(text))),
    ),
  );
  const outcomes = new Set();
  const property = fc.asyncProperty(damage, ([name, harm]) =>
    withCleanup(() => outcomes.add(openAndUse(makeFolder({ ...intact, [name]: harm(intact[name]) })))).then(
      () => {},
    ),
  );
  await fc.assert(property, { ...runs, unbiased: true, endOnFailure: true });
  assert.ok(outcomes.has('opened') && outcomes.has('store_damaged'));
}

function openAndUse(folder) {
  const before = readAll(folder);
  let store;
  try {
    store = open(folder);
  } catch (error) {
    assert.match(String(error.problem?.code ?? error.stack), /^store_(damaged|too_new)$/);
    assert.deepEqual(readAll(folder), before);
    return error.problem.code;
  }
  const { state, threads, ledger, say } = makeCore({ store });
  const ids = [...state.threads.values()].flatMap((thread) =>
    readHistory(state, thread, { limit: 1000 }).messages.map(({ id }) => id),
  );
  ids.push(say(threads.mint(INBOX, 'ada'), 'next').id);
  assert.equal(new Set(ids).size, ids.length);
  eraseUser(ledger, 'lin');
  store.close();
  const reopened = open(folder);
  reopened.close();
  assert.deepEqual(asStored(reopened), asStored(store));
  return 'opened';
}
