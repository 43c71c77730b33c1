import { syncBuiltinESMExports } from 'node:module';
import { redirectBaileys } from './baileys.ts';
import { silenceKeepAlive } from './baileys-keep-alive.ts';
import { protectChildren } from './children.ts';
import { simulationVariables, withRedirect } from './environment.ts';
import { redirectFetch } from './fetch.ts';
import { guardSockets } from './guard.ts';
import { redirectHttp } from './http.ts';
import { connectToMonitor } from './monitor.ts';
import type { Redirect } from './settings.ts';

/** Runs in every Node process of a bot, before the bot's own code. */
export function install(redirect: Redirect): void {
  // A task runner may have dropped them on the way here.
  Object.assign(process.env, simulationVariables(redirect));
  connectToMonitor(redirect);
  guardSockets(redirect.port);
  protectChildren((env) => withRedirect(env, redirect));
  redirectHttp(redirect);
  redirectFetch(redirect);
  // Whatever the bot's platforms: merely blocked, a socket with real credentials could make it delete them.
  redirectBaileys();
  if (redirect.isDebugging) silenceKeepAlive();
  syncBuiltinESMExports();
}
