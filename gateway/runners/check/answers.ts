// Waiting for a bot without knowing its insides. Nothing is called missing on a timer alone: a bystander's
// probe must have been answered meanwhile, so a slow machine slows the judge as much as the bot.
import { BYSTANDER } from './cast.ts';
import type { Exchange } from './exchange.ts';
import { LEAST_PAUSE_MS } from './habits.ts';
import { BotDeaf } from './outcome.ts';
import type { Stage } from './stage.ts';

/** No event tells that a bot has confirmed an update. */
const QUEUE_POLL_MS = 20;
/** How much longer than the probe other text is given, until the bot has shown that it ignores some. */
const MODEL_MS = 3500;

/** Waits until the bot has confirmed what it was given, and has been quiet for a while. */
export async function settle(stage: Stage, quietMs = stage.habits.pauseMs): Promise<void> {
  const { watch, habits } = stage;
  const [deadline, { redeliveries }] = [Date.now() + habits.deadlineMs, watch];
  const isLate = () => Date.now() > deadline;
  // One that takes the same update again is not about to confirm it.
  while ((await stage.info()).queued > 0 && watch.redeliveries === redeliveries && !isLate())
    await watch.until(() => false, QUEUE_POLL_MS);
  await watch.quiet(quietMs, isLate);
}

/** Waits for the rest of an answer that has begun. */
export async function finish(stage: Stage, exchange: Exchange): Promise<void> {
  const { watch, habits, probeText } = stage;
  const least = exchange.text === probeText ? habits.parts(exchange.isReturning).least : 1;
  await watch.until(() => exchange.replies.length >= least, habits.patienceMs);
  // An answer that is streamed has all its messages long before it ends.
  const deadline = Date.now() + habits.deadlineMs;
  const isOver = () => habits.isWhole(exchange) || Date.now() > deadline;
  if (!isOver()) await watch.quiet(habits.pauseMs - LEAST_PAUSE_MS, isOver);
  await settle(stage, LEAST_PAUSE_MS);
}

/** A probe that any working bot answers. */
export async function requireAnswer(stage: Stage, probe: Exchange, withinMs = stage.habits.deadlineMs) {
  stage.record(probe.chat, { do: 'expect', as: probe.chat.person.key, atLeast: 1 });
  if (!(await stage.watch.until(() => probe.isAnswered, withinMs))) throw new BotDeaf(withinMs);
  await finish(stage, probe);
}

/** A bot that drops a message after a sign of life is not deaf. That is the business of the silence drill. */
async function isDropped({ watch, habits, cast }: Stage, probe: Exchange): Promise<boolean> {
  await watch.until(() => probe.isAnswered, habits.patienceMs);
  // A listed user's late answer would land in their next chat.
  return probe.isSwallowed && !cast.isListed;
}

/** A new user's probe, answered in full. */
export async function plainProbe(stage: Stage, seat = 0): Promise<Exchange> {
  let probe = await stage.probe(await stage.chat(seat));
  if (await isDropped(stage, probe)) probe = await stage.probe(await stage.chat(seat));
  await requireAnswer(stage, probe);
  stage.isVouchedFor = true;
  return probe;
}

/** Lets the bot get through all that it has been given. Gives how long a bystander's probe took. */
export async function catchUp(stage: Stage): Promise<number> {
  const { cast, scene, watch, habits } = stage;
  const person = cast.take(new Set(scene.chats.map((chat) => chat.person)).size, BYSTANDER);
  if (!person) {
    await settle(stage, habits.patienceMs);
    return 0;
  }
  const chat = await stage.offstageChat(person);
  const probe = await stage.probe(chat);
  if (!(await watch.until(() => probe.isAnswered, habits.deadlineMs))) {
    // Now it is the proof.
    scene.chats.push(chat);
    scene.add({ do: 'say', as: person.key, text: probe.text });
    scene.add({ do: 'expect', as: person.key, atLeast: 1 });
    throw new BotDeaf(habits.deadlineMs);
  }
  const tookMs = Date.now() - probe.sentAt;
  await finish(stage, probe);
  stage.isVouchedFor = true;
  return tookMs;
}

/** Says whether something that the bot owes comes about. `extraMs` is a wait that it was told to make. */
export async function comesAbout(stage: Stage, test: () => boolean, extraMs = 0): Promise<boolean> {
  const { watch, habits } = stage;
  if (await watch.until(test, habits.patienceMs + extraMs)) return true;
  const tookMs = await catchUp(stage);
  return watch.until(test, 1000 + 2 * Math.max(tookMs, habits.slowestMs));
}

/** Says whether a message gets an answer, and waits for all of it. */
export async function isAnswered(stage: Stage, exchange: Exchange): Promise<boolean> {
  stage.record(exchange.chat, { do: 'expect', as: exchange.chat.person.key, atLeast: 1 });
  if (!(await comesAbout(stage, () => exchange.isAnswered))) return false;
  await finish(stage, exchange);
  return true;
}

/** For a message that the bot may ignore: gives it the time to answer, if it means to. */
export async function allowAnswer(stage: Stage, exchange: Exchange): Promise<void> {
  const { watch, habits, probeText } = stage;
  const isOver = () => exchange.isAnswered || exchange.refusals.length > 0;
  if (exchange.text === probeText) {
    await watch.until(
      isOver,
      habits.answersAgain || !exchange.isReturning ? habits.patienceMs : habits.lullMs,
    );
  } else {
    habits.chatter.push(exchange);
    const waitMs = 300 + 1.5 * habits.chatterMs + (habits.ignoresChatter ? 0 : MODEL_MS);
    if (!(await watch.until(isOver, waitMs))) habits.ignoresChatter = true;
  }
  if (exchange.sawTyping) await watch.until(isOver, habits.patienceMs);
  await (exchange.isAnswered ? finish(stage, exchange) : settle(stage));
}
