import { writeSync } from 'node:fs';
import { EXIT_MISCONFIGURED } from '../../shared/refuse-client.ts';
import type { Dictionary } from './linked-device.ts';

/** The version that the gateway's own codec has. A socket's fourth byte gives the client's. */
const GATEWAYS_VERSION = 3;

export interface Sender {
  send(data: Uint8Array | string, ...rest: unknown[]): unknown;
}

/**
 * A frame gives a common word as its number in a dictionary. Baileys before 6.7.19, and 6.17, have an older one, which
 * is handed to the gateway ahead of the first frame. That of a bundled copy is out of reach.
 */
export function handOverDictionary(client: Sender, dictionary: () => Dictionary | undefined): void {
  const send = client.send.bind(client);
  // Baileys keeps this function for all its frames, so it cannot be swapped back after the first.
  let isFirst = true;
  client.send = (frame, ...rest) => {
    if (isFirst && frame[3] !== GATEWAYS_VERSION) {
      const { SINGLE_BYTE_TOKENS, DOUBLE_BYTE_TOKENS } = dictionary() ?? refuse();
      send(JSON.stringify({ SINGLE_BYTE_TOKENS, DOUBLE_BYTE_TOKENS }), () => {});
    }
    isFirst = false;
    return send(frame, ...rest);
  };
}

function refuse(): never {
  writeSync(
    2,
    'This Baileys is too old to log in from a bundle. Run the bot from its source, or update it.\n',
  );
  return process.exit(EXIT_MISCONFIGURED);
}
