import { delimiter, dirname, join } from 'node:path';
import { withProxy } from './proxy-variables.ts';
import { preloadOption, type Redirect } from './settings.ts';

/** The variables by which a bot, and the library's stores in it, keep simulated data apart. */
export const simulationVariables = ({ runFolder = '' }: Redirect) => ({
  THREADLAB: '1',
  THREADLAB_RUN: runFolder,
});

/** It holds the `sitecustomize` that loads Python's preload. */
export const pythonFolderOf = ({ loaderPath }: Redirect) => join(dirname(loaderPath), 'python');

/** An environment whose Node and Python processes load the redirect, and whose other programs use the proxy. */
export function withRedirect(env: NodeJS.ProcessEnv, redirect: Redirect): NodeJS.ProcessEnv {
  const { loaderPath, shimFolder } = redirect;
  const { NODE_OPTIONS = '', PYTHONPATH, PATH } = env;
  const python = pythonFolderOf(redirect);
  const preload = preloadOption(loaderPath);
  return {
    ...withProxy(env, redirect),
    ...simulationVariables(redirect),
    NODE_OPTIONS: NODE_OPTIONS.includes(preload) ? NODE_OPTIONS : `${preload} ${NODE_OPTIONS}`.trim(),
    THREADLAB_PYTHON: python,
    PYTHONPATH: PYTHONPATH?.startsWith(python)
      ? PYTHONPATH
      : [python, PYTHONPATH].filter(Boolean).join(delimiter),
    ...(shimFolder && PATH && !PATH.startsWith(shimFolder) && { PATH: shimFolder + delimiter + PATH }),
  };
}
