import net from 'node:net';
import { isMainThread } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { serveClock } from './clock/clock.ts';
import { lineChannel, socketName, type MonitorCalls, type ProcessCalls } from './monitor-protocol.ts';
import type { Redirect } from './settings.ts';
import { raiseSignal } from './signals.ts';
import { countAsBot, listTasks, trackTasks, watchResources } from './tasks.ts';
import { reportWants } from './wants.ts';

/** Node has no event for the end of a timer or a query, so the process looks at its own tasks this often. */
const LOOK_EVERY_MS = 25;

const { setInterval } = globalThis;
let announce = () => {};

/** Tells the gateway that this process is the bot, and not one that only launches it. */
export const announceBot = () => announce();

/** Keeps a line open to the gateway, which learns by it what the process is doing, and when it has ended. */
export function connectToMonitor({ port, proxy, monitor, leadPath }: Redirect): void {
  if (!isMainThread) return;
  const gatewayPorts = [port, proxy.port];
  let isBot = false;
  let told: string | undefined;

  function tellOfChange(): void {
    const tasks = listTasks();
    if (told !== (told = JSON.stringify(tasks))) void gateway.tasksChanged(tasks);
  }
  const line = net.connect(monitor.port, '127.0.0.1').unref();
  // Without the gateway, a watchdog on Windows has no other way to this process than a listing, which can fail.
  if (process.platform === 'win32') line.on('close', () => raiseSignal('SIGSTOP'));
  const gateway = createBirpc<MonitorCalls, ProcessCalls>(
    {
      ...serveClock(gatewayPorts),
      listTasks() {
        watchResources();
        if (told === undefined) setInterval(tellOfChange, LOOK_EVERY_MS).unref();
        const tasks = listTasks();
        told = JSON.stringify(tasks);
        return tasks;
      },
      typeLine: (text) => void process.stdin.push(`${text}\n`),
      raiseSignal: (signal) => raiseSignal(signal, (): void => void gateway.signalHeard()),
    },
    {
      ...lineChannel(line),
      eventNames: [
        'hello',
        'isBot',
        'tasksChanged',
        'exiting',
        'signalHeard',
        'listening',
        'missedVariable',
        'prompting',
        'readsInput',
      ],
    },
  );
  void gateway.hello(monitor.secret, process.pid, leadPath !== undefined);
  announce = () => {
    if (!isBot) void gateway.isBot();
    isBot = true;
    countAsBot();
  };
  process.on('exit', (code) => void gateway.exiting(code));

  net.Server.prototype.listen = new Proxy(net.Server.prototype.listen, {
    apply(original, server: net.Server, args) {
      server.prependOnceListener('listening', () => {
        const path = server.address();
        if (typeof path === 'string') void gateway.listeningAt(socketName(path));
      });
      // A launcher such as tsx listens too, but on a path.
      server.once('listening', () => {
        const address = server.address();
        if (!address || typeof address === 'string') return;
        announce();
        void gateway.listening(address.port);
      });
      return Reflect.apply(original, server, args);
    },
  });
  reportWants(gateway);
  trackTasks(gatewayPorts, monitor.port);
}
