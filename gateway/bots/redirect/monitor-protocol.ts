import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Attempt } from '../../network/intercepts.ts';

/** A longer timer is a plan for later, such as a reminder, and no part of an answer. */
export const SHORT_TIMER_MS = 10_000;

/** How long the system may take to list a bot's processes. */
export const LISTING_LIMIT_MS = 8000;
/** A frozen process waits to be listed and killed. If nobody does that, it ends itself after this long. */
export const FROZEN_MS = LISTING_LIMIT_MS + 1000;

export type RaisedSignal = 'SIGTERM' | 'SIGINT' | 'SIGKILL' | 'SIGSTOP';

/** Something that a process has begun, and that may yet end in a message. */
export interface Task {
  /** A `call` is an HTTP request, a `wait` any other thing that ends by itself, and a `loop` one that does not. */
  kind: 'call' | 'wait' | 'loop' | 'child';
  /** Completes "It was waiting for …". */
  name: string;
  /** It ends, or ticks, when the bot's clock says so. */
  isTimer?: boolean;
}

export const childName = (pid?: number) => `child process ${pid}`;

export const BLOCKED: Task = { kind: 'wait', name: 'code that blocks its process' };

/** What a bot's process tells the gateway. */
export interface MonitorCalls {
  hello(secret: string, pid: number, hasClock: boolean): void;
  /** It calls a platform or listens on a port, so it is the bot and not its launcher. */
  isBot(): void;
  tasksChanged(tasks: Task[]): void;
  exiting(code: number): void;
  /** A signal from `raiseSignal` has come as far as the bot's handlers. */
  signalHeard(): void;
  /** It has begun to listen on a TCP port, where its webhook may be. */
  listening(port: number): void;
  /** The same for a Unix socket or a named pipe, which the bot's other processes may then dial. */
  listeningAt(path: string): void;
  /**
   * Asks about a connection that `allow` does not cover. Gives null if it may be made, as one to a debugger or to
   * another of the bot's processes may. Otherwise the gateway reports the refusal, and gives its text. It needs no
   * `hello`, so a thread can ask on a line of its own.
   */
  refusalOf(secret: string, target: Attempt): Promise<string | null>;
  /** It has read a variable that is not set. Each name is told once. */
  missedVariable(name: string): void;
  /**
   * It has asked a question, and waits for a line on its standard input. Empty text stands for what it last printed,
   * and null says that it no longer waits. The gateway writes the answer to the command's standard input.
   */
  prompting(text: string | null): void;
  /** It follows its standard input, perhaps with no question. From here on, its answers come through `typeLine`. */
  readsInput(): void;
}

/** How a process stands while the gateway moves its clock. */
export interface ClockState {
  /** Until its next timer, or null if it has none. */
  dueInMs: number | null;
  /** The same for its next sleep, which is a timer that does not repeat and is no background task. */
  sleepInMs: number | null;
  /** What it has under way, apart from timers and calls to the gateway. */
  work: Task[];
  /** Its unanswered calls to the gateway, long polls included. */
  openCalls: number;
  /** It differs from the last look's if the process has read or written anything since. */
  activity: number;
  /** Since it last wrote to anything but the gateway, or null if it never has. */
  queriedAgoMs: number | null;
}

export interface TimerRun {
  leadMs: number;
  fired: number;
  /** A timer led to a call to the gateway. */
  hasCalled: boolean;
}

/** What the gateway asks of a process whose clock it can move. The lead is how far that is ahead of real time. */
export interface ClockCalls {
  /** From here on timers fire only within the calls below, so that they keep their order. */
  holdTimers(): void;
  /** Fires what is overdue, and lets the process take in what has arrived. `background` names tasks. */
  lookAtClock(background: string[]): Promise<ClockState>;
  /**
   * Steps from one timer to the next, and lets each one's work finish, but for the tasks named in `ignored`. It
   * returns at that lead, after a call to the gateway, or when its slice of real time is used up. Such a call is
   * kept back until the gateway next speaks, so that it arrives when the gateway's clock has caught up.
   */
  runTimers(untilLeadMs: number, ignored: string[]): Promise<TimerRun>;
  /** A lead never shrinks. */
  setLead(leadMs: number): void;
  /**
   * The gateway ends a long poll between a call with true and one with false. The timers that are set meanwhile are
   * the next poll's time limits, and they stand still until the next such pair, or until the release.
   */
  markPollTimers(isMarking: boolean): void;
  releaseTimers(): void;
}

/** How long one `runTimers` may take. */
export const SLICE_MS = 100;

/** What the gateway asks of any process. */
export interface ProcessCalls extends ClockCalls {
  /** From the first call on, the process also tells of each change. */
  listTasks(): Task[];
  /** A launcher such as `tsx watch` reads the same standard input, and would take a line that was written there. */
  typeLine(line: string): void;
  raiseSignal(signal: RaisedSignal): void;
}

/** How both sides name a Unix socket. An abstract one begins with "@", as Linux lists it. */
export const socketName = (path: string) => (path.startsWith('\0') ? `@${path.slice(1)}` : resolve(path));

/** The options for birpc, with a line of JSON for each message. */
export function lineChannel(socket: Socket) {
  socket.setNoDelay().on('error', () => {});
  return {
    post: (line: string) => void socket.write(`${line}\n`),
    on: (listener: (line: string) => void) =>
      void createInterface(socket)
        .on('line', listener)
        .on('error', () => {}),
    serialize: JSON.stringify,
    deserialize: (line: string): object => Object(JSON.parse(line)),
    onGeneralError: () => Boolean(socket.destroy()),
    timeout: -1,
  };
}
