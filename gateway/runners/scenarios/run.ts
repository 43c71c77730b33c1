import { STEPS, type Step } from '../../actions/index.ts';
import { isSealed } from '../../config/schema.ts';
import type { Message } from '../../core/message.ts';
import { printable } from '../../core/wording.ts';
import type { ChatLog } from '../../driver/chat-log.ts';
import { Driver, type DriverOptions } from '../../driver/driver.ts';
import { SELF } from '../../driver/event-log.ts';
import { LEAST_QUIET_MS, LONG_QUIET_MS } from '../../driver/pace.ts';
import type { Where } from '../../driver/participants.ts';
import { requireRoomFor } from '../../driver/throwaway.ts';
import { Unmet } from '../../driver/waiter.ts';
import { describeNotSimulated } from '../../driver/wording.ts';
import type { StepFailure } from './report.ts';
import { RuleWatch, UNUSED_RULE } from './rule-watch.ts';
import type { Setup } from './setting.ts';

const SHOWN_OUTPUT_LINES = 15;
const SHOWN_MOMENTS = 16;
const UNUSED_FAULT =
  'This fault hit no call, so it tested nothing. Correct its scope, or if it need not hit, add "optional: true".';

export interface RunOptions extends Pick<
  DriverOptions,
  | 'platform'
  | 'folder'
  | 'assetFolder'
  | 'timeout'
  | 'quiet'
  | 'ignore'
  | 'debug'
  | 'signal'
  | 'ask'
  | 'onNote'
  | 'ports'
  | 'deletesLater'
  | 'recording'
> {
  setup: Setup;
  onOutput?(line: string): void;
}

export class StepError extends Error {
  constructor(
    readonly failure: StepFailure,
    /** The step to blame, if it is an earlier one. */
    readonly step?: Step,
  ) {
    super(failure.message);
  }
}

/** Plays steps, from a file or from code, at the pace of a person who lets the bot answer. */
export class Run {
  /** The last call that was refused since the last action. */
  private refusal?: string;
  private readonly rules = new RuleWatch();

  private constructor(private readonly driver: Driver) {
    driver.events.subscribe((event) => {
      this.rules.onEvent(event);
      if (event.type === 'refusal' && event.status >= 400)
        this.refusal = `${event.method} was refused with ${event.status}: ${event.reason}`;
    });
  }

  /** Settles once the bot is connected. If the signal aborts, the bot is stopped. */
  static async open({ setup, onOutput = () => {}, ...options }: RunOptions): Promise<Run> {
    const { workspaceFolder, bot, isInline } = setup;
    const { debug, signal } = options;
    await requireRoomFor(bot, { workspaceFolder, name: isInline ? undefined : bot.name, debug });
    const driver = await Driver.open({
      ...options,
      ...setup,
      log: onOutput,
      skipsSleeps: isSealed(bot),
      longestAnswerMs: LONG_QUIET_MS,
      timeline: { by: 'name', maxTextLength: 300 },
    });
    driver.events.subscribe((event) => event.type === 'output' && onOutput(event.line));
    const run = new Run(driver);
    signal?.addEventListener('abort', run.close);
    try {
      signal?.throwIfAborted();
      await driver.client('startBot', { name: bot.name, debug });
      return run;
    } catch (error) {
      await run.close();
      throw error;
    }
  }

  get answer(): unknown {
    return this.driver.answer;
  }

  get botFolder(): string {
    return this.driver.botFolder;
  }

  /** What a pass does not show, each with the step that led to it. */
  get notes(): { step?: Step; message: string }[] {
    const { notSimulated, clockNotes } = this.driver;
    return [
      ...Array.from(notSimulated, ([reason, { method, after }]) => ({
        step: after,
        message: describeNotSimulated({ method, reason }),
      })),
      ...Array.from(clockNotes, ([message, step]) => ({ step, message })),
    ];
  }

  /** Rejects with a StepError if the bot is at fault. Gives the messages that an `expect` was met by. */
  perform(step: Step): Promise<Message[]> {
    return this.reporting(async () => {
      const { driver } = this;
      if (STEPS[step.do].scope === 'expectation') return driver.perform(step);
      await this.prepareFor(step);
      if (STEPS[step.do].timing !== 'aside') this.refusal = undefined;
      const known = driver.exchanges.all.length;
      this.rules.expect(step);
      await driver.perform(step);
      driver.pace.learn(...driver.exchanges.all.slice(known));
      return [];
    });
  }

  /** What the bot gave the platform to send a message, or to edit it last. A handler makes no such call. */
  async requestFor({ id: messageId, editedAt }: Message): Promise<unknown> {
    const { calls } = await this.driver.client('listCalls', { messageId });
    const call = calls.findLast(
      ({ direction, method, isSend }) =>
        direction === 'from-bot' && (editedAt ? /edit/i.test(method) : isSend),
    );
    return call && this.driver.requestOf(call);
  }

  /** A crash on the last message counts too, also if the bot has confirmed or answered it first. */
  finish(): Promise<void> {
    return this.reporting(async () => {
      const { participants, waiter, monitor } = this.driver;
      if (participants.allLogs.some((log) => log.isAwaiting) && monitor.faults.length === 0)
        await waiter.forPause();
      if (waiter.quietMs() === undefined && monitor.faults.length === 0) {
        await monitor.wait({
          until: () => monitor.queued === 0 || monitor.isDown,
          timeoutMs: LEAST_QUIET_MS,
        });
        if (isSealed(this.driver.options.bot)) await monitor.skipQuiet(LEAST_QUIET_MS);
      }
      await this.letCatchUp(true);
      await this.requireFaultsHit();
      await this.requireRulesHit();
    });
  }

  /** Rejects if a fault that is still set has hit nothing, once the bot can make no more calls. */
  private async requireFaultsHit(kind?: string): Promise<void> {
    const { faults, waiter, monitor } = this.driver;
    const unused = () => faults.owed.find((step) => step.kind === (kind ?? step.kind));
    if (unused()) await waiter.forEnd(() => !unused());
    const step = unused();
    if (step && monitor.crashes.length === 0)
      throw new StepError(await this.describe(new Unmet(UNUSED_FAULT, 'a hit', '(nothing)')), step as Step);
    if (step) await this.letCatchUp();
  }

  /** The same for the `model` and `http` steps. */
  private async requireRulesHit(verb?: 'model' | 'http'): Promise<void> {
    if (this.rules.owed(verb)) await this.driver.waiter.forEnd(() => !this.rules.owed(verb));
    const step = this.rules.owed(verb);
    if (!step) return;
    await this.letCatchUp();
    throw new StepError(await this.describe(new Unmet(UNUSED_RULE, 'a call', '(nothing)')), step);
  }

  readonly close = (): Promise<void> => {
    this.driver.options.signal?.removeEventListener('abort', this.close);
    return this.driver.close();
  };

  /** An answer that is still owed in a window that is about to close must not slip into the next. */
  private async prepareFor(step: Step): Promise<void> {
    const { participants, waiter, monitor } = this.driver;
    const { scope, timing } = STEPS[step.do];
    const logs: ChatLog[] =
      scope === 'chat' ? [(await participants.chatOf(step as Where)).log] : participants.allLogs;
    const isAnswerOwed = timing !== 'aside' && timing !== 'follow-up' && logs.some((log) => log.isAwaiting);
    // Under a fault the answer may never come, and to stop a bot at work is a test of its own.
    if (isAnswerOwed && monitor.faults.length === 0 && timing !== 'interruption') await waiter.forPause();
    await this.letCatchUp(isAnswerOwed);
    // An error that it has printed belongs to the last action, and not to this one.
    if (scope === 'chat') await monitor.readOutput();
    if (step.do === 'clear faults') await this.requireFaultsHit(step.kind);
    if (step.do === 'clear model') await this.requireRulesHit('model');
    if (step.do === 'clear http') await this.requireRulesHit('http');
  }

  /**
   * Lets the bot take what it has been sent. Long work is not waited out, so a scenario can interrupt it.
   * `isAnswerOwed`: a wire bot may confirm first and answer afterwards.
   */
  private async letCatchUp(isAnswerOwed = false): Promise<void> {
    const { monitor, waiter, options } = this.driver;
    const quietAt = () => monitor.quietSince + (waiter.quietMs() ?? LEAST_QUIET_MS);
    const isCutOff = () =>
      monitor.isHolding('hold') ||
      monitor.faults.some(({ method, kind }) => method === 'deliver' && /hold|refuse|cut/.test(kind));
    const isDone = () => monitor.queued === 0 && (!isAnswerOwed || options.bot.handler);
    await monitor.wait({
      until: () =>
        !monitor.isExiting && (isDone() || monitor.isDown || isCutOff() || Date.now() >= quietAt()),
      lookAgainAt: () => (monitor.isExiting ? Infinity : quietAt()),
      timeoutMs: waiter.timeoutMs(),
    });
    const [crash] = monitor.crashes;
    if (crash) throw new Unmet(crash.message, 'running', crash.message);
  }

  private async reporting<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw error instanceof Unmet ? new StepError(await this.describe(error)) : error;
    }
  }

  private async describe({ message, expected, actual }: Unmet): Promise<StepFailure> {
    const { client, monitor, log, options } = this.driver;
    const { name } = options.bot;
    const output =
      monitor.crashes[0]?.output ?? (await client('getBotOutput', { name })).lines.slice(-SHOWN_OUTPUT_LINES);
    const moments = log
      .timeline(SHOWN_MOMENTS, 0)
      .map(({ who, what }) =>
        who === SELF ? `(${what})` : `${who}${what.startsWith('"') ? ':' : ''} ${what}`,
      );
    const section = (title: string, lines: string[]) =>
      lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
    const lines = [
      message,
      ...(this.refusal ? [`Its ${this.refusal}`] : []),
      ...section('What happened:', moments),
      ...section(
        `${name} printed:`,
        output.map((line) => `| ${line}`),
      ),
    ];
    return { message: printable(lines.join('\n')), expected, actual };
  }
}
