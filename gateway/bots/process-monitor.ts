import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { createBirpc } from 'birpc';
import pTimeout from 'p-timeout';
import { Emitter } from '../core/events.ts';
import type { Target } from '../core/allowed.ts';
import { ProcessClock } from './clock/process-clock.ts';
import type { Refused } from './network/refusals.ts';
import type { OwnPorts } from './own-ports.ts';
import {
  BLOCKED,
  lineChannel,
  type MonitorCalls,
  type ProcessCalls,
  type RaisedSignal,
  type Task,
} from './redirect/monitor-protocol.ts';

/** A process that takes longer to answer is computing, or stands at a breakpoint. */
const ANSWER_WITHIN_MS = 200;
/** Far more than a greeting needs. */
const MAX_STRANGER_BYTES = 2 ** 16;

/** A process that has ended gives no answer. */
const ignoreClosed = () => {};

/**
 * This also ends a process that is frozen or computing. Its open line shows that the id is still its own, which on
 * Linux it would not, since the process may have ids of its own in a container.
 */
function killOnWindows(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended meanwhile, or else its line stays open and tells of that.
  }
}

export interface NodeProcess {
  pid: number;
  isBot: boolean;
  tasks: Task[];
  /** Absent if it keeps real time. */
  clock?: ProcessClock;
  /** Absent while it lives, and if a signal ended it. */
  exitCode?: number;
  /** The TCP ports that it has listened on, oldest first, by the numbers that it asked for. */
  ports: number[];
  /** The Unix sockets and named pipes that it has listened on. */
  paths: Set<string>;
  /** The question at which it waits. It is empty if only the output has its text. */
  prompt?: string;
  /** Present once it follows its standard input. */
  typeLine?(line: string): void;
  /** Has its preload do what the signal would. */
  raise(signal: RaisedSignal): void;
  hasHeardSignal?: boolean;
  /** Brings `tasks` up to date. From then on they stay so. */
  refresh(): Promise<void>;
}

export type ProcessEvent = {
  type: 'joined' | 'announced' | 'changed' | 'listening' | 'prompting' | 'left';
  process: NodeProcess;
};

/** The Node processes of one run of a bot, as their preloads report them. */
export class ProcessTree {
  readonly secret = randomBytes(16).toString('hex');
  readonly processes = new Set<NodeProcess>();
  readonly events = new Emitter<ProcessEvent>();
  /** The variables that were read, and were not set. */
  readonly missedVariables = new Set<string>();
  /** The connections that were not allowed, by the entry that would allow each. */
  readonly refused = new Map<string, Refused>();
  /** Present if the run listens on free ports in place of its fixed ones. */
  ownPorts?: OwnPorts;
  /** The ports that it listens on in a network namespace, and that can be reached from outside. */
  namespacePorts: number[] = [];

  get hasBot(): boolean {
    return [...this.processes].some(({ isBot }) => isBot);
  }

  /** Undefined if the bot is on neither Node nor Python, so that nothing is known of its work. */
  get tasks(): Task[] | undefined {
    return this.hasBot ? [...this.processes].flatMap(({ tasks }) => tasks) : undefined;
  }

  /** Settles once no process of the tree has that id. */
  async waitForEnd(pid: number): Promise<void> {
    while ([...this.processes].some((process) => process.pid === pid)) await this.events.next();
  }

  /** Settles once those processes have ended. */
  async raise(signal: RaisedSignal, targets = [...this.processes]): Promise<void> {
    for (const process of targets) process.raise(signal);
    while (targets.some((process) => this.processes.has(process))) await this.events.next();
  }

  async refresh(): Promise<void> {
    await Promise.all(Array.from(this.processes, (process) => process.refresh()));
  }
}

/** Takes the line that each preload opens. A line that closes is a process that has ended. */
export class ProcessMonitor {
  private readonly trees = new Map<string, ProcessTree>();
  private readonly server = createServer((socket) => this.accept(socket)).unref();

  constructor(private readonly refusalOf: (bot: string, target: Target) => Promise<string | undefined>) {}

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  async listen(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  /** A bot's new tree takes the place of its last. */
  open(bot: string): ProcessTree {
    const tree = new ProcessTree();
    this.trees.set(bot, tree);
    return tree;
  }

  close(): void {
    this.server.close();
  }

  private accept(socket: Socket): void {
    let tree: ProcessTree | undefined;
    let asking: Promise<void> | undefined;
    let [isOverdue, hasAnswered] = [false, false];
    const emit = (type: ProcessEvent['type']) => tree?.events.emit({ type, process });
    const tasksChanged = (tasks: Task[]) => {
      process.tasks = tasks;
      emit('changed');
    };
    const process: NodeProcess = {
      pid: 0,
      isBot: false,
      tasks: [],
      ports: [],
      paths: new Set(),
      raise(signal) {
        if (signal === 'SIGKILL' && globalThis.process.platform === 'win32') killOnWindows(process.pid);
        else remote.raiseSignal(signal).catch(ignoreClosed);
      },
      async refresh() {
        if (asking && isOverdue) return;
        asking ??= remote.listTasks().then((tasks) => {
          [asking, isOverdue, hasAnswered] = [undefined, false, true];
          if (JSON.stringify(tasks) !== JSON.stringify(process.tasks)) tasksChanged(tasks);
        }, ignoreClosed);
        const fallback = () => {
          isOverdue = true;
          // A launcher that runs the bot with execSync never answers.
          if (process.isBot || hasAnswered) tasksChanged([BLOCKED]);
        };
        await pTimeout(asking, { milliseconds: ANSWER_WITHIN_MS, fallback });
      },
    };
    const remote = createBirpc<ProcessCalls, MonitorCalls>(
      {
        hello: (secret, pid, hasClock) => {
          tree = [...this.trees.values()].find((each) => each.secret === secret);
          if (!tree) return void socket.destroy();
          tree.processes.add(Object.assign(process, { pid }));
          if (hasClock) process.clock = new ProcessClock(pid, remote);
          emit('joined');
        },
        isBot() {
          process.isBot = true;
          emit('announced');
        },
        tasksChanged,
        exiting: (code) => void (process.exitCode = code),
        signalHeard: () => void (process.hasHeardSignal = true),
        listening(port) {
          if (!process.ports.includes(port)) process.ports.push(port);
          emit('listening');
        },
        listeningAt: (path) => void process.paths.add(path),
        refusalOf: async (secret, target) => {
          const [bot] = [...this.trees].find(([, each]) => each.secret === secret) ?? [];
          return bot === undefined
            ? 'The bot’s run has ended.'
            : ((await this.refusalOf(bot, target)) ?? null);
        },
        missedVariable: (name) => void tree?.missedVariables.add(name),
        prompting(text) {
          process.prompt = text ?? undefined;
          emit('prompting');
        },
        readsInput: () => void (process.typeLine = (line) => void remote.typeLine(line).catch(ignoreClosed)),
      },
      lineChannel(socket.unref()),
    );
    socket.on('data', () => !tree && socket.bytesRead > MAX_STRANGER_BYTES && socket.destroy());
    socket.on('close', () => {
      remote.$close();
      if (tree?.processes.delete(process)) emit('left');
    });
  }
}
