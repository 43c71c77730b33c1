import { readFileSync } from 'node:fs';
import net from 'node:net';
import { activity, listWork, openCallCount, watchResources } from '../tasks.ts';
import { lead, now, realNow, shiftDates } from './dates.ts';
import { trackPromisedTimers } from './promised-timers.ts';
import { SLICE_MS, type ClockCalls } from '../monitor-protocol.ts';
import {
  areTimersHeld,
  fireIfDue,
  holdTimers,
  markPollTimers,
  nextDueAt,
  nextSleepAt,
  releaseTimers,
  trackTimers,
} from './timers.ts';

const { setImmediate, setInterval } = globalThis;

/** Gives the process the bot's clock. Without a file for its lead, the bot keeps real time. */
export function installClock(leadPath: string | undefined): void {
  trackTimers();
  trackPromisedTimers();
  if (!leadPath) return;
  lead.ms = Number(readFileSync(leadPath, 'utf8'));
  shiftDates();
}

/**
 * Calls `step` once in each turn of the event loop, until it gives false or the slice is used up. A turn in which the
 * bot's own immediates are still running is left to them. What a timer throws stays an uncaught exception.
 */
function eachTurn(step: () => boolean): Promise<void> {
  const endsAt = realNow() + SLICE_MS;
  return new Promise((resolve) => {
    let [isOver, seen] = [false, Infinity];
    setImmediate(function turn() {
      if (isOver || realNow() > endsAt) return resolve();
      const isQuiet = activity.immediates <= seen;
      setImmediate(turn);
      seen = activity.immediates;
      if (isQuiet) isOver = !step();
      return undefined;
    });
  });
}

const orNull = (ms: number | undefined) => (ms === undefined || ms === Infinity ? null : Math.max(0, ms));

/** Lets the gateway move the clock. */
export function serveClock(gatewayPorts: number[]): ClockCalls {
  /** Present while the lead may be ahead of the gateway's: the writes that wait until it has caught up. */
  let keptWrites: (() => void)[] | undefined;

  // The process must not end for lack of work while it has such a write.
  const keepAlive = setInterval(() => {}, 2 ** 30).unref();
  process.on('exit', sendKeptWrites);

  function sendKeptWrites(): void {
    keepAlive.unref();
    const writes = keptWrites ?? [];
    keptWrites = undefined;
    activity.operations += writes.length;
    for (const write of writes) write();
  }
  const keeping = (isCall: (self: net.Socket) => boolean): ProxyHandler<() => unknown> => ({
    apply(write, self: net.Socket, args) {
      if (!keptWrites || !isCall(self)) return Reflect.apply(write, self, args);
      keptWrites.push(() => Reflect.apply(write, self, args));
      keepAlive.ref();
      return true;
    },
  });
  const toGateway = keeping((socket) => socket.connecting || gatewayPorts.includes(socket.remotePort!));
  for (const name of ['_write', '_writev'] as const)
    Object.assign(net.Socket.prototype, {
      [name]: new Proxy(net.Socket.prototype[name] as never, toGateway),
    });
  // A handler's host calls the gateway this way.
  if (process.send) Object.assign(process, { send: new Proxy(process.send as never, keeping(Boolean)) });

  return {
    holdTimers() {
      watchResources();
      holdTimers();
    },
    markPollTimers,
    releaseTimers() {
      sendKeptWrites();
      releaseTimers();
    },
    setLead(leadMs) {
      if (leadMs <= lead.ms) return;
      lead.ms = leadMs;
      if (!areTimersHeld()) releaseTimers();
    },

    async lookAtClock(background) {
      sendKeptWrites();
      await eachTurn(fireIfDue);
      return {
        dueInMs: orNull((nextDueAt() ?? Infinity) - now()),
        sleepInMs: orNull(nextSleepAt(background) - now()),
        work: listWork(),
        openCalls: openCallCount(),
        activity: activity.operations + activity.socketBytes(),
        queriedAgoMs: orNull(realNow() - activity.queriedAt),
      };
    },

    async runTimers(untilLeadMs, ignored) {
      const [writes, { processes }] = [(keptWrites ??= []), activity];
      let [fired, settledAt] = [0, activity.operations];
      await eachTurn(() => {
        // A new process takes its lead from the gateway.
        if (writes.length > 0 || activity.processes > processes) return false;
        if (activity.operations > settledAt) {
          if (listWork().some(({ name }) => !ignored.includes(name))) return (fireIfDue(), true);
          settledAt = activity.operations;
        }
        const dueLeadMs = Math.ceil((nextDueAt() ?? Infinity) - realNow());
        lead.ms = Math.max(lead.ms, Math.min(dueLeadMs, untilLeadMs));
        if (dueLeadMs <= untilLeadMs) fired++;
        return fireIfDue();
      });
      return { leadMs: lead.ms, fired, hasCalled: writes.length > 0 };
    },
  };
}
