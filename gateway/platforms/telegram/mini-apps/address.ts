import { CONFIG_FILE } from '../../../config/file.ts';
import { refuse } from '../../../core/errors.ts';
import { isLoopback } from '../../../core/loopback.ts';
import { portOf } from '../../shared/webhooks/post.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';

const PROBE_MS = 2000;
const FIX = `Serve it on this machine, and say where in ${CONFIG_FILE}: "telegram": { "miniApp": "http://localhost:5173" }.`;

/** Where a Mini App is served on this machine. What starts with `from` on the web starts with `to` here. */
export interface Site {
  /** The bot whose process may be serving it. */
  bot: string;
  from: string;
  to: string;
}

const bare = (url: string) => url.replace(/\/$/, '');

const isUnder = (url: string, start: string) =>
  url.startsWith(start) && /^([/?#]|$)/.test(url.slice(start.length));

/** The config decides, then a link that is local already, then the bot's own ports. The real site is never loaded. */
export async function findSite(host: PlatformHost, name: string, link: URL): Promise<Site> {
  const { telegram, runsIn: bot = name } = host.workspace.bot(name);
  const { miniApp = {} } = telegram;
  const listed = Object.entries(typeof miniApp === 'string' ? { [link.origin]: miniApp } : miniApp)
    .map(([from, to]) => ({ bot, from: bare(from), to: bare(to) }))
    .toSorted((a, b) => b.from.length - a.from.length)
    .find(({ from }) => isUnder(link.href, from));
  if (listed) return listed;
  if (isLoopback(link)) return { bot, from: link.origin, to: link.origin };

  const own = host.portsOf(bot).map((port) => ({ bot, from: link.origin, to: `http://localhost:${port}` }));
  for (const site of own.length > 1 ? own : []) if (await hasPage(host, site, link)) return site;
  return (
    own[0] ??
    refuse(`The Mini App is at ${link.origin}, and Threadlab opens only pages on this machine.`, FIX)
  );
}

function hasPage(host: PlatformHost, site: Site, { pathname }: URL): Promise<boolean> {
  const ask = async () =>
    fetch(serverOf(host, site).origin + pathname, {
      redirect: 'manual',
      signal: AbortSignal.timeout(PROBE_MS),
    });
  return ask().then(
    ({ status, body }) => (void body?.cancel(), status < 400),
    () => false,
  );
}

/** The server as it listens now. In a scenario the bot has ports of its own, and no other program is called. */
export function serverOf(host: PlatformHost, { bot, to }: Site): URL {
  const server = URL.parse(to);
  if (!server || !isLoopback(server)) refuse(`${to} is not an address on this machine.`, FIX);
  const asked = portOf(server);
  const port =
    host.portRouteOf(bot)(asked) ??
    refuse(`${bot} does not listen on port ${asked}.`, 'Have its command start the Mini App’s server too.');
  if (String(port) === new URL(host.url()).port) refuse(`Port ${port} is the gateway’s own.`, FIX);
  return Object.assign(server, { port: String(port) });
}
