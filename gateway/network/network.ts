import type { BotConfig } from '../config/schema.ts';
import type { Core } from '../core/core.ts';
import { Emitter, type CoreEvent } from '../core/events.ts';
import { FaultHistory } from './faults/history.ts';
import {
  compose,
  cut,
  holdOrDelay,
  killBefore,
  limitFloods,
  refuse,
  withhold,
} from './faults/interceptors.ts';
import { Kills, type Killer } from './faults/kills.ts';
import { FaultRegistry } from './faults/registry.ts';
import type { Fault, FaultInput } from './faults/schema.ts';
import { Flow, type FlowHost, type Opening, type Parties } from './flow.ts';
import type { Routing } from './hosts.ts';
import type { Service } from './service.ts';
import { TrafficLog } from './traffic/log.ts';
import type { Call } from './traffic/schema.ts';

/** Every service passes its calls through here, to be logged and to meet the faults. */
export class Network implements FlowHost {
  /** A call is held, or has ended. */
  readonly calls = new Emitter<Call>();
  readonly log: TrafficLog;
  readonly services = new Map<string, Service>();
  readonly faults: FaultRegistry;
  readonly history: FaultHistory;
  readonly kills: Kills;
  readonly intercept: FlowHost['intercept'];
  /** The open long polls and sockets. */
  private readonly connections = new Set<{ flow(): Flow; close(): void }>();
  private applying?: Flow;

  constructor(
    private readonly core: Pick<Core, 'ledger' | 'clock'>,
    killer: Killer,
  ) {
    // A stored marker must not come to name a call of this gateway's.
    const lastMarkedId = core.ledger.state.markers.reduce(
      (last, marker) => Math.max(last, (marker.kind === 'refused' && marker.callId) || 0),
      0,
    );
    this.log = new TrafficLog(lastMarkedId);
    this.history = new FaultHistory(core.ledger);
    this.faults = new FaultRegistry(core.clock, this.history);
    this.kills = new Kills(killer);
    this.intercept = compose(
      killBefore,
      withhold,
      holdOrDelay,
      refuse,
      limitFloods(core, this.services),
      cut,
    );
    core.ledger.events.subscribe((event) => this.onEvent(event));
  }

  register(service: Service): void {
    if (this.services.has(service.id)) throw new Error(`Two services have the id ${service.id}`);
    this.services.set(service.id, service);
  }

  routingFor(bot: BotConfig): Routing {
    const services = [...this.services.values()];
    return {
      routes: services.flatMap((service) => service.routesFor(bot)),
      blocked: services.map(({ hosts }) => hosts),
    };
  }

  open(opening: Parties & Opening): Flow {
    return new Flow(this, opening);
  }

  /**
   * Registers a connection that stays open, for a cut to close. `flow` gives the routine call that stands for it.
   * Returns what to call when it closes.
   */
  watchConnection(flow: () => Flow, close: () => void): () => void {
    const connection = { flow, close };
    this.connections.add(connection);
    return () => void this.connections.delete(connection);
  }

  inject(input: FaultInput): Fault {
    const fault = this.faults.add(input);
    for (const connection of fault.kind === 'cut' ? this.connections : []) {
      const flow = connection.flow();
      if (!flow.faults('cut').includes(fault as Fault & { kind: 'cut' })) continue;
      flow.hit(fault);
      flow.lose('The connection was cut');
      this.connections.delete(connection);
      connection.close();
    }
    return { ...fault };
  }

  /** The marker for a call that came to nothing in a chat. */
  markerFor(threadId: string, method: string, reason: string, call = this.applying?.call) {
    // A model is asked about the message that came last.
    const { topicId } = (call?.platform ? call : this.core.ledger.state.history(threadId).at(-1)) ?? {};
    return { kind: 'refused', threadId, method, reason, callId: call?.id, topicId } as const;
  }

  attribute<Result>(flow: Flow, work: () => Result): Result {
    const outer = this.applying;
    this.applying = flow;
    try {
      return work();
    } finally {
      this.applying = outer;
    }
  }

  close(): void {
    this.faults.clear(() => true, 'drop');
  }

  private onEvent(event: CoreEvent): void {
    if (event.type === 'erased') {
      const { state } = this.core.ledger;
      this.log.purge(state);
      this.faults.clear(({ threadId }) => threadId !== undefined && !state.threads.has(threadId), 'drop');
    } else if ('message' in event) this.applying?.link(event.message.threadId, event.message.id);
    else if ('threadId' in event) this.applying?.link(event.threadId);
    // A platform may accept a send that it then never delivers.
    else if (event.type === 'marker' && event.marker.kind === 'refused' && this.applying)
      this.applying.call.reason = event.marker.reason;
  }
}
