import { once } from 'node:events';
import { readFileSync, realpathSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { z } from 'zod';
import { unwritable } from './errors.ts';
import { replaceFile } from './replace-file.ts';

export const LOOPBACK = '127.0.0.1';

/** How to reach the folder's gateway. It outlives the gateway, so the next has the same port and token. */
const Endpoint = z.object({
  pid: z.int().positive(),
  port: z.int().min(1).max(65_535),
  token: z.string(),
  /** Present if a command such as `say` started it. `isGuessed`: there was no config then. */
  background: z.object({ isGuessed: z.boolean() }).optional(),
});
export type Endpoint = z.infer<typeof Endpoint>;

export const dataFolderOf = (workspace: string) => join(workspace, '.threadlab');
export const urlOf = ({ port }: Pick<Endpoint, 'port'>) => `http://${LOOPBACK}:${port}`;
const endpointPath = (dataFolder: string) => join(dataFolder, 'gateway.json');

/** The folder's real path is stamped in, because a copy of a folder in use is not itself in use. */
export function readEndpoint(dataFolder: string): Endpoint | undefined {
  try {
    const stored = JSON.parse(readFileSync(endpointPath(dataFolder), 'utf8'));
    return stored.folder === realpathSync.native(dataFolder) ? Endpoint.parse(stored) : undefined;
  } catch {
    // It holds none of the user's data, so an unreadable one is as good as none.
    return undefined;
  }
}

export function writeEndpoint(dataFolder: string, endpoint: Endpoint): void {
  const stored = { ...endpoint, folder: realpathSync.native(dataFolder) };
  try {
    replaceFile(endpointPath(dataFolder), [`${JSON.stringify(stored)}\n`]);
  } catch (error) {
    unwritable(endpointPath(dataFolder), error);
  }
}

/** A suspended gateway still passes both tests; a reused pid or a reused port passes only one. */
export async function isAlive({ pid, port }: Endpoint): Promise<boolean> {
  let socket: Socket | undefined;
  try {
    // The port of a process that is gone is not dialled: in a sealed bot, that would be reported as a host that it lacks.
    process.kill(pid, 0);
    await once((socket = connect(port, LOOPBACK)), 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket?.destroy();
  }
}

/** The endpoint of the gateway that is running on a workspace, if one is. */
export async function findRunning(workspace: string): Promise<Endpoint | undefined> {
  const endpoint = readEndpoint(dataFolderOf(workspace));
  return endpoint && (await isAlive(endpoint)) ? endpoint : undefined;
}

export const addressOf = (endpoint: Endpoint) => ({ url: urlOf(endpoint), token: endpoint.token });
