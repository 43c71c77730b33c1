import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import type { Project } from '../config/detect/project.ts';
import { describeStaleBuild } from '../config/detect/scripts.ts';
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
  notStopped,
  stoppedEarly,
  type Evidence,
} from './diagnosis.ts';
import { listHeldPorts } from '../network/held-ports.ts';
import type { NodeProcess, ProcessEvent, ProcessTree } from './process-monitor.ts';
import { withRefusals } from './network/stuck-start.ts';
import { redirectFolderOf } from './redirect-files.ts';
import { SaveKill } from './save-kill.ts';
import { StartUp, SUCCESSION_MS, type Retry } from './start-up.ts';
import type { BotEvent, Debug } from './status.ts';

const KEPT_LINES = 500;
const KEPT_LINE_LENGTH = 4000;
/** Longer than the longest poll, after which a bot started by hand must be gone. */
const ABSENCE_MS = 55_000;
/** From here on, an exit code tells of a signal, such as that of a file watcher. */
const SIGNAL_EXIT_CODE = 128;
/** What Node and file watchers print after a crash, which may come before the process has reported at all. */
const CRASH_LINE = /^Node\.js v\d|\[nodemon\] app crashed|^Failed running /;

export interface BotHost {
  dataFolder: string;
  /** Rejects if the bot must not be started. */
  prepare(config: BotConfig): Promise<unknown>;
  openTree(bot: string): ProcessTree;
  spawn(config: BotConfig, tree: ProcessTree, onLine: (line: string) => void): BotProcess;
  /** Puts into the bot's copy a file or a folder for want of which it failed. Says what that was. */
  supplyFile(config: BotConfig, output: string[], project: Project): string | undefined;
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
  tree: ProcessTree;
  startUp: StartUp;
  ended: Promise<void>;
  /** The process in the tree that takes the messages. */
  botPid?: number;
  /** The bot's process has ended, and its launcher has neither ended nor started another. */
  loss?: { process: NodeProcess; timer: NodeJS.Timeout };
  stoppedBy?: StopSignal;
  /** Why it was killed, if it was not allowed to go on. */
  refusal?: Problem;
  /** Present if a stop has left some of it running. */
  stopFailure?: Problem;
}

function forgetLoss(run: Run): void {
  run.startUp.forgetCrash();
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
  readonly saveKill: SaveKill;
  private state: BotState = 'stopped';
  private problem?: Problem;
  private run?: Run;
  private lastTree?: ProcessTree;
  private restartedBy?: StopSignal;
  /** Counts stops, so that one overrules every start that is still waiting. */
  private stops = 0;
  /** How many of the last lines in a row are indented. */
  private indentedLines = 0;
  private absence?: NodeJS.Timeout;

  constructor(
    private readonly name: string,
    private readonly workspaceFolder: string,
    private readonly host: BotHost,
  ) {
    this.saveKill = new SaveKill(redirectFolderOf(host.dataFolder, name));
  }

  get status(): BotStatus {
    const { state, run, problem } = this;
    return { state, pid: run?.process.pid, problem, prompt: run?.startUp.question?.text };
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
    for (let last = this.run; last?.stoppedBy; last = this.run) {
      await last.ended;
      if (last.stopFailure) throw new ThreadlabError(last.stopFailure);
    }
    if (!this.run) await this.prepare(config);
    if (stops !== this.stops) throw new ThreadlabError(stoppedEarly(this.name));
    const run = (this.run ??= this.launch(config));
    const problem = await run.startUp.outcome;
    if (problem && !run.startUp.isConnected) throw new ThreadlabError(problem);
  }

  /** Gives a problem if the bot lives on. */
  async stop(signal: StopSignal): Promise<Problem | undefined> {
    const { run } = this;
    this.stops++;
    this.restartedBy = undefined;
    await this.end(signal);
    return run?.stopFailure;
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

  async onRefused(runsOnNode: boolean): Promise<void> {
    const { run } = this;
    await run?.startUp.onRefused(runsOnNode, () => this.run === run);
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
    run.startUp.onConnected();
    run.botPid = pid;
    if (isNamedLate) return;
    this.restartedBy = undefined;
    this.host.mark(
      signal ? { kind: 'bot-restarted', bot: this.name, signal } : { kind: 'bot-started', bot: this.name },
    );
    this.enter('running');
    run.startUp.settle();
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
    run.startUp.answer(line);
  }

  /** The last lines, once all that it has printed so far has come in. */
  async readOutput(): Promise<string[]> {
    await this.run?.process.readOutput();
    return this.output;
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
    this.indentedLines = /^\s/.test(line) ? this.indentedLines + 1 : 0;
    // Node can follow an error with a thousand lines of its fields, which must not push out the error itself.
    if (this.indentedLines > KEPT_LINES / 2) this.output.splice(-KEPT_LINES / 4, 1);
    if (this.output.push(line) > KEPT_LINES) this.output.shift();
    this.host.emit({ type: 'output', bot: this.name, line });
    if (CRASH_LINE.test(line)) this.run?.startUp.suspectCrash();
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
    const { variables } = this;
    const tree = (this.lastTree = this.host.openTree(this.name));
    let process: BotProcess;
    try {
      const stale = config.command && describeStaleBuild(config.command, variables.project);
      if (stale) this.note(`${stale} Build it again, or run the source instead.`);
      if (retry) this.note(retry.note);
      process = this.host.spawn(config, tree, (line) => this.log(line));
    } catch (error) {
      this.failToLaunch(error);
    }

    const startUp = new StartUp(config, process, tree, retry?.answers, {
      variables,
      status: () => this.status,
      isStopping: () => run.stoppedBy !== undefined,
      isDebugging: () => this.debug !== undefined,
      evidence: () => this.evidenceOf(run),
      enter: (state, problem) => this.enter(state, problem),
      onPorts: (ports) => {
        this.ports = ports;
        this.host.onPorts(this.name);
      },
      supplyFile: (output) => this.host.supplyFile(config, output, variables.project),
      ask: (...question) => this.host.ask?.(this.name, ...question),
    });
    const ended = process.gone.then((exit) => {
      unsubscribe();
      forgetLoss(run);
      startUp.close();
      this.run = undefined;
      if (this.saveKill.takeReport()) run.stoppedBy = 'SIGKILL';
      if (run.stoppedBy && exit.notStopped) return this.afterFailedStop(run, exit.notStopped);
      if (run.stoppedBy) return this.afterStop(run, run.stoppedBy);
      const next = startUp.findRetry();
      if (next) return this.startAgain(run, next);
      this.restartedBy = undefined;
      this.host.mark({ kind: 'bot-exited', bot: this.name, reason: describeExit(exit) });
      this.enter('failed', diagnoseExit(config, exit, startUp.isConnected, this.evidenceOf(run)));
      return startUp.settle(this.problem);
    });
    const run: Run = { config, process, tree, startUp, ended };
    const unsubscribe = tree.events.subscribe((event) => this.onProcess(run, event));
    this.enter('starting');
    return run;
  }

  private evidenceOf({ tree }: Run): Evidence {
    const lacked = this.variables?.lackedIn(this.output, tree.missedVariables) ?? [];
    return { lines: this.output, ports: this.ports, lacked };
  }

  private startAgain({ config, startUp }: Run, retry: Retry): void {
    try {
      this.run = this.launch(config, retry);
      void this.run.startUp.outcome.then(startUp.settle);
    } catch (error) {
      startUp.settle(problemOf(error));
    }
  }

  private failToLaunch(error: unknown): never {
    this.restartedBy = undefined;
    this.enter('failed', problemOf(error));
    throw error;
  }

  /** Under a file watcher such as nodemon, the command outlives the bot, and only this tells of a crash. */
  private onProcess(run: Run, { type, process }: ProcessEvent): void {
    // A kill in a save is no crash, and takes the whole tree with it.
    if (type === 'left' && this.saveKill.takeReport()) return void this.end('SIGKILL');
    const isTheBot = run.botPid ? process.pid === run.botPid : process.isBot && !run.tree.hasBot;
    if (type === 'left' && isTheBot && this.state === 'running' && !run.loss)
      run.loss = { process, timer: setTimeout(() => this.onLost(run), SUCCESSION_MS) };
    // It has replaced its own program, as Python's os.execv does.
    if (type === 'joined' && process.pid === run.loss?.process.pid) forgetLoss(run);
    if (type === 'left' && process.exitCode && process.exitCode < SIGNAL_EXIT_CODE)
      run.startUp.suspectCrash();
    if (type === 'joined') run.startUp.forgetCrash();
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

  private afterFailedStop(run: Run, reason: string): void {
    run.stopFailure = notStopped(this.name, reason);
    this.restartedBy = undefined;
    this.enter('failed', run.stopFailure);
    run.startUp.settle(run.stopFailure);
  }

  private afterStop(run: Run, asked: StopSignal): void {
    const signal = run.startUp.isConnected && run.process.hasMissedSignal ? 'SIGKILL' : asked;
    if (signal !== asked) {
      this.note(`It was killed: on Windows, ${asked} reaches only a Node or Python bot that is not blocked.`);
      this.restartedBy &&= signal;
    }
    if (run.startUp.isConnected && !this.restartedBy)
      this.host.mark({ kind: 'bot-stopped', bot: this.name, signal });
    if (run.refusal) this.enter('failed', run.refusal);
    else this.enter(this.restartedBy ? 'starting' : 'stopped');
    run.startUp.settle(run.refusal ?? stoppedEarly(this.name));
  }

  private enter(state: BotState, problem?: Problem): void {
    this.state = state;
    this.problem = state === 'failed' && problem?.output ? withRefusals(problem, this.lastTree) : problem;
    this.host.emit({ type: 'bot', bot: this.name, ...this.status });
  }
}
