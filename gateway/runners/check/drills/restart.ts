import { catchUp, isAnswered, plainProbe, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import { condemn, skip } from '../outcome.ts';
import { timesAnsweredSince, UNCLEAR } from '../repeats.ts';

export const restart: Drill = {
  async run(stage) {
    const old = await plainProbe(stage);
    await settle(stage, stage.habits.lullMs);
    stage.lastDeed = 'a restart';
    await stage.restart();
    // What the old process said on its way out is no second answer.
    const earlier = old.replies.filter(({ run }) => run === old.run).length;
    await catchUp(stage);

    const times = await timesAnsweredSince(stage, old, earlier);
    const silence = { do: 'expect silence', as: old.chat.person.key } as const;
    if (times === 'twice')
      condemn(`After a restart, ${old.name} got a second answer to ${quoted(old.text)}.`, silence, {
        mayBeChance: true,
      });
    if (stage.habits.answersAgain && !(await isAnswered(stage, await stage.probe(old.chat))))
      condemn(`After a restart, ${old.name} wrote again and got no answer.`);
    return times === 'unclear' ? skip(UNCLEAR) : 'It picked up where it left off.';
  },
  advice: () => ({
    cause:
      'The bot’s place in the stream of updates does not survive a restart: it never confirms an update, or keeps a wrong offset, or replays its own log.',
    cure: 'Confirm each update once it is handled, keep handled ids in durable storage, and load that state before taking messages.',
  }),
};
