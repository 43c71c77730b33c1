import type { Step } from '../../../actions/index.ts';
import { countOf } from '../../../core/wording.ts';
import { HOLD_DELIVERIES, quote } from '../../check/drill.ts';
import type { Edge } from '../graph.ts';
import { judge } from '../judge.ts';
import type { Stage } from '../stage.ts';
import { asFarAsItGoes, walkThrough, walkUpTo, type Try } from './try.ts';

/** Both presses leave the phone before the bot can take the button away. */
const twice = (edge: Edge) => ({
  family: 'double tap',
  async run(stage: Stage) {
    const walker = await walkUpTo(stage, edge);
    stage.charge = {
      drill: 'double-tap',
      after: `a double tap on ${quote(edge.move.label)}`,
      screen: edge.from?.id,
    };
    const steps = (press: Step): Step[] => [
      { do: 'fault', ...HOLD_DELIVERIES },
      press,
      walker.again(press),
      { do: 'clear faults', kind: 'hold' },
    ];
    await judge(stage, await walker.do(edge.move, { steps }), { onError: 'warn', mayRepeat: true });
  },
});

/** At the end of a path, the user scrolls up and presses each of its buttons again. */
const later = (tour: Edge) => ({
  family: 'old button',
  async run(stage: Stage) {
    const walker = await walkThrough(stage, tour);
    for (const { move, from } of tour.edges.filter(isPress).toReversed()) {
      stage.charge = {
        drill: 'double-tap',
        after: `a press of the old button ${quote(move.label)}`,
        screen: from?.id,
      };
      await asFarAsItGoes(walker.do(move).then((turn) => judge(stage, turn, { onError: 'warn' })));
    }
  },
});

const isPress = ({ move }: Edge) => move.step.do === 'press';

export const doubleTap: Try = {
  id: 'double-tap',
  plan({ walk: { graph } }) {
    const presses = new Map(
      graph.sound
        .filter(isPress)
        .toReversed()
        .map((edge) => [JSON.stringify(edge.move.step), edge]),
    );
    // The last button of a dialogue is the one that clears its state.
    const deepestFirst = [...presses.values()].toSorted((a, b) => b.depth - a.depth);
    const old = graph.tours.filter(({ edges }) => edges.some(isPress)).map(later);
    const trials = [...old.slice(0, 4), ...deepestFirst.map(twice), ...old.slice(4)];
    return trials.length > 0 ? trials : 'No button was found.';
  },
  passed: (count) =>
    `It coped with ${countOf(count, 'double tap or old button', 'double taps and old buttons')}.`,
  advice: {
    cause: 'The button’s handler assumes a state that the first press, or a later step, has cleared.',
    cure: 'Check the state before using it, and answer a press that comes too late with a short notice.',
  },
};
