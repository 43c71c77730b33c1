// Writes the folder through which a bot's Python processes load the preload. See sitecustomize.py.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cacheFolder } from '../../machine.ts';
import { ALL_PLATFORMS } from '../../platforms/registry.ts';
import { browserFlags } from '../redirect/browsers.ts';
import { pythonFolderOf, withRedirect } from '../redirect/environment.ts';
import { FROZEN_MS } from '../redirect/monitor-protocol.ts';
import { proxyAuthorization, type Redirect } from '../redirect/settings.ts';

export function writePythonLoader(redirect: Redirect, assetFolder: string): void {
  const folder = pythonFolderOf(redirect);
  const preloadFolder = join(assetFolder, 'python');
  const { NODE_OPTIONS, PYTHONPATH, ...fixed } = withRedirect({}, redirect);
  const settings = {
    ...redirect,
    preloadFolder,
    proxyAuthorization: proxyAuthorization(redirect.proxy),
    browserFlags: browserFlags(redirect.proxy),
    bytecodeFolder: join(cacheFolder(), 'bytecode'),
    childVariables: {
      fixed,
      prefixed: {
        NODE_OPTIONS: [NODE_OPTIONS, ' '],
        PYTHONPATH: [PYTHONPATH, delimiter],
        ...(redirect.shimFolder && { PATH: [redirect.shimFolder, delimiter] }),
      },
    },
    frozenMs: FROZEN_MS,
    signalTakers: ALL_PLATFORMS.flatMap(({ pythonSignalTakers = [] }) => pythonSignalTakers),
    strictLibraries: ALL_PLATFORMS.flatMap(({ strictPythonClients = [] }) => strictPythonClients),
    refusedLibraries: ALL_PLATFORMS.flatMap(({ refusedPythonClients = [] }) => refusedPythonClients),
  };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  copyFileSync(join(preloadFolder, 'sitecustomize.py'), join(folder, 'sitecustomize.py'));
  writeFileSync(join(folder, 'settings.json'), JSON.stringify(settings), { mode: 0o600 });
}

/** `PYTHONPATH=src python bot.py` would drop the preload, so the loader's folder is put first there too. */
export function keepingPythonLoader(command: string): string {
  const first = process.platform === 'win32' ? '%THREADLAB_PYTHON%;' : '"$THREADLAB_PYTHON":';
  return command.replaceAll(/(?<![\w$-])PYTHONPATH=/g, (assignment) => assignment + first);
}
