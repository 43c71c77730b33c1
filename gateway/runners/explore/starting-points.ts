import { glob } from 'tinyglobby';
import type { Step } from '../../actions/index.ts';
import { readScenario, SCENARIO_GLOB } from '../scenarios/files.ts';
import { say, type Move } from './move.ts';

const MAX_SCENARIOS = 200;

/** What the first user of a scenario does in private, up to anything else that could change the way. */
function pathOf(steps: Step[]): Move[] {
  const path: Move[] = [];
  const actions = steps.filter((step) => !/^(expect|wait)/.test(step.do));
  for (const step of actions) {
    if ((step.do !== 'say' && step.do !== 'press') || step.in || step.as !== (actions[0] as typeof step).as)
      break;
    if (step.do === 'press')
      path.push({ origin: 'given', label: step.button, step: { do: 'press', button: step.button } });
    else if (step.text === undefined) break;
    else path.push(say('given', step.text));
  }
  return path;
}

/** The paths of the workspace's scenarios, which know the way past what cannot be guessed. */
export async function startingPoints(folder: string, bot: string): Promise<Move[][]> {
  const files = await glob(SCENARIO_GLOB, { cwd: folder, absolute: true, ignore: ['**/node_modules/**'] });
  return files
    .toSorted()
    .slice(0, MAX_SCENARIOS)
    .flatMap((file) => readScenario(file).scenario ?? [])
    .filter((scenario) => typeof scenario.bot !== 'string' || scenario.bot === bot)
    .map(({ steps }) => pathOf(steps));
}
