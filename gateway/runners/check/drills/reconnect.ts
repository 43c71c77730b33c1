import { requireAnswer } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import { BotDeaf, fail, Judged, skip } from '../outcome.ts';
import { answeredOnce, timesAnswered, UNCLEAR } from '../repeats.ts';
import type { Session } from '../session.ts';

/** Telegraf, the slowest of the usual clients, tries again after 5 s. */
const FIRST_RETRY_MS = 6000;
/** Long enough for a bot that retries at once to be refused several times. */
const OUTAGE_MS = 250;

/** More tries than this in such an outage have no pause between them. */
const MAX_TRIES = 6;

/** Lets the outage last, and counts the calls that concern no chat. A bot may have many users to write to. */
async function countTries(session: Session): Promise<number> {
  let tries = 0;
  const stop = session.driver.events.subscribe((event) => {
    if (
      event.type === 'call' &&
      event.call.status === 502 &&
      event.call.threadIds.length === 0 &&
      !event.call.isSend
    )
      tries++;
  });
  await session.until(() => false, OUTAGE_MS).finally(stop);
  return tries;
}

/** Its scenario ends with the outage, and counts the tries. */
function reportHaste(session: Session, tries: number): never {
  const { steps } = session.log;
  steps.length = steps.findIndex((step) => step.do === 'wait until hit') + 1;
  throw new Judged({
    verdict: 'warn',
    reason: `In an outage of ${OUTAGE_MS} ms, the bot tried again ${tries} times. A platform limits or bans a client that never pauses.`,
    expectation: { do: 'expect hits', atMost: MAX_TRIES, within: `${OUTAGE_MS}ms` },
    reach: 'everyone',
    advice: {
      cause: 'The bot tries again at once whenever a connection fails.',
      cure: 'Wait a second before the first retry, and twice as long before each further one, up to a minute.',
    },
  });
}

/** A probe that comes before the bot is back is a backlog, and to drop that is the business of offline-fresh. */
async function probeOnceBack(session: Session): Promise<Exchange> {
  const { pace, testers } = session;
  const probeAnew = async () => session.probe(await session.chat(testers.size < 2 ? 0 : 1));
  const waitMs = Math.max(pace.timeoutMs / 2, pace.deadlineMs);
  let probe = await probeAnew();
  const isTaken = await session.until(() => probe.isAnswered || probe.message?.delivery !== 'queued', waitMs);
  if (isTaken && !(await session.until(() => probe.isAnswered, pace.patienceMs))) probe = await probeAnew();
  session.expect({ do: 'expect', as: probe.chat.user, atLeast: 1 });
  if (!isTaken) throw new BotDeaf(waitMs);
  await requireAnswer(session, probe, waitMs);
  return probe;
}

export const reconnect: Drill = {
  exitIsWarning: true,
  async run(session) {
    const { pace } = session;
    const transport = await session.transport();
    const isStanding = transport === 'polling' || transport === 'socket';
    if (isStanding) session.lastAction = 'its connection was cut';
    session.afterRefusal = isStanding
      ? 'its connection was cut and a retry got 502'
      : 'a call of its own got 502';
    // Neither need hit: a deaf bot makes no call, and another may wait out the outage.
    await session.fault({ kind: 'refuse', status: 502, optional: true });
    if (isStanding) await session.fault({ kind: 'cut', count: 1, optional: true });
    // With no connection to lose, the bot meets the outage only when it has something to say.
    else session.excused.add(await session.probe(await session.chat()));
    const timeout = `${Math.ceil(isStanding ? FIRST_RETRY_MS : pace.patienceMs)}ms`;
    await session.perform({ do: 'wait until hit', timeout, optional: true });
    const tries = await countTries(session);
    await session.clearFaults();
    if (!isStanding && session.testers.size < 2) await session.finished(pace.patienceMs);

    const probe = await probeOnceBack(session);
    const times = await timesAnswered(session, probe, { do: 'restart' });
    if (times === 'twice')
      fail(
        `After a brief outage, ${probe.name} got two answers to ${quote(probe.text)}.`,
        answeredOnce(session, probe),
        { mayBeChance: true },
      );
    if (tries > MAX_TRIES) reportHaste(session, tries);
    return times === 'unclear' ? skip(UNCLEAR) : 'It came back by itself after a brief outage.';
  },
  advice: {
    cause: 'A failed request ends the loop that takes messages, or starts a second one.',
    cure: 'Catch network errors and 5xx around each request, wait a little, and carry on in the same loop.',
  },
};
