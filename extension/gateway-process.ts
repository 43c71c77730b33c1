import { addAbortListener } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { createClient, type Address } from '../gateway/api/client.ts';
import { forkCli, type CliHome } from '../gateway/cli/child.ts';
import type { ParentMessage } from '../gateway/cli/parent.ts';
import { stopOutdated } from '../gateway/cli/shell/background.ts';
import { problemOf, ThreadlabError } from '../gateway/core/errors.ts';
import { dataFolderOf, isAlive, readEndpoint, urlOf } from '../gateway/store/endpoint.ts';
import { findUserNode } from './user-node.ts';

const HANDOVER_MS = 15_000;

export interface GatewayHome extends CliHome {
  log(text: string): void;
}

/** Joins the gateway that holds the folder, or starts one, which it lets go of on `release`. */
export async function attachOrSpawn(home: GatewayHome, release: AbortSignal): Promise<Address> {
  await stopOutdated(home.folder);
  // After a reload of the window, the last gateway holds the folder until its bots have stopped.
  const deadline = Date.now() + HANDOVER_MS;
  for (;;) {
    try {
      return (await attach(home.folder)) ?? (await spawn(home, release));
    } catch (error) {
      const { code } = problemOf(error);
      if ((code !== 'already_running' && code !== 'gateway_unavailable') || Date.now() > deadline)
        throw error;
      await delay(100);
    }
  }
}

async function attach(folder: string): Promise<Address | undefined> {
  const endpoint = readEndpoint(dataFolderOf(folder));
  if (!endpoint || !(await isAlive(endpoint))) return undefined;
  const address = { url: urlOf(endpoint), token: endpoint.token };
  await createClient(address)('getGateway', {});
  return address;
}

async function spawn(home: GatewayHome, release: AbortSignal): Promise<Address> {
  const { log } = home;
  const child = forkCli({ ...home, execPath: await findUserNode(home.folder) }, ['serve', '--no-start']);
  const letGo = addAbortListener(release, () => child.connected && child.disconnect());
  child.once('exit', () => letGo[Symbol.dispose]());
  child.stderr?.setEncoding('utf8').on('data', log);
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('message', (message: ParentMessage) =>
      message.type === 'listening' ? resolve(message.address) : reject(new ThreadlabError(message.problem)),
    );
    child.on('close', (code, signal) => {
      const ending = `The gateway ${signal ? `was killed by ${signal}` : `exited with code ${code}`}.`;
      log(`${ending}\n`);
      reject(new Error(ending));
    });
  });
}
