// Windows has no signals: to send one there is to end the process. So the gateway has the preload raise them.
import { constants } from 'node:os';
import { FROZEN_MS, type RaisedSignal } from './monitor-protocol.ts';

/** Does what the signal would have done. `onHeard` runs before any handler does. */
export function raiseSignal(signal: RaisedSignal, onHeard = () => {}): void {
  if (signal === 'SIGSTOP') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FROZEN_MS);
  onHeard();
  if (signal === 'SIGSTOP' || process.listenerCount(signal) === 0) process.kill(process.pid, 'SIGKILL');
  // An error in a handler is the bot's own crash, and must not become the answer to the gateway's call.
  else
    process.nextTick(() => Reflect.apply(process.emit, process, [signal, signal, constants.signals[signal]]));
}
