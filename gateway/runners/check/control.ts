import prettyMs from 'pretty-ms';
import { diagnosePrompt } from '../../bots/diagnosis.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import { ThreadlabError } from '../../core/errors.ts';
import { countOf } from '../../core/wording.ts';
import { requireAnswer } from './answers.ts';
import { quote } from './drill.ts';
import { floodOutcome, floods } from './drills/self-echo.ts';
import type { Chat } from '../../driver/chat-log.ts';
import type { Exchange } from '../../driver/exchange.ts';
import { BotDeaf, BotExited, type Outcome } from './outcome.ts';
import type { Session } from './session.ts';

const DEFAULT_PROBES = ['/start', 'hello'];
/** After this the next default probe is tried as well, while the first may still be answered. */
const NEXT_PROBE_AFTER_MS = 1500;
/** Nothing is known yet of the pauses in an answer. */
const FIRST_QUIET_MS = 1000;
const OUTPUT_LINES = 20;

/** The bot would not stop sending, so nothing else about it can be judged. */
export class BotFloods extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.reason);
  }
}

const isRealAnswer = ({ replies }: Exchange) => replies.some(({ message }) => !message.isNotice);

async function findProbe(session: Session, firstChat: Chat): Promise<Exchange> {
  const { pace, testers, bot } = session;
  const texts = bot.probe === undefined ? DEFAULT_PROBES : [bot.probe];
  const tried: Exchange[] = [];
  for (const [seat, text] of texts.entries()) {
    // In a single chat, an answer could be to either.
    const canOverlap = seat + 1 < texts.length && testers.size > 1;
    const probe = await session.say(
      seat === 0 ? firstChat : await session.chat(testers.size > 1 ? seat : 0),
      text,
    );
    tried.push(probe);
    const isDecided = () => tried.some(isRealAnswer) || tried.every(({ isAnswered }) => isAnswered);
    await session.until(isDecided, canOverlap ? NEXT_PROBE_AFTER_MS : pace.timeoutMs);
    const found = tried.find(isRealAnswer);
    if (!found) continue;
    for (const other of tried) if (other !== found) session.excused.add(other);
    return found;
  }
  const refusal = tried.flatMap(({ refusals }) => refusals)[0];
  const what = tried.some(({ isAnswered }) => isAnswered)
    ? 'failed on'
    : `did not answer, in ${prettyMs(pace.timeoutMs, { verbose: true })},`;
  return refuseToJudge(
    session,
    `${bot.name} ${what} ${texts.map((text) => quote(text)).join(' or ')}.` +
      (refusal ? ` Its ${refusal.method} was refused: ${refusal.reason}.` : ''),
  );
}

async function refuseToJudge({ driver, bot }: Session, message: string): Promise<never> {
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
  const first = await findProbe(session, firstChat);
  session.probeText = first.text;
  pace.samples.splice(0, Infinity, first);
  if (await floods(session, first, FIRST_QUIET_MS + pace.slowestMs)) throw new BotFloods(floodOutcome(first));
  await session.finished();

  const second = await session.probe(await session.chat());
  await requireAnswer(session, second);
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
    if (!(error instanceof BotDeaf)) throw error;
    await refuseToJudge(
      session,
      `${bot.name} answered ${quote(session.probeText)} once, and not a second time.`,
    );
  }
  const parts = countOf(pace.parts(false).most, 'message');
  return `${quote(session.probeText)} is answered with ${parts} in ${prettyMs(Math.max(1, pace.slowestMs))}.`;
}
