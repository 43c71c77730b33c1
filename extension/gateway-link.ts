import {
  createClient,
  followEvents,
  type Address,
  type Client,
  type StreamEvent,
} from '../gateway/api/client.ts';
import { Overview } from '../gateway/api/overview.ts';
import type { Debug } from '../gateway/bots/status.ts';
import { problemOf, ThreadlabError, type Problem } from '../gateway/core/errors.ts';
import { Emitter } from '../gateway/core/events.ts';
import { attachOrSpawn, type GatewayHome } from './gateway-process.ts';
import { requireTrust } from './trust.ts';

const NOT_RUNNING: Problem = {
  code: 'gateway_unavailable',
  message: 'The gateway is not running.',
  fix: 'Run "Threadlab: Start Gateway".',
};

/** The window's connection to a project's gateway, across that gateway's deaths and restarts. */
export class GatewayLink {
  readonly events = new Emitter<StreamEvent>();
  readonly stateChanges = new Emitter<void>();
  /** The gateway went away without being asked to. */
  readonly losses = new Emitter<void>();
  state: 'down' | 'starting' | 'up' = 'down';
  problem: Problem = NOT_RUNNING;
  address?: Address;
  /** The bots that this window is debugging. A new gateway has to be told of them again. */
  readonly debugged = new Map<string, Debug>();
  private connecting?: Promise<void>;
  private unfollow?: () => void;
  private readonly disposal = new AbortController();
  /** The bots that died with a gateway, and have been neither started nor stopped since. */
  private readonly lostBots = new Set<string>();

  readonly client: Client = async (operation, input) => {
    await this.connecting?.catch(() => {});
    if (!this.address) throw new ThreadlabError(this.problem);
    return createClient(this.address)(operation, input);
  };

  readonly overview = new Overview(this.client);

  constructor(private readonly home: GatewayHome) {}

  async start(): Promise<void> {
    if (this.state === 'up') return;
    requireTrust();
    await (this.connecting ??= this.connect().finally(() => (this.connecting = undefined)));
    await this.overview.refresh();
  }

  /** Also starts the bots that were running when the gateway died, even if another command has brought that back. */
  async revive(): Promise<void> {
    await this.start();
    const lostBots = [...this.lostBots];
    this.lostBots.clear();
    // A bot that fails to start reports that itself.
    await Promise.allSettled(
      lostBots.map((name) => this.client('startBot', { name, debug: this.debugged.get(name) })),
    );
  }

  /** A real kill: nothing gets to save or say goodbye. */
  async crashAndRestart(): Promise<void> {
    const { pid } = await this.client('getGateway', {});
    this.unfollow?.();
    this.state = 'starting';
    this.lostBots.clear();
    this.noteLostBots();
    process.kill(pid, 'SIGKILL');
    await this.revive();
  }

  /** A gateway that this window started then stops, unless another window still uses it. */
  dispose(): void {
    this.unfollow?.();
    this.disposal.abort();
  }

  private async connect(): Promise<void> {
    this.unfollow?.();
    this.enter('starting');
    try {
      const address = (this.address = await attachOrSpawn(this.home, this.disposal.signal));
      this.disposal.signal.throwIfAborted();
      await new Promise<void>((resolve, reject) => {
        this.unfollow = followEvents(
          address,
          (event) => {
            this.onEvent(event);
            if (event.type === 'connected') resolve();
            if (event.type === 'disconnected') reject(new ThreadlabError(event.problem));
          },
          { holdsGateway: true },
        );
      });
    } catch (error) {
      this.address = undefined;
      this.problem = problemOf(error);
      this.enter('down');
      this.events.emit({ type: 'disconnected', problem: this.problem });
      throw error;
    }
  }

  private onEvent(event: StreamEvent): void {
    if (event.type === 'bot') this.lostBots.delete(event.bot);
    if (event.type === 'connected') this.enter('up');
    if (event.type === 'disconnected' && this.state === 'up') {
      this.problem = NOT_RUNNING;
      this.noteLostBots();
      this.enter('down');
      this.losses.emit();
    }
    this.events.emit(event);
    void this.overview.onEvent(event);
  }

  private noteLostBots(): void {
    for (const { name, managed, state } of this.overview.bots)
      if (managed && (state === 'starting' || state === 'running')) this.lostBots.add(name);
  }

  private enter(state: GatewayLink['state']): void {
    this.state = state;
    this.stateChanges.emit();
  }
}
