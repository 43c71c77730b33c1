import { requireAnswer, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import type { Exchange } from '../exchange.ts';
import { BotDeaf, condemn, skip } from '../outcome.ts';
import { answeredOnce, timesAnswered, UNCLEAR } from '../repeats.ts';
import type { Stage } from '../stage.ts';

/** Telegraf, the slowest of the usual clients, tries again after 5 s. */
const FIRST_RETRY_MS = 6000;
/** Long enough for a bot that retries at once to be refused several times. */
const OUTAGE_MS = 250;

/** A probe that comes before the bot is back is a backlog, and to drop that is the business of offline-fresh. */
async function probeOnceBack(stage: Stage): Promise<Exchange> {
  const { watch, habits, cast } = stage;
  const probeAnew = async () => stage.probe(await stage.chat(cast.size < 2 ? 0 : 1));
  const waitMs = Math.max(habits.timeoutMs / 2, habits.deadlineMs);
  let probe = await probeAnew();
  const isTaken = await watch.until(() => probe.isAnswered || probe.message?.delivery !== 'queued', waitMs);
  if (isTaken && !(await watch.until(() => probe.isAnswered, habits.patienceMs))) probe = await probeAnew();
  stage.record(probe.chat, { do: 'expect', as: probe.chat.person.key, atLeast: 1 });
  if (!isTaken) throw new BotDeaf(waitMs);
  await requireAnswer(stage, probe, waitMs);
  return probe;
}

export const reconnect: Drill = {
  exitIsWarning: true,
  async run(stage) {
    const { watch, habits } = stage;
    const transport = await stage.transport();
    const isStanding = transport === 'polling' || transport === 'socket';
    const { refusals } = watch;
    stage.lastDeed = isStanding ? 'its connection was cut and a retry got 502' : 'a call of its own got 502';
    await stage.fault({ kind: 'refuse', status: 502 });
    if (isStanding) await stage.fault({ kind: 'cut', count: 1 });
    // With no connection to lose, the bot meets the outage only when it has something to say.
    else (await stage.probe(await stage.chat())).isExcused = true;
    await watch.until(() => watch.refusals > refusals, isStanding ? FIRST_RETRY_MS : habits.patienceMs);
    stage.record(undefined, { do: 'wait until hit' });
    await watch.until(() => false, OUTAGE_MS);
    await stage.clearFaults();
    if (!isStanding && stage.cast.size < 2) await settle(stage, habits.patienceMs);

    const probe = await probeOnceBack(stage);
    const restart = () => stage.client('restartBot', { name: stage.bot.name }).then(() => {});
    const times = await timesAnswered(stage, probe, restart);
    if (times === 'twice')
      condemn(
        `After a brief outage, ${probe.name} got two answers to ${quoted(probe.text)}.`,
        answeredOnce(stage, probe),
        { mayBeChance: true },
      );
    return times === 'unclear' ? skip(UNCLEAR) : 'It came back by itself after a brief outage.';
  },
  advice: ({ platform }) =>
    platform === 'whatsapp'
      ? {
          cause: 'The bot does not replace a closed socket with exactly one new one.',
          cure: 'On "connection.update" with "close", make one new socket for every reason but loggedOut and connectionReplaced, with its listeners.',
        }
      : {
          cause: 'A failed request ends the loop that takes messages, or starts a second one.',
          cure: 'Catch network errors and 5xx around each request, wait a little, and carry on in the same loop.',
        },
};
