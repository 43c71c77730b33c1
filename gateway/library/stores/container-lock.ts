// A process in another container shares the folder, but neither the pids nor the ports by which a holder is known.
// So the holder also keeps a file fresh, which says where it runs.
import { existsSync, readFileSync, readlinkSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fail } from '../../core/errors.ts';
import { removePath } from '../../remove-path.ts';

const TOUCH_EVERY_MS = 1000;
const STALE_MS = 10_000;
const LOOK_EVERY_MS = 100;

/** Containers can share a host name, and then differ in their namespace of pids. */
function containerName(): string {
  try {
    return `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return hostname();
  }
}

/**
 * Holds the folder against other containers, and gives what lets it go. Call it under the folder's start lock.
 *
 * proper-lockfile alone would keep a bot that was killed from starting again at once in its own container.
 */
export async function holdAmongContainers(folder: string): Promise<() => void> {
  const [path, name] = [join(folder, 'holder'), containerName()];
  const isOwn = () => existsSync(path) && readFileSync(path, 'utf8') === name;
  if (!isOwn()) await requireStale(path);
  writeFileSync(path, name, { mode: 0o600 });
  const timer = setInterval(() => {
    try {
      utimesSync(path, new Date(), new Date());
    } catch {
      // The store's next write tells of a folder that is gone.
    }
  }, TOUCH_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    if (isOwn()) removePath(path);
  };
}

async function requireStale(path: string): Promise<void> {
  const touchedAt = () => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const first = touchedAt() ?? 0;
  const staleAt = Math.min(first, Date.now()) + STALE_MS;
  while (Date.now() < staleAt) {
    await delay(LOOK_EVERY_MS);
    const latest = touchedAt();
    if (latest === undefined) return;
    if (latest !== first) fail('already_running', 'A bot in another container holds the folder.', 'Stop it.');
  }
}
