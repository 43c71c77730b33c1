import type { Step } from '../../../actions/index.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import { describeRefusal } from '../../../driver/symptoms.ts';
import type { Call } from '../../../network/traffic/schema.ts';
import { causeOfRefusal } from '../../check/advice.ts';
import { quote } from '../../check/drill.ts';
import { Judged, skip } from '../../check/outcome.ts';
import type { Edge } from '../graph.ts';
import { judge } from '../judge.ts';
import { lackIn } from '../lacks.ts';
import { describeMove } from '../move.ts';
import type { Stage } from '../stage.ts';
import { halves, type Trial } from '../trial.ts';
import { Lost, type Walker } from '../walker.ts';
import { leap, LEAPS } from './leaps.ts';
import { asFarAsItGoes, together, walkThrough, type Try } from './try.ts';

const MAX_MESSAGES_PER_USER = 10;
const MAX_USERS = 12;
const MAX_RETURNING = 4;

const PROMISE =
  /\b(?:I(?:[’']ll| will)|will) remind\b|(?<!\bno )\breminder (?:is |has been |was )?(?:set|saved|scheduled|created|added)|\btimer (?:is )?(?:set|started)|напомню|напоминание (?:установлено|создано|добавлено|сохранено)|te (?:lo )?recordaré/i;

/** A delay or a time of day, and nothing that puts it further ahead. */
const SOON = /\b\d{1,2} ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?)\b|\d ?(сек|мин|час)|\d:\d\d/i;
const LATER = /\d{4}|\d[./]\d|before|day\b|week|month|дн|недел/i;

/** It is not due within the time that passes. */
const FAR = /week|month|year|\b([3-9]|\d\d) days|недел|месяц/i;

const TOO_BUSY = 'The bot’s timers kept it too busy for two days to pass.';
const IN_MEMORY = 'What is planned, or for whom, is kept only in the process’s memory.';
const STORE_JOBS =
  'Store each job with its time and its chat, schedule the stored ones on start, and catch each job’s errors.';

const promiseOn = ({ to, move }: Edge) =>
  to &&
  !to.isQuestion &&
  move.origin !== 'habit' &&
  PROMISE.test(to.text) &&
  !FAR.test(to.text) &&
  !/\/\w+ [<[A-Z]/.test(to.text);

/** A user at the end of a path, who now waits. */
class Waiting {
  readonly oneMore: Step;
  private readonly before: { heard: number; sends: number };

  constructor(
    readonly edge: Edge,
    readonly walker: Walker,
  ) {
    const { heard, sends } = this.exchange;
    this.before = { heard: heard.length, sends: sends.length };
    this.oneMore = walker.oneMore();
  }

  get exchange(): Exchange {
    return this.walker.last.exchange;
  }

  get heard(): number {
    return this.exchange.heard.length - this.before.heard;
  }

  /** A send that did not reach them, if nothing else did. */
  get undelivered(): Call | undefined {
    const sends = this.heard === 0 ? this.exchange.sends.slice(this.before.sends) : [];
    return sends.find(({ reason }) => reason !== undefined);
  }
}

const isStillOwed = ({ edge, heard, undelivered }: Waiting) => promiseOn(edge) && heard === 0 && !undelivered;

async function arrive(stage: Stage, edges: Edge[]): Promise<Waiting[]> {
  const users = await together(
    edges,
    async (edge, seat) => new Waiting(edge, await walkThrough(stage, edge, seat)),
  );
  if (!stage.mayMoveClock) throw new Lost('Its clock cannot move.');
  return users;
}

/** Says whether all of the time has passed. The drill is skipped if not even an hour has. */
async function letTimePass(stage: Stage, users: Waiting[], since = ''): Promise<boolean> {
  const minutes = await leap(stage, () => users.some(({ heard }) => heard > MAX_MESSAGES_PER_USER), since);
  return minutes < 60 ? skip(TOO_BUSY) : minutes === LEAPS.at(-1);
}

function requirePromisesKept(stage: Stage, users: Waiting[], wasRestarted: boolean): void {
  const broken = users.find(isStillOwed);
  if (!broken) return;
  const { edge, walker } = broken;
  const said = [edge.to!.text, ...edge.path.slice(-2).map(({ label }) => label)].join(' ');
  stage.charge.screen = edge.to!.id;
  throw new Judged({
    // A restart that forgets is a trade-off, and the time that was promised may lie further ahead.
    verdict: !wasRestarted && SOON.test(said) && !LATER.test(said) ? 'fail' : 'warn',
    reason: `${walker.chat.userName} was told ${quote(edge.to!.text)}. ${wasRestarted ? 'The bot was restarted, two' : 'Two'} days passed, and nothing came.`,
    expectation: broken.oneMore,
    fingerprint: 'broken promise',
    reach: 'user',
    advice: {
      cause: wasRestarted
        ? IN_MEMORY
        : 'The job is never scheduled, or it throws, or its time is worked out wrongly.',
      cure: STORE_JOBS,
    },
  });
}

async function undisturbed(stage: Stage, edges: Edge[]): Promise<void> {
  const users = await arrive(stage, edges);
  const hasAllPassed = await letTimePass(stage, users);
  const missed = users.find(({ undelivered }) => undelivered);
  if (missed && stage.driver.monitor.faults.some(({ kind }) => kind === 'withhold')) {
    // A bot may send in another way once a status tells it of the loss.
    if (stage.mode === 'proof') stage.driver.newLog();
    await stage.perform({ do: 'clear faults', kind: 'withhold' });
    return undisturbed(stage, [missed.edge]);
  }
  if (missed) {
    const call = missed.undelivered!;
    const lack = lackIn(stage, { wave: stage.wave, exchange: missed.exchange });
    if (lack) throw new Judged({ verdict: 'skipped', reason: lack, isExcused: true });
    stage.charge.screen = missed.edge.to?.id;
    throw new Judged({
      verdict: 'fail',
      reason: `What the bot had for ${missed.exchange.name} later on never arrived: ${describeRefusal(call)}.`,
      expectation: missed.oneMore,
      ...causeOfRefusal(call),
    });
  }
  if (!hasAllPassed && users.some(isStillOwed)) skip(TOO_BUSY);
  requirePromisesKept(stage, users, false);
  // What it kept of a dialogue may have expired.
  for (const { edge, walker } of users.slice(0, MAX_RETURNING)) {
    const [next] = walker.last.view?.controls.filter(({ step }) => step.do === 'press') ?? [];
    if (!next) continue;
    stage.charge = {
      drill: 'time',
      after: `a long pause, and then ${describeMove(next)}`,
      screen: edge.to?.id,
    };
    await asFarAsItGoes(walker.do(next).then((turn) => judge(stage, turn, { onError: 'warn' })));
  }
  return undefined;
}

/** Where the bot takes strangers, each path is taken again after the restart, which shows what it should bring. */
async function afterRestart(stage: Stage, edges: Edge[]): Promise<void> {
  const users = await arrive(stage, edges);
  stage.charge = { drill: 'time', after: 'a restart' };
  await stage.perform({ do: 'restart' });
  const later = stage.testers.isListed ? [] : await arrive(stage, edges);
  if (!(await letTimePass(stage, users, 'a restart'))) return;
  requirePromisesKept(stage, users, true);
  for (const user of users.filter(({ heard, undelivered }) => heard === 0 && !undelivered)) {
    const news = later
      .find(({ edge, heard }) => edge === user.edge && heard > 0)
      ?.exchange.heard.at(-1)?.message;
    if (!news) continue;
    throw new Judged({
      verdict: 'warn',
      reason: `The bot was restarted, and ${user.exchange.name} never heard from it again. A user who took the same path after the restart later got ${quote(news.text)}.`,
      expectation: user.oneMore,
      fingerprint: 'broken promise',
      reach: 'user',
      advice: { cause: IN_MEMORY, cure: STORE_JOBS },
    });
  }
}

/** Each path is taken by three users, of whom the second blocks the bot. The other two should fare alike. */
async function afterBlock(stage: Stage, all: Edge[]): Promise<void> {
  const edges = all.slice(0, MAX_USERS / 2);
  const arrivals = [await arrive(stage, edges), await arrive(stage, edges), await arrive(stage, edges)];
  stage.charge = { drill: 'time', after: 'a user blocked it' };
  await stage.perform(...arrivals[1]!.map(({ walker }) => walker.own({ do: 'block' })));
  await stage.rest();
  // A bot that brings users together treats each of them differently.
  const isApart = (edge: Edge) => arrivals.flat().every((each) => each.edge !== edge || each.heard === 0);
  const [first = [], blockers = [], third = []] = arrivals.map((users) =>
    users.filter(({ edge }) => isApart(edge)).map(({ edge, walker }) => new Waiting(edge, walker)),
  );
  const others = [...first, ...third];
  if (!(await letTimePass(stage, others, 'a user blocked it'))) return;
  const isOwed = (edge: Edge) =>
    blockers.some((each) => each.edge === edge && each.undelivered) &&
    others.some((each) => each.edge === edge && each.heard > 0);
  const left = others.find(({ edge, heard, undelivered }) => heard === 0 && !undelivered && isOwed(edge));
  if (!left) return;
  throw new Judged({
    verdict: 'fail',
    reason: `The bot wrote to a user who had blocked it, and ${left.exchange.name}, who had taken the same path, then got nothing.`,
    expectation: left.oneMore,
    fingerprint: 'stops at a blocked user',
    reach: 'everyone',
    advice: {
      cause: 'One refused send ends the loop over all recipients.',
      cure: 'Catch the error of each send inside the loop, and drop users who have blocked the bot.',
    },
  });
}

const passing = (edges: Edge[], run: (stage: Stage, edges: Edge[]) => Promise<void>): Trial => ({
  drill: 'time',
  rank: 0,
  isExclusive: true,
  spoils: true,
  parts: () => halves(edges).map((part) => passing(part, run)),
  run: (stage) => run(stage, edges),
});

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
      passing(edges, undisturbed),
      ...(people === Infinity ? [passing(edges, afterBlock)] : []),
      ...(people === Infinity || promises.length > 0 ? [passing(edges, afterRestart)] : []),
    ];
  },
  passed: () => 'Time passed, and no timer did harm.',
  advice: {
    cause: 'An error in a timer or a scheduled job is caught nowhere, so it ends the process.',
    cure: 'Catch errors inside each job, and around each send: a user may have blocked the bot by then.',
  },
};
