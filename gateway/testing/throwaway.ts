import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, type Address, type Client } from '../api/client.ts';
import type { GatewayEvent } from '../api/events.ts';
import type { Config } from '../config/schema.ts';
import { fail } from '../core/errors.ts';
import type { Emitter } from '../core/events.ts';
import { startGateway, type GatewayOptions } from '../gateway.ts';
import { dataFolderOf, isAlive, readEndpoint, urlOf } from '../store/endpoint.ts';

/** A gateway in this process, whose record is deleted when it closes. */
export interface Throwaway {
  address: Address;
  client: Client;
  /** Heard at once, in order. An event's message is the record's own, so it changes as the record does. */
  events: Emitter<GatewayEvent>;
  /** Stops its bots. It may be called more than once. */
  close(): Promise<void>;
}

export type ThrowawayOptions = Pick<GatewayOptions, 'workspaceFolder' | 'assetFolder' | 'log'> & {
  config: Config;
};

export async function openThrowaway(options: ThrowawayOptions): Promise<Throwaway> {
  const dataFolder = mkdtempSync(join(tmpdir(), 'threadlab-run-'));
  const remove = () => rmSync(dataFolder, { recursive: true, force: true });
  process.once('exit', remove);
  const gateway = await startGateway({ ...options, dataFolder });
  const address = { url: urlOf(gateway.endpoint), token: gateway.endpoint.token };
  let closing: Promise<void> | undefined;
  const close = () =>
    (closing ??= gateway.close().finally(() => {
      process.off('exit', remove);
      remove();
    }));
  return { address, client: createClient(address), events: gateway.events, close };
}

/** A second copy would share the first one's files, port and database. */
export async function requireNotRunning(workspaceFolder: string, isWanted: (bot: string) => boolean) {
  const endpoint = readEndpoint(dataFolderOf(workspaceFolder));
  if (!endpoint || !(await isAlive(endpoint))) return;
  const { bots } = await createClient({ url: urlOf(endpoint), token: endpoint.token })('listBots', {});
  const bot = bots.find(({ name, state, pid }) => isWanted(name) && (pid || state === 'running'));
  if (!bot) return;
  fail(
    'already_running',
    `${bot.name} is already running under this workspace’s gateway (process ${endpoint.pid}), so no second copy was started.`,
    'Stop the bot in the editor, or stop "threadlab serve", and run this again.',
  );
}
