// A small process between the gateway and one bot. It ends the bot's whole tree when told to, when the
// bot's first process exits, or when the gateway is gone, which a killed gateway could not do itself.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { createBirpc } from 'birpc';
import { Descendants, type Root } from './descendants.ts';
import type { Launch } from './launch.ts';
import {
  END_LIMIT_MS,
  readPipes,
  type StopOrder,
  type WatchdogCalls,
  type WatchdogReports,
} from './watchdog-protocol.ts';

const OUTPUT_DRAIN_MS = 500;
const IS_WINDOWS = process.platform === 'win32';

// Once the gateway is gone its pipes fail, and the bot must still be ended.
for (const out of [process.stdout, process.stderr]) out.on('error', () => {});

let watched: Omit<WatchdogCalls, 'launch' | 'flushOutput'> | undefined;
const gateway = createBirpc<WatchdogReports, WatchdogCalls>(
  {
    launch(launch) {
      try {
        watched = watch(launch);
      } catch (error) {
        failToSpawn(error as Error);
      }
    },
    stop: (order) => void watched?.stop(order),
    typeLine: (line) => watched?.typeLine(line),
    flushOutput,
    relay: (message) => watched?.relay(message),
  },
  {
    timeout: -1,
    eventNames: ['spawned', 'exited', 'relay', 'signalAll'],
    post: (frame) => new Promise((resolve) => process.send?.(frame, resolve)),
    on: (listener) => process.on('message', listener),
  },
);

async function flushOutput(): Promise<void> {
  await readPipes();
  await Promise.all(
    [process.stdout, process.stderr].map((out) => new Promise((done) => out.write('', done))),
  );
}

function failToSpawn({ message }: Error): void {
  process.stderr.write(`${message}\n`, () => process.exit(1));
}

/** Says whether anything received the signal. A negative pid is a process group. */
function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Says whether the process is dealt with, as one that had ended already is. */
function killProcess(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

function watch({ command, nodeArgs, cwd, env }: Launch): typeof watched {
  const options = { cwd, env, detached: !IS_WINDOWS, windowsHide: true };
  const startedAt = Date.now();
  const bot = nodeArgs
    ? spawn(command, nodeArgs, {
        ...options,
        stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
        serialization: 'advanced',
      })
    : spawn(command, { ...options, stdio: 'pipe', shell: true });
  bot.on('message', (message) => void gateway.relay(message));
  bot.on('error', failToSpawn);
  if (bot.pid === undefined) return undefined;
  const pid = bot.pid;
  const root: Root = { pid, startedAt };
  void gateway.spawned(pid);
  // A bot that has closed its input is none the worse for a line that it never reads.
  bot.stdin?.on('error', () => {});
  bot.stdout?.pipe(process.stdout);
  bot.stderr?.pipe(process.stderr);

  let hasOutputEnded = false;
  const outputEnded = once(bot, 'close').then(() => (hasOutputEnded = true));
  const exited = once(bot, 'exit');
  bot.once('exit', () => (root.endedAt = Date.now()));
  // Descendants are listed while their parents live, to catch those that left the process group.
  const descendants = new Descendants(root);
  let isStopping = false;
  let killing: Promise<void> | undefined;

  async function kill(): Promise<void> {
    isStopping = true;
    // The group is frozen first, so that a crash is instant and nothing forks between the listing and the kill.
    if (IS_WINDOWS) void gateway.signalAll('SIGSTOP');
    else signal(-pid, 'SIGSTOP');
    // Windows takes a second to list, which a tree that has ended by itself is spared.
    if (root.endedAt === undefined || !hasOutputEnded || descendants.pids.some((each) => signal(each, 0)))
      await descendants.update();
    // The gateway reaches the processes that have a preload, even if they could not be listed.
    if (IS_WINDOWS || descendants.failure) void gateway.signalAll('SIGKILL');
    if (!IS_WINDOWS) signal(-pid, 'SIGKILL');
    const survivors = descendants.pids.filter((each) => !killProcess(each));
    bot.kill('SIGKILL');
    const [code, signalName] = await exited;
    await Promise.race([outputEnded, delay(descendants.failure ? END_LIMIT_MS : OUTPUT_DRAIN_MS)]);
    const notStopped =
      survivors.length > 0
        ? `Threadlab may not end its process ${survivors.join(' and ')}`
        : descendants.failure && !hasOutputEnded
          ? `one of its processes is still running, and they cannot be listed (${descendants.failure})`
          : undefined;
    if (descendants.failure && !notStopped)
      process.stderr.write(
        `[Threadlab] Its processes could not be listed (${descendants.failure}), so a detached child may live on.\n`,
      );
    await gateway.exited({ code, signal: signalName, notStopped });
    await flushOutput();
    process.exit(0);
  }
  const killAll = () => (killing ??= kill());

  async function stop({ signal: name, graceMs, botPid }: StopOrder): Promise<void> {
    if (name === 'SIGKILL') return killAll();
    isStopping = true;
    await descendants.update();
    const graceOver = delay(graceMs);
    if (IS_WINDOWS) {
      await Promise.race([gateway.raiseSignal(name, botPid ?? pid), graceOver]);
      await Promise.race([outputEnded, delay(OUTPUT_DRAIN_MS), graceOver]);
      return killAll();
    }
    // npm and tsx pass signals on. Told along with them, the bot would get two, and die of the second.
    if (botPid && signal(botPid, name)) await Promise.race([gateway.waitForEnd(botPid), graceOver]);
    if (signal(-pid, name)) await Promise.race([outputEnded, graceOver]);
    return killAll();
  }

  void exited.then(() => (isStopping ? undefined : killAll()));
  for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, () => void killAll());
  if (!process.connected) void killAll();
  return {
    stop,
    typeLine: (line) => bot.stdin?.write(`${line}\n`),
    relay: (message) => bot.send(message as object, () => {}),
  };
}
