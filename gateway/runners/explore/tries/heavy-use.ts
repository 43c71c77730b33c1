import { countOf } from '../../../core/wording.ts';
import { Judged } from '../../check/outcome.ts';
import type { Edge } from '../graph.ts';
import { judge } from '../judge.ts';
import { describeMove, keyOf, MARKER, textOf, type Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import type { Walk } from '../walk.ts';
import { Lost, type Turn } from '../walker.ts';
import { walkThrough, type Try } from './try.ts';

const MAX_PATHS = 3;
/** So many entries of this length outgrow a message on every platform. */
const [ROUNDS, ENTRY_LENGTH] = [48, 99];
const READ_EVERY = 12;
const MAX_MS = 30_000;

/** Where any text will do, each round has its own. */
function inRound(move: Move, round: number): Move {
  if (!move.input?.includes(MARKER)) return move;
  const entry = `${MARKER} number ${round} `
    .padEnd(ENTRY_LENGTH - move.input.length + MARKER.length, 'and so on ')
    .trim();
  return { ...move, step: { do: 'say', text: textOf(move)!.replace(MARKER, entry) } };
}

const sizeOf = ({ view }: Turn) => (view ? view.text.length + view.controls.length + view.unsampled : 0);

/** One user stores more and more, for as long as what they are shown of it grows. */
const regular = (reading: Edge, opening: Edge | undefined) => ({
  isExclusive: true,
  spoils: true,
  async run(stage: Stage) {
    const endsAt = Date.now() + MAX_MS;
    const walker = await walkThrough(stage, reading);
    // The opening may clear what is stored, so it is repeated only for its buttons.
    const [first, second] = reading.edges;
    const loop = reading.edges.slice(first === opening && second?.move.step.do === 'say' ? 1 : 0);
    let size = sizeOf(walker.last);
    for (let round = 2; round <= ROUNDS; round++) {
      if (Date.now() > endsAt) throw new Lost('The bot is too slow for so many rounds.');
      const isRead = round <= 4 || round % READ_EVERY === 0;
      for (const { move, from } of isRead ? loop : loop.slice(0, -1)) {
        const after = `${countOf(round, 'entry', 'entries')} by one user, and ${describeMove(move)}`;
        stage.charge = { drill: 'heavy-use', after, screen: from?.id };
        await judge(stage, await walker.do(inRound(move, round)), { onError: 'warn' }).catch(asWarning);
      }
      if (!isRead) continue;
      if (sizeOf(walker.last) <= size && (round === 2 || !walker.last.view))
        throw new Lost('It shows no list.');
      if (sizeOf(walker.last) <= size) return;
      size = sizeOf(walker.last);
    }
  },
});

/** Only the owner knows whether anyone will store so much. */
function asWarning(error: unknown): never {
  const isFailure = error instanceof Judged && error.outcome.verdict === 'fail';
  throw isFailure ? new Judged({ ...error.outcome, verdict: 'warn', reach: 'user' }) : error;
}

/** The moves that show what was typed earlier, or that go otherwise once something has been. */
function readings({ graph: { sound }, unknownText }: Walk): Edge[] {
  const hasStored = ({ parent }: Edge) =>
    parent?.edges.some((each) => each.move.input !== undefined && each !== unknownText);
  const whenEmpty = (edge: Edge) =>
    sound.find((each) => keyOf(each.move) === keyOf(edge.move) && !hasStored(each));
  const found = sound.filter(
    (edge) =>
      edge.move.input === undefined &&
      hasStored(edge) &&
      (edge.recalls || (whenEmpty(edge) ?? edge).to !== edge.to),
  );
  // What a new user can ask for too is a list, and no dialogue's last word.
  const bestFirst = found.toSorted(
    (a, b) => Number(!whenEmpty(a)) - Number(!whenEmpty(b)) || Number(b.recalls) - Number(a.recalls),
  );
  return bestFirst.filter((edge) => bestFirst.find(({ move }) => keyOf(move) === keyOf(edge.move)) === edge);
}

export const heavyUse: Try = {
  id: 'heavy-use',
  plan({ walk, stage }) {
    if (!stage?.isSealed) return 'The bot may reach real data, which so many entries would fill.';
    const edges = readings(walk).slice(0, MAX_PATHS);
    return edges.length > 0
      ? edges.map((edge) => regular(edge, walk.opening))
      : 'The bot was not seen to list what a user has stored.';
  },
  passed: () => 'What a user had stored could still be shown as it grew.',
  advice: {
    cause: 'The bot shows all that a user has stored in one message.',
    cure: 'Show it in pages, or split the message.',
    topic: 'long-text',
  },
};
