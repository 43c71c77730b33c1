import { statSync } from 'node:fs';
import { describeBytes } from '../../../actions/kill-while-saving.ts';
import type { EmptiedFile } from '../../../bots/redirect/save-kill.ts';
import { hasEffect } from '../../../driver/symptoms.ts';
import { BotExited, Judged, skip } from '../../check/outcome.ts';
import { gistOf } from '../../../driver/stack.ts';
import type { Edge } from '../graph.ts';
import { isGuess, type Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import { halves, type Trial } from '../trial.ts';
import { Walker } from '../walker.ts';
import { asFarAsItGoes, together, type Try } from './try.ts';

const MAX_USERS = 12;
/** From this size on, a save takes long enough for a real kill to fall into it. */
const LARGE_BYTES = 100_000;

const isRunning = ({ driver }: Stage) => driver.monitor.state === 'running';
const endKill = ({ driver }: Stage) => driver.client('endSaveKill', { name: driver.options.bot.name });

/** A new user takes each path, for as long as the bot lives. Then a bot that saves on a timer gets to do so. */
async function walkAll(stage: Stage, edges: Edge[]): Promise<void> {
  stage.charge = { drill: 'actions', after: 'an ordinary message' };
  const walking = together(edges, async ({ path }, seat) => {
    const walker = await Walker.open(stage, seat);
    for (const move of path) if (isRunning(stage)) await walker.do(move);
  });
  await asFarAsItGoes(walking);
  if (!isRunning(stage) || !stage.mayMoveClock) return;
  stage.charge = { drill: 'time', after: '1m more had passed' };
  await stage.perform({ do: 'advance', by: '1m' });
  await stage.rest();
}

/** Starts the bot again, and says how it fares. Gives nothing if it makes the file whole by itself. */
async function comeBack(stage: Stage, { path, size }: EmptiedFile, greeting: Move) {
  let failure = 'It then could not start';
  try {
    await stage.perform({ do: 'start' });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= size) return undefined;
    failure = 'It started again, and exited at the first message';
    const { exchange, wave } = await (await Walker.open(stage)).do(greeting, { isOwed: true });
    return hasEffect(exchange)
      ? { sequel: 'It started again, without that data', output: [] }
      : { sequel: 'It started again, and did not answer a new user', output: wave.output };
  } catch (error) {
    if (!(error instanceof BotExited)) throw error;
    return { sequel: failure, output: error.problem.output ?? [] };
  }
}

function killing(edges: Edge[]): Trial {
  return {
    drill: 'torn-save',
    rank: 0,
    isExclusive: true,
    spoils: true,
    parts: () => halves(edges).map(killing),
    async run(stage) {
      const skipping = (reason: string) => {
        stage.charge = { drill: 'torn-save', after: 'an ordinary message' };
        return skip(reason);
      };
      const { obstacle } = await endKill(stage);
      if (obstacle) skipping(obstacle);
      // The first users make the files exist.
      await walkAll(stage, edges);
      if (!(await endKill(stage)).hasStored)
        skipping('The bot wrote no file of data, so it had no save to be killed in.');
      await stage.perform({ do: 'kill while saving' });
      await walkAll(stage, edges);
      await stage.rest();
      const { emptied } = await endKill(stage);

      stage.charge = { drill: 'torn-save', after: 'a kill in the middle of a save' };
      if (!emptied) return isRunning(stage) ? undefined : stage.perform({ do: 'start' });
      const cut = stage.driver.log.bookmark();
      const result = await comeBack(stage, emptied, edges[0]!.path[0]!);
      if (!result) return;
      cut();
      throw new Judged({
        verdict: emptied.size >= LARGE_BYTES ? 'fail' : 'warn',
        reason: `The bot was killed while it saved ${emptied.file}, which had held ${describeBytes(emptied.size)} and was left empty. ${result.sequel}.`,
        expectation: { do: 'expect files whole' },
        fingerprint: `emptied ${gistOf(emptied.file)}`,
        reach: 'everyone',
        output: result.output,
      });
    },
  };
}

export const tornSave: Try = {
  id: 'torn-save',
  plan({ walk: { graph, inputs }, people }) {
    // What a user types, or is shown again later, is likeliest to be stored.
    const likeliest = [...graph.sound.filter(({ recalls }) => recalls), ...inputs, ...graph.tours];
    const offered = graph.sound.filter(({ move }) => !isGuess(move));
    const all = [...new Set([...likeliest, ...offered, ...graph.sound])];
    const ends = all.filter((edge) => !likeliest.some((other) => other.isAfter(edge)));
    const edges = ends.slice(0, Math.min(MAX_USERS, people)).toSorted((a, b) => a.depth - b.depth);
    return edges.length > 0 ? [killing(edges)] : 'No path was found on which the bot could store something.';
  },
  passed: () => 'It saves in a way that a kill cannot empty a file.',
  advice: {
    cause:
      'The bot saves by writing over its file, which is emptied first. A kill, a crash or a full disk then loses all of it.',
    cure: 'Write a temporary file in the same folder and rename it over the old one, or keep the data in SQLite.',
  },
};
