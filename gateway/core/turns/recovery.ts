import { messageOf } from '../errors.ts';
import type { TurnState } from '../message.ts';
import { rulesOf } from '../platform.ts';
import { pause } from './abortable.ts';
import { answer, answersTo, runAttempt } from './attempt.ts';
import { NOTICES } from './commands.ts';
import { isRefusal, isTransient, isUnreachable, stackOf } from './failures.ts';
import type { Job } from './program.ts';
import { splitText } from './split-text.ts';

/** After a longer attempt the user has waited enough, and an apology serves them better than a retry. */
export const BRIEF_ATTEMPT_MS = 30_000;
export const RETRY_PAUSE_MS = 500;
const LONGEST_NOTICE_PAUSE_MS = 10_000;

/** Runs a turn to an end that the user can see, unless they or a shutdown stop it. */
export async function takeTurn(job: Job): Promise<TurnState> {
  const { core, surroundings, program, thread, message, signal } = job;
  const { ledger, clock } = core;
  const log = (text: string) => program.log(`Turn for message ${message.id} in thread ${thread.id}: ${text}`);
  const delivery = rulesOf(core.platforms, thread.platform).hasReadReceipts ? 'read' : 'delivered';

  // The user may take the message back at any time while it waits.
  const isWithdrawn = () => signal.aborted || message.isDeleted;

  await program.beforeTurn?.(job);
  if (message.isDeleted && !message.attempts) return 'ignored';
  // Attempts are stored before they run, so a message that crashes the bot cannot do so for ever.
  if ((message.attempts ?? 0) >= 2) log('both attempts were cut off.');
  while ((message.attempts ?? 0) < 2 && !isWithdrawn()) {
    const attempt = message.attempts ? 2 : 1;
    const startedAt = clock.now();
    ledger.commit({
      type: 'amend-message',
      id: message.id,
      fields: { turn: 'running', attempts: attempt, delivery },
    });
    await surroundings.stored();
    try {
      await runAttempt(job, attempt);
      return 'done';
    } catch (error) {
      if (signal.aborted) break;
      if (isUnreachable(error)) {
        log(messageOf(error));
        return 'failed';
      }
      const wasBrief = program.policy.turnTimeout === Infinity || clock.now() - startedAt <= BRIEF_ATTEMPT_MS;
      const willRetry = attempt === 1 && isTransient(error) && wasBrief;
      log(`attempt ${attempt} failed${willRetry ? ', and will be retried' : ''}. ${stackOf(error)}`);
      if (!willRetry) break;
      await pause({ clock, signal, timeoutMs: RETRY_PAUSE_MS });
    }
  }
  if (isWithdrawn()) return 'stopped';
  await notify(job, NOTICES.failure);
  return 'failed';
}

/**
 * The core's own word in the chat. It is sent until the platform takes it or refuses it for good. Each part is
 * said once, even if a response is lost or a crash makes the job run again.
 */
export async function notify(job: Job, text: string): Promise<void> {
  const { core, program, thread, signal } = job;
  const parts = splitText(text, rulesOf(core.platforms, thread.platform).maxTextLength);
  let timeoutMs = RETRY_PAUSE_MS;
  while (!signal.aborted && !thread.isBlocked) {
    const unsent = parts.slice(answersTo(job).filter(({ isNotice }) => isNotice).length);
    try {
      for (const part of unsent) await answer(job, { text: part, isNotice: true });
      return;
    } catch (error) {
      if (signal.aborted) return;
      if (!isRefusal(error)) throw error;
      // What the platform refuses for good, it would refuse at every later start too.
      if (!isTransient(error))
        return program.log(`A notice in thread ${thread.id} was not sent. ${messageOf(error)}`);
      program.log(`A notice in thread ${thread.id} will be sent again. ${messageOf(error)}`);
    }
    await pause({ clock: core.clock, signal, timeoutMs });
    timeoutMs = Math.min(timeoutMs * 2, LONGEST_NOTICE_PAUSE_MS);
  }
}
