import { hasEffect } from '../../../driver/symptoms.ts';
import { fail, skip } from '../../check/outcome.ts';
import type { Edge } from '../graph.ts';
import { judge } from '../judge.ts';
import { describeMove } from '../move.ts';
import type { Stage } from '../stage.ts';
import { Lost } from '../walker.ts';
import { walkUpTo, type Try } from './try.ts';

const CONTROLS = 2;

/** How many messages the move draws when it is made twice in turn, if that never varies. */
async function usualCounts(stage: Stage, edge: Edge): Promise<[first: number, second: number]> {
  const counts = new Set<string>();
  for (let run = 0; run < CONTROLS; run++) {
    const walker = await walkUpTo(stage, edge);
    const turns = [
      await walker.do(edge.move, { isOwed: true }),
      await walker.do(edge.move, { isOwed: true }),
    ];
    counts.add(turns.map(({ exchange }) => exchange.replies.length).join());
  }
  const [first = 0, second = 0] = [...counts][0]!.split(',').map(Number);
  if (counts.size > 1 || first === 0 || second === 0) throw new Lost('Its answers cannot be counted.');
  return [first, second];
}

/** The first answer is held on its way, so it was written without the second message and cannot be for both. */
const duringAnswer = (edge: Edge) => ({
  isExclusive: true,
  async run(stage: Stage) {
    const [first] = await usualCounts(stage, edge);
    if (stage.tempo.thinkMs > 0) skip('The bot throttles its users, so it drops a quick message on purpose.');
    await stage.forget();
    const walker = await walkUpTo(stage, edge);
    const { chat, user } = walker;
    stage.charge = {
      drill: 'follow-up',
      after: `a second ${describeMove(edge.move)} while it answered the first`,
      screen: edge.from?.id,
    };
    const timeout = `${Math.ceil(stage.tempo.patienceMs)}ms`;
    const turn = await walker.do(edge.move, {
      isOwed: true,
      steps: (step) => [
        { do: 'fault', kind: 'hold', method: 'send', as: user.key },
        step,
        { do: 'wait until held', timeout },
        step,
        { do: 'wait until confirmed', timeout: '400ms' },
        { do: 'clear faults', kind: 'hold' },
      ],
    });
    const { exchange } = turn;
    await stage.waitOut(() => exchange.replies.length > first);
    await judge(stage, turn, { onError: 'fail' });
    if (!hasEffect(exchange) || exchange.replies.length !== first) return;
    fail(
      `${chat.userName} wrote again while the bot was answering, and that message was dropped: two messages got one answer.`,
      { do: 'expect', as: user.key, atLeast: first + 1 },
    );
  },
});

export const followUp: Try = {
  id: 'follow-up',
  plan({ walk: { unknownText, graph } }) {
    const edge = unknownText?.isSound ? unknownText : graph.sound.find(({ move }) => move.step.do === 'say');
    return edge ? [duringAnswer(edge)] : 'The bot answers no message.';
  },
  passed: () => 'A message that came while it was answering another got its own answer.',
  advice: {
    cause: 'The bot holds a lock for each chat while it answers, and drops what comes meanwhile.',
    cure: 'Queue each chat’s messages instead of dropping them, or tell the user that it is busy.',
  },
};
