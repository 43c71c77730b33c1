import { realpathSync } from 'node:fs';
import { Session } from 'node:inspector';
import { isAbsolute, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The developer's own scripts in this process. Only V8 sees them all: native imports pass no loader of ours. */
export function listLoadedFiles(ownFolder: string): string[] {
  const files = new Set(Object.keys(require.cache));
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url } }) =>
    files.add(url.startsWith('file:') ? fileURLToPath(url) : url),
  );
  session.post('Debugger.enable');
  session.disconnect();
  // The redirect's loader is written anew for each start, which is no save.
  const loader = realpathSync(process.execArgv[process.execArgv.indexOf('--require') + 1] as string);
  return [...files].filter(
    (file) =>
      isAbsolute(file) &&
      !/[\\/](node_modules|\.threadlab)[\\/]/.test(file) &&
      !file.startsWith(ownFolder + sep) &&
      file !== loader,
  );
}

/** The file that a failed load points at, as Node's errors for a malformed JSON file do. */
export function filesNamedIn(error: unknown): string[] {
  const named =
    (error as { path?: unknown } | null)?.path ??
    /^(.+\.json): /.exec((error as Error | null)?.message ?? '')?.[1];
  return typeof named === 'string' && isAbsolute(named) ? [named] : [];
}
