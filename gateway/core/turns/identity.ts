import { withDeadline } from './abortable.ts';
import { stackOf } from './failures.ts';
import type { Job } from './program.ts';
import { toChatMessage, wireClockOf } from './session.ts';

const RESOLVER_TIMEOUT_MS = 10_000;

/** Never rejects: a message whose sender cannot be resolved is still handled. */
export async function resolveIdentity({
  core,
  program,
  thread,
  message,
  signal,
}: Job): Promise<string | null> {
  const { clock } = core;
  const { identity } = program;
  const configuredKey = core.directory.userKeyOf(thread.user);
  if (!identity) return configuredKey;
  try {
    const author = { id: thread.account, name: message.author, configuredKey };
    const timeoutMs = program.policy.turnTimeout === Infinity ? Infinity : RESOLVER_TIMEOUT_MS;
    const key = await withDeadline({ clock, signal, timeoutMs }, () =>
      identity({
        platform: thread.platform,
        author,
        message: toChatMessage(wireClockOf(clock, thread), message),
      }),
    );
    if (key && typeof key !== 'string') throw new TypeError(`It gave a ${typeof key}, not a string or null.`);
    return key || null;
  } catch (error) {
    if (!signal.aborted)
      program.log(`The identity resolver failed in thread ${thread.id}: ${stackOf(error)}`);
    return null;
  }
}

/** The key is stored with the message, so that no retry or restart asks again. */
export function storeIdentity({ core, thread, message }: Job, userKey: string | null): void {
  core.ledger.commit(
    { type: 'amend-message', id: message.id, fields: { userKey } },
    ...core.transcripts.transcribe(thread, message, userKey),
  );
}
