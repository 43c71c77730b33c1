import { addAbortListener } from 'node:events';
import type { Address } from '../gateway/api/client.ts';
import { forkCli, untilListening, type CliHome } from '../gateway/cli/child.ts';
import { joinOrStart } from '../gateway/cli/shell/background.ts';
import { findUserNode } from './user-node.ts';

/** After a reload of the window, the last gateway holds the folder until its bots have stopped. */
const HANDOVER_MS = 15_000;

export interface GatewayHome extends CliHome {
  log(text: string): void;
}

/** Joins the gateway that holds the folder, or starts one, which it lets go of on `release`. */
export function attachOrSpawn(home: GatewayHome, release: AbortSignal): Promise<Address> {
  return joinOrStart(home.folder, () => spawn(home, release), HANDOVER_MS);
}

async function spawn(home: GatewayHome, release: AbortSignal): Promise<Address> {
  const { log } = home;
  const child = forkCli({ ...home, execPath: await findUserNode(home.folder) }, ['serve', '--no-start']);
  const letGo = addAbortListener(release, () => child.connected && child.disconnect());
  child.once('exit', () => letGo[Symbol.dispose]());
  child.stderr?.setEncoding('utf8').on('data', log);
  const describeEnd = () =>
    `The gateway ${child.signalCode ? `was killed by ${child.signalCode}` : `exited with code ${child.exitCode}`}.`;
  child.on('close', () => log(`${describeEnd()}\n`));
  return untilListening(child, describeEnd);
}
