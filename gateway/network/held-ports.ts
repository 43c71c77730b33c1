import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import type { Problem } from '../core/errors.ts';

/** The rows of /proc/net/tcp and tcp6 in the state LISTEN, on the wildcard address or on loopback. */
const PROC_ROW = /^ *\d+: (?:0+|\w{6}7F|0{24}01000000|0{16}FFFF0000\w{6}7F):(\w{4}) \S+ 0A /gm;
/** The same from netstat. Windows translates the state, so a listener is known by having no peer. */
const NETSTAT_ROW =
  /^ *tcp\w* +(?:\d+ +\d+ +)?(?:\*|0\.0\.0\.0|127(?:\.\d+){3}|\[?::1?\]?)[.:](\d+) +(?:\*\.\*|0\.0\.0\.0:0|\[::\]:0) +(?!CLOSED)\S/gim;

const NETSTAT_LIMIT_MS = 10_000;

export const portsInNetstat = (text: string) =>
  new Set(Array.from(text.matchAll(NETSTAT_ROW), ([, port]) => Number(port)));

/**
 * The ports that a post to loopback could reach now. They are listed before a bot starts: it names its webhook only
 * once it runs, and by then an open port could be its own or not.
 */
export const listHeldPorts = () => (listing ??= readHeldPorts().finally(() => (listing = undefined)));

/** The system is slow to list them, so those who ask at the same time share an answer. */
let listing: Promise<Set<number>> | undefined;

async function readHeldPorts(): Promise<Set<number>> {
  if (process.platform !== 'linux') {
    const netstat = promisify(execFile)('netstat', ['-an'], {
      windowsHide: true,
      maxBuffer: Infinity,
      timeout: NETSTAT_LIMIT_MS,
    });
    return portsInNetstat((await netstat.catch(() => undefined))?.stdout ?? '');
  }
  // A system without IPv6 has no table for it.
  const tables = ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => ''));
  const rows = (await Promise.all(tables)).join('\n').matchAll(PROC_ROW);
  return new Set(Array.from(rows, ([, port = '']) => Number.parseInt(port, 16)));
}

/** Whatever holds the port would get the bot's messages, and may answer them with a real token. */
export const portIsHeld = (bot: string, url: string): Problem => ({
  code: 'bot_failed',
  message: `${bot} cannot have its webhook: something else is listening at ${new URL(url).origin}, so nothing was sent there.`,
  fix:
    'Stop that program, which may be another copy of the bot, or give the bot another port. ' +
    'If it is a proxy, set "webhook": { "url": … } to where the bot itself listens.',
});
