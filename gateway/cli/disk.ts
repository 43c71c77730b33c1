import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, refuse, ThreadlabError } from '../core/errors.ts';

/** Says what the system refused, with no stack. */
export function onDisk<Result>(what: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof ThreadlabError) throw error;
    return refuse(`${what}: ${messageOf(error)}.`, 'Check the path and its permissions.');
  }
}

/** Writes the file that `--output` names, with its folders. */
export function writeOutput(path: string, text: string, mayReplace = false): void {
  onDisk(`${path} cannot be written`, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: mayReplace ? 'w' : 'wx' });
  });
}
