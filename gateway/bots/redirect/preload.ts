import { syncBuiltinESMExports } from 'node:module';
import { PRELOADS } from '../../platforms/preloads.ts';
import { leadBrowsersToProxy } from './browsers.ts';
import { protectChildren } from './children.ts';
import { installClock } from './clock/clock.ts';
import { simulationVariables, withRedirect } from './environment.ts';
import { redirectFetch } from './fetch.ts';
import { guardDatagrams, guardSockets } from './guard.ts';
import { redirectHttp } from './http.ts';
import { connectToMonitor } from './monitor.ts';
import { MovedPorts, movePorts } from './moved-ports.ts';
import { leaveProxy } from './proxy-variables.ts';
import type { Redirect } from './settings.ts';
import { redirectUndici } from './undici.ts';
import { guardWrites } from './write-guard.ts';

/** Runs in every Node process of a bot, before the bot's own code. */
export function install(redirect: Redirect): void {
  // They read NODE_OPTIONS too, but have a network stack of their own, which the proxy serves.
  if (process.versions.bun || process.versions.deno) return;
  leaveProxy(redirect);
  // A task runner may have dropped them on the way here.
  Object.assign(process.env, simulationVariables(redirect));
  installClock(redirect.leadPath);
  connectToMonitor(redirect);
  const moved = redirect.portsFolder === undefined ? undefined : new MovedPorts(redirect.portsFolder);
  if (moved) movePorts(moved);
  guardSockets(redirect, moved);
  guardDatagrams(redirect);
  if (redirect.files) guardWrites(redirect.files, redirect);
  protectChildren((env) => withRedirect(env, redirect));
  leadBrowsersToProxy(redirect.proxy);
  redirectHttp(redirect);
  redirectFetch(redirect);
  redirectUndici(redirect);
  for (const preload of PRELOADS) preload(redirect);
  syncBuiltinESMExports();
}
