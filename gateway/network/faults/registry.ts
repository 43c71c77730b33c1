import type { Clock } from '../../core/clock.ts';
import { parseDuration } from '../../core/duration.ts';
import { fail } from '../../core/errors.ts';
import { Emitter } from '../../core/events.ts';
import type { Call } from '../traffic/schema.ts';
import type { FaultHistory } from './history.ts';
import type { Fault, FaultInput, FaultKind, HeldCalls } from './schema.ts';

const MAX_FAULTS = 1000;

/** What a fault's scope is compared with. */
export type Subject = Pick<
  Call,
  'bot' | 'service' | 'platform' | 'direction' | 'method' | 'isSend' | 'threadIds'
>;

export function covers(fault: FaultInput, call: Subject): boolean {
  const { bot = call.bot, service = fault.platform ?? call.platform, threadId, method } = fault;
  if (bot !== call.bot || service !== call.service) return false;
  if (threadId !== undefined && !call.threadIds.includes(threadId)) return false;
  // A status follows each send, and would use up a count that was meant for a user's message.
  if (call.method === 'status' || fault.kind === 'withhold')
    return call.method === 'status' && fault.kind === 'withhold';
  if (method === 'deliver' || fault.kind === 'deliver-twice') return call.direction === 'to-bot';
  if (call.direction === 'to-bot') return false;
  if (method === 'send' || fault.kind === 'flood-limits') return call.isSend;
  // A method covers its variants, which follow it after a colon.
  return method === undefined || [call.method, call.method.split(':')[0]].includes(method);
}

/** The active faults, oldest first, and the calls that they hold. They last until the gateway stops. */
export class FaultRegistry {
  readonly changes = new Emitter<Fault[]>();
  /** With what lets each held call go. */
  private readonly active = new Map<Fault, Set<(held: HeldCalls) => void>>();
  private lastId = 0;

  constructor(
    private readonly clock: Clock,
    private readonly history: FaultHistory,
  ) {}

  list(): Fault[] {
    return Array.from(this.active.keys(), (fault) => ({ ...fault }));
  }

  add(input: FaultInput): Fault {
    if (this.active.size === MAX_FAULTS)
      fail('invalid_request', `There are ${MAX_FAULTS} faults already.`, 'Clear some first.');
    const fault = { ...input, id: ++this.lastId, hits: 0, held: 0 };
    this.active.set(fault, new Set());
    this.history.onAdded(fault, input);
    this.announce();
    return fault;
  }

  /** Gives how many there were. */
  clear(isWanted: (fault: Fault) => boolean, held: HeldCalls): number {
    const cleared = [...this.active].filter(([fault]) => isWanted(fault));
    for (const [fault] of cleared) {
      this.active.delete(fault);
      this.history.onCleared(fault, held);
    }
    for (const [, waiting] of cleared) for (const letGo of waiting) letGo(held);
    if (cleared.length > 0) this.announce();
    return cleared.length;
  }

  /** Those of these kinds that cover the call and are not used up, oldest first. */
  covering<Kind extends FaultKind>(call: Subject, ...kinds: Kind[]): (Fault & { kind: Kind })[] {
    return [...this.active.keys()].filter(
      (fault): fault is Fault & { kind: Kind } =>
        kinds.some((kind) => kind === fault.kind) && fault.hits !== fault.count && covers(fault, call),
    );
  }

  hit(fault: Fault, { threadIds }: Subject): void {
    fault.hits++;
    this.history.onHit(fault, threadIds);
    this.onProgress(fault);
  }

  /** A hit that lasts until the fault is cleared, or its delay has passed on the simulated clock. */
  detain(fault: Fault, call: Subject): { held: Promise<HeldCalls>; withdraw(): void } {
    const waiting = this.active.get(fault) ?? new Set();
    let resolve!: (held: HeldCalls) => void;
    const held = new Promise<HeldCalls>((settle) => (resolve = settle));
    const letGo = (ending: HeldCalls) => {
      if (!waiting.delete(letGo)) return;
      cancel?.();
      fault.held--;
      this.onProgress(fault);
      resolve(ending);
    };
    const cancel =
      fault.kind === 'delay'
        ? this.clock.after(parseDuration(fault.by) ?? 0, () => letGo('release'))
        : undefined;
    waiting.add(letGo);
    fault.held++;
    this.hit(fault, call);
    return { held, withdraw: () => letGo('drop') };
  }

  private onProgress(fault: Fault): void {
    if (!this.active.has(fault)) return;
    this.announce();
    // Its last hit is announced first, so that a listener can tell it from a fault that was cleared.
    if (fault.hits === fault.count && fault.held === 0 && this.active.delete(fault)) this.announce();
  }

  private announce(): void {
    this.changes.emit(this.list());
  }
}
