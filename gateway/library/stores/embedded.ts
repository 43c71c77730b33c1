import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { fail, problemOf, refuse } from '../../core/errors.ts';
import { State } from '../../core/state.ts';
import { claimDataFolder } from '../../store/data-folder.ts';
import { LOOPBACK } from '../../store/endpoint.ts';
import { FileStore } from '../../store/file-store.ts';
import { holdAmongContainers } from './container-lock.ts';
import { LocalStore, type OpenRecord } from './local-store.ts';
import { currentSimulation, scopedFolder } from './simulation.ts';
import type { Store } from './store.ts';

/** What a new volume, a checkout or a start that was killed leaves there. */
const IN_AN_EMPTY_FOLDER = ['lost+found', '.DS_Store', '.gitkeep', '.gitignore', 'starting.lock', 'holder'];

/** For tests. It outlasts `close`, so a second `createContinuity` on it is a restart. */
export function memoryStore(): Store {
  const state = new State();
  const record: OpenRecord = {
    state,
    commit: (changes) => changes.forEach((change) => state.apply(change)),
    async sync() {},
    purge() {},
    close() {},
  };
  return new LocalStore('The memory store', async () => record);
}

/**
 * The gateway's own lowdb checkpoint and journal, in a folder that one process holds at a time. The default is
 * "threadlab-data". Under Threadlab another is used, so that nothing crosses between simulated and real users.
 */
export function embeddedStore(folder?: string): Store {
  const path = scopedFolder(folder);
  const named = folder === undefined ? path : resolve(folder);
  return new LocalStore(`The store in ${path}`, async (log) => {
    // A folder that production would refuse is refused under Threadlab too.
    for (const each of new Set([named, path])) requireOwnFolder(each);
    return openFolder(path, log);
  });
}

/** The store writes its folder's .gitignore and mode, and clears out its media. */
function requireOwnFolder(folder: string): void {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const foreign = names.find((name) => !IN_AN_EMPTY_FOLDER.includes(name));
  if (foreign && !names.includes('journal.jsonl') && !names.includes('gateway.json'))
    refuse(`${folder} is not a store: it holds ${foreign}.`, 'Give embeddedStore a folder of its own.');
}

async function openFolder(folder: string, warn: (text: string) => void): Promise<OpenRecord> {
  // It serves nothing. An open port shows that the holder lives, and a SIGKILL frees it at once.
  const listener = createServer((socket) => socket.destroy()).unref();
  let releaseHold: (() => void) | undefined;
  function release(): void {
    listener.close();
    releaseHold?.();
  }
  try {
    const { files } = await claimDataFolder(folder, async () => {
      // Under Threadlab, the file's touches would count as the bot's own saves.
      if (!currentSimulation()) releaseHold = await holdAmongContainers(folder);
      await once(listener.listen(0, LOOPBACK), 'listening');
      const { port } = listener.address() as AddressInfo;
      return { files: new FileStore(folder, { warn }), endpoint: { pid: process.pid, port, token: '' } };
    });
    return {
      state: files.state,
      commit: (changes) => files.commit(changes),
      sync: () => files.sync(),
      purge: () => files.purge(),
      close() {
        files.close();
        release();
      },
    };
  } catch (error) {
    release();
    if (problemOf(error).code !== 'already_running') throw error;
    return fail(
      'already_running',
      `The store in ${folder} is already in use.`,
      'Stop the other bot, or give each its own folder. Replicas need Redis or PostgreSQL.',
    );
  }
}
