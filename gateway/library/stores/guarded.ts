import pTimeout from 'p-timeout';
import { messageOf, ThreadlabError } from '../../core/errors.ts';

export const CALL_TIMEOUT_MS = 5000;

/**
 * Makes each call end in time, with an error that says what is down. Clients queue their commands while
 * they reconnect, so without a limit an outage would be a hang.
 */
export function guarded<Target extends object>(
  target: Target,
  name: string,
  timeoutMs = CALL_TIMEOUT_MS,
): Target {
  async function guard(call: () => unknown): Promise<unknown> {
    try {
      const message = `no answer within ${timeoutMs / 1000} s`;
      return await pTimeout(Promise.resolve(call()), { milliseconds: timeoutMs, message });
    } catch (error) {
      throw unavailable(name, error);
    }
  }
  return new Proxy(target, {
    get(_, key) {
      const member: unknown = Reflect.get(target, key);
      if (typeof member !== 'function') return member;
      return (...args: unknown[]) => guard(() => member.apply(target, args));
    },
  });
}

/** Without its full stop. A refused connection to a name with two addresses has no message of its own. */
export const reasonOf = (error: unknown) =>
  messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.$/, '');

function unavailable(name: string, cause: unknown): Error {
  if (cause instanceof ThreadlabError) return cause;
  const error = new ThreadlabError({
    code: 'store_unavailable',
    message: `${name} is unavailable: ${reasonOf(cause)}.`,
    fix: 'Check that it is running, and that this client may connect to it.',
  });
  return Object.assign(error, { isTransient: true });
}
