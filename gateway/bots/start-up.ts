import { isWatched } from '../config/detect/scripts.ts';
import type { BotConfig } from '../config/schema.ts';
import type { BotState, BotStatus } from '../core/bot-status.ts';
import type { Problem } from '../core/errors.ts';
import type { BotProcess } from './bot-process.ts';
import type { BotVariables } from './bot-variables.ts';
import { diagnoseLostPoller, diagnosePrompt, diagnoseSilence, type Evidence } from './diagnosis.ts';
import { heldUp, isHeldUp } from './network/stuck-start.ts';
import type { ProcessTree } from './process-monitor.ts';
import { StartWatch } from './start-watch.ts';

/** Time for a launcher to exit in its turn, or for a file watcher to start the next process. */
export const SUCCESSION_MS = 2000;

/** A start that takes the place of one that failed. */
export interface Retry {
  note: string;
  answers?: string[];
}

export interface StartUpHost {
  variables: BotVariables;
  status(): BotStatus;
  isStopping(): boolean;
  isDebugging(): boolean;
  evidence(): Evidence;
  enter(state: BotState, problem?: Problem): void;
  onPorts(ports: number[]): void;
  /** Puts into the bot's copy a file or a folder for want of which it failed. Says what that was. */
  supplyFile(output: string[]): string | undefined;
  /** `earlier` counts this run's answers to the same prompt. */
  ask(prompt: string, earlier: number, signal: AbortSignal): Promise<string | undefined> | undefined;
}

/** One run of a bot until it connects: how long it is waited for, its prompts, and what would make a failed start succeed. */
export class StartUp {
  isConnected = false;
  settle!: (problem?: Problem) => void;
  /** Settles when the bot connects, or with the reason that it did not. */
  readonly outcome = new Promise<Problem | undefined>((resolve) => (this.settle = resolve));
  /** The prompt that waits for a person, and what ends the asking. */
  question?: { text: string; asking: AbortController };
  /** It is being ended so that a better start can take its place. */
  private retry?: Retry;
  /** The prompts that a person has answered, which takes a while. */
  private readonly asked: string[] = [];
  /** It has crashed under a file watcher, unless another process comes. */
  private isClosed = false;
  private earlyCrash?: NodeJS.Timeout;
  /** Runs out if it does not connect. */
  private readonly patience: NodeJS.Timeout;
  private readonly watch: StartWatch;

  constructor(
    private readonly config: BotConfig,
    private readonly process: BotProcess,
    private readonly tree: ProcessTree,
    /** Given if it takes the place of a run that failed after a late answer. */
    private readonly replayed: string[] | undefined,
    private readonly host: StartUpHost,
  ) {
    this.patience = setTimeout(() => void this.onSilence(), config.startTimeout);
    this.watch = new StartWatch(process, tree, replayed ?? config.input ?? [], config.startTimeout, {
      isConnected: () => this.isConnected,
      onPrompt: (text) => void this.onPrompt(text),
      onPorts: () => host.onPorts(this.watch.ports),
    });
  }

  onConnected(): void {
    this.isConnected = true;
    this.question?.asking.abort();
    this.forgetCrash();
  }

  answer(line: string): void {
    this.asked.push(this.question?.text ?? '');
    this.watch.answer(line);
  }

  /** A start that a refused connection holds up is not waited out. The bot is left running, and may yet connect. */
  async onRefused(runsOnNode: boolean, isCurrent: () => boolean): Promise<void> {
    const isStarting = () => isCurrent() && this.state === 'starting' && !this.host.isDebugging();
    if (await isHeldUp(this.tree, runsOnNode, isStarting))
      this.giveUp('stalled', heldUp(this.config.name, this.tree));
  }

  suspectCrash(): void {
    const { config, host } = this;
    if (this.state !== 'starting' || this.isConnected) return;
    if (!config.command || !isWatched(config.command, host.variables.project)) return;
    this.forgetCrash();
    this.earlyCrash = setTimeout(() => {
      if (host.isStopping() || this.tree.hasBot) return;
      if (this.findRetry()) this.endForRetry();
      else this.giveUp('failed', diagnoseLostPoller(config, host.evidence()));
    }, SUCCESSION_MS);
  }

  forgetCrash(): void {
    clearTimeout(this.earlyCrash);
  }

  /** What would let a start that has failed go better. */
  findRetry(): Retry | undefined {
    if (this.retry || this.isConnected) return this.retry;
    if (this.supplyMissing()) return this.retry;
    const answers = this.answersToReplay;
    // A login that was under way does not wait for a person.
    if (!answers || this.replayed) return undefined;
    const note = 'It exited after a late answer, so it was started again and answered at once.';
    return (this.retry = { note, answers });
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.patience);
    this.forgetCrash();
    this.watch.close();
    this.question?.asking.abort();
  }

  private get state(): BotState {
    return this.host.status().state;
  }

  private get answersToReplay(): string[] | undefined {
    return this.asked.length > 0 ? this.watch.answers : undefined;
  }

  private giveUp(state: BotState, problem: Problem): void {
    this.host.enter(state, problem);
    this.settle(this.host.status().problem);
  }

  /** It is left running: it may yet connect, and its output shows where it is stuck. */
  private async onSilence(): Promise<void> {
    const { host } = this;
    await this.process.readOutput();
    if (this.isClosed || this.isConnected || host.isStopping() || this.question || host.isDebugging()) return;
    if (this.state === 'failed') return;
    if (this.watch.prompt) this.watch.report();
    // A bot may complain of its token, and stay up for its web server's sake.
    else if (this.supplyMissing()) this.endForRetry();
    else this.giveUp('stalled', diagnoseSilence(this.config, host.evidence()));
  }

  private async onPrompt(text: string | undefined): Promise<void> {
    const { host } = this;
    this.question?.asking.abort();
    const question = (this.question =
      text === undefined ? undefined : { text, asking: new AbortController() });
    if (host.isStopping()) return;
    if (this.isConnected) return host.enter(this.state, host.status().problem);
    if (!question) {
      this.patience.refresh();
      return host.enter('starting');
    }
    const problem = diagnosePrompt(this.config, question.text, host.evidence().lines);
    host.enter('stalled', problem);
    const earlier = this.asked.filter((each) => each === question.text).length;
    const line = await host.ask(question.text, earlier, question.asking.signal);
    if (question.asking.signal.aborted) return;
    if (line === undefined) this.settle(problem);
    else this.answer(line);
  }

  /** Says whether the next start is to get a file or a variable that this one lacked. */
  private supplyMissing(): boolean {
    const { host } = this;
    const { lines } = host.evidence();
    const note = host.supplyFile(lines) ?? host.variables.supplyMissing(lines, this.tree.missedVariables);
    if (note) this.retry = { note, answers: this.answersToReplay };
    return Boolean(note);
  }

  private endForRetry(): void {
    this.process.stop({ signal: 'SIGKILL', graceMs: 0 });
  }
}
