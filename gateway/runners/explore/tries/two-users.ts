import { countOf } from '../../../core/wording.ts';
import { isFromBot } from '../../../driver/chat-log.ts';
import { shownIn } from '../../../driver/symptoms.ts';
import { quote } from '../../check/drill.ts';
import { fail } from '../../check/outcome.ts';
import { MARKERS } from '../../check/testers.ts';
import { expectationOf, type Edge } from '../graph.ts';
import { describeMove } from '../move.ts';
import type { Stage } from '../stage.ts';
import { Lost, Walker } from '../walker.ts';
import { crossings } from './crossing.ts';
import { walkThrough, walkUpTo, type Try } from './try.ts';

/** A list that is meant for all to see. */
const PUBLIC = /leaderboard|ranking|\btop\b|high ?scores?|рейтинг|топ\b/i;
/** A bot that says so may be meant to pass words on. */
const SHARING = /partner|stranger|anonym|review|publish|posted|guest ?book|собеседник|аноним|отзыв|объявлен/i;
const CONTROLS = 6;
const LEAK = { fingerprint: 'isolation', reach: 'everyone' } as const;

function requireUnseen(writer: Walker, reader: Walker): void {
  const shows = ({ text }: { text: string }) =>
    text.toLowerCase().includes(writer.marker.toLowerCase()) && !PUBLIC.test(text);
  const leak = [...reader.chat.log.messages.values()].filter(isFromBot).find(shows);
  if (!leak) return;
  const isSharing = [writer, reader].some(({ turns }) =>
    turns.some(({ view }) => SHARING.test(view?.text ?? '')),
  );
  fail(
    `What ${writer.chat.userName} wrote in private was shown to ${reader.chat.userName}: ${quote(leak.text, 100)}.`,
    { do: 'expect', as: reader.user.key, not: `/${writer.marker}/i`, early: true, optional: true },
    { ...LEAK, verdict: isSharing ? 'warn' : 'fail' },
  );
}

/** State that all share may be overwritten by a third user, which hides what two do to each other. */
function seesStranger({ last, marker }: Walker): boolean {
  const text = last.view?.text ?? '';
  return (
    !PUBLIC.test(text) &&
    (text.match(MARKERS) ?? []).some((each) => each.trim().toLowerCase() !== marker.toLowerCase())
  );
}

/** Makes a move, and gives those of the others who were sent the same as its answer. */
async function overheard(actor: Walker, edge: Edge, others: Walker[]): Promise<Walker[]> {
  const before = others.map(({ turns }) => turns.at(-1)?.exchange.heard.length ?? 0);
  const { exchange } = await actor.do(edge.move);
  const answer = new Set(exchange.heard.map(({ wording }) => wording));
  return others.filter(({ turns }, index) =>
    turns
      .at(-1)
      ?.exchange.heard.slice(before[index])
      .some(({ wording, isNew }) => isNew && answer.has(wording)),
  );
}

/** A game may tell one partner, and a ticker tells all at its own time. Neither does this. */
async function requireNoBroadcast(stage: Stage, edge: Edge): Promise<void> {
  await stage.forget();
  const others = [await walkUpTo(stage, edge, 1), await walkUpTo(stage, edge, 2)];
  const actor = await walkUpTo(stage, edge);
  const counts = () => others.map(({ last }) => last.exchange.heard.length).join();
  const [before, atMost] = [counts(), shownIn(others[0]!.last.exchange).length];
  await stage.pause(2 * stage.tempo.lullMs, () => counts() !== before);
  if (counts() !== before || (await overheard(actor, edge, others)).length < others.length) return;
  fail(
    `After ${describeMove(edge.move)} by ${actor.chat.userName}, its answer also went to two other users, who had done nothing.`,
    { do: 'expect', as: others[0]!.user.key, atMost },
    {
      ...LEAK,
      fingerprint: 'answers others',
      advice: {
        cause:
          'A handler for all chats is added inside another handler, so each user’s visit leaves one more that answers them.',
        cure: 'Add each handler once, at start, and take the chat from the update in hand.',
        topic: 'shared-state',
      },
    },
  );
}

/** A sold-out item or a random wording also makes two walks differ, but then walks that are made alone differ too. */
async function requireUndisturbed(stage: Stage, edge: Edge, pair: readonly Walker[]): Promise<void> {
  if (stage.mode === 'crowd') throw new Lost('It went another way.');
  const cut = stage.driver.log.bookmark();
  let usual: Walker | undefined;
  for (let run = 0; run < CONTROLS; run++) {
    const alone = await walkThrough(stage, edge);
    if (alone.screenKey !== (usual ??= alone).screenKey) return;
  }
  // The first of the pair may only have got the last of something.
  const again = [await Walker.open(stage, 0), await Walker.open(stage, 1)];
  for (const move of edge.path) for (const walker of again) await walker.do(move);
  if (again[0]!.screenKey === again[1]!.screenKey) return;
  cut();
  const { view, exchange } = pair.find(({ screenKey }) => screenKey !== usual!.screenKey)!.last;
  fail(
    `With another user in the same dialogue, ${describeMove(edge.move)} got ${exchange.name} ${view ? quote(view.text) : 'nothing'}. Alone, it gets ${quote(usual!.last.view?.text ?? 'an answer')}.`,
    expectationOf({ turn: usual!.last, walker: usual }, exchange.chat.user),
    LEAK,
  );
}

/** Two users make the same moves, taking turns. */
const inTurn = (tour: Edge) => ({
  family: 'two-users',
  // A crowd would keep setting a step that all share, and so hide that these two clear it.
  isExclusive: tour.move.input !== undefined && tour.from?.isQuestion,
  async run(stage: Stage) {
    const pair = [await Walker.open(stage, 0), await Walker.open(stage, 1)] as const;
    for (const edge of tour.edges) {
      stage.charge = {
        drill: 'two-users',
        after: `${describeMove(edge.move)}, with two users on one screen`,
        screen: edge.from?.id,
      };
      for (const [actor, other] of [pair, pair.toReversed()] as [Walker, Walker][]) {
        const isOverheard = (await overheard(actor, edge, [other])).length > 0;
        requireUnseen(other, actor);
        requireUnseen(actor, other);
        if (stage.mode === 'crowd' && seesStranger(actor)) throw new Lost('The crowd has disturbed it.');
        if (isOverheard && edge.parent) return requireNoBroadcast(stage, edge);
      }
      if (pair[0].screenKey !== pair[1].screenKey) await requireUndisturbed(stage, edge, pair);
    }
    return undefined;
  },
});

/** One user follows the path on which something was typed, and then another the path on which it showed. */
export const oneAfterOther = (typed: Edge, shown: Edge) => ({
  family: 'two-users',
  async run(stage: Stage) {
    const [writer, reader] = [await Walker.open(stage, 0), await Walker.open(stage, 1)];
    await writer.follow(typed.parent?.path ?? []);
    await writer.do(typed.move);
    stage.charge = { drill: 'two-users', after: 'two users in turn', screen: shown.from?.id };
    await reader.follow(shown.path);
    requireUnseen(writer, reader);
  },
});

export const twoUsers: Try = {
  id: 'two-users',
  plan({ walk: { graph, opening }, people }) {
    if (people < 3) return `It needs 3 users, and the bot answers only ${people}.`;
    // What one has stored, the other asks for without having stored anything.
    const asked = graph.sound.flatMap((recall) => {
      const bare =
        recall.recalls &&
        graph.sound.find(({ parent, move }) => parent === opening && move.label === recall.move.label);
      return bare ? [oneAfterOther(recall.parent!, bare)] : [];
    });
    // State that all users share can have misled the exploring itself, so each question is answered whatever came of it.
    const answers = graph.screens.flatMap((screen) =>
      screen.isQuestion
        ? (graph.tried.find(
            ({ from, move, parent, hasFailed }) =>
              from === screen && move.input && parent!.isSound && !hasFailed,
          ) ?? [])
        : [],
    );
    const tours = new Set([
      ...graph.sound.filter(({ recalls }) => recalls),
      ...answers,
      ...graph.tours.toSorted((a, b) => b.depth - a.depth),
    ]);
    const inTurns = Array.from(tours, inTurn);
    return [...asked, ...inTurns.slice(0, 4), ...crossings(graph), ...inTurns.slice(4)];
  },
  passed: (count) => `Two users did not disturb each other on ${countOf(count, 'path')}.`,
  advice: {
    cause: 'A dialogue’s step or its answers are kept in a variable that all chats share.',
    cure: 'Key all state by chat id, and reply to the chat of the update in hand.',
    topic: 'shared-state',
  },
};
