import type { Problem } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import { openThrowaway, requireNotRunning, type Throwaway } from '../throwaway.ts';
import { CHAT_ACTIONS, type ChatAction } from './chat-actions.ts';
import { EXPECTATIONS, type Expectation } from './expectations.ts';
import type { StepFailure } from './report.ts';
import { STAGE_ACTIONS, type StageAction } from './stage-actions.ts';
import { Stage, Unmet, type StageOptions } from './stage.ts';
import type { Step, Verb, Where } from './steps.ts';
import { printable } from './wording.ts';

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

  readonly close = (): Promise<void> => {
    this.stage.options.signal?.removeEventListener('abort', this.close);
    return this.gateway.close();
  };

  private expect<Name extends Expectation>(step: Step<Name>) {
    return EXPECTATIONS[step.do](this.stage, step);
  }

  private async act(step: Step<ChatAction | StageAction>): Promise<void> {
    await this.letCatchUp();
    this.stage.actedAt = performance.now();
    await (isAmong(step, CHAT_ACTIONS) ? this.actInChat(step) : this.actOnStage(step));
    this.stage.watch.touch();
  }

  private async actInChat<Name extends ChatAction>(step: Step<Name>) {
    const chat = (this.stage.current = await this.stage.chatOf(step as Where));
    const deed = await CHAT_ACTIONS[step.do](this.stage, step, chat);
    chat.log.onAction();
    await deed();
  }

  private actOnStage<Name extends StageAction>(step: Step<Name>) {
    for (const log of this.stage.logs.values()) log.onAction();
    return STAGE_ACTIONS[step.do](this.stage, step);
  }

  private async letCatchUp(): Promise<void> {
    const { stage } = this;
    await stage.watch.letCatchUp(stage.quietMs(), stage.timeoutMs());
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
    return { message: printable(lines.join('\n')), expected, actual, output };
  }
}
