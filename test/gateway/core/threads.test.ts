import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { eraseUser } from '../../../gateway/core/erasure.ts';
import { State } from '../../../gateway/core/state.ts';
import { INBOX, makeCore } from '../../support/core.ts';

describe('the threads of a pinned account', () => {
  it('are found without a look at the others, after a restart and an erasure too', () => {
    const before = makeCore();
    const pinned = [before.threads.mint(INBOX, 'pinned'), before.threads.mint(INBOX, 'pinned')];
    before.threads.mint({ ...INBOX, bot: 'other' }, 'pinned');
    before.threads.mint(INBOX, 'ada');

    const state = State.restore(structuredClone(before.state.snapshot()));
    const commit = (changes) => changes.forEach((change) => state.apply(change));
    const { threads, ledger } = makeCore({ store: { state, commit, purge() {} } });
    const scans = mock.method(state.threads, 'values');
    assert.deepEqual(threads.sharingAccount(pinned[1]), pinned);
    assert.equal(scans.mock.callCount(), 0);

    eraseUser(ledger, 'pinned');
    const later = threads.mint(INBOX, 'pinned');
    assert.deepEqual(threads.sharingAccount(later), [later]);
  });
});
