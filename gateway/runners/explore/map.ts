import type { Step } from '../../actions/index.ts';
import { Profile } from '../../config/schema.ts';
import { maskForLog } from '../../core/secrets.ts';
import { scenarioOf, type BotReference, type Scene } from '../check/finding.ts';
import type { BotMap, Link } from '../check/report.ts';
import { MARKERS } from '../check/testers.ts';
import { renderScenario } from '../scenarios/render.ts';
import { expectationOf, type Edge, type Graph } from './graph.ts';
import { isGuess } from './move.ts';

// What was explored, in the forms that outlive a check: a map, and scenarios.

/** The steps as the edge's own user performed them, for anyone. */
const stepsTo = ({ walker, depth }: Edge): Step[] =>
  walker!.turns.slice(0, depth).map(({ step }) => ({ ...step, as: undefined }) as Step);

function linksOf(edges: Edge[]): Link[] {
  const links = edges.map(({ move, to }) => ({ action: move.label, to: to?.id }));
  return [...new Map(links.map((link) => [JSON.stringify(link), link])).values()];
}

export function mapOf({ screens, edges: all }: Graph): Pick<BotMap, 'entries' | 'screens'> {
  // What people try on any bot is no part of this one, unless it leads somewhere new.
  const edges = all.filter(
    (edge) => edge.hasFailed || (edge.turn && (!isGuess(edge.move) || edge.to?.way === edge)),
  );
  return {
    entries: linksOf(edges.filter(({ parent }) => !parent)),
    screens: screens.map((screen) => {
      const links = linksOf(edges.filter(({ from }) => from === screen));
      const offered = [...screen.moves.values()]
        .filter(({ origin }) => origin !== 'answer')
        .map(({ label }) => label);
      return {
        id: screen.id,
        text: screen.text.replace(MARKERS, ''),
        actions: [...new Set([...offered, ...links.map(({ action }) => action)])],
        links,
        steps: stepsTo(screen.way),
      };
    }),
  };
}

/** A scenario for each path that went well. An answer that varies is only required to come. */
export function suiteOf(
  graph: Graph,
  scene: Scene,
  bot: BotReference,
): { title: string; scenario: string }[] {
  return graph.tours.map((tour) => {
    const { key, name, ...profile } = tour.walker!.user;
    const steps = tour.edges.flatMap((edge, index): Step[] => [
      { ...stepsTo(tour)[index]!, ...(scene.testers.isListed && { as: key }) } as Step,
      edge.isSteady && edge.replays > 0 ? expectationOf(edge) : { do: 'expect no', symptom: 'dead-end' },
    ]);
    const title = maskForLog(tour.path.map(({ label }) => label).join(' › '));
    const users = scene.testers.isListed ? undefined : [{ key: 'tester', name, ...Profile.parse(profile) }];
    const scenario = { ...scenarioOf(scene, title, bot, []), users, steps };
    return {
      title,
      scenario: renderScenario(scenario, 'A path that threadlab check explored, and what the bot answered.'),
    };
  });
}
