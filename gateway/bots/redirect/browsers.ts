import { ChildProcess } from 'node:child_process';
import type { Redirect } from './settings.ts';

type Spawner = { spawn(options: { args?: string[] }): unknown };

/** Puppeteer, Playwright and their like steer Chrome through one of these. */
const DRIVEN = /^--remote-debugging-(port|pipe)\b/;
const PROXY_FLAG = /^--(no-proxy-server|proxy-(server|bypass-list|pac-url|auto-detect))\b/;

/** Chrome takes its proxy from the desktop's settings and uses none for loopback, unless its flags say otherwise. */
export const browserFlags = ({ port, isInNamespace }: Redirect['proxy']) => [
  `--proxy-server=127.0.0.1:${port}`,
  // A namespace holds loopback itself, and the proxy cannot reach the bot's ports in it.
  ...(isInNamespace ? [] : ['--proxy-bypass-list=<-loopback>']),
];

/** A browser that the bot drives makes its own connections, so it is given the bot's proxy. */
export function leadBrowsersToProxy(proxy: Redirect['proxy']): void {
  const prototype = ChildProcess.prototype as unknown as Spawner;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    if (!options.args?.some((arg) => DRIVEN.test(arg))) return spawn.call(this, options);
    const args = [...options.args.filter((arg) => !PROXY_FLAG.test(arg)), ...browserFlags(proxy)];
    return spawn.call(this, { ...options, args });
  };
}
