import prettyMs from 'pretty-ms';
import { CONFIG_FILE } from '../../config/file.ts';
import { ThreadlabError } from '../../core/errors.ts';
import { countOf } from '../../core/wording.ts';
import { requireAnswer, settle } from './answers.ts';
import { quoted } from './drill.ts';
import { floodOutcome, floods } from './drills/self-echo.ts';
import type { Chat, Exchange } from './exchange.ts';
import { BotDeaf, BotExited, type Outcome } from './outcome.ts';
import type { Stage } from './stage.ts';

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

async function findProbe(stage: Stage, firstChat: Chat): Promise<Exchange> {
  const { watch, habits, cast, bot } = stage;
  const texts = bot.probe === undefined ? DEFAULT_PROBES : [bot.probe];
  const tried: Exchange[] = [];
  for (const [seat, text] of texts.entries()) {
    // In a single chat, an answer could be to either.
    const canOverlap = seat + 1 < texts.length && cast.size > 1;
    const probe = await stage.say(seat === 0 ? firstChat : await stage.chat(cast.size > 1 ? seat : 0), text);
    tried.push(probe);
    const isDecided = () => tried.some(isRealAnswer) || tried.every(({ isAnswered }) => isAnswered);
    await watch.until(isDecided, canOverlap ? NEXT_PROBE_AFTER_MS : habits.timeoutMs);
    const found = tried.find(isRealAnswer);
    if (!found) continue;
    for (const other of tried) other.isExcused = other !== found;
    return found;
  }
  const refusal = tried.flatMap(({ refusals }) => refusals)[0];
  const what = tried.some(({ isAnswered }) => isAnswered)
    ? 'failed on'
    : `did not answer, in ${prettyMs(habits.timeoutMs, { verbose: true })},`;
  return refuseToJudge(
    stage,
    `${bot.name} ${what} ${texts.map((text) => quoted(text)).join(' or ')}.` +
      (refusal ? ` Its ${refusal.method} was refused: ${refusal.reason}.` : ''),
  );
}

async function refuseToJudge({ client, bot }: Stage, message: string): Promise<never> {
  const { lines } = await client('getBotOutput', { name: bot.name });
  throw new ThreadlabError({
    code: 'bot_failed',
    message,
    output: lines.slice(-OUTPUT_LINES),
    fix:
      `Set "probe" in ${CONFIG_FILE} (or --probe) to a message that it answers for any user, every time. ` +
      'If it answers only listed ids, pin them in "users". If it is only slow, raise --timeout.',
  });
}

async function learnHabits(stage: Stage): Promise<void> {
  const { watch, habits, cast } = stage;
  await stage.newScene();
  const firstChat = await stage.chat();
  await stage.start();
  // A bot may greet its owner on start.
  if (cast.isListed) await watch.until(() => false, FIRST_QUIET_MS);
  const first = await findProbe(stage, firstChat);
  stage.probeText = first.text;
  habits.samples.splice(0, Infinity, first);
  if (await floods(stage, first, FIRST_QUIET_MS + habits.slowestMs)) throw new BotFloods(floodOutcome(first));
  await settle(stage);

  const second = await stage.probe(await stage.chat());
  await requireAnswer(stage, second);
  habits.samples.push(second);
  if (cast.isListed) return;
  const again = await stage.probe(first.chat);
  if (await watch.until(() => again.isAnswered, habits.patienceMs)) await requireAnswer(stage, again);
  habits.samples.push(again);
}

/** Meta reports on every reply, so a bot that cannot bear that fails any control but one without it. */
async function findStatusTrouble(stage: Stage): Promise<Stage['statusTrouble']> {
  try {
    await learnHabits(stage);
  } catch (error) {
    const wasAnswered = [...stage.exchanges.keys()].some(isRealAnswer);
    if (error instanceof BotFloods) return 'floods';
    if (error instanceof BotExited && wasAnswered) return 'exits';
    if (!stage.watch.hasRefusedStatus) throw error;
  }
  return stage.watch.hasRefusedStatus ? 'refuses' : undefined;
}

/** Starts the bot and learns how it answers. Gives a summary, or rejects if the bot cannot be judged. */
export async function runControl(stage: Stage, reset: () => Promise<void>): Promise<string> {
  const { habits, platform, bot } = stage;
  try {
    if (platform === 'whatsapp-cloud') stage.statusTrouble = await findStatusTrouble(stage);
    if (stage.statusTrouble) await reset();
    if (platform !== 'whatsapp-cloud' || stage.statusTrouble) await learnHabits(stage);
  } catch (error) {
    if (error instanceof BotExited) throw new ThreadlabError(error.problem);
    if (!(error instanceof BotDeaf)) throw error;
    await refuseToJudge(
      stage,
      `${bot.name} answered ${quoted(stage.probeText)} once, and not a second time.`,
    );
  }
  const parts = countOf(habits.parts(false).most, 'message');
  return `${quoted(stage.probeText)} is answered with ${parts} in ${prettyMs(Math.max(1, habits.slowestMs))}.`;
}
