import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The same as `engines` in package.json. */
const OLDEST_NODE = '20.19';
const ANSWER_MS = 10_000;

/**
 * The Node that `node` means in a folder. The editor's own would refuse the native add-ons that were built for that one.
 * Gives nothing if there is none that is new enough.
 */
export async function findUserNode(folder: string, env = process.env): Promise<string | undefined> {
  // The name may be a version manager's shim, which would not pass on a channel or a kill.
  const question = 'JSON.stringify({ path: process.execPath, ...process.versions })';
  try {
    const { stdout } = await promisify(execFile)('node', ['-p', question], {
      cwd: folder,
      env: { ...env, NODE_OPTIONS: undefined },
      timeout: ANSWER_MS,
      windowsHide: true,
    });
    const { path, node, bun } = JSON.parse(stdout);
    return !bun && node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0 ? path : undefined;
  } catch {
    return undefined;
  }
}
