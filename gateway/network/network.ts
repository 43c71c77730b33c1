import { Emitter, type CoreEvent } from '../core/events.ts';
import type { Core } from '../core/core.ts';
import { FloodMeter, type Excess } from './faults/flood.ts';
import { FaultHistory } from './faults/history.ts';
import { covers, FaultRegistry } from './faults/registry.ts';
import type { Fault, FaultInput } from './faults/schema.ts';
import { Flow, type Opening } from './flow.ts';
import { TrafficLog } from './traffic/log.ts';
import type { Call } from './traffic/schema.ts';

export interface Killer {
  canKill(bot: string): boolean;
  /** Settles once the bot is gone. */
  kill(bot: string): Promise<void>;
}

/** Every transport passes its calls through here, to be logged and to meet the faults. */
export class Network {
  /** A call is held, or has ended. */
  readonly calls = new Emitter<Call>();
  readonly log = new TrafficLog();
  readonly faults: FaultRegistry;
  readonly history: FaultHistory;
  private readonly meters = new WeakMap<Fault, FloodMeter>();
  private readonly deaths = new Map<string, Promise<void>>();
  /** Open long polls and sockets, with what cuts each. */
  private readonly lines = new Set<{ open(): Flow; subject: Opening; cut(): void }>();
  private applying?: Flow;

  constructor(
    private readonly core: Pick<Core, 'ledger' | 'clock'>,
    private readonly killer: Killer,
  ) {
    this.history = new FaultHistory(core.ledger);
    this.faults = new FaultRegistry(core.clock, this.history);
    core.ledger.events.subscribe((event) => this.onEvent(event));
  }

  /** No fault is set and no bot is being killed, so every call will be let through. */
  get isIdle(): boolean {
    return this.faults.isEmpty && this.deaths.size === 0;
  }

  open(opening: Opening): Flow {
    return new Flow(this, opening);
  }

  /** Registers a connection that stays open, for a cut to end. Gives what to call when it closes. */
  watchLine(subject: Opening, cut: () => void, open = () => this.open(subject)): () => void {
    const line = { subject, cut, open };
    this.lines.add(line);
    return () => void this.lines.delete(line);
  }

  inject(input: FaultInput): Fault {
    const fault = this.faults.add(input);
    for (const line of fault.kind === 'cut' ? this.lines : []) {
      if (fault.hits === fault.count || !covers(fault, { ...line.subject, isSend: false, threadIds: [] }))
        continue;
      const flow = line.open();
      flow.take(fault);
      flow.lose('The connection was cut');
      this.lines.delete(line);
      line.cut();
    }
    return { ...fault };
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

  meter(fault: Fault, { threadIds: [threadId = ''] }: Call): Excess | undefined {
    const meter = this.meters.get(fault) ?? new FloodMeter();
    this.meters.set(fault, meter);
    const thread = this.core.ledger.state.threads.get(threadId);
    return thread && meter.admit(thread, this.core.clock.now());
  }

  canKill(bot: string): boolean {
    return this.killer.canKill(bot);
  }

  kill(bot: string): Promise<void> {
    const death = this.deathOf(bot) ?? this.killer.kill(bot).finally(() => this.deaths.delete(bot));
    this.deaths.set(bot, death);
    return death;
  }

  /** A kill takes a moment to land. Nothing that the bot does meanwhile counts, so the outcome is no race. */
  deathOf(bot: string): Promise<void> | undefined {
    return this.deaths.get(bot);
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
    // WhatsApp accepts some sends that it then never delivers.
    else if (event.type === 'marker' && event.marker.kind === 'refused' && this.applying)
      this.applying.call.reason = event.marker.reason;
  }
}
