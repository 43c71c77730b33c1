import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdtempSync, readdirSync, readlinkSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { isGone } from '../machine.ts';
import { removePath } from '../remove-path.ts';

const PID_NAMESPACE = '/proc/self/ns/pid';

/** Makes the folder of a throwaway record, and removes those that killed runs left. */
export function makeRunFolder(): string {
  // The name says whose it is, so a folder has an owner from its first moment.
  const prefix = `threadlab-run-${machineId()}-`;
  const pattern = new RegExp(`^${prefix}(\\d+)-\\w{6}$`);
  for (const name of readdirSync(tmpdir())) {
    const pid = pattern.exec(name)?.[1];
    if (pid && isGone(Number(pid))) removeIfOwn(join(tmpdir(), name));
  }
  return mkdtempSync(join(tmpdir(), `${prefix}${process.pid}-`));
}

/** Containers can share a temporary folder, and a process id means nothing outside its own. */
function machineId(): string {
  const namespace = existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : '';
  return createHash('sha256').update(`${hostname()} ${namespace}`).digest('hex').slice(0, 8);
}

function removeIfOwn(folder: string): void {
  try {
    const stats = lstatSync(folder);
    if (stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid)) removePath(folder);
  } catch {
    // Another run is removing it too, or a file in it is still open. A later run tries again.
  }
}
