import { syncBuiltinESMExports } from 'node:module';
import { PRELOADS } from '../../platforms/preloads.ts';
import { protectChildren } from './children.ts';
import { simulationVariables, withRedirect } from './environment.ts';
import { redirectFetch } from './fetch.ts';
import { guardSockets } from './guard.ts';
import { BlockedHosts } from '../../network/routing.ts';
import { redirectHttp } from './http.ts';
import { connectToMonitor } from './monitor.ts';
import type { Redirect } from './settings.ts';
import { guardWrites } from './write-guard.ts';

/** Runs in every Node process of a bot, before the bot's own code. */
export function install(redirect: Redirect): void {
  // A task runner may have dropped them on the way here.
  Object.assign(process.env, simulationVariables(redirect));
  connectToMonitor(redirect);
  guardSockets(redirect.port, new BlockedHosts(redirect.blocked));
  if (redirect.files) guardWrites(redirect.files, redirect.runFolder);
  protectChildren((env) => withRedirect(env, redirect));
  redirectHttp(redirect);
  redirectFetch(redirect);
  for (const preload of PRELOADS) preload(redirect);
  syncBuiltinESMExports();
}
