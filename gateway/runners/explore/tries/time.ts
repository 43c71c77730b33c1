import type { Step } from '../../../actions/index.ts';
import { quote } from '../../check/drill.ts';
import { Judged } from '../../check/outcome.ts';
import type { Edge } from '../graph.ts';
import type { Stage } from '../stage.ts';
import { halves, type Trial } from '../trial.ts';
import { Lost, Walker } from '../walker.ts';
import { together, type Try } from './try.ts';

/** Each is taken only if the one before was quick, and drew few messages. */
const LEAPS = ['1m', '10m', '1h', '24h', '24h'];
const MAX_LEAP_MS = 1500;
const MAX_MESSAGES_PER_USER = 10;
const MAX_USERS = 12;

const PROMISE =
  /\b(?:I(?:[’']ll| will)|will) remind\b|(?<!\bno )\breminder (?:is |has been |was )?(?:set|saved|scheduled|created|added)|\btimer (?:is )?(?:set|started)|напомню|напоминание (?:установлено|создано|добавлено|сохранено)|te (?:lo )?recordaré/i;

/** A delay or a time of day, and nothing that puts it further ahead. */
const SOON = /\b\d{1,2} ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?)\b|\d ?(сек|мин|час)|\d:\d\d/i;
const LATER = /\d{4}|\d[./]\d|before|day\b|week|month|дн|недел/i;

type Mishap = 'none' | 'restart' | 'block';
const AFTER = { none: 'passed', restart: 'passed since a restart', block: 'passed since a user blocked it' };

const promiseOn = ({ to, move }: Edge) =>
  to && !to.isQuestion && move.origin !== 'habit' && PROMISE.test(to.text) && !/\/\w+ [<[A-Z]/.test(to.text);

/** Says whether all of the time has passed. */
async function letTimePass(stage: Stage, walkers: Walker[], mishap: Mishap): Promise<boolean> {
  const heard = () => Math.max(...walkers.map(({ last }) => last.exchange.heard.length));
  const before = heard();
  for (const by of LEAPS) {
    const startedAt = Date.now();
    stage.charge = { drill: 'time', after: `${by} more had ${AFTER[mishap]}` };
    const notes = stage.driver.clockNotes.size;
    await stage.perform({ do: 'advance', by });
    await stage.rest();
    const isBusy = Date.now() - startedAt > MAX_LEAP_MS || heard() - before > MAX_MESSAGES_PER_USER;
    if (isBusy || stage.driver.clockNotes.size > notes) return by === LEAPS.at(-1) && !isBusy;
  }
  return true;
}

function passing(edges: Edge[], mishap: Mishap): Trial {
  return {
    drill: 'time',
    rank: 0,
    isExclusive: true,
    spoils: true,
    parts: () => halves(edges).map((part) => passing(part, mishap)),
    async run(stage) {
      const walks = await together(edges, async (edge, seat) => {
        const walker = await Walker.open(stage, seat);
        await walker.follow(edge.path);
        return {
          edge,
          walker,
          count: walker.last.exchange.replies.length,
          heard: walker.last.exchange.heard.length,
        };
      });
      if (!stage.mayMoveClock) throw new Lost('Its clock cannot move.');
      const walkers = walks.map(({ walker }) => walker);
      const steps: Record<Mishap, Step[]> = {
        none: [],
        restart: [{ do: 'restart' }],
        block: walkers.map((walker) => walker.own({ do: 'block' })),
      };
      stage.charge = { drill: 'time', after: mishap === 'block' ? 'a user blocked it' : 'a restart' };
      await stage.perform(...steps[mishap]);
      if (!(await letTimePass(stage, walkers, mishap)) || mishap === 'block') return;

      const broken = walks.find(
        ({ edge, walker, heard }) => promiseOn(edge) && walker.last.exchange.heard.length === heard,
      );
      if (!broken) return;
      const { edge, walker } = broken;
      const said = [edge.to!.text, ...edge.path.slice(-2).map(({ label }) => label)].join(' ');
      const isSoon = SOON.test(said) && !LATER.test(said);
      stage.charge.screen = edge.to!.id;
      throw new Judged({
        // A restart that forgets is a trade-off, and the time that was promised may lie further ahead.
        verdict: mishap === 'none' && isSoon ? 'fail' : 'warn',
        reason: `${walker.chat.userName} was told ${quote(edge.to!.text)}. ${mishap === 'restart' ? 'The bot was restarted, two' : 'Two'} days passed, and nothing came.`,
        expectation: { do: 'expect', as: walker.user.key, atLeast: broken.count + 1, early: true },
        fingerprint: 'broken promise',
        reach: 'user',
        advice: {
          cause:
            mishap === 'restart'
              ? 'What is planned is kept only in a timer, in the process’s memory.'
              : 'The job is never scheduled, or it throws, or its time is worked out wrongly.',
          cure: 'Store each job with its time, schedule the stored ones on start, and catch each job’s errors.',
        },
      });
    },
  };
}

export const time: Try = {
  id: 'time',
  plan({ walk: { graph }, stage, people }) {
    if (!stage?.isSealed)
      return 'The bot may reach real data, on which time passing would run its clean-up jobs.';
    if (!stage.hasMovableClock) return 'The bot’s clock cannot be moved.';
    const promises = graph.screens.map(({ way }) => way).filter((way) => way.isSound && promiseOn(way));
    const deepestFirst = graph.tours.toSorted((a, b) => b.depth - a.depth);
    const edges = [...new Set([...promises, ...deepestFirst])].slice(0, Math.min(MAX_USERS, people));
    return [
      passing(edges, 'none'),
      ...(people === Infinity ? [passing(edges, 'block')] : []),
      ...(promises.length > 0 ? [passing(promises.slice(0, people), 'restart')] : []),
    ];
  },
  passed: () => 'Time passed, and no timer did harm.',
  advice: {
    cause: 'An error in a timer or a scheduled job is caught nowhere, so it ends the process.',
    cure: 'Catch errors inside each job, and around each send: a user may have blocked the bot by then.',
  },
};
