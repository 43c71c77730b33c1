import { isAnswered, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import { condemn, skip } from '../outcome.ts';
import { answeredOnce, timesAnswered, UNCLEAR } from '../repeats.ts';

/** Timestamps have whole seconds, so this makes the message older than the start, every time. */
const OUTAGE_MS = 5000;

const TWICE = {
  cause: 'The bot takes a waiting message on start, and again in its usual loop.',
  cure: 'Give the backlog and live messages one road, and drop a message that has a known id.',
};

export const offlineFresh: Drill = {
  async run(stage) {
    const outageMs = Math.min(OUTAGE_MS, Math.ceil(stage.bot.freshnessWindow / 10));
    await settle(stage, stage.habits.lullMs);
    await stage.stop('SIGKILL');
    const probe = await stage.probe(await stage.chat());
    await stage.advance(outageMs === OUTAGE_MS ? '5s' : `${outageMs}ms`);
    stage.lastDeed = 'a short outage';
    await stage.start();

    const wrote = `${probe.name} sent ${quoted(probe.text)} while the bot was down for a few seconds`;
    if (!(await isAnswered(stage, probe))) condemn(`${wrote}, and never got an answer.`);
    const times = await timesAnswered(stage, probe);
    if (times === 'twice')
      condemn(`${wrote}, and was answered twice.`, answeredOnce(stage, probe), {
        mayBeChance: true,
        advice: TWICE,
      });
    return times === 'unclear' ? skip(UNCLEAR) : 'A message sent during a short outage was answered once.';
  },
  advice: ({ platform }) =>
    platform === 'whatsapp'
      ? {
          cause:
            'Messages that waited for a login come in "append" upserts, and the bot takes only "notify".',
          cure: 'Handle "append" too. Skip a message for its age or a known id, not for its type.',
        }
      : {
          cause: `The bot discards what waited for it${platform === 'telegram' ? ', with drop_pending_updates, an offset of -1 or' : ''} by comparing dates with its own start.`,
          cure: 'Keep the backlog. Skip only what is older than a freshness window, or has a known id.',
        },
};
