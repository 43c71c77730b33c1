// The life of a gateway that a command starts for its own use: finding or starting it, and its end.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import prettyMs from 'pretty-ms';
import { createClient, type Address } from '../../api/client.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import { DURATION_HINT, parseDuration } from '../../core/duration.ts';
import { fail, problemOf, refuse } from '../../core/errors.ts';
import { printable } from '../../core/wording.ts';
import type { Gateway } from '../../gateway.ts';
import { removePath } from '../../remove-path.ts';
import type { LiveSteps } from '../../runners/live/live-steps.ts';
import {
  addressOf,
  dataFolderOf,
  findRunning,
  isAlive,
  readEndpoint,
  type Endpoint,
} from '../../store/endpoint.ts';
import { forkCli, untilListening } from '../child.ts';

/** Once the command that started it has gone, such a gateway ends when it is idle, or at once. */
export const LIFETIMES = ['idle', 'orphaned'] as const;
export type Lifetime = (typeof LIFETIMES)[number];

const IDLE_VARIABLE = 'THREADLAB_IDLE_TIMEOUT';
const LOOK_EVERY_MS = 1000;
/** Time for a gateway to answer at all, and for one that is closing to stop its bots. */
const PATIENCE_MS = 30_000;
const RETRY_MS = 50;
const MAX_LOG_LENGTH = 2 ** 20;

function idleMs(): number {
  const text = process.env[IDLE_VARIABLE] || '15m';
  return parseDuration(text) ?? refuse(`${IDLE_VARIABLE} is not a duration.`, DURATION_HINT);
}

function failSilent({ pid }: Endpoint): never {
  const cause = `This folder’s gateway (process ${pid}) does not answer.`;
  return fail('gateway_unavailable', cause, 'Resume that process, or end it.');
}

const ask = (endpoint: Endpoint, operation: 'getGateway' | 'stopGateway') =>
  pTimeout(createClient(addressOf(endpoint))(operation, {}), {
    milliseconds: PATIENCE_MS,
    fallback: () => failSilent(endpoint),
  });

/** The address of the folder's gateway, whoever started it. */
export async function findGateway(folder: string): Promise<Address | undefined> {
  const endpoint = await findRunning(folder);
  if (endpoint) await ask(endpoint, 'getGateway');
  return endpoint && addressOf(endpoint);
}

/** Gives the address of the folder's gateway, for which it calls `start` if there is none. */
export async function joinOrStart(
  folder: string,
  start: () => Promise<Address>,
  patienceMs = PATIENCE_MS,
): Promise<Address> {
  await stopOutdated(folder);
  // Another shell or window may be starting one too, or the last one may be closing.
  for (const deadline = Date.now() + patienceMs; ; await delay(RETRY_MS)) {
    try {
      return (await findGateway(folder)) ?? (await start());
    } catch (error) {
      if (!/^(already_running|gateway_unavailable)$/.test(problemOf(error).code) || Date.now() > deadline)
        throw error;
    }
  }
}

/** Joins the folder's gateway, or starts one. That one is the `child`, and lasts at least as long as this process. */
export async function reachGateway(
  folder: string,
  lifetime: Lifetime,
): Promise<{ address: Address; child?: ChildProcess }> {
  let child: ChildProcess | undefined;
  const address = await joinOrStart(folder, async () => {
    const started = await startBackground(folder, lifetime);
    child = started.child;
    return started.address;
  });
  return { address, child };
}

async function startBackground(folder: string, lifetime: Lifetime) {
  const ending = `It ends after ${prettyMs(idleMs(), { verbose: true })} without use, or with "threadlab stop".`;
  const child = forkCli({ folder, cliPath: __filename }, ['serve', '--no-start', '--background', lifetime]);
  let said = '';
  child.stderr?.setEncoding('utf8').on('data', (text) => (said += text));
  const address = await untilListening(child, () => `The gateway ended as it started.\n${said}`);
  process.stderr.write(printable(said));
  child.stderr?.destroy();
  if (lifetime === 'idle')
    console.error(`A gateway now runs in the background (process ${child.pid}). ${ending}`);
  return { address, child };
}

/** Ends the folder's gateway if a command started it. Gives the gateway that was running, ended or not. */
export async function stopBackground(folder: string): Promise<Endpoint | undefined> {
  const endpoint = await findRunning(folder);
  if (!endpoint?.background) return endpoint;
  // One that is closing already refuses the call.
  await ask(endpoint, 'stopGateway').catch(() => {});
  // No event tells of the end of someone else's child. Its port closes last, after its bots have gone.
  for (const deadline = Date.now() + PATIENCE_MS; await isAlive(endpoint); await delay(RETRY_MS))
    if (Date.now() > deadline) failSilent(endpoint);
  return endpoint;
}

/** A gateway that has guessed its bot never reads a config, so it is ended once there is one. */
async function stopOutdated(folder: string): Promise<void> {
  if ((await findRunning(folder))?.background?.isGuessed && existsSync(join(folder, CONFIG_FILE)))
    await stopBackground(folder);
}

/** In the gateway: settles when its life is over, and neither a step nor another window or chat is using it. */
export async function untilUnused(gateway: Gateway, steps: LiveSteps, lifetime: Lifetime): Promise<void> {
  const released = () => gateway.released().then(() => steps.finished());
  if (process.connected) await once(process, 'disconnect');
  if (lifetime === 'orphaned') return released();
  const limitMs = idleMs();
  const isIdle = () => Date.now() - steps.usedAt >= limitMs;
  // Once its folder is deleted, no command can find it.
  const isFindable = () => readEndpoint(dataFolderOf(gateway.services.workspace.folder))?.pid === process.pid;
  do {
    await delay(LOOK_EVERY_MS);
    if (isIdle()) await released();
  } while (isFindable() && !isIdle());
}

/** In the gateway: a log in its data folder, since nobody reads its stderr. */
export function logToFile(folder: string): (text: string) => void {
  const path = join(dataFolderOf(folder), 'gateway.log');
  let length = 0;
  return (text) => {
    try {
      if (length === 0) removePath(path);
      if ((length += text.length + 1) <= MAX_LOG_LENGTH) appendFileSync(path, `${text}\n`);
    } catch {
      // A full disk must not take the gateway with it.
    }
  };
}
