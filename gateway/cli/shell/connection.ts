import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import pTimeout from 'p-timeout';
import { createClient, followEvents, type Address, type Client, type StreamEvent } from '../../api/client.ts';
import type { StepAnswer, StepRequest } from '../../api/step-schemas.ts';
import { reachGateway } from './background.ts';
import { performStep } from './cancelling.ts';

/** A gateway that someone else still uses does not end, and an agent's host kills a server that lingers for 2 s. */
const CLOSING_MS = 1500;

/** A long-lived command's hold on the folder's gateway. One that it has started ends with it, however it ends. */
export class Connection {
  private connecting?: Promise<Client>;
  private unfollow?: () => void;
  private address?: Address;
  private child?: ChildProcess;
  private readonly steps = new Set<Promise<StepAnswer>>();

  constructor(
    private readonly folder: string,
    private readonly onEvent: (event: StreamEvent) => void = () => {},
  ) {}

  /** Finds or starts a gateway again, if the last one has gone. */
  client(): Promise<Client> {
    return (this.connecting ??= this.connect().finally(() => (this.connecting = undefined)));
  }

  async perform(request: StepRequest, signal: AbortSignal): Promise<StepAnswer> {
    const step = performStep(await this.client(), request, signal);
    this.steps.add(step);
    return step.finally(() => this.steps.delete(step));
  }

  /** Abort the steps first. It waits until the gateway has been told of that. */
  async close(): Promise<void> {
    await Promise.allSettled(this.steps);
    this.unfollow?.();
    if (!this.child?.connected) return;
    this.child.disconnect();
    await pTimeout(once(this.child, 'exit'), { milliseconds: CLOSING_MS, message: false });
  }

  private async connect(): Promise<Client> {
    const { address, child = this.child } = await reachGateway(this.folder, 'orphaned');
    this.child = child;
    if (!isDeepStrictEqual(address, this.address)) {
      this.unfollow?.();
      this.address = address;
      this.unfollow = followEvents(address, this.onEvent, { holdsGateway: true });
    }
    return createClient(address);
  }
}
