import { callingFiles } from '../../shared/calling-files.ts';

/** Its only interval is the keep-alive. */
const SOCKET_FILE = /baileys[/\\]lib[/\\]Socket[/\\]socket\.js$/;

/**
 * After half a minute at a breakpoint, Baileys would find its server silent and close the socket. It has read the
 * period from its options before the redirect meets them, so the timer itself is emptied.
 */
export function silenceKeepAlive(): void {
  globalThis.setInterval = new Proxy(globalThis.setInterval, {
    apply(original, self, [callback, ...rest]) {
      const caller = callingFiles().find((file) => file !== __filename) ?? '';
      return Reflect.apply(original, self, [SOCKET_FILE.test(caller) ? () => {} : callback, ...rest]);
    },
  });
}
