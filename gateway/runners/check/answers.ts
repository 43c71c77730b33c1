// Waiting for a bot without knowing its insides. Nothing is called missing on a timer alone: a bystander's
// probe must have been answered meanwhile, so a slow machine slows the judge as much as the bot.
import type { Exchange } from '../../driver/exchange.ts';
import { LEAST_PAUSE_MS } from '../../driver/pace.ts';
import { BotDeaf, MessageDropped } from './outcome.ts';
import type { Session } from './session.ts';

/** How much longer than the probe other text is given, until the bot has shown that it ignores some. */
const MODEL_MS = 3500;

/** Waits for the rest of an answer that has begun. */
export async function finish(session: Session, exchange: Exchange): Promise<void> {
  const { pace, probeText } = session;
  const least = exchange.text === probeText ? pace.parts(exchange.isReturning).least : 1;
  await session.until(() => exchange.replies.length >= least, pace.patienceMs);
  // An answer that is streamed has all its messages long before it ends.
  if (!(await session.finished(pace.pauseMs, () => pace.isWhole(exchange))))
    await session.finished(LEAST_PAUSE_MS);
}

/** A bot is deaf only if the next user gets nothing either. */
async function untilAnswered(session: Session, probe: Exchange, withinMs: number): Promise<void> {
  const { pace, driver } = session;
  const deadline = Date.now() + withinMs;
  if (await session.until(() => probe.isAnswered, Math.min(2 * pace.patienceMs, withinMs))) return;
  const isTaken = probe.message?.delivery !== 'queued';
  const cut = driver.log.bookmark();
  const chat = isTaken && !session.testers.isListed ? await session.spareChat() : undefined;
  const next = chat && (await session.probe(chat));
  await session.until(
    () => probe.isAnswered || next?.isAnswered === true,
    Math.max(deadline - Date.now(), pace.patienceMs),
  );
  if (next?.isAnswered) await session.until(() => probe.isAnswered, pace.patienceMs);
  cut();
  if (!probe.isAnswered) throw next?.isAnswered ? new MessageDropped(probe) : new BotDeaf(withinMs);
}

/** A probe that any working bot answers. */
export async function requireAnswer(session: Session, probe: Exchange, withinMs = session.pace.deadlineMs) {
  session.expect({ do: 'expect', as: probe.chat.user, atLeast: 1 });
  await untilAnswered(session, probe, withinMs);
  await finish(session, probe);
}

/** A bot that drops a message after a sign of life is not deaf. That is the business of the silence drill. */
async function isDropped(session: Session, probe: Exchange): Promise<boolean> {
  const { pace, testers } = session;
  await session.until(() => probe.isAnswered, pace.patienceMs);
  // A listed user's late answer would land in their next chat.
  return probe.isSwallowed && !testers.isListed;
}

/** A new user's probe, answered in full. */
export async function plainProbe(session: Session, seat = 0): Promise<Exchange> {
  let probe = await session.probe(await session.chat(seat));
  if (await isDropped(session, probe)) probe = await session.probe(await session.chat(seat));
  await requireAnswer(session, probe);
  session.isVouchedFor = true;
  return probe;
}

/** Lets the bot get through all that it has been given. Gives how long a bystander's probe took. */
export async function catchUp(session: Session): Promise<number> {
  const { pace } = session;
  const chat = await session.spareChat();
  if (!chat) {
    await session.finished(pace.patienceMs);
    return 0;
  }
  const probe = await session.probe(chat);
  session.expect({ do: 'expect', as: chat.user, atLeast: 1 });
  await untilAnswered(session, probe, pace.deadlineMs);
  const tookMs = Date.now() - probe.sentAt;
  await finish(session, probe);
  session.isVouchedFor = true;
  return tookMs;
}

/** Says whether something that the bot owes comes about. `extraMs` is a wait that it was told to make. */
export async function comesAbout(session: Session, test: () => boolean, extraMs = 0): Promise<boolean> {
  const { pace } = session;
  if (await session.until(test, pace.patienceMs + extraMs)) return true;
  const tookMs = await catchUp(session);
  return session.until(test, 1000 + 2 * Math.max(tookMs, pace.slowestMs));
}

/** Says whether a message gets an answer, and waits for all of it. */
export async function isAnswered(session: Session, exchange: Exchange): Promise<boolean> {
  session.expect({ do: 'expect', as: exchange.chat.user, atLeast: 1 });
  if (!(await comesAbout(session, () => exchange.isAnswered))) return false;
  await finish(session, exchange);
  return true;
}

/** For a message that the bot may ignore: gives it the time to answer, if it means to. */
export async function allowAnswer(session: Session, exchange: Exchange): Promise<void> {
  const { pace, probeText } = session;
  const isOver = () => exchange.isAnswered || exchange.refusals.length > 0;
  if (exchange.text === probeText) {
    await session.until(isOver, pace.answersAgain || !exchange.isReturning ? pace.patienceMs : pace.lullMs);
  } else {
    pace.chatter.push(exchange);
    const waitMs = 300 + 1.5 * pace.chatterMs + (pace.ignoresChatter ? 0 : MODEL_MS);
    if (!(await session.until(isOver, waitMs))) pace.ignoresChatter = true;
  }
  if (exchange.sawTyping) await session.until(isOver, pace.patienceMs);
  await (exchange.isAnswered ? finish(session, exchange) : session.finished());
}
