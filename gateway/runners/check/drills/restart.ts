import { catchUp, isAnswered, plainProbe } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import { fail, skip } from '../outcome.ts';
import { timesAnsweredSince, UNCLEAR } from '../repeats.ts';

export const restart: Drill = {
  async run(session) {
    const old = await plainProbe(session);
    await session.finished(session.pace.lullMs);
    session.lastAction = 'a restart';
    await session.perform({ do: 'restart' });
    // What the old process said on its way out is no second answer.
    const earlier = old.replies.filter(({ run }) => run === old.run).length;
    await catchUp(session);

    const times = await timesAnsweredSince(session, old, earlier);
    const silence = { do: 'expect silence', as: old.chat.user } as const;
    if (times === 'twice')
      fail(`After a restart, ${old.name} got a second answer to ${quote(old.text)}.`, silence, {
        mayBeChance: true,
      });
    if (session.pace.answersAgain && !(await isAnswered(session, await session.probe(old.chat))))
      fail(`After a restart, ${old.name} wrote again and got no answer.`);
    return times === 'unclear' ? skip(UNCLEAR) : 'It picked up where it left off.';
  },
  advice: {
    cause:
      'The bot’s place in the stream of updates does not survive a restart: it never confirms an update, or keeps a wrong offset, or replays its own log.',
    cure: 'Confirm each update once it is handled, keep handled ids in durable storage, and load that state before taking messages.',
  },
};
