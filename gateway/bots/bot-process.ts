import type { ChildProcess } from 'node:child_process';
import split2 from 'split2';
import { Emitter } from '../core/events.ts';
import type { Launch } from './launch.ts';
import { prepareWatchdog, takeWatchdog } from './spare-warden.ts';
import type { Exit, StopOrder, WatchdogOrder, WatchdogReport } from './watchdog-protocol.ts';

/** Output that never ends its line must not fill the gateway's memory. */
const LINE_LIMIT = { maxLength: 2 ** 20, skipOverflow: true };

/** Time for the watchdog at hand to spawn its bot first. */
const SPARE_AFTER_MS = 100;

/** One run of a bot's command, under its watchdog. */
export class BotProcess {
  /** The first process of the tree, and the id of its group. */
  pid?: number;
  /** Settles once the whole tree is gone and its output has been read. */
  readonly gone: Promise<Exit>;
  /** What a handler's host sends. */
  readonly relayed = new Emitter<unknown>();
  isStopping = false;
  /** Runs before a stop is passed on. */
  windDown?: (order: StopOrder) => Promise<void>;
  private readonly watchdog: ChildProcess;

  constructor(watchdogPath: string, launch: Launch, onLine: (line: string) => void) {
    this.watchdog = takeWatchdog(watchdogPath);
    for (const stream of [this.watchdog.stdout, this.watchdog.stderr]) {
      stream?.pipe(split2(LINE_LIMIT)).on('data', onLine);
    }

    let exit: Exit | undefined;
    this.watchdog.on('error', (error) => onLine(error.message));
    this.watchdog.on('message', (report: WatchdogReport) => {
      if (report.type === 'spawned') this.pid = report.pid;
      else if (report.type === 'relay') this.relayed.emit(report.message);
      else exit = report;
    });
    this.gone = new Promise((resolve) => {
      this.watchdog.on('close', (code, signal) => {
        if (!exit) this.killOrphans();
        resolve(exit ?? { code, signal });
      });
    });
    this.order({ type: 'launch', launch });
    // Restarts come often, and need not wait for a watchdog.
    setTimeout(prepareWatchdog, SPARE_AFTER_MS, watchdogPath).unref();
  }

  stop(order: StopOrder): void {
    this.isStopping = true;
    void Promise.resolve(this.windDown?.(order)).then(() => this.order({ type: 'stop', ...order }));
  }

  relay(message: unknown): void {
    this.order({ type: 'relay', message });
  }

  private order(order: WatchdogOrder): void {
    // A watchdog that cannot be reached has exited, which `gone` reports.
    this.watchdog.send(order, () => {});
  }

  /** For when the watchdog itself was killed. */
  private killOrphans(): void {
    try {
      if (this.pid) process.kill(-this.pid, 'SIGKILL');
    } catch {
      // Already gone.
    }
  }
}
