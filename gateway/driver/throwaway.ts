import { rm } from 'node:fs/promises';
import { createClient, type Address, type Client } from '../api/client.ts';
import type { GatewayEvent } from '../api/events.ts';
import { claimHome } from '../bots/copy/homes.ts';
import type { Debug } from '../bots/status.ts';
import type { BotConfig, Config } from '../config/schema.ts';
import { fail } from '../core/errors.ts';
import type { Emitter } from '../core/events.ts';
import { startGateway, type Gateway, type GatewayOptions } from '../gateway.ts';
import { addressOf, findRunning } from '../store/endpoint.ts';
import { removePath } from '../remove-path.ts';
import { makeRunFolder } from './run-folders.ts';
import { canRunSideBySide } from './side-by-side.ts';

const MAX_MEDIA_MIB = 256;
const MISSED_FILE = `The bot asked for a file that was no longer kept: a run keeps the newest ${MAX_MEDIA_MIB} MiB of files.`;

/** What removes the folders of each run that has some. One listener serves any number of runs. */
const leftovers = new Set<() => void>();
process.once('exit', () => leftovers.forEach((remove) => remove()));

/** A gateway in this process, whose record and copy of the project are deleted when it closes. */
export interface Throwaway {
  address: Address;
  client: Client;
  /** Heard at once, in order. An event's message is the record's own, so it changes as the record does. */
  events: Emitter<GatewayEvent>;
  inspect: Gateway['inspect'];
  folderOf: Gateway['folderOf'];
  /** Stops its bots. It may be called more than once. */
  close(): Promise<void>;
}

export type ThrowawayOptions = Pick<
  GatewayOptions,
  'workspaceFolder' | 'assetFolder' | 'log' | 'onNote' | 'ask' | 'ports' | 'recording'
> & {
  config: Config;
  debug?: Debug;
  /** Its folder is deleted while the next run starts, or else when this process exits. */
  deletesLater?: boolean;
};

export async function openThrowaway(options: ThrowawayOptions): Promise<Throwaway> {
  // The editor runs the command in the folder whose debug session it is.
  const debugHome = options.debug && claimHome(process.cwd(), 'debug');
  const dataFolder = makeRunFolder();
  const copyHome = debugHome ?? dataFolder;
  const remove = () => [copyHome, dataFolder].forEach(removePath);
  leftovers.add(remove);
  let hasMissedFile = false;
  function onMiss(): void {
    if (!hasMissedFile) options.log(MISSED_FILE);
    hasMissedFile = true;
  }
  const mediaLimit = { maxBytes: MAX_MEDIA_MIB * 2 ** 20, onMiss };
  const gateway = await startGateway({ ports: 'own', ...options, dataFolder, copyHome, mediaLimit });
  const address = addressOf(gateway.endpoint);
  let closing: Promise<void> | undefined;
  const close = () =>
    (closing ??= gateway.close().finally(() => {
      const finish = () => (leftovers.delete(remove), remove());
      if (!options.deletesLater || debugHome) finish();
      else
        rm(dataFolder, { recursive: true, force: true })
          .then(finish)
          .catch(() => {});
    }));
  const call = createClient(address);
  // A bot that was denied a file is not to blame for what it does next, so the run ends with no verdict.
  const client: Client = (operation, input) =>
    call(operation, input).finally(() => hasMissedFile && failPastMediaLimit());
  return {
    address,
    client,
    events: gateway.events,
    inspect: gateway.inspect,
    folderOf: gateway.folderOf,
    close,
  };
}

function failPastMediaLimit(): never {
  return fail('request_too_large', MISSED_FILE, 'Use smaller files in tests, or test less in one run.');
}

/**
 * Refuses a second copy of a bot that would share a port, files or a database with the one that is running. A bot
 * without a `name` could be any of the workspace's.
 */
export async function requireRoomFor(
  bot: BotConfig,
  { workspaceFolder, name, debug }: { workspaceFolder: string; name?: string; debug?: Debug },
): Promise<void> {
  const endpoint = canRunSideBySide(bot, workspaceFolder, debug)
    ? undefined
    : await findRunning(workspaceFolder);
  if (!endpoint) return;
  const client = createClient(addressOf(endpoint));
  const { bots } = await client('listBots', {});
  for (const other of bots) {
    if (other.name !== (name ?? other.name) || !(other.pid || other.state === 'running')) continue;
    // The shell's next action starts it again.
    if (endpoint.background && other.managed) await client('stopBot', { name: other.name });
    else
      fail(
        'already_running',
        `${other.name} is already running under this workspace’s gateway (process ${endpoint.pid}), and a second copy would share its files, its ports or the hosts that it is allowed.`,
        'Stop the bot in the editor, or stop "threadlab serve", and run this again.',
      );
  }
}
