import { messageOf } from '../../core/errors.ts';

/** Refuses a stanza. The bot gets the status, and the developer gets the message. */
export class StanzaError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** WhatsApp's own words for these codes. */
const TEXTS: Record<number, string> = { 403: 'forbidden', 429: 'rate-overlimit', 503: 'service-unavailable' };

export const injectedError = ({ status }: { status: number }) =>
  new StanzaError(status, TEXTS[status] ?? 'internal-server-error');

export function refuse(status: number, reason: string): never {
  throw new StanzaError(status, reason);
}

export const notSimulated = (what: string) => refuse(501, `Threadlab does not simulate ${what}`);

/** For work on nothing but the bot's own bytes, where any failure means that they are wrong. */
export function orMalformed<Result>(what: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof StanzaError) throw error;
    return refuse(400, `${what} is malformed: ${messageOf(error)}`);
  }
}
