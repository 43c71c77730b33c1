import type { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';

/** The events that Baileys' client passes on from its WebSocket, and whose order matters. */
const SOCKET_EVENTS = new Set<string | symbol>(['open', 'message', 'close']);
/** The first message is the server's hello, and the next is encrypted with the final keys. */
const FIRST_ENCRYPTED_MESSAGE = 2;

let derivations: Set<Promise<unknown>> | undefined;

/**
 * Holds a socket's events back at two points. The handshake starts on "open", which waits for the preparation. And
 * Baileys 6.7 does not await its final keys, which over a real network are ready long before they are needed.
 */
export function paceHandshake(client: EventEmitter, preparation: Promise<void>): void {
  // If the preparation failed, the handshake is what reports it.
  const prepared = preparation.catch(() => {});
  const pending = (derivations ??= watchDerivations());
  const emit = client.emit.bind(client);
  let held: (() => void)[] | undefined;
  let messages = 0;

  function holdUntil(moment: Promise<unknown>): void {
    const events = (held ??= []);
    void moment.then(() => {
      held = undefined;
      for (const release of events.splice(0)) release();
    });
  }
  client.emit = (name: string | symbol, ...args: unknown[]) => {
    if (name === 'open') holdUntil(prepared);
    if (name === 'message' && ++messages === FIRST_ENCRYPTED_MESSAGE)
      holdUntil(Promise.allSettled(pending).then(() => setImmediate()));
    if (!held || !SOCKET_EVENTS.has(name)) return emit(name, ...args);
    held.push(() => emit(name, ...args));
    return true;
  };
}

/** The keys that Web Crypto is deriving at any moment. */
function watchDerivations(): Set<Promise<unknown>> {
  const pending = new Set<Promise<unknown>>();
  const subtle = globalThis.crypto?.subtle;
  if (!subtle) return pending;
  subtle.deriveBits = new Proxy(subtle.deriveBits, {
    apply(original, self, args) {
      const bits = Reflect.apply(original, self, args) as Promise<ArrayBuffer>;
      const forget = () => pending.delete(bits);
      pending.add(bits);
      void bits.then(forget, forget);
      return bits;
    },
  });
  return pending;
}
