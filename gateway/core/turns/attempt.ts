import PQueue from 'p-queue';
import type { Media } from '../content.ts';
import { fail } from '../errors.ts';
import { describeMessage, labelOf } from '../message-text.ts';
import type { Message } from '../message.ts';
import { rulesOf } from '../platform.ts';
import { maskTokens } from '../secrets.ts';
import type { Draft } from '../threads.ts';
import { withDeadline } from './abortable.ts';
import { checkArguments } from './arguments.ts';
import { TurnFailure } from './failures.ts';
import type { Job } from './program.ts';
import { historyFor, transcriptsFor } from './record-access.ts';
import { contextOf, toChatMessage, wireClockOf } from './session.ts';
import { splitText } from './split-text.ts';
import type { ReplyOptions, Turn } from './turn.ts';

/** A turn outlasts its timeout for a rate limit or an outage, but not for ever: its own sends may be the cause. */
const MAX_PLATFORM_WAIT_MS = 15 * 60_000;

/** Says something as the bot, in answer to the job's message. */
export async function answer(job: Job, draft: Omit<Draft, 'author'>): Promise<Message> {
  const { surroundings, program, thread, message, signal } = job;
  const { id: turnOf, userKey = null } = message;
  return surroundings.say(thread, { ...draft, author: program.bot, turnOf, userKey }, signal);
}

export function answersTo({ core, thread, message }: Job): Message[] {
  const history = core.ledger.state.history(thread.id);
  return history.slice(history.lastIndexOf(message)).filter(({ turnOf }) => turnOf === message.id);
}

/** Gives the message to the handler once. Rejects if that fails, hangs, or leaves the user with nothing. */
export async function runAttempt(job: Job, attempt: 1 | 2): Promise<void> {
  const { core, surroundings, program, thread, message } = job;
  const { clock } = core;
  const alreadySent = answersTo(job);
  let hasResponded = alreadySent.length > 0;
  let isOver = false;
  const sends = new PQueue({ concurrency: 1 });

  function createTurn(signal: AbortSignal): Turn {
    const requireOpen = () => {
      if (isOver || signal.aborted)
        fail('turn_over', 'The turn is over.', 'Await every reply, and watch turn.signal.');
    };
    /** Sends go out in the order of their calls, whether or not the handler awaits them. */
    const respond = <Result>(send: () => Promise<Result>): Promise<Result> =>
      sends.add(async () => {
        requireOpen();
        const result = await send();
        hasResponded = true;
        return result;
      });
    return {
      message: toChatMessage(wireClockOf(clock, thread), message),
      platform: thread.platform,
      threadId: thread.id,
      userKey: message.userKey ?? null,
      attempt,
      signal,
      context: contextOf(job).map((earlier) => toChatMessage(wireClockOf(clock, thread), earlier)),
      sent: alreadySent.map((reply) => toChatMessage(wireClockOf(clock, thread), reply)),
      history: historyFor(job),
      transcripts: transcriptsFor(job, requireOpen),
      async reply(text, options) {
        requireOpen();
        const reply = checkArguments('reply', { ...options, text });
        return toChatMessage(
          wireClockOf(clock, thread),
          await respond(() => sendReply({ ...job, signal }, reply, alreadySent)),
        );
      },
      async react(emoji, messageId) {
        requireOpen();
        checkArguments('react', { emoji, messageId });
        await respond(async () =>
          surroundings.react(await surroundings.message(thread, messageId ?? message.id), emoji, signal),
        );
      },
      staySilent: async () => void (hasResponded = true),
    };
  }

  try {
    const startedAt = clock.now();
    const isExcused = () => surroundings.isWaiting() && clock.now() - startedAt < MAX_PLATFORM_WAIT_MS;
    const limits = { clock, signal: job.signal, timeoutMs: program.policy.turnTimeout, isExcused };
    await withDeadline(limits, async (signal) => {
      try {
        await program.handle(createTurn(signal));
      } finally {
        await sends.onIdle();
      }
    });
  } finally {
    isOver = true;
  }
  if (!hasResponded)
    throw new TurnFailure('The handler returned without a reply. Call turn.staySilent() if none is meant.');
}

/** Each part that an earlier attempt sent is used up in place of a new send. */
async function sendReply(
  job: Job,
  { text, replyTo, media }: ReplyOptions & { text: string },
  alreadySent: Message[],
): Promise<Message> {
  const { core, surroundings, thread, signal } = job;
  if (replyTo !== undefined) await surroundings.message(thread, replyTo);
  const { maxTextLength, maxCaptionLength, captionless } = rulesOf(core.platforms, thread.platform);
  const parts = splitText(text, maxTextLength);
  // Text that is too long for a caption follows the file.
  const follows = media && ([...text].length > maxCaptionLength || captionless?.includes(media.kind));
  const [first = '', ...rest] = follows ? ['', ...parts] : parts;

  async function send(draft: Omit<Draft, 'author'>): Promise<Message> {
    signal.throwIfAborted();
    const wording = maskTokens([draft.media && labelOf(draft.media), draft.text].filter(Boolean).join(' '));
    const index = alreadySent.findIndex(
      (sent) => describeMessage(sent) === wording && sourceOf(sent.media) === sourceOf(draft.media),
    );
    return (index >= 0 && alreadySent.splice(index, 1)[0]) || answer(job, draft);
  }
  let last = await send({ text: first, replyTo, media: media && storeMedia(job, media) });
  for (const part of rest) last = await send({ text: part });
  return last;
}

const sourceOf = (media?: Media) => media?.file?.id ?? maskTokens(media?.url ?? '');

function storeMedia({ core }: Job, media: NonNullable<ReplyOptions['media']>): Media {
  if (!('data' in media)) return media;
  const { data, ...described } = media;
  return { ...described, file: { id: core.ledger.store.saveFile(data), size: data.length } };
}
