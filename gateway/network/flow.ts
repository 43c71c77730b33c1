import { performance } from 'node:perf_hooks';
import { maskForLog } from '../core/secrets.ts';
import type { Delivery } from '../core/user-events.ts';
import { covers } from './faults/registry.ts';
import type { Fault, FaultKind } from './faults/schema.ts';
import { copyOf, type Part } from './traffic/log.ts';
import type { Call } from './traffic/schema.ts';
import type { Network } from './network.ts';

const MAX_REASON_LENGTH = 1000;

export interface Opening extends Pick<Call, 'bot' | 'platform' | 'direction' | 'method'> {
  isSend?: boolean;
  threadId?: string;
  request?: unknown;
  /** Nothing changes its request or its response afterwards. */
  ownsBodies?: boolean;
  /** A poll, a ping or the like: it is logged only if it fails or a fault hits it. */
  isRoutine?: boolean;
  /** No fault applies to it. */
  isExempt?: boolean;
  /** It came in the answer to a delivery, so a kill after that delivery does not stop it. */
  outlivesBot?: boolean;
}

export interface Outcome {
  status?: number;
  reason?: string;
  response?: unknown;
}

/** A refusal that the transport is to give, in its platform's words. */
export interface Injected {
  status: number;
  retryAfter: number;
  /** It is the limit for one chat that was passed. */
  isPerChat?: boolean;
}

/** On `lost` the call has ended: the transport closes its connection, and applies nothing. */
export type Ruling = 'go' | 'lost' | Injected;

const is =
  <Kind extends FaultKind>(...kinds: Kind[]) =>
  (fault: Fault): fault is Fault & { kind: Kind } =>
    (kinds as FaultKind[]).includes(fault.kind);

/** One call on its way past the faults. Its steps give a promise only when there is something to wait for. */
export class Flow {
  readonly call: Call;
  private readonly began = performance.now();
  private request: unknown;
  /** Each holds a call once. */
  private readonly passed: Fault[] = [];
  private isInjected = false;
  /** Takes it out of the fault that holds it. */
  private withdraw?: () => void;

  constructor(
    private readonly network: Network,
    private readonly opening: Opening,
  ) {
    const { bot, platform, direction, method, isSend = false, threadId } = opening;
    this.call = {
      id: 0,
      bot,
      platform,
      direction,
      method,
      isSend,
      state: 'open',
      startedAt: Date.now(),
      threadIds: threadId ? [threadId] : [],
      messageIds: [],
    };
    this.request = opening.request;
    if (!opening.isRoutine) this.enterLog();
  }

  get isOver(): boolean {
    return this.call.state === 'done' || this.call.state === 'lost';
  }

  /** Whether a `hold` has kept it waiting, and not only a delay. */
  get wasHeld(): boolean {
    return this.passed.some(is('hold'));
  }

  link(threadId: string, messageId?: number): void {
    const { threadIds, messageIds } = this.call;
    if (!threadIds.includes(threadId)) threadIds.push(threadId);
    if (messageId !== undefined && !messageIds.includes(messageId)) messageIds.push(messageId);
  }

  carry(deliveries: Delivery[]): this {
    for (const { threadId, event } of deliveries)
      this.link(threadId, 'messageId' in event ? event.messageId : undefined);
    return this;
  }

  /** For a request that is put together only once it may go. */
  setRequest(request: unknown): void {
    if (this.call.id) this.attach('request', request);
    else this.request = request;
  }

  /** Whether the fault that holds this call would hold one in that thread too. */
  holdsAlso(threadId: string): boolean {
    const holder = this.call.state === 'held' && this.passed.at(-1);
    return Boolean(holder && covers(holder, { ...this.call, threadIds: [threadId] }));
  }

  /** What the faults make of it before it is applied: a kill, then waits, then a refusal, then a cut. */
  admit(): Ruling | Promise<Ruling> {
    const { network, call } = this;
    if (network.isIdle) return 'go';
    const death = (!this.opening.outlivesBot && network.deathOf(call.bot)) || this.kill('before');
    if (death) return death.then(() => this.lose('The bot was killed first'));
    if (this.take(this.find(is('withhold')))) return this.lose('It was withheld');

    const holder = this.find((fault) => is('hold', 'delay')(fault) && !this.passed.includes(fault));
    if (holder) return this.wait(holder);
    const injected = this.refusal() ?? this.flood();
    this.isInjected = injected !== undefined;
    return injected ?? (this.take(this.find(is('cut'))) ? this.lose('The connection was cut') : 'go');
  }

  /** The same for a call that cannot outlast its caller. */
  admitUnless(signal: AbortSignal, reason: string): Ruling | Promise<Ruling> {
    const ruling = this.admit();
    if (!(ruling instanceof Promise)) return ruling;
    const onAbort = () => this.lose(reason);
    if (signal.aborted) onAbort();
    signal.addEventListener('abort', onAbort);
    return ruling.finally(() => signal.removeEventListener('abort', onAbort));
  }

  /** Runs the call's work, and links it to the messages that this makes or changes. */
  apply<Result>(work: () => Result): Result {
    return this.network.attribute(this, work);
  }

  /** Whether this delivery is to be made once more. */
  repeats(): boolean {
    return this.take(this.find(is('deliver-twice'))) !== undefined;
  }

  /** Ends a call that was admitted. Says whether its answer gets through. */
  finish(outcome: Outcome): boolean | Promise<boolean> {
    if (this.isOver) return this.call.state === 'done';
    if (!this.isInjected && !this.network.isIdle) {
      const death = this.kill('after');
      if (death && this.call.direction === 'from-bot')
        return death.then(() => !this.lose('The bot was killed before it had the response', outcome));
      if (this.take(this.find(is('lose-response')))) return !this.lose('The response was lost', outcome);
    }
    this.end(outcome);
    return true;
  }

  /** Ends it with no word from the faults. */
  end(outcome: Outcome): void {
    this.close('done', outcome);
  }

  lose(reason: string, outcome?: Outcome): 'lost' {
    this.close('lost', { ...outcome, reason: [outcome?.reason, reason].filter(Boolean).join('. ') });
    return 'lost';
  }

  /** Settles once the bot is gone, if a fault kills it at this point. */
  kill(when: 'before' | 'after'): Promise<void> | undefined {
    const { network, call } = this;
    const killer = this.find(
      (fault) => fault.kind === 'kill' && fault.when === when && network.canKill(call.bot),
    );
    return this.take(killer) && network.kill(call.bot);
  }

  take<Found extends Fault>(fault: Found | undefined): Found | undefined {
    if (!fault) return undefined;
    this.call.faultId = fault.id;
    this.network.faults.hit(fault, this.call);
    return fault;
  }

  private find<Found extends Fault>(test: (fault: Fault) => fault is Found): Found | undefined;
  private find(test: (fault: Fault) => boolean): Fault | undefined;
  private find(test: (fault: Fault) => boolean): Fault | undefined {
    return this.opening.isExempt ? undefined : this.network.faults.find(this.call, test);
  }

  private async wait(holder: Fault): Promise<Ruling> {
    const { network, call } = this;
    this.passed.push(holder);
    Object.assign(call, { state: 'held', faultId: holder.id });
    const { held, withdraw } = network.faults.detain(holder, call);
    this.withdraw = withdraw;
    this.publish();
    const isDropped = (await held) === 'drop';
    this.withdraw = undefined;
    if (this.isOver) return 'lost';
    call.state = 'open';
    return isDropped ? this.lose('It was held, and then dropped') : this.admit();
  }

  private refusal(): Injected | undefined {
    const fault = this.take(this.find(is('refuse')));
    return fault && { status: fault.status, retryAfter: fault.retryAfter ?? 1 };
  }

  private flood(): Injected | undefined {
    const fault = this.find(is('flood-limits'));
    const excess = fault && this.network.meter(fault, this.call);
    return excess && this.take(fault) && { status: 429, ...excess };
  }

  private close(state: 'done' | 'lost', { status, reason, response }: Outcome): void {
    const { call } = this;
    if (this.isOver) return;
    call.state = state;
    this.withdraw?.();
    if (!call.id && call.faultId === undefined && (status ?? 0) < 400) return;
    call.durationMs = Math.round((performance.now() - this.began) * 10) / 10;
    call.status = status;
    if (reason) call.reason = maskForLog(reason).slice(0, MAX_REASON_LENGTH);
    this.enterLog();
    this.attach('response', response);
    this.publish();
  }

  private attach(part: Part, value: unknown): void {
    if (this.opening.ownsBodies) this.network.log.attachLater(this.call, part, value);
    else this.network.log.attach(this.call, part, value);
  }

  private publish(): void {
    this.enterLog();
    this.network.calls.emit(copyOf(this.call));
  }

  private enterLog(): void {
    if (this.call.id) return;
    this.network.log.add(this.call);
    this.setRequest(this.request);
    this.request = undefined;
  }
}
