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
