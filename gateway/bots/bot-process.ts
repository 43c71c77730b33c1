import { spawn, type ChildProcess } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { createBirpc, type BirpcReturn } from 'birpc';
import pTimeout from 'p-timeout';
import split2 from 'split2';
import { Emitter } from '../core/events.ts';
import type { StopSignal } from '../core/model.ts';
import { isGone } from '../machine.ts';
import type { Launch } from './launch.ts';
import type { NodeProcess, ProcessTree } from './process-monitor.ts';
import {
  END_LIMIT_MS,
  readPipes,
  type Exit,
  type StopOrder,
  type WatchdogCalls,
  type WatchdogReports,
} from './watchdog-protocol.ts';

/** Output that never ends its line must not fill the gateway's memory. */
const LINE_LIMIT = { maxLength: 2 ** 20, skipOverflow: true };
/** More than any prompt needs. */
const TAIL_BYTES = 4096;

/** It waits for its bot, and ends by itself if it is disconnected first. */
const spawnWatchdog = (path: string): ChildProcess =>
  spawn(process.execPath, [path], {
    // In a group of its own, the watchdog survives whatever kills the gateway's group.
    detached: true,
    // Reading extra certificates, which it never uses, would more than double its start-up time.
    env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    serialization: 'advanced',
    windowsHide: true,
  });

/** Starts a watchdog while a bot's files are still being copied, since that takes as long. */
export class Watchdogs {
  private spare?: ChildProcess;

  constructor(private readonly path: string) {}

  prepare(): void {
    this.spare ??= spawnWatchdog(this.path).on('error', () => {});
  }

  take(): ChildProcess {
    const { spare } = this;
    this.spare = undefined;
    return spare?.connected ? spare : spawnWatchdog(this.path);
  }

  close(): void {
    this.spare?.kill('SIGKILL');
  }
}

/** One run of a bot's command, under its watchdog. */
export class BotProcess {
  /** The first process of the tree, and the id of its group. */
  pid?: number;
  /** Settles once the whole tree is gone and its output has been read. */
  readonly gone: Promise<Exit>;
  /** What a handler's host sends. */
  readonly relayed = new Emitter<unknown>();
  /** The last line that it printed. A prompt often leaves its line unfinished, so that nothing else shows it. */
  lastOutput = { text: '', isUnfinished: false, at: 0 };
  isStopping = false;
  /** Runs before a stop is passed on. */
  windDown?: (order: StopOrder) => Promise<void>;
  /** On Windows: the bot's own processes, in which a graceful stop has raised its signal. */
  private signalled?: NodeProcess[];
  private readonly watchdog: BirpcReturn<WatchdogCalls, WatchdogReports>;

  constructor(
    child: ChildProcess,
    launch: Launch,
    private readonly tree: ProcessTree,
    onLine: (line: string) => void,
  ) {
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on('data', (chunk: Buffer) => this.noteOutput(chunk));
      stream?.pipe(split2(LINE_LIMIT)).on('data', onLine);
    }
    child.on('error', (error) => onLine(error.message));

    let exit: Exit | undefined;
    this.watchdog = createBirpc<WatchdogCalls, WatchdogReports>(
      {
        spawned: (pid) => void (this.pid = pid),
        exited: (reported) => void (exit = reported),
        relay: (message) => this.relayed.emit(message),
        waitForEnd: (pid) => tree.waitForEnd(pid),
        raiseSignal: (signal, botPid) => this.raiseSignal(signal, botPid),
        signalAll: (signal) => this.signalAll(signal),
      },
      {
        timeout: -1,
        eventNames: ['launch', 'stop', 'typeLine', 'relay'],
        // A watchdog that cannot be reached has exited, which `gone` reports.
        post: (frame) => child.send(frame, () => {}),
        on: (listener) => child.on('message', listener),
      },
    );
    this.gone = new Promise<Exit>((resolve) => {
      child.on('close', (code, signal) => {
        if (!exit) this.killOrphans();
        resolve(exit ?? { code, signal });
      });
    }).then(async (ended) => ({ ...ended, notStopped: (await this.killTheRest()) ?? ended.notStopped }));
    void this.watchdog.launch(launch);
  }

  /** Whether a graceful stop was in fact a kill, because its signal did not come as far as the bot's code. */
  get hasMissedSignal(): boolean {
    return this.signalled !== undefined && !this.signalled.some(({ hasHeardSignal }) => hasHeardSignal);
  }

  stop(order: StopOrder): void {
    this.isStopping = true;
    void Promise.resolve(this.windDown?.(order)).then(() => this.watchdog.stop(order));
  }

  typeLine(line: string): void {
    void this.watchdog.typeLine(line);
  }

  /** Output comes by way of the watchdog, so a call that the bot made later can overtake it. */
  async readOutput(): Promise<void> {
    await Promise.race([this.watchdog.flushOutput().then(readPipes), this.gone]);
  }

  relay(message: unknown): Promise<void> {
    return this.watchdog.relay(message);
  }

  private noteOutput(chunk: Buffer): void {
    const { text: before, isUnfinished } = this.lastOutput;
    const tail = stripVTControlCharacters(chunk.subarray(-TAIL_BYTES).toString());
    const lines = ((isUnfinished ? before.slice(-TAIL_BYTES) : '') + tail).split(/[\r\n]/);
    const text = lines.findLast((line) => line.trim()) ?? before;
    this.lastOutput = { text, isUnfinished: lines.at(-1)!.trim() !== '', at: performance.now() };
  }

  /** The bot comes first, since a launcher such as npm answers a signal by ending its child. */
  private async raiseSignal(signal: StopSignal, botPid: number): Promise<void> {
    const all = [...this.tree.processes];
    const named = all.filter(({ pid }) => pid === botPid);
    const bots = (this.signalled = named.length > 0 ? named : all.filter(({ isBot }) => isBot));
    await this.tree.raise(signal, bots);
    await this.tree.raise(signal);
  }

  private signalAll(signal: 'SIGSTOP' | 'SIGKILL'): void {
    // One that has ended of the signal had no handler, or no time to tell of it.
    if (signal === 'SIGSTOP')
      for (const each of this.signalled ?? []) each.hasHeardSignal ||= !this.tree.processes.has(each);
    for (const each of this.tree.processes) each.raise(signal);
  }

  /** Ends the processes that still have a line open, which the watchdog may not have found. Says if it cannot. */
  private async killTheRest(): Promise<string | undefined> {
    const { tree } = this;
    const living = () => [...tree.processes].filter(({ pid }) => !isGone(pid));
    await pTimeout(tree.raise('SIGKILL', living()), { milliseconds: END_LIMIT_MS, message: false });
    const pids = living().map(({ pid }) => pid);
    return pids.length > 0 ? `its process ${pids.join(' and ')} is still running` : undefined;
  }

  /** A watchdog that was itself killed leaves the bot's group behind. */
  private killOrphans(): void {
    try {
      if (this.pid && process.platform !== 'win32') process.kill(-this.pid, 'SIGKILL');
    } catch {
      // The group is gone already.
    }
  }
}
