import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import { describeStaleBuild, isWatched } from '../config/detect/scripts.ts';
import type { BotConfig } from '../config/schema.ts';
import type { BotState, BotStatus } from '../core/bot-status.ts';
import { problemOf, refuse, ThreadlabError, type Problem } from '../core/errors.ts';
import type { Happening, StopSignal } from '../core/model.ts';
import { maskForLog } from '../core/secrets.ts';
import type { BotProcess } from './bot-process.ts';
import { BotVariables } from './bot-variables.ts';
import {
  describeExit,
  diagnoseExit,
  diagnoseLostPoller,
  diagnosePrompt,
  diagnoseSilence,
  stoppedEarly,
  type Evidence,
} from './diagnosis.ts';
import { listHeldPorts } from '../network/held-ports.ts';
import type { NodeProcess, ProcessEvent, ProcessTree } from './process-monitor.ts';
import { StartWatch } from './start-watch.ts';
import { heldUp, isHeldUp, withRefusals } from './network/stuck-start.ts';
import type { BotEvent, Debug } from './status.ts';

const KEPT_LINES = 500;
const KEPT_LINE_LENGTH = 4000;
/** Longer than the longest poll, after which a bot started by hand must be gone. */
const ABSENCE_MS = 55_000;
/** Time for a launcher to exit in its turn, or for a file watcher to start the next process. */
const SUCCESSION_MS = 2000;
/** From here on, an exit code tells of a signal, such as that of a file watcher. */
const SIGNAL_EXIT_CODE = 128;
/** What Node and file watchers print after a crash, which may come before the process has reported at all. */
const CRASH_LINE = /^Node\.js v\d|\[nodemon\] app crashed|^Failed running /;

export interface BotHost {
  /** Rejects if the bot must not be started. */
  prepare(config: BotConfig): Promise<unknown>;
  openTree(bot: string): ProcessTree;
  spawn(config: BotConfig, tree: ProcessTree, onLine: (line: string) => void): BotProcess;
  mark(happening: Happening): void;
  emit(event: BotEvent): void;
  /** One of the bot's processes has come, gone or turned to other work. */
  onActivity(): void;
  onPorts(bot: string): void;
  /** Hears what was found or chosen, which also goes to the bot's output. */
  onNote?(text: string): void;
  /** Has someone answer a prompt while the start waits. `earlier` counts this run's answers to the same one. */
  ask?(bot: string, prompt: string, earlier: number, signal: AbortSignal): Promise<string | undefined>;
}

interface Run {
  config: BotConfig;
  process: BotProcess;
  /** Settles when the bot connects, or with the reason that it did not. */
  started: Promise<Problem | undefined>;
  settleStart(problem?: Problem): void;
  ended: Promise<void>;
  isConnected: boolean;
  tree: ProcessTree;
  watch: StartWatch;
  /** Runs out if it does not connect. */
  patience: NodeJS.Timeout;
  /** The prompt that waits for a person, and what ends the asking. */
  question?: { text: string; asking: AbortController };
  /** The prompts that a person has answered, which takes a while. */
  asked: string[];
  /** It takes the place of a run that failed after a late answer. */
  isReplay?: boolean;
  /** It has crashed under a file watcher before it connected, unless another process comes. */
  earlyCrash?: NodeJS.Timeout;
  /** It is being ended so that a better start can take its place. */
  retry?: Retry;
  /** The process in the tree that takes the messages. */
  botPid?: number;
  /** The bot's process has ended, and its launcher has neither ended nor started another. */
  loss?: { process: NodeProcess; timer: NodeJS.Timeout };
  stoppedBy?: StopSignal;
  /** Why it was killed, if it was not allowed to go on. */
  refusal?: Problem;
}

interface Retry {
  note: string;
  answers?: string[];
}

const answersToReplay = ({ asked, watch }: Run) => (asked.length > 0 ? watch.answers : undefined);

function forgetLoss(run: Run): void {
  clearTimeout(run.earlyCrash);
  clearTimeout(run.loss?.timer);
  run.loss = undefined;
}

/** One bot's life across its runs: its state, its output, and the markers that it leaves in chats. */
export class Bot {
  /** The last lines of the current or last run. */
  output: string[] = [];
  /** While it is set, the bot may stand still for any length of time. */
  debug?: Debug;
  /** The ports that other programs held as the current or last run began. */
  heldPorts = new Set<number>();
  /** The ports that it listens on, or last did. */
  ports: number[] = [];
  /** Those of the current or last run. */
  variables?: BotVariables;
  private state: BotState = 'stopped';
  private problem?: Problem;
  private run?: Run;
  private lastTree?: ProcessTree;
  private restartedBy?: StopSignal;
  /** Counts stops, so that one overrules every start that is still waiting. */
  private stops = 0;
  private absence?: NodeJS.Timeout;

  constructor(
    private readonly name: string,
    private readonly workspaceFolder: string,
    private readonly host: BotHost,
  ) {}

  get status(): BotStatus {
    const { state, run, problem } = this;
    return { state, pid: run?.process.pid, problem, prompt: run?.question?.text };
  }

  get hasProcess(): boolean {
    return this.run !== undefined;
  }

  /** The Node processes of the current run. */
  get tree(): ProcessTree | undefined {
    return this.run?.tree;
  }

  /** Its process is gone, though its state does not say so yet. */
  get isExiting(): boolean {
    return this.run?.loss !== undefined;
  }

  async start(config: BotConfig): Promise<void> {
    const { stops } = this;
    // Its launcher is alive, but the bot is not.
    if (this.run && this.state === 'failed') void this.end('SIGKILL');
    while (this.run?.stoppedBy) await this.run.ended;
    if (!this.run) await this.prepare(config);
    if (stops !== this.stops) throw new ThreadlabError(stoppedEarly(this.name));
    const run = (this.run ??= this.launch(config));
    const problem = await run.started;
    if (problem && !run.isConnected) throw new ThreadlabError(problem);
  }

  async stop(signal: StopSignal): Promise<void> {
    this.stops++;
    this.restartedBy = undefined;
    await this.end(signal);
  }

  async restart(config: BotConfig, signal: StopSignal): Promise<void> {
    if (this.run) this.restartedBy = signal;
    await Promise.all([this.end(signal), this.start(config)]);
  }

  /** Kills a run that must not go on, which then counts as failed. */
  refuse(problem: Problem): void {
    if (!this.run || this.run.stoppedBy) return;
    this.run.refusal = problem;
    void this.stop('SIGKILL');
  }

  /** A start that a refused connection holds up is not waited out. The bot is left running, and may yet connect. */
  async onRefused(runsOnNode: boolean): Promise<void> {
    const { run } = this;
    const isStarting = () => this.run === run && this.state === 'starting' && !this.debug;
    if (!run || !(await isHeldUp(run.tree, runsOnNode, isStarting))) return;
    this.enter('stalled', heldUp(this.name, run.tree));
    run.settleStart(this.problem);
  }

  /** Where a post to one of its ports must go. A run with its own ports is sent nothing at a port that it has not opened. */
  realPortOf(port: number): number | undefined {
    const own = this.lastTree?.ownPorts;
    if (!own) return port;
    const isUnmoved = this.ports.includes(port) && !own.everMoved.has(port) && !this.heldPorts.has(port);
    return this.run && (own.realOf(port) ?? (isUnmoved ? port : undefined));
  }

  /** The bot has asked for its messages. A file watcher's restart shows as a new `pid`. */
  onListening(pid: number | undefined): void {
    const { run } = this;
    if (!run || run.stoppedBy || (pid && pid === run.loss?.process.pid)) return;
    if (pid) this.onSuccessor(run);
    const isRunning = this.state === 'running';
    if (isRunning && (pid === undefined || pid === run.botPid)) return;
    // A webhook's port can open before any call has named the process behind it.
    const isNamedLate = isRunning && !run.botPid;
    const signal = isRunning ? 'SIGTERM' : this.restartedBy;
    run.isConnected = true;
    run.question?.asking.abort();
    clearTimeout(run.earlyCrash);
    run.botPid = pid;
    if (isNamedLate) return;
    this.restartedBy = undefined;
    this.host.mark(
      signal ? { kind: 'bot-restarted', bot: this.name, signal } : { kind: 'bot-started', bot: this.name },
    );
    this.enter('running');
    run.settleStart();
  }

  /** The same for a bot that is started by hand, whose process is unknown. */
  onListeningByHand(): void {
    if (this.state !== 'running') this.enter('running');
    this.absence ??= setTimeout(() => this.run ?? this.enter('stopped'), ABSENCE_MS).unref();
    this.absence.refresh();
  }

  answer(line: string): void {
    const { run } = this;
    if (!run || run.config.handler) refuse(`${this.name} has no command that is running.`, 'Start it first.');
    run.asked.push(run.question?.text ?? '');
    run.watch.answer(line);
  }

  note(text: string): void {
    this.log(`[Threadlab] ${text}`);
    this.host.onNote?.(maskForLog(text));
  }

  log(raw: string): void {
    const line = maskForLog(stripVTControlCharacters(raw.slice(0, 2 * KEPT_LINE_LENGTH))).slice(
      0,
      KEPT_LINE_LENGTH,
    );
    if (this.output.push(line) > KEPT_LINES) this.output.shift();
    this.host.emit({ type: 'output', bot: this.name, line });
    if (this.run && CRASH_LINE.test(line)) this.suspectEarlyCrash(this.run);
  }

  private async end(signal: StopSignal): Promise<void> {
    const { run } = this;
    if (!run) return this.enter('stopped');
    // A second request changes nothing, unless it turns a graceful stop into a kill.
    if (!run.stoppedBy || signal === 'SIGKILL') {
      run.stoppedBy = signal;
      run.process.stop({ signal, graceMs: run.config.stopTimeout, botPid: run.botPid });
      forgetLoss(run);
      this.enter('stopping');
    }
    await run.ended;
  }

  private async prepare(config: BotConfig): Promise<void> {
    const [heldPorts] = await Promise.all([
      listHeldPorts(),
      this.host.prepare(config).catch((error: unknown) => this.failToLaunch(error)),
    ]);
    // A second start may have launched the bot meanwhile, and its own port would then be in the list.
    if (!this.run) this.heldPorts = heldPorts;
  }

  private launch(config: BotConfig, retry?: Retry): Run {
    this.output = [];
    this.ports = [];
    if (!this.variables || !isDeepStrictEqual(this.variables.bot, config))
      this.variables = new BotVariables(config, this.workspaceFolder);
    const tree = (this.lastTree = this.host.openTree(this.name));
    let process: BotProcess;
    try {
      const stale = config.command && describeStaleBuild(config.command, this.variables.project);
      if (stale) this.note(`${stale} Build it again, or run the source instead.`);
      if (retry) this.note(retry.note);
      process = this.host.spawn(config, tree, (line) => this.log(line));
    } catch (error) {
      this.failToLaunch(error);
    }

    let settleStart!: Run['settleStart'];
    const started = new Promise<Problem | undefined>((resolve) => (settleStart = resolve));
    const patience = setTimeout(() => this.onSilence(run), config.startTimeout);
    const watch = new StartWatch(process, tree, retry?.answers ?? config.input ?? [], config.startTimeout, {
      isConnected: () => run.isConnected,
      onPrompt: (text) => void this.onPrompt(run, text),
      onPorts: () => {
        this.ports = watch.ports;
        this.host.onPorts(this.name);
      },
    });
    const ended = process.gone.then((exit) => {
      clearTimeout(patience);
      unsubscribe();
      forgetLoss(run);
      watch.close();
      run.question?.asking.abort();
      this.run = undefined;
      if (run.stoppedBy) return this.afterStop(run, run.stoppedBy);
      if ((run.retry ??= this.findRetry(run))) return this.startAgain(run);
      this.restartedBy = undefined;
      this.host.mark({ kind: 'bot-exited', bot: this.name, reason: describeExit(exit) });
      this.enter('failed', diagnoseExit(config, exit, run.isConnected, this.evidenceOf(run)));
      return settleStart(this.problem);
    });
    const isReplay = retry?.answers !== undefined;
    const run: Run = {
      config,
      process,
      tree,
      watch,
      patience,
      started,
      settleStart,
      ended,
      isConnected: false,
      isReplay,
      asked: [],
    };
    const unsubscribe = tree.events.subscribe((event) => this.onProcess(run, event));
    this.enter('starting');
    return run;
  }

  private evidenceOf({ tree }: Run): Evidence {
    const lacked = this.variables?.lackedIn(this.output, tree.missedVariables) ?? [];
    return { lines: this.output, ports: this.ports, lacked };
  }

  /** It is left running: it may yet connect, and its output shows where it is stuck. */
  private onSilence(run: Run): void {
    if (run.isConnected || run.stoppedBy || run.question || this.debug || this.state === 'failed') return;
    if (run.watch.prompt) return run.watch.report();
    // A bot may complain of its token, and stay up for its web server's sake.
    const retry = this.retryWithVariable(run);
    if (retry) return this.endForRetry(run, retry);
    this.enter('stalled', diagnoseSilence(run.config, this.evidenceOf(run)));
    run.settleStart(this.problem);
  }

  private async onPrompt(run: Run, text: string | undefined): Promise<void> {
    run.question?.asking.abort();
    const question = (run.question =
      text === undefined ? undefined : { text, asking: new AbortController() });
    if (run.stoppedBy) return;
    if (run.isConnected) return this.enter(this.state, this.problem);
    if (!question) {
      run.patience.refresh();
      return this.enter('starting');
    }
    const problem = diagnosePrompt(run.config, question.text, this.output);
    this.enter('stalled', problem);
    const earlier = run.asked.filter((each) => each === question.text).length;
    const line = await this.host.ask?.(this.name, question.text, earlier, question.asking.signal);
    if (question.asking.signal.aborted) return;
    if (line === undefined) run.settleStart(problem);
    else this.answer(line);
  }

  /** What would let a start that has failed go better. */
  private findRetry(run: Run): Retry | undefined {
    if (run.isConnected) return undefined;
    const retry = this.retryWithVariable(run);
    if (retry) return retry;
    const answers = answersToReplay(run);
    // A login that was under way does not wait for a person.
    if (!answers || run.isReplay) return undefined;
    return { note: 'It exited after a late answer, so it was started again and answered at once.', answers };
  }

  private retryWithVariable(run: Run): Retry | undefined {
    const note = this.variables?.supplyMissing(this.output, run.tree.missedVariables);
    return note ? { note, answers: answersToReplay(run) } : undefined;
  }

  private endForRetry(run: Run, retry: Retry): void {
    run.retry = retry;
    run.process.stop({ signal: 'SIGKILL', graceMs: 0 });
  }

  private startAgain({ config, retry, settleStart }: Run): void {
    try {
      this.run = this.launch(config, retry);
      void this.run.started.then(settleStart);
    } catch (error) {
      settleStart(problemOf(error));
    }
  }

  private suspectEarlyCrash(run: Run): void {
    const { command } = run.config;
    if (
      this.state !== 'starting' ||
      run.isConnected ||
      !command ||
      !isWatched(command, this.variables!.project)
    )
      return;
    clearTimeout(run.earlyCrash);
    run.earlyCrash = setTimeout(() => {
      if (run.stoppedBy || run.tree.hasBot) return;
      const retry = this.findRetry(run);
      if (retry) return this.endForRetry(run, retry);
      this.enter('failed', diagnoseLostPoller(run.config, this.evidenceOf(run)));
      return run.settleStart(this.problem);
    }, SUCCESSION_MS);
  }

  private failToLaunch(error: unknown): never {
    this.restartedBy = undefined;
    this.enter('failed', problemOf(error));
    throw error;
  }

  /** Under a file watcher such as nodemon, the command outlives the bot, and only this tells of a crash. */
  private onProcess(run: Run, { type, process }: ProcessEvent): void {
    const isTheBot = run.botPid ? process.pid === run.botPid : process.isBot && !run.tree.hasBot;
    if (type === 'left' && isTheBot && this.state === 'running' && !run.loss)
      run.loss = { process, timer: setTimeout(() => this.onLost(run), SUCCESSION_MS) };
    // It has replaced its own program, as Python's os.execv does.
    if (type === 'joined' && process.pid === run.loss?.process.pid) forgetLoss(run);
    if (type === 'left' && process.exitCode && process.exitCode < SIGNAL_EXIT_CODE)
      this.suspectEarlyCrash(run);
    if (type === 'joined') clearTimeout(run.earlyCrash);
    if (type === 'announced' && !run.botPid && !run.stoppedBy) {
      this.onSuccessor(run);
      if (this.state === 'failed') this.enter('starting');
    }
    this.host.onActivity();
  }

  /** A launcher that starts the bot again after a crash must not hide the crash. */
  private onSuccessor(run: Run): void {
    const { exitCode = 0 } = run.loss?.process ?? {};
    if (exitCode > 0 && exitCode < SIGNAL_EXIT_CODE) this.onLost(run);
    forgetLoss(run);
  }

  private onLost(run: Run): void {
    forgetLoss(run);
    run.botPid = undefined;
    this.host.mark({ kind: 'bot-exited', bot: this.name, reason: 'exited' });
    this.enter('failed', diagnoseLostPoller(run.config, this.evidenceOf(run)));
  }

  private afterStop(run: Run, signal: StopSignal): void {
    if (run.isConnected && !this.restartedBy) this.host.mark({ kind: 'bot-stopped', bot: this.name, signal });
    if (run.refusal) this.enter('failed', run.refusal);
    else this.enter(this.restartedBy ? 'starting' : 'stopped');
    run.settleStart(run.refusal ?? stoppedEarly(this.name));
  }

  private enter(state: BotState, problem?: Problem): void {
    this.state = state;
    this.problem = state === 'failed' && problem?.output ? withRefusals(problem, this.lastTree) : problem;
    this.host.emit({ type: 'bot', bot: this.name, ...this.status });
  }
}
