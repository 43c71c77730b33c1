// A small process between the gateway and one bot. It ends the bot's whole tree when told to, when the
// bot's first process exits, or when the gateway is gone, which a killed gateway could not do itself.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { createBirpc } from 'birpc';
import { pidtree } from 'pidtree';
import type { Launch } from './launch.ts';
import type { StopOrder, WatchdogCalls, WatchdogReports } from './watchdog-protocol.ts';

const OUTPUT_DRAIN_MS = 500;

// Once the gateway is gone its pipes fail, and the bot must still be ended.
for (const out of [process.stdout, process.stderr]) out.on('error', () => {});

let watched: Omit<WatchdogCalls, 'launch'> | undefined;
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
    relay: (message) => watched?.relay(message),
  },
  {
    timeout: -1,
    eventNames: ['spawned', 'exited', 'relay'],
    post: (frame) => new Promise((resolve) => process.send?.(frame, resolve)),
    on: (listener) => process.on('message', listener),
  },
);

function failToSpawn({ message }: Error): void {
  process.stderr.write(`${message}\n`, () => process.exit(1));
}

/** Says whether anything received the signal. A negative pid is a process group. */
function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

function watch({ command, nodeArgs, cwd, env }: Launch): typeof watched {
  const options = { cwd, env, detached: process.platform !== 'win32', windowsHide: true };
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
  void gateway.spawned(pid);
  // A bot that has closed its input is none the worse for a line that it never reads.
  bot.stdin?.on('error', () => {});
  bot.stdout?.pipe(process.stdout);
  bot.stderr?.pipe(process.stderr);

  const outputEnded = once(bot, 'close');
  const exited = once(bot, 'exit');
  // Descendants are listed while their parents live, to catch those that left the process group.
  const descendants = new Set<number>();
  const listDescendants = async () => {
    try {
      for (const descendant of await pidtree(pid)) descendants.add(descendant);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') return;
      process.stderr.write(
        '[Threadlab] Without "ps", children that left the process group cannot be stopped.\n',
      );
    }
  };
  let isStopping = false;

  async function killAll(): Promise<void> {
    isStopping = true;
    // The group is frozen first, so that a crash is instant and nothing forks between the listing and the kill.
    signal(-pid, 'SIGSTOP');
    if (bot.exitCode === null && bot.signalCode === null) await listDescendants();
    for (const target of [-pid, ...descendants]) signal(target, 'SIGKILL');
    bot.kill('SIGKILL');
    const [code, signalName] = await exited;
    await Promise.race([outputEnded, delay(OUTPUT_DRAIN_MS)]);
    await gateway.exited({ code, signal: signalName });
    await Promise.all(
      [process.stdout, process.stderr].map((out) => new Promise((done) => out.write('', done))),
    );
    process.exit(0);
  }

  async function stop({ signal: name, graceMs, botPid }: StopOrder): Promise<void> {
    if (name === 'SIGKILL') return killAll();
    isStopping = true;
    const graceOver = delay(graceMs);
    await listDescendants();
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
