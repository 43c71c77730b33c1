import prettyMs from 'pretty-ms';
import { diagnosePrompt } from '../../bots/diagnosis.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import { ThreadlabError } from '../../core/errors.ts';
import { countOf } from '../../core/wording.ts';
import { plainProbe, requireAnswer } from './answers.ts';
import { quote } from './drill.ts';
import { floodOutcome, floods } from './drills/self-echo.ts';
import type { Chat } from '../../driver/chat-log.ts';
import type { Driver } from '../../driver/driver.ts';
import type { Exchange } from '../../driver/exchange.ts';
import { BotDeaf, BotExited, MessageDropped, type Outcome } from './outcome.ts';
import type { Session } from './session.ts';

/** Nothing is known yet of the pauses in an answer. */
const FIRST_QUIET_MS = 1000;
const OUTPUT_LINES = 20;

/** The bot would not stop sending, so nothing else about it can be judged. */
export class BotFloods extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.reason);
  }
}

export const isRealAnswer = ({ replies }: Exchange) => replies.some(({ message }) => !message.isNotice);

async function firstAnswer(session: Session, chat: Chat): Promise<Exchange> {
  const { pace, bot, probeText } = session;
  const probe = await session.probe(chat);
  await session.until(() => probe.isAnswered, pace.timeoutMs);
  if (isRealAnswer(probe)) return probe;
  const [refusal] = probe.refusals;
  const what = probe.isAnswered
    ? 'failed on'
    : `did not answer, in ${prettyMs(pace.timeoutMs, { verbose: true })},`;
  return refuseToJudge(
    session.driver,
    `${bot.name} ${what} ${quote(probeText)}.` +
      (refusal ? ` Its ${refusal.method} was refused: ${refusal.reason}.` : ''),
  );
}

export async function refuseToJudge(driver: Driver, message: string): Promise<never> {
  const { bot } = driver.options;
  const { lines } = await driver.client('getBotOutput', { name: bot.name });
  const [{ prompt } = {}] = (await driver.client('listBots', {})).bots;
  if (prompt !== undefined) {
    const problem = diagnosePrompt(bot, prompt, lines);
    throw new ThreadlabError({ ...problem, message: `${message} ${problem.message}` });
  }
  throw new ThreadlabError({
    code: 'bot_failed',
    message,
    output: lines.slice(-OUTPUT_LINES),
    fix:
      `Set "probe" in ${CONFIG_FILE} (or --probe) to a message that it answers for any user, every time. ` +
      'If it answers only listed ids, pin them in "users". If it is only slow, raise --timeout.',
  });
}

async function learnPace(session: Session): Promise<void> {
  const { pace, testers } = session;
  await session.newLog();
  const firstChat = await session.chat();
  await session.perform({ do: 'start' });
  // A bot may greet its owner on start.
  if (testers.isListed) await session.until(() => false, FIRST_QUIET_MS);
  const first = await firstAnswer(session, firstChat);
  pace.samples.splice(0, Infinity, first);
  if (await floods(session, first, FIRST_QUIET_MS + pace.slowestMs)) throw new BotFloods(floodOutcome(first));
  await session.finished();

  // A bot that drops a message now and then gets a second chance.
  const second = await plainProbe(session).catch((error: unknown) => {
    if (error instanceof MessageDropped) return plainProbe(session);
    throw error;
  });
  pace.learn(second);
  if (testers.isListed) return;
  const again = await session.probe(first.chat);
  if (await session.until(() => again.isAnswered, pace.patienceMs)) await requireAnswer(session, again);
  pace.learn(again);
}

/** The platform reports on every reply, so a bot that cannot bear that fails any control but one without it. */
async function findStatusTrouble(session: Session): Promise<Session['statusTrouble']> {
  try {
    await learnPace(session);
  } catch (error) {
    const wasAnswered = session.exchanges.some(isRealAnswer);
    if (error instanceof BotFloods) return 'floods';
    if (error instanceof BotExited && wasAnswered) return 'exits';
    if (!session.hasRefusedStatus) throw error;
  }
  return session.hasRefusedStatus ? 'refuses' : undefined;
}

/** Starts the bot and learns how it answers. Gives a summary, or rejects if the bot cannot be judged. */
export async function runControl(session: Session, reset: () => Promise<void>): Promise<string> {
  const { pace, platform, bot } = session;
  const hasStatuses = platform.capabilities.echo === 'statuses';
  try {
    if (hasStatuses) session.statusTrouble = await findStatusTrouble(session);
    if (session.statusTrouble) await reset();
    if (!hasStatuses || session.statusTrouble) await learnPace(session);
  } catch (error) {
    if (error instanceof BotExited) throw new ThreadlabError(error.problem);
    if (!(error instanceof BotDeaf || error instanceof MessageDropped)) throw error;
    await refuseToJudge(
      session.driver,
      `${bot.name} answered ${quote(session.probeText)} once, and not a second time.`,
    );
  }
  const parts = countOf(pace.parts(false).most, 'message');
  return `${quote(session.probeText)} is answered with ${parts} in ${prettyMs(Math.max(1, pace.slowestMs))}.`;
}
