// oxlint-disable no-underscore-dangle -- Node has no public way to set a timer anew with another delay.
import { AsyncResource } from 'node:async_hooks';
import timers from 'node:timers';
import { pathToFileURL } from 'node:url';
import TinyQueue from 'tinyqueue';
import { CLIENT_CONNECTION_FILES, CLIENT_HELPER_FILE } from '../../../platforms/preloads.ts';
import { callingFiles } from '../../../platforms/shared/calling-files.ts';
import { SHORT_TIMER_MS, type Task } from '../monitor-protocol.ts';
import { lead, now } from './dates.ts';

const LIBRARY_FILE = /^node:|\/node_modules\//;
/** Their timers are keep-alives, and time limits on calls. Those run on real time, so no connection is lost. */
const CONNECTION_FILE = new RegExp(
  [
    '^node:internal/deps/undici',
    '/node_modules/(undici|node-fetch|follow-redirects|(@cypress/)?request|@szmarczak/http-timer)/',
    '/got/dist/source/core/(utils/)?timed-out',
    ...CLIENT_CONNECTION_FILES,
    // Not the core.js of their earlier versions, which also holds the pause before a retry.
    '/(openai|@anthropic-ai/sdk)/client\\.m?js$',
    '/mongodb/lib/sdam/',
  ].join('|'),
);

/** Threadlab's library, as a package or beside this preload. */
const isOwnLibrary = (file: string) =>
  file.includes('/node_modules/threadlab/dist/library/') ||
  file.startsWith(`${pathToFileURL(__dirname).href}/library/`);

/** Node's own object is the bot's handle on a timer, and fires it as long as the clock is not being moved. */
type Handle = NodeJS.Timeout & { _idleTimeout: number; _onTimeout: unknown; _destroyed: boolean };

interface Timer {
  handle: Handle;
  call(): void;
  delayMs: number;
  isInterval: boolean;
  isLibrarys: boolean;
  isOwnLibrarys: boolean;
  dueAt: number;
  /** Timers that are due together fire in the order in which they were set. */
  order: number;
}

type Turn = Pick<Timer, 'dueAt' | 'order'> & { timer: Timer };

const { clearTimeout } = timers;
const pending = new Set<Timer>();
let sweepAtSize = 100;
let lastOrder = 0;
/** Present while the timers are held. A timer that has been set again leaves its old turn behind. */
let queue: TinyQueue<Turn> | undefined;
/** The time limits of the open long poll, and while it is being renewed, those of the next. */
let pollTimers = new Set<Timer>();
let nextPollTimers: Set<Timer> | undefined;

const isLive = (timer: Timer) => pending.has(timer) && !timer.handle._destroyed;

function liveTimers(): Timer[] {
  for (const timer of pending) if (!isLive(timer)) pending.delete(timer);
  sweepAtSize = 100 + 2 * pending.size;
  return [...pending];
}

function schedule(timer: Timer, from = now()): void {
  Object.assign(timer, { dueAt: from + timer.delayMs, order: ++lastOrder });
  if (pending.add(timer).size > sweepAtSize) liveTimers();
  if (nextPollTimers) nextPollTimers.add(timer);
  else enqueue(timer);
}

const enqueue = (timer: Timer) => queue?.push({ timer, dueAt: timer.dueAt, order: timer.order });
const byTurn = (a: Omit<Turn, 'timer'>, b: Omit<Turn, 'timer'>) => a.dueAt - b.dueAt || a.order - b.order;

/** Has Node fire the timer after this long. */
function arm({ handle, delayMs }: Timer, afterMs: number): void {
  handle._idleTimeout = Math.max(1, Math.ceil(afterMs));
  Object.getPrototypeOf(handle).refresh.call(handle);
  handle._idleTimeout = delayMs;
}

/** Threadlab's library looks at its store each second. One look after a move finds as much as all those would. */
const isUpkeep = ({ isOwnLibrarys, handle }: Timer) => isOwnLibrarys && !handle.hasRef();

/** When the next of the held timers is due. */
export function nextDueAt(): number | undefined {
  for (let turn; (turn = queue?.peek()); queue?.pop())
    if (turn.order === turn.timer.order && isLive(turn.timer) && !isUpkeep(turn.timer)) return turn.dueAt;
  return undefined;
}

/** Fires the next of the held timers if it is due, and says whether it was. */
export function fireIfDue(): boolean {
  if (nextPollTimers || (nextDueAt() ?? Infinity) > now()) return false;
  const { timer } = queue!.pop()!;
  const { handle, delayMs, dueAt } = timer;
  // An interval keeps its beat, but like Node's it does not make up for ticks that it has missed.
  if (timer.isInterval) schedule(timer, dueAt + delayMs > now() ? dueAt : now());
  else {
    const { _onTimeout } = handle;
    clearTimeout(handle);
    // Unlike a timer that was cleared, one that has fired can be refreshed.
    Object.assign(handle, { _onTimeout, _idleTimeout: delayMs });
    pending.delete(timer);
  }
  timer.call();
  return true;
}

export function holdTimers(): void {
  queue = new TinyQueue<Turn>([], byTurn);
  liveTimers().forEach(enqueue);
}

export function markPollTimers(isMarking: boolean): void {
  if (isMarking) return void (nextPollTimers = new Set());
  // One that has outlasted its poll was no time limit of that poll.
  pollTimers.forEach(enqueue);
  [pollTimers, nextPollTimers] = [nextPollTimers ?? new Set(), undefined];
}

/** Gives the timers back to Node, each with the time that it has left. */
export function releaseTimers(): void {
  [queue, pollTimers, nextPollTimers] = [undefined, new Set(), undefined];
  const at = now();
  // oxlint-disable-next-line no-array-sort -- The bot's Node may be older than toSorted.
  for (const timer of liveTimers().sort(byTurn)) arm(timer, timer.dueAt - at);
}

export const areTimersHeld = () => queue !== undefined;

/** A library unrefs its housekeeping. The bot's own timer can send all the same. */
const mayAnswer = (timer: Timer) => !pollTimers.has(timer) && (!timer.isLibrarys || timer.handle.hasRef());

const taskOf = ({ isInterval, delayMs }: Timer): Task =>
  isInterval
    ? { kind: 'loop', name: `an interval of ${delayMs} ms`, isTimer: true }
    : { kind: 'wait', name: `a timer of ${delayMs} ms`, isTimer: true };

export const timerTasks = () =>
  liveTimers()
    .filter((timer) => timer.delayMs <= SHORT_TIMER_MS && mayAnswer(timer))
    .map(taskOf);

export const nextSleepAt = (background: string[]) =>
  liveTimers()
    .filter((timer) => !timer.isInterval && mayAnswer(timer) && !background.includes(taskOf(timer).name))
    .reduce((earliest, { dueAt }) => Math.min(earliest, dueAt), Infinity);

type Callback = (...args: unknown[]) => void;
type Setter = (callback: Callback, ...rest: unknown[]) => Handle;

function setOnBotTime(set: Setter, callback: Callback, rest: unknown[], kind: Partial<Timer>): Handle {
  const context = new AsyncResource('Timer');
  const handle = set(
    () => {
      if (queue) return arm(timer, timer.delayMs);
      if (timer.isInterval) schedule(timer);
      else pending.delete(timer);
      return Reflect.apply(callback, handle, rest.slice(1));
    },
    ...rest,
  );
  const call = () => context.runInAsyncScope(callback, handle, ...rest.slice(1));
  const timer = { ...kind, handle, call, delayMs: handle._idleTimeout } as Timer;
  function refresh(): Handle {
    if (!handle._onTimeout) return handle;
    arm(timer, timer.delayMs);
    schedule(timer);
    return handle;
  }
  schedule(timer);
  return Object.defineProperty(handle, 'refresh', { value: refresh, configurable: true, writable: true });
}

/** The callback does not see the time that was skipped since the timer was set, or it would find its server silent. */
function setOnRealTime(set: Setter, callback: Callback, rest: unknown[], isInterval: boolean): Handle {
  let seenLeadMs = lead.ms;
  return set(
    function (this: Handle, ...args) {
      const leadMs = lead.ms;
      lead.ms = seenLeadMs;
      try {
        Reflect.apply(callback, this, args);
      } finally {
        lead.ms = leadMs;
        if (isInterval) seenLeadMs = leadMs;
      }
    },
    ...rest,
  );
}

export function trackTimers(): void {
  for (const name of ['setTimeout', 'setInterval'] as const) {
    const isInterval = name === 'setInterval';
    const tracking = new Proxy(timers[name] as unknown as Setter, {
      apply(set, _, [callback, ...rest]) {
        if (typeof callback !== 'function') return set(callback, ...rest);
        const files = callingFiles().filter((file) => file && file !== __filename);
        const caller =
          files.map((file) => file.replace(/\\/g, '/')).find((file) => !CLIENT_HELPER_FILE.test(file)) ?? '';
        const isOwnLibrarys = isOwnLibrary(caller);
        const isLibrarys = isOwnLibrarys || LIBRARY_FILE.test(caller);
        return CONNECTION_FILE.test(caller)
          ? setOnRealTime(set, callback, rest, isInterval)
          : setOnBotTime(set, callback, rest, { isInterval, isLibrarys, isOwnLibrarys });
      },
    });
    for (const owner of [timers, globalThis]) Object.assign(owner, { [name]: tracking });
  }
}
