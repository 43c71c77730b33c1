import type { IncomingMessage } from 'node:http';

/** Names the process that makes a redirected call. */
export const PID_HEADER = 'x-threadlab-pid';

/** Signals are sent to it, so never 0, 1 or a negative number, which name whole groups. */
export function pidOf({ headers }: Pick<IncomingMessage, 'headers'>): number | undefined {
  const pid = Number(headers[PID_HEADER]);
  return Number.isInteger(pid) && pid > 1 && pid !== process.pid ? pid : undefined;
}
