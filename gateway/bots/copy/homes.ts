import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail } from '../../core/errors.ts';
import { isGone } from '../../machine.ts';
import { removePath } from '../../remove-path.ts';
import { copiesFolder, stableHome, type Purpose } from './places.ts';

const CLAIM_FILE = 'claim.json';

/** Whose a copy is. One with a `pid` lasts only as long as that process. */
interface Claim {
  workspaceFolder: string;
  pid?: number;
}

/** Makes or finds the private folder of a copy with a stable path. */
export function claimHome(workspaceFolder: string, purpose: Purpose): string {
  const home = stableHome(workspaceFolder, purpose);
  const holder = readClaim(home)?.pid;
  if (holder && !isGone(holder))
    fail(
      'already_running',
      `Another run is being debugged in this workspace (process ${holder}).`,
      'Stop that one first.',
    );
  if (holder) removePath(home);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const claim: Claim = { workspaceFolder, pid: purpose === 'debug' ? process.pid : undefined };
  writeFileSync(join(home, CLAIM_FILE), JSON.stringify(claim));
  return home;
}

/** Copies hold the owner's `.env`, so none is kept for a workspace that is gone or a run that was killed. */
export function removeAbandonedHomes(): void {
  const folder = copiesFolder();
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const claim = readClaim(join(folder, name));
    if (!claim || (claim.pid ? !isGone(claim.pid) : existsSync(claim.workspaceFolder))) continue;
    try {
      // The claim goes last, so that a removal that is cut short is taken up again.
      removePath(join(folder, name, 'fs'));
      removePath(join(folder, name));
    } catch {
      // Another run is removing it too, or a file in it is still open. A later run tries again.
    }
  }
}

function readClaim(home: string): Claim | undefined {
  try {
    return JSON.parse(readFileSync(join(home, CLAIM_FILE), 'utf8'));
  } catch {
    // Another process is making or removing it.
    return undefined;
  }
}
