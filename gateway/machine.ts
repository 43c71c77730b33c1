import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where Threadlab keeps what belongs to no project's own folder. */
export const cacheFolder = () => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'threadlab');

export function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
