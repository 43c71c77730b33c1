import { isAnswered } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import { warn } from '../outcome.ts';

export const crashMidTurn: Drill = {
  async run(session) {
    const chat = await session.chat();
    await session.fault({ kind: 'hold', method: 'send' }, chat);
    const probe = await session.probe(chat);
    await session.perform({
      do: 'wait until held',
      timeout: `${Math.ceil(session.pace.deadlineMs / 1000)}s`,
    });
    // Some bots confirm a message only at their next poll, however far its answer has got.
    await session.perform({ do: 'wait until confirmed', timeout: '1500ms' });
    await session.perform({ do: 'stop', signal: 'SIGKILL' });
    await session.clearFaults('drop');
    session.lastAction = 'a crash in the middle of a turn';
    await session.perform({ do: 'start' });

    if (await isAnswered(session, probe)) return 'A turn that a crash cut off was taken up again.';
    return warn(
      `The bot was killed while it answered ${quote(probe.text)}, and ${probe.name} got neither an answer nor an apology.`,
    );
  },
  advice: {
    cause: 'The bot confirms a message to the platform before its answer is out.',
    cure: 'Store each message first, mark it done after the answer, and take up the unfinished ones on start. The price is that a crash just after an answer can repeat it.',
  },
};
