import { escapePattern } from '../../../core/wording.ts';
import { quote } from '../../check/drill.ts';
import { fail } from '../../check/outcome.ts';
import { expectationOf, goesAsUsual, type Edge, type Graph } from '../graph.ts';
import { describeMove, keyOf } from '../move.ts';
import type { Stage } from '../stage.ts';
import { Lost, type Walker } from '../walker.ts';
import { walkThrough, walkUpTo } from './try.ts';

// Two users choose differently on one screen. If the bot keeps one choice for all, the first goes on with the second's.

const MAX_CROSSINGS = 8;
/** In a crowd, shared state can skew the crossing just as it skewed the exploring. So the likeliest go alone. */
const ALONE = 4;
const CONTROLS = 5;

interface Crossing {
  last: Edge;
  choice: Edge;
  other: Edge;
  /** The last move is offered only after the choice. A status that anyone can ask for may be shared on purpose. */
  isWithin: boolean;
}

async function crossed(stage: Stage, { last, choice, other }: Crossing): Promise<Walker> {
  const [first, second] = [await walkUpTo(stage, choice), await walkUpTo(stage, other, 1)];
  await first.follow([choice.move]);
  const { heard } = first.last.exchange;
  const count = heard.length;
  await second.follow([other.move]);
  if (heard.length > count) throw new Lost('The bot brings its users together.');
  stage.charge = { drill: 'two-users', after: 'two users chose differently', screen: last.from?.id };
  await first.follow(last.path.slice(choice.depth, -1));
  await first.do(last.move, { isOwed: true });
  return first;
}

const crossing = (each: Crossing, index: number) => ({
  family: 'two-users',
  isExclusive: index < ALONE,
  async run(stage: Stage) {
    const { last, choice, other } = each;
    if (stage.mode === 'crowd') {
      if (!goesAsUsual(last, (await crossed(stage, each)).last) || !last.isSteady)
        throw new Lost('It went another way.');
      return;
    }
    const cut = stage.driver.log.bookmark();
    const usual = await walkThrough(stage, last);
    const isUsual = ({ screenKey }: Walker) => screenKey === usual.screenKey;
    if (isUsual(await crossed(stage, each))) return;
    // A vote or a booking changes what all later users get, and a random wording differs by itself.
    for (let run = 0; run < CONTROLS; run++) if (!isUsual(await walkThrough(stage, last))) return;
    cut();
    const walker = await crossed(stage, each);
    if (isUsual(walker)) return;
    const { view, exchange } = walker.last;
    const word = new RegExp(`(?<!\\w)${escapePattern(other.move.label)}(?!\\w)`, 'i');
    const namesOther = ({ last: turn }: Walker) =>
      other.move.label.length > 2 && word.test(turn.view?.text ?? '');
    const isLeak = each.isWithin && !stage.testers.isListed && namesOther(walker) && !namesOther(usual);
    fail(
      `${exchange.name} chose ${quote(choice.move.label)} and another user ${quote(other.move.label)}. Then ${describeMove(last.move)} got ${exchange.name} ${view ? quote(view.text) : 'nothing'}. Alone, it gets ${quote(usual.last.view?.text ?? 'an answer')}.`,
      expectationOf({ turn: usual.last, walker: usual }, exchange.chat.user),
      {
        verdict: isLeak ? 'fail' : 'warn',
        fingerprint: 'isolation',
        reach: 'everyone',
      },
    );
  },
});

/** The ends of dialogues come first, and one for each last move before a second. */
export function crossings({ sound }: Graph) {
  const isChoice = ({ move }: Edge) =>
    move.origin === 'control' || (move.origin === 'words' && /^\d+$/.test(move.label));
  const choices = new Map<Edge | undefined, Edge[]>();
  const leastDepths = new Map<string, number>();
  for (const edge of sound) {
    if (isChoice(edge)) choices.set(edge.parent, [...(choices.get(edge.parent) ?? []), edge]);
    if (!leastDepths.has(keyOf(edge.move))) leastDepths.set(keyOf(edge.move), edge.depth);
  }
  const ends = sound.toReversed().filter(({ to, move }) => to && move.origin !== 'habit');
  const all = ends.flatMap((last): Crossing[] => {
    const key = keyOf(last.move);
    for (const choice of last.parent?.edges.filter(isChoice).toReversed() ?? []) {
      const other = choices
        .get(choice.parent)
        ?.findLast(
          (edge) => edge !== choice && keyOf(edge.move) !== key && edge.to !== choice.parent?.parent?.to,
        );
      if (other) return [{ last, choice, other, isWithin: leastDepths.get(key)! > choice.depth }];
    }
    return [];
  });
  const byMove = new Map(all.toReversed().map((each) => [keyOf(each.last.move), each]));
  const firsts = all.filter((each) => byMove.get(keyOf(each.last.move)) === each);
  const suspects = firsts.filter(({ last }) => !last.isSteady);
  return [...new Set([...suspects, ...firsts, ...all])].slice(0, MAX_CROSSINGS).map(crossing);
}
