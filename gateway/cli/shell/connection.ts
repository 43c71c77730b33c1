import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import pTimeout from 'p-timeout';
import { createClient, followEvents, type Address, type Client, type StreamEvent } from '../../api/client.ts';
import { reachGateway } from './background.ts';

/** A gateway that someone else still uses does not end, and an agent's host kills a server that lingers for 2 s. */
const CLOSING_MS = 1500;

/** A long-lived command's hold on the folder's gateway. One that it has started ends with it, however it ends. */
export class Connection {
  private connecting?: Promise<Address>;
  private unfollow?: () => void;
  private address?: Address;
  private child?: ChildProcess;

  constructor(
    private readonly folder: string,
    private readonly onEvent: (event: StreamEvent) => void = () => {},
  ) {}

  /** Finds or starts a gateway again, if the last one has gone. */
  async client(signal?: AbortSignal): Promise<Client> {
    this.connecting ??= this.connect().finally(() => (this.connecting = undefined));
    return createClient(await this.connecting, signal);
  }

  async close(): Promise<void> {
    this.unfollow?.();
    if (!this.child?.connected) return;
    this.child.disconnect();
    await pTimeout(once(this.child, 'exit'), { milliseconds: CLOSING_MS, message: false });
  }

  private async connect(): Promise<Address> {
    const { address, child = this.child } = await reachGateway(this.folder, 'orphaned');
    this.child = child;
    if (!isDeepStrictEqual(address, this.address)) {
      this.unfollow?.();
      this.address = address;
      this.unfollow = followEvents(address, this.onEvent, { holdsGateway: true });
    }
    return address;
  }
}
