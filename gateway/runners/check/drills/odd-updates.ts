import { isAnswered, plainProbe } from '../answers.ts';
import { HOLD_DELIVERIES, type Drill } from '../drill.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import { webhookError } from '../../../driver/symptoms.ts';
import { isAvoided } from '../avoided.ts';
import { fail, Judged, webhookOutcome } from '../outcome.ts';
import { SAMPLES, type Sample } from '../samples.ts';
import type { Session } from '../session.ts';

/** Does something odd in a chat whose probe was answered. Gives false if it cannot be done there. */
type Oddity = (session: Session, probe: Exchange) => Promise<unknown>;

const edit: Oddity = async (session, { chat, text }) =>
  session.platform.capabilities.edits &&
  session.perform({ do: 'edit', as: chat.user, text: `${text} again` });

const sending =
  (sample: Sample): Oddity =>
  (session, { chat }) =>
    session.perform({ do: 'say', as: chat.user, ...SAMPLES[sample] });

const reaction: Oddity = async (session, { chat, replies }) =>
  replies.some(({ message }) => !message.isDeleted) &&
  session.perform({ do: 'react', as: chat.user, emoji: '👍' });

const expiredButton: Oddity = async (session, { chat, replies }) => {
  const buttons = replies.flatMap(({ message }) =>
    message.isDeleted ? [] : (message.buttons?.flat() ?? []),
  );
  const button = buttons.find(
    ({ text, data }) => data !== undefined && !isAvoided(session.bot, text, data),
  )?.text;
  if (!button) return false;
  await session.fault(HOLD_DELIVERIES);
  await session.perform({ do: 'press', as: chat.user, button });
  // Too late to answer the press, and soon enough for the platform to still deliver it.
  await session.perform({ do: 'advance', by: '1m' });
  return session.clearFaults();
};

/** The probe's answer has set them off. */
const statuses: Oddity = async () => {};

const ODDITIES: [name: string, oddity: Oddity][] = [
  ['an edit', edit],
  ['a sticker', sending('a sticker')],
  ['a photo', sending('a photo')],
  ['a reaction', reaction],
  ['an expired button', expiredButton],
];

/** Gives the probe that followed it, or nothing if it could not be done. */
async function tryOddity(session: Session, before: Exchange, name: string, oddity: Oddity) {
  const { chat } = before;
  if ((await oddity(session, before)) === false) return undefined;
  session.lastAction = name;
  // A slow bot's reaction to it would otherwise pass for the next probe's answer.
  await session.until(
    () => session.driver.exchanges.latestIn(chat)!.isAnswered,
    1.2 * session.pace.slowestMs,
  );
  await session.finished();
  const failed = webhookError(session.driver.exchanges.latestIn(chat)!);
  if (failed) throw new Judged(webhookOutcome(name, failed, { as: chat.user }));
  if (!session.pace.answersAgain) return plainProbe(session);
  // A second try, for a bot that throttles its users.
  for (let tries = 0; tries < 2; tries++) {
    const after = await session.probe(chat);
    if (await isAnswered(session, after)) return after;
  }
  return fail(`After ${name}, ${chat.userName} got no more answers, though other users did.`);
}

export const oddUpdates: Drill = {
  looksForCrashLoop: true,
  async run(session) {
    const tried: string[] = [];
    if (session.platform.capabilities.echo === 'statuses' && session.statusTrouble !== 'floods') {
      await session.newLog({ withStatuses: true });
      session.lastAction = 'a status webhook';
      await tryOddity(session, await plainProbe(session), session.lastAction, statuses);
      tried.push('status webhooks');
    }
    let probe: Exchange | undefined;
    for (const [index, [name, oddity]] of ODDITIES.entries()) {
      // A new user now and then, so that no quota is met. The last one has a first answer, where buttons are.
      if (!probe || index % 2 === 0) {
        await session.newLog();
        probe = await plainProbe(session);
      }
      const after: Exchange | undefined = await tryOddity(session, probe, name, oddity);
      if (after) tried.push(name);
      probe = after ?? probe;
    }
    return `It still answered after ${new Intl.ListFormat('en-GB').format(tried)}.`;
  },
  advice: {
    cause: 'The bot assumes that every update is a new text message, or that every call succeeds.',
    cure: 'Check an update’s kind before reading its fields, and catch errors around each update so that it is still confirmed.',
    topic: 'unwrapping',
  },
};
