import type { Problem } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import { printable } from '../../core/wording.ts';
import { openThrowaway, requireNotRunning, type Throwaway } from '../../driver/throwaway.ts';
import { CHAT_ACTIONS, type ChatAction } from './chat-actions.ts';
import type { ChatLog } from './chat-log.ts';
import { EXPECTATIONS, type Expectation } from './expectations.ts';
import { LEAST_QUIET_MS } from './pace.ts';
import type { StepFailure } from './report.ts';
import { STAGE_ACTIONS, type StageAction } from './stage-actions.ts';
import { Stage, Unmet, type StageOptions } from './stage.ts';
import { ASIDES, type Step, type Verb, type Where } from './steps.ts';

const SHOWN_OUTPUT_LINES = 15;

const isAmong = <Name extends Verb>(step: { do: Verb }, table: Record<Name, unknown>): step is Step<Name> =>
  step.do in table;

export interface RunOptions extends StageOptions {
  assetFolder: string;
  onOutput?(line: string): void;
}

export class StepError extends Error {
  constructor(readonly failure: StepFailure) {
    super(failure.message);
  }
}

/** A bot on a throwaway gateway, and the one way in which a step is done, from a file or from code. */
export class Run {
  private constructor(
    private readonly gateway: Throwaway,
    private readonly stage: Stage,
  ) {}

  /** Settles once the bot is connected. If the signal aborts, the bot is stopped. */
  static async open({ assetFolder, onOutput = () => {}, ...options }: RunOptions): Promise<Run> {
    const {
      cast: { workspaceFolder, config, bot, isInline },
      debug,
      signal,
    } = options;
    await requireNotRunning(workspaceFolder, (name) => isInline || name === bot.name);
    const gateway = await openThrowaway({ workspaceFolder, assetFolder, config, log: onOutput });
    const stage = new Stage(gateway.client, options);
    gateway.events.subscribe((event) => {
      if (event.type === 'output') onOutput(event.line);
      stage.onEvent(event);
    });
    const run = new Run(gateway, stage);
    signal?.addEventListener('abort', run.close);
    try {
      signal?.throwIfAborted();
      await gateway.client('startBot', { name: bot.name, debug });
      return run;
    } catch (error) {
      await run.close();
      throw error;
    }
  }

  /** Rejects with a StepError if the bot is at fault. Gives the messages that an `expect` was met by. */
  async perform(step: Step): Promise<Message[]> {
    const done = isAmong(step, EXPECTATIONS) ? this.expect(step) : this.act(step);
    return (await this.reporting(done)) ?? [];
  }

  /** A crash on the last message counts too. */
  finish(): Promise<void> {
    return this.reporting(this.letCatchUp());
  }

  /** The `fault` steps that have hit no call. */
  get idleFaults(): Step[] {
    const { clearedIdle, watch, faultSteps } = this.stage;
    return [...clearedIdle, ...watch.idleFaults].flatMap((id) => faultSteps.get(id) ?? []);
  }

  readonly close = (): Promise<void> => {
    this.stage.options.signal?.removeEventListener('abort', this.close);
    return this.gateway.close();
  };

  private expect<Name extends Expectation>(step: Step<Name>) {
    return EXPECTATIONS[step.do](this.stage, step);
  }

  private async act(step: Step<ChatAction | StageAction>): Promise<void> {
    await (isAmong(step, CHAT_ACTIONS) ? this.actInChat(step) : this.actOnStage(step));
    this.stage.watch.pace.touch();
  }

  private async actInChat<Name extends ChatAction>(step: Step<Name>) {
    const chat = (this.stage.current = await this.stage.chatOf(step as Where));
    await this.prepareFor(step.do, [chat.log]);
    const deed = await CHAT_ACTIONS[step.do](this.stage, step, chat);
    this.begin(step.do, [chat.log]);
    chat.log.isAwaiting = true;
    await deed();
  }

  private async actOnStage<Name extends StageAction>(step: Step<Name>) {
    const logs = [...this.stage.logs.values()];
    await this.prepareFor(step.do, logs);
    this.begin(step.do, logs);
    await STAGE_ACTIONS[step.do](this.stage, step);
  }

  private begin(verb: Verb, logs: ChatLog[]): void {
    this.stage.actedAt = performance.now();
    for (const log of logs) log.onAction(ASIDES.has(verb));
  }

  /** An answer that is still owed in a window that is about to close must not slip into the next. */
  private async prepareFor(verb: Verb, logs: ChatLog[]): Promise<void> {
    const { stage } = this;
    // A press and a vote wait for the very message that they need.
    const isClosing = !ASIDES.has(verb) && verb !== 'press' && verb !== 'vote';
    const isAnswerOwed = isClosing && logs.some(({ isAwaiting }) => isAwaiting);
    // Under a fault the answer may never come, and to stop a bot at work is a test of its own.
    const isPatient =
      isAnswerOwed && stage.watch.faults.length === 0 && verb !== 'stop' && verb !== 'restart';
    if (isPatient) await stage.watch.wait(stage.finishing());
    await this.letCatchUp(isAnswerOwed);
  }

  private async letCatchUp(isAnswerOwed = false): Promise<void> {
    const { stage } = this;
    await stage.watch.letCatchUp(stage.quietMs() ?? LEAST_QUIET_MS, stage.timeoutMs(), isAnswerOwed);
    const [crash] = stage.watch.crashes;
    if (crash) throw new Unmet(crash.message, 'running', crash.message);
  }

  private async reporting<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } catch (error) {
      throw error instanceof Unmet
        ? new StepError(await this.describe(error, this.stage.watch.crashes[0]))
        : error;
    }
  }

  private async describe(
    { message, expected, actual }: Unmet,
    crash: Problem | undefined,
  ): Promise<StepFailure> {
    const { client, bot: name, story } = this.stage;
    const output = crash?.output ?? (await client('getBotOutput', { name })).lines.slice(-SHOWN_OUTPUT_LINES);
    const section = (title: string, lines: string[]) =>
      lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
    const lines = [
      message,
      ...section('What happened:', story.tell()),
      ...section(
        `${name} printed:`,
        output.map((line) => `| ${line}`),
      ),
    ];
    return { message: printable(lines.join('\n')), expected, actual };
  }
}
