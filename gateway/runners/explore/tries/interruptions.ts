import type { Step } from '../../../actions/index.ts';
import type { DrillId } from '../../../config/drill-ids.ts';
import { hasEffect } from '../../../driver/symptoms.ts';
import { quote } from '../../check/drill.ts';
import { identity as identityDrill } from '../../check/drills/identity.ts';
import { memory as memoryDrill } from '../../check/drills/memory.ts';
import { Judged } from '../../check/outcome.ts';
import { expectationOf, goesAsUsual, type Edge } from '../graph.ts';
import { judge } from '../judge.ts';
import { describeMove, isCommand } from '../move.ts';
import type { Stage } from '../stage.ts';
import { halves, type Trial } from '../trial.ts';
import type { Walker } from '../walker.ts';
import { together, walkThrough, walkUpTo, type Context, type Try } from './try.ts';

// Something happens in the middle of a dialogue, and its next step should go as it does undisturbed.

const MAX_EDGES = 24;
const CONTROLS = 2;

interface Interruption {
  drill: DrillId;
  what: string;
  steps(walkers: Walker[]): Step[];
}

function across(interruption: Interruption, edges: Edge[]): Trial {
  const { drill, what } = interruption;
  let culprit: Edge | undefined;
  return {
    drill,
    rank: 0,
    isExclusive: true,
    parts: () => (culprit ? [] : halves(edges)).map((part) => across(interruption, part)),
    async run(stage: Stage) {
      const walks = await together(culprit ? [culprit] : edges, async (edge, seat) => ({
        edge,
        walker: await walkUpTo(stage, edge, seat),
      }));
      stage.charge = { drill, after: `${what} in the middle of a dialogue`, screen: edges[0]!.from?.id };
      await stage.perform(...interruption.steps(walks.map(({ walker }) => walker)));
      const turns = await together(walks, async ({ edge, walker }) => ({
        edge,
        turn: await walker.do(edge.move, { isOwed: true }),
      }));
      const unusual = turns.filter((each) => !goesAsUsual(each.edge, each.turn));
      const isSeen = ({ turn }: (typeof turns)[number]) => Number(hasEffect(turn.exchange));
      for (const { edge, turn } of unusual.toSorted((a, b) => isSeen(a) - isSeen(b))) {
        const cut = stage.driver.log.bookmark();
        const controls = await together(Array<Edge>(CONTROLS).fill(edge), async () =>
          goesAsUsual(edge, (await walkThrough(stage, edge)).last),
        );
        cut();
        if (controls.includes(false)) continue;
        culprit = edge;
        stage.charge.screen = edge.from?.id;
        const { after } = stage.charge;
        // An error is a cause of its own, with a line to point at.
        stage.charge.after = `${after}, and then ${describeMove(edge.move)}`;
        await judge(stage, turn, { onError: 'warn' });
        const got = turn.view ? quote(turn.view.text) : 'nothing';
        throw new Judged({
          verdict: 'warn',
          reason: `After ${after}, ${describeMove(edge.move)} got ${got}. Otherwise it gets ${quote(edge.turn!.view?.text ?? 'an answer')}.`,
          expectation: expectationOf(edge, turn.exchange.chat.user),
          reach: 'user',
        });
      }
    },
  };
}

/** The moves whose answers are likeliest to depend on those before them come first. */
function plan(interruption: Interruption, { walk, people }: Context): Trial[] | string {
  const { graph, inputs, opening } = walk;
  const isWithin = ({ parent, move }: Edge) =>
    parent && (parent !== opening || !isCommand(move)) && move.origin !== 'habit';
  const ways = graph.screens.map(({ way }) => way).filter((way) => way.isSound && isWithin(way));
  const likeliest = [
    ...graph.sound.filter(({ recalls }) => recalls),
    ...inputs.filter(isWithin),
    ...ways.toReversed(),
  ];
  const edges = [...new Set(likeliest)]
    .filter(({ isSteady, move }) => isSteady && move.step.do !== 'pay')
    .slice(0, MAX_EDGES);
  if (edges.length === 0)
    return 'No dialogue was found. Give the bot "memory": { "tell", "ask", "expect" } in threadlab.json.';
  return people === Infinity
    ? [across(interruption, edges)]
    : edges.slice(0, 3).map((edge) => across(interruption, [edge]));
}

export const memory: Try = {
  id: 'memory',
  plan: (context) => plan({ drill: 'memory', what: 'a restart', steps: () => [{ do: 'restart' }] }, context),
  passed: () => 'Its dialogues went on as usual across a restart.',
  advice: memoryDrill.advice,
};

export const identity: Try = {
  id: 'identity',
  plan(context) {
    const { title, capabilities } = context.platform;
    if (!capabilities.secondAddress) return `A ${title} user has one id for good.`;
    const steps = (walkers: Walker[]) => walkers.map((walker) => walker.own({ do: 'addressing', by: 'lid' }));
    const what = `the sender’s address changed to its ${capabilities.secondAddress}`;
    // Whether and when that happens to a user is the platform's choice.
    return plan({ drill: 'identity', what, steps }, context);
  },
  passed: () => 'Its dialogues went on as usual under a user’s other address.',
  advice: identityDrill.advice,
};
