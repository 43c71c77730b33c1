import type { Client } from '../../api/client.ts';
import type { GatewayEvent } from '../../api/events.ts';
import type { BotState } from '../../bots/status.ts';
import type { BotConfig } from '../../config/schema.ts';
import type { Problem } from '../../core/errors.ts';
import type { Fault } from '../../testing/faults/schema.ts';
import { Pace } from './pace.ts';

/** The end of a queue, of a quiet spell or of a typing indicator has no event, so a wait looks again this often. */
const LOOK_AGAIN_MS = 20;

/** How a wait ended. */
export type Ending = 'met' | 'finished' | 'crashed' | 'timed-out';

export interface Wait {
  until?(): unknown;
  /** Also ends once the bot has finished, for which a wire bot must be quiet this long. */
  quietMs?: () => number;
  /** Also ends once the bot can send nothing more: it is stopped, or its handler's turns are over. */
  isForOutput?: boolean;
  timeoutMs: number;
}

/** Follows what the bot is doing, so that steps can wait on it. */
export class BotWatch {
  readonly pace = new Pace();
  state: BotState = 'stopped';
  faults: Fault[] = [];
  /** Those that no step has expected. */
  readonly crashes: Problem[] = [];
  /** How many events it had not confirmed, when last asked. */
  queued = 0;
  /** A fault has refused a call, and no step has waited for that yet. */
  wasRefused = false;
  private busyAt = 0;
  private wake?: () => void;
  private eventCount = 0;

  constructor(
    private readonly client: Client,
    private readonly bot: BotConfig,
    private readonly signal?: AbortSignal,
  ) {}

  onEvent(event: GatewayEvent): void {
    if (event.type === 'bot') this.state = event.state;
    if (event.type === 'bot' && event.state === 'failed' && event.problem) this.crashes.push(event.problem);
    if (event.type === 'call' && event.call.faultId && (event.call.status ?? 0) >= 400)
      this.wasRefused = true;
    if (event.type === 'faults') this.faults = event.faults;
    this.pace.onEvent(event);
    if (event.type === 'output') return;
    this.eventCount++;
    this.wake?.();
  }

  /** The ids of those that are still set and have hit no call. A bot that keeps to flood limits is never hit. */
  get idleFaults(): number[] {
    return this.faults.filter(({ kind, hits }) => hits === 0 && kind !== 'flood-limits').map(({ id }) => id);
  }

  private isHolding(kind: 'hold' | 'delay'): boolean {
    return this.faults.some((fault) => fault.kind === kind && fault.held > 0);
  }

  get isDown(): boolean {
    return this.state === 'stopped' || this.state === 'failed';
  }

  /**
   * Lets the bot take what it has been sent. Long work is not waited out, so a scenario can interrupt it.
   * `isAnswerOwed`: a wire bot may confirm first and answer afterwards.
   */
  async letCatchUp(quietMs: number, timeoutMs: number, isAnswerOwed: boolean): Promise<void> {
    const isCutOff = () =>
      this.isHolding('hold') ||
      this.faults.some(({ method, kind }) => method === 'deliver' && /hold|refuse|cut/.test(kind));
    const isQuiet = () => performance.now() - this.pace.activeAt >= quietMs;
    const isDone = () => this.queued === 0 && (!isAnswerOwed || this.bot.handler);
    await this.wait({ until: () => isDone() || this.isDown || isCutOff() || isQuiet(), timeoutMs });
  }

  async wait({ until, quietMs, isForOutput, timeoutMs }: Wait): Promise<Ending> {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      this.signal?.throwIfAborted();
      const [seen, isLate] = [this.eventCount, performance.now() > deadline + (quietMs?.() ?? 0)];
      // The queue is read first: all that the bot sent before it emptied has been heard by then.
      this.queued = (await this.client('listBots', {})).bots[0]!.queued;
      if (this.isBusy()) this.busyAt = performance.now();
      if (await until?.()) return 'met';
      if (this.crashes.length > 0) return 'crashed';
      if (isForOutput && (this.isDown || (this.bot.handler && this.queued === 0))) return 'finished';
      if (quietMs && this.hasFinished(quietMs(), isLate)) return 'finished';
      if (isLate) return 'timed-out';
      if (seen === this.eventCount) await this.nextEvent();
    }
  }

  /** A bot whose call is held can do no more, however much it has left. */
  private isBusy(): boolean {
    if (this.isDown) return false;
    return (
      this.state !== 'running' || this.isHolding('delay') || (this.queued > 0 && !this.isHolding('hold'))
    );
  }

  /** Typing promises more, though it is a promise that bots break. */
  private hasFinished(quietMs: number, isLate: boolean): boolean {
    if (this.isDown) return true;
    const isTyping = !this.bot.handler && this.pace.isTyping;
    const quietForMs = performance.now() - Math.max(this.pace.activeAt, this.busyAt);
    return !this.isBusy() && (isLate || !isTyping) && quietForMs >= quietMs;
  }

  private nextEvent(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, LOOK_AGAIN_MS);
      this.wake = () => resolve(clearTimeout(timer));
    });
  }
}
