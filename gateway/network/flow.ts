import type { Emitter } from '../core/events.ts';
import type { Inbox } from '../core/model.ts';
import { maskForLog } from '../core/secrets.ts';
import type { Delivery } from '../core/user-events.ts';
import type { Kills } from './faults/kills.ts';
import { covers, type FaultRegistry } from './faults/registry.ts';
import type { Fault, FaultKind, HeldCalls } from './faults/schema.ts';
import { copyOf, type TrafficLog } from './traffic/log.ts';
import type { Call } from './traffic/schema.ts';

const MAX_REASON_LENGTH = 1000;

/** A bot, and the platform or other service at the far end. */
export type Parties = Inbox | Pick<Call, 'bot' | 'service'>;

export interface Opening extends Pick<Call, 'direction' | 'method'> {
  isSend?: boolean;
  threadId?: string;
  request?: unknown;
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

/** A refusal that the transport is to give, in its service's words. */
export interface Injected {
  status: number;
  retryAfter: number;
  /** It is the limit for one chat that was passed. */
  isPerChat?: boolean;
}

/** On `lost` the call has ended: the transport closes its connection, and applies nothing. */
export type Ruling = 'go' | 'lost' | Injected;

/** The parts of the network that a flow uses. */
export interface FlowHost {
  calls: Emitter<Call>;
  log: TrafficLog;
  faults: FaultRegistry;
  kills: Kills;
  intercept(flow: Flow): Promise<Ruling>;
  attribute<Result>(flow: Flow, work: () => Result): Result;
}

/** One call on its way past the faults and into the log. Its transport admits, applies and finishes it. */
export class Flow {
  readonly call: Call;
  /** The faults that have held or delayed it. Each does so once. */
  readonly holders: Fault[] = [];
  /** Whether a fault has made it wait. This is known as soon as `admit` has been called. */
  mustWait = false;
  private readonly began = performance.now();
  private request: unknown;
  private isInjected = false;
  /** Takes it out of the fault that holds it. */
  private withdraw?: () => void;

  constructor(
    private readonly network: FlowHost,
    private readonly opening: Parties & Opening,
  ) {
    const { bot, direction, method, isSend = false, threadId } = opening;
    this.call = {
      id: 0,
      bot,
      ...('service' in opening
        ? { service: opening.service }
        : { service: opening.platform, platform: opening.platform }),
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
    return this.holders.some(({ kind }) => kind === 'hold');
  }

  /** A kill of its bot that is under way. */
  get botDeath(): Promise<void> | undefined {
    return this.opening.outlivesBot ? undefined : this.network.kills.deathOf(this.call.bot);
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
    if (this.call.id) this.network.log.attach(this.call, 'request', request);
    else this.request = request;
  }

  /** Whether the fault that holds this call would hold one in that thread too. */
  holdsAlso(threadId: string): boolean {
    const holder = this.call.state === 'held' && this.holders.at(-1);
    return Boolean(holder && covers(holder, { ...this.call, threadIds: [threadId] }));
  }

  /** What the interceptors make of the call before it is applied. */
  async admit(): Promise<Ruling> {
    const ruling = this.isOver ? 'lost' : await this.network.intercept(this);
    this.isInjected = typeof ruling === 'object';
    return this.isOver ? 'lost' : ruling;
  }

  /** The same for a call that cannot outlast its caller. */
  async admitUnless(signal: AbortSignal, reason: string): Promise<Ruling> {
    const onAbort = () => this.lose(reason);
    if (signal.aborted) onAbort();
    signal.addEventListener('abort', onAbort);
    return this.admit().finally(() => signal.removeEventListener('abort', onAbort));
  }

  /** Runs the call's work, and links it to the messages that this makes or changes. */
  apply<Result>(work: () => Result): Result {
    return this.network.attribute(this, work);
  }

  /** Whether this delivery is to be made once more. */
  repeats(): boolean {
    return this.take('deliver-twice') !== undefined;
  }

  /** Ends a call of the bot's that was admitted. Says whether its answer gets through. */
  async finish(outcome: Outcome): Promise<boolean> {
    const death = !this.isOver && !this.isInjected && this.kill('after');
    if (!death) return this.answer(outcome);
    await death;
    return !this.lose('The bot was killed before it had the response', outcome);
  }

  /** The same for a delivery, which the bot has had by now, so a kill is not waited for. */
  finishDelivery(outcome: Outcome): boolean {
    if (!this.isOver) void this.kill('after');
    return this.answer(outcome);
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
    const { kills } = this.network;
    const fault = this.faults('kill').find((each) => each.when === when);
    if (!fault || !kills.canKill(this.call.bot)) return undefined;
    this.hit(fault);
    return kills.kill(this.call.bot);
  }

  /** The faults of these kinds that could hit the call, oldest first. */
  faults<Kind extends FaultKind>(...kinds: Kind[]): (Fault & { kind: Kind })[] {
    return this.opening.isExempt ? [] : this.network.faults.covering(this.call, ...kinds);
  }

  hit(fault: Fault): void {
    this.call.faultId = fault.id;
    this.network.faults.hit(fault, this.call);
  }

  /** Has the oldest fault of a kind hit the call, if there is one. */
  take<Kind extends FaultKind>(kind: Kind): (Fault & { kind: Kind }) | undefined {
    const [fault] = this.faults(kind);
    if (fault) this.hit(fault);
    return fault;
  }

  waitFor<Value>(event: Promise<Value>): Promise<Value> {
    this.mustWait = true;
    return event;
  }

  /** Keeps the call until the fault lets it go. One that ends meanwhile counts as dropped. */
  async hold(fault: Fault): Promise<HeldCalls> {
    this.holders.push(fault);
    Object.assign(this.call, { state: 'held', faultId: fault.id });
    const { held, withdraw } = this.network.faults.detain(fault, this.call);
    this.withdraw = withdraw;
    this.publish();
    const ending = await this.waitFor(held);
    if (!this.isOver) this.call.state = 'open';
    return ending;
  }

  private answer(outcome: Outcome): boolean {
    if (!this.isOver && !this.isInjected && this.take('lose-response'))
      this.lose('The response was lost', outcome);
    this.end(outcome);
    return this.call.state === 'done';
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
    this.network.log.attach(call, 'response', response);
    this.publish();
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
