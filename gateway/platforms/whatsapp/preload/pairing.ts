import type { EventEmitter } from 'node:events';
import type { AuthenticationCreds } from '@whiskeysockets/baileys';
import type { PairingSecret } from './linked-device.ts';

/** Time for a bot to answer its QR by asking for a code instead. */
const GLANCE_MS = 10;
const CODE_PATIENCE_MS = 5000;

/**
 * Does the person's part of pairing: types the code if the bot asks for one, and otherwise scans the QR.
 * Many bots ask only after a pause. They check `registered` first, which Baileys never reads, so that earns a wait.
 */
export function standInForPhone(
  client: EventEmitter,
  creds: AuthenticationCreds,
  tell: (secret: PairingSecret) => void,
): void {
  let mayWantCode = false;
  let isOffered = false;
  let code: string | undefined;
  let scan: NodeJS.Timeout | undefined;

  function typeCode(): void {
    if (!isOffered || !code) return;
    isOffered = false;
    clearTimeout(scan);
    tell({ code });
  }
  function glance(): void {
    if (mayWantCode) scan = setTimeout(scanQr, CODE_PATIENCE_MS);
    else scanQr();
  }
  function scanQr(): void {
    isOffered = false;
    tell({ qrSecret: creds.advSecretKey });
  }

  observe(creds, 'registered', { onRead: () => (mayWantCode = true) });
  observe(creds, 'pairingCode', {
    onWrite() {
      code = creds.pairingCode;
      typeCode();
    },
  });
  // Baileys reads the secret to make the QR, so the glance begins when the bot sees that, however late.
  observe(creds, 'advSecretKey', {
    onRead() {
      if (isOffered) scan ??= setTimeout(glance, GLANCE_MS);
    },
  });
  client.once('CB:iq,type:set,pair-device', () => {
    isOffered = true;
    typeCode();
  });
}

function observe<Target>(
  target: Target,
  name: keyof Target,
  on: { onRead?(): void; onWrite?(): void },
): void {
  let value = target[name];
  Object.defineProperty(target, name, {
    enumerable: true,
    configurable: true,
    get() {
      on.onRead?.();
      return value;
    },
    set(next) {
      value = next;
      on.onWrite?.();
    },
  });
}
