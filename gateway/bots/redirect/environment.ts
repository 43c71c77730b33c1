import { delimiter } from 'node:path';
import { preloadOption, type Redirect } from './settings.ts';

/** The variables by which a bot, and the library's stores in it, keep simulated data apart. */
export const simulationVariables = ({ runFolder = '' }: Redirect) => ({
  THREADLAB: '1',
  THREADLAB_RUN: runFolder,
});

/** An environment whose Node processes load the redirect. */
export function withRedirect(env: NodeJS.ProcessEnv, redirect: Redirect): NodeJS.ProcessEnv {
  const { loaderPath, shimFolder } = redirect;
  const { NODE_OPTIONS = '', PATH } = env;
  const preload = preloadOption(loaderPath);
  return {
    ...env,
    ...simulationVariables(redirect),
    NODE_OPTIONS: NODE_OPTIONS.includes(preload) ? NODE_OPTIONS : `${preload} ${NODE_OPTIONS}`.trim(),
    ...(shimFolder && PATH && !PATH.startsWith(shimFolder) && { PATH: shimFolder + delimiter + PATH }),
  };
}
