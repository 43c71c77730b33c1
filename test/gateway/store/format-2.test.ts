import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { eraseUser } from '../../../gateway/core/erasure.ts';
import { KEPT_FILES } from '../../../gateway/platforms/telegram/kept-files.ts';
import { PAYMENTS, TRANSACTIONS } from '../../../gateway/platforms/telegram/payments/records.ts';
import { FileStore } from '../../../gateway/store/file-store.ts';
import { INBOX, makeCore } from '../../support/core.ts';
import { makeFolder, makePng, readAll, ROOT } from '../../support/workspace.ts';

// The folder is as a killed gateway left it. Never write it again: users have folders like it.
const FIXTURE = join(ROOT, 'test/fixtures/format-2');

describe('a data folder in format 2', () => {
  let folder, store, core;
  beforeEach(() => {
    folder = makeFolder();
    cpSync(FIXTURE, folder, { recursive: true });
    store = new FileStore(folder, { warn: assert.fail });
    core = makeCore({ store });
  });

  it('opens whole', () => {
    const { state, deliveries } = core;
    const { id, group } = [...state.threads.values()].find((thread) => thread.group);
    assert.deepEqual(
      [group.kind, group.username, group.requests.map(({ user }) => user), state.history(id).at(-1).text],
      ['channel', 'shopnews', ['hans'], 'A post'],
    );
    assert.equal(state.settings.get('user:hans').language, 'de');
    assert.deepEqual(
      PAYMENTS.all(core).map(({ invoice, status }) => `${invoice.payload} ${status}`),
      ['tea paid', 'cake checkout'],
    );
    assert.deepEqual(
      TRANSACTIONS.all(core).map(({ amount }) => amount),
      [5],
    );
    assert.deepEqual(store.readFile(KEPT_FILES.all(core)[0].media.file.id), makePng(2, 2));
    assert.deepEqual(
      [...deliveries.pending(INBOX)].map(({ event }) => event.kind),
      ['join-request', 'checkout-query'],
    );
  });

  it('keeps nothing of a user who is erased', () => {
    eraseUser(core.ledger, 'ada');
    assert.doesNotMatch(JSON.stringify(readAll(folder)), /\bada\b|Likes tea|A pot|A slice/i);
    assert.deepEqual(readAll(join(folder, 'media')), {});
  });
});
