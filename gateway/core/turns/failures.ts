import { inspect } from 'node:util';
import { problemOf } from '../errors.ts';

const NETWORK_CODE =
  /^(ECONN(RESET|REFUSED|ABORTED)|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_(SOCKET|\w+_TIMEOUT))$/;
const MAX_DEPTH = 5;

type Fields = Record<string, unknown>;

/** A failure that the core noticed. Its own stack would only mislead the handler's developer. */
export class TurnFailure extends Error {
  override stack = this.message;
}

/** The error, and what it wraps: libraries keep the real cause in `cause`, `response` or `error`. */
function layersOf(error: unknown, depth = 0): Fields[] {
  if (typeof error !== 'object' || error === null || depth > MAX_DEPTH) return [];
  const fields = error as Fields;
  return [
    fields,
    ...[fields.cause, fields.response, fields.error].flatMap((inner) => layersOf(inner, depth + 1)),
  ];
}

/** A 429, a 5xx or a network error. */
export function isTransient(error: unknown): boolean {
  return layersOf(error).some(
    ({ isTransient: isFlagged, status, statusCode, error_code, code, name, message }) => {
      const isBusy = [status, statusCode, error_code, code].some((value) =>
        /^(429|5\d\d)$/.test(String(value)),
      );
      const isCutOff =
        NETWORK_CODE.test(String(code)) || name === 'TimeoutError' || message === 'fetch failed';
      return isFlagged === true || isBusy || isCutOff;
    },
  );
}

/** The user has blocked the bot or is gone, so not even an apology would arrive. */
export const isUnreachable = (error: unknown) => problemOf(error).code === 'chat_unreachable';

export const isRefusal = (error: unknown) => isUnreachable(error) || problemOf(error).code === 'send_refused';

export function stackOf(error: unknown): string {
  const stacks = layersOf(error).flatMap(({ stack }) => (typeof stack === 'string' ? [stack] : []));
  return stacks.join('\nCaused by: ') || `It threw ${inspect(error, { depth: 1 })}`;
}
