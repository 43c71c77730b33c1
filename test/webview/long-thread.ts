import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { FileStore } from '../../gateway/store/file-store.ts';
import { INBOX, makeCore } from '../support/core.ts';
import { serve } from '../support/gateway.ts';
import { makeWorkspace } from '../support/workspace.ts';

/** A gateway whose data folder holds one thread of this many messages. Gives their ids too, in order. */
export async function serveLongThread(count) {
  const folder = makeWorkspace();
  const data = join(folder, '.threadlab');
  mkdirSync(data);
  const store = new FileStore(data, { warn: assert.fail });
  const core = makeCore({ store });
  const thread = core.threads.mint(INBOX, 'ada');
  const ids = Array.from({ length: count }, (_, index) => {
    const text = `note ${index}${' and so on'.repeat(index % 12)}`;
    return (index % 2 ? core.answer : core.say)(thread, text).id;
  });
  core.deliveries.remove(INBOX, [...core.deliveries.pending(INBOX)], 'delivered');
  store.close();
  return { gateway: await serve(folder), id: thread.id, ids };
}
