// Waiting for a bot without knowing its insides. Nothing is called missing on a timer alone: a bystander's
// probe must have been answered meanwhile, so a slow machine slows the judge as much as the bot.
import { BYSTANDER } from './cast.ts';
import type { Exchange } from './exchange.ts';
import { BotDeaf } from './outcome.ts';
import type { Stage } from './stage.ts';

/** No event tells that a bot has confirmed an update. */
const QUEUE_POLL_MS = 20;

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
  await settle(stage);
}

/** A probe that any working bot answers. */
export async function requireAnswer(stage: Stage, probe: Exchange, withinMs = stage.habits.deadlineMs) {
  stage.record(probe.chat, { do: 'expect', as: probe.chat.person.key, atLeast: 1 });
  if (!(await stage.watch.until(() => probe.isAnswered, withinMs))) throw new BotDeaf(withinMs);
  await finish(stage, probe);
}

/** A new user's probe, answered in full. */
export async function plainProbe(stage: Stage, seat = 0): Promise<Exchange> {
  const probe = await stage.probe(await stage.chat(seat));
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
  await stage.watch.until(() => exchange.isAnswered || exchange.refusals.length > 0, stage.habits.lullMs);
  await settle(stage);
}
