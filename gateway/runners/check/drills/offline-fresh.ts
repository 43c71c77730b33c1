import { durationText } from '../../../core/duration.ts';
import { isAnswered } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import { fail, skip } from '../outcome.ts';
import { answeredOnce, timesAnswered, UNCLEAR } from '../repeats.ts';

/** Timestamps have whole seconds, so this makes the message older than the start, every time. */
const OUTAGE_MS = 5000;

const TWICE = {
  cause: 'The bot takes a waiting message on start, and again in its usual loop.',
  cure: 'Give the backlog and live messages one road, and drop a message that has a known id.',
};

export const offlineFresh: Drill = {
  async run(session) {
    const outageMs = Math.min(OUTAGE_MS, Math.ceil(session.bot.freshnessWindow / 10));
    await session.finished(session.pace.lullMs);
    await session.perform({ do: 'stop', signal: 'SIGKILL' });
    const probe = await session.probe(await session.chat());
    await session.perform({ do: 'advance', by: durationText(outageMs) });
    session.lastAction = 'a short outage';
    await session.perform({ do: 'start' });

    const wrote = `${probe.name} sent ${quote(probe.text)} while the bot was down for a few seconds`;
    if (!(await isAnswered(session, probe))) fail(`${wrote}, and never got an answer.`);
    const times = await timesAnswered(session, probe);
    if (times === 'twice')
      fail(`${wrote}, and was answered twice.`, answeredOnce(session, probe), {
        mayBeChance: true,
        advice: TWICE,
      });
    return times === 'unclear' ? skip(UNCLEAR) : 'A message sent during a short outage was answered once.';
  },
  advice: {
    cause: 'The bot discards what waited for it by comparing dates with its own start.',
    cure: 'Keep the backlog. Skip only what is older than a freshness window, or has a known id.',
  },
};
