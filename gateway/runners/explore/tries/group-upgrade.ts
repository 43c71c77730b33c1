import { describeRefusal } from '../../../driver/symptoms.ts';
import type { Call } from '../../../network/traffic/schema.ts';
import { causeOfRefusal } from '../../check/advice.ts';
import { Judged } from '../../check/outcome.ts';
import { judge } from '../judge.ts';
import { describeMove, type Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import { halves, type Trial } from '../trial.ts';
import type { Turn, Walker } from '../walker.ts';
import { act, openGroup } from './in-group.ts';
import { leap } from './leaps.ts';

const UPGRADED = 'its group became a supergroup';
/** A bot that has sent this many as time passed has shown where its timers write to. */
const ENOUGH_SENDS = 20;

/** The bot's sends since the last `clear`. One to the old group is refused, and is made good by one to the new group. */
class Sends {
  private readonly calls = new Map<number, Call>();
  readonly close: () => void;

  constructor(
    { driver }: Stage,
    private readonly old: Walker,
    readonly upgraded: Walker,
  ) {
    this.close = driver.events.subscribe(
      (event) => event.type === 'call' && event.call.isSend && this.calls.set(event.call.id, event.call),
    );
  }

  get count(): number {
    return this.calls.size;
  }

  get lost(): Call[] {
    const refused = this.to(this.old).filter(({ status = 0 }) => status >= 400);
    const firstId = refused[0]?.id ?? Infinity;
    return this.to(this.upgraded).some(({ id, status = 400 }) => id > firstId && status < 400) ? [] : refused;
  }

  clear(): void {
    this.calls.clear();
  }

  private to({ chat }: Walker): Call[] {
    return [...this.calls.values()].filter(({ threadIds }) => threadIds.includes(chat.id));
  }
}

async function requireFollowed(stage: Stage, { wave }: Turn, sends: Sends): Promise<void> {
  // A timer's send may be refused just as the turn ends, and be sent again a moment later.
  if (sends.lost.length > 0) await stage.waitOut(() => sends.lost.length === 0);
  const [lost] = sends.lost;
  if (!lost) return;
  throw new Judged({
    verdict: 'fail',
    reason: `After ${stage.charge.after}, a message for the group was lost: ${describeRefusal(lost)}.`,
    expectation: sends.upgraded.oneMore(),
    ...causeOfRefusal(lost),
    output: wave.output,
  });
}

/** One timer that spans the moment of an upgrade is bad luck, but a job that repeats is lost to the group for good. */
async function requireJobsFollowed(stage: Stage, sends: Sends): Promise<void> {
  // It grows with each leap in which another send is lost.
  const totals = new Set([0]);
  const repeats = () => totals.add(sends.lost.length).size > 2;
  sends.clear();
  await leap(stage, () => repeats() || (sends.lost.length === 0 && sends.count > ENOUGH_SENDS), UPGRADED);
  const again = sends.lost.at(-1);
  if (!again || !repeats()) return;
  stage.charge = { drill: 'group', after: UPGRADED };
  throw new Judged({
    verdict: 'warn',
    reason: `After ${UPGRADED}, the bot’s timers kept writing to the old group: ${describeRefusal(again)}.`,
    expectation: sends.upgraded.oneMore(),
    ...causeOfRefusal(again),
  });
}

async function tryEach(stage: Stage, walker: Walker, moves: Move[], sends: Sends): Promise<void> {
  for (const move of moves) {
    stage.charge = { drill: 'group', after: `${UPGRADED}, and then ${describeMove(move)}` };
    sends.clear();
    const turn = await walker.do(move);
    await requireFollowed(stage, turn, sends);
    await judge(stage, turn, { onError: 'warn' });
  }
}

/** Commands in the group may have it store the group's id, and commands in private or its timers may have it write there. */
export function upgrade(first: Move[], before: Move[], after: Move[]): Trial {
  return {
    drill: 'group',
    rank: 0,
    isExclusive: true,
    spoils: true,
    parts: () => [
      ...halves(after).map((part) => upgrade(first, before, part)),
      ...halves(before).map((part) => upgrade(first, part, after)),
    ],
    async run(stage) {
      const { owner, alone } = await openGroup(stage, first, { kind: 'group' });
      for (const move of before) await act(stage, owner, move, `${describeMove(move)} in a group`);
      stage.charge = { drill: 'group', after: UPGRADED };
      await owner.do({ origin: 'habit', label: 'an upgrade', step: { do: 'upgrade' } });
      const sends = new Sends(stage, owner, await owner.in(owner.chat.name));
      try {
        await tryEach(stage, alone, after, sends);
        // Commands in the new group come last, since they would have it store the new id too.
        if (stage.mayMoveClock) await requireJobsFollowed(stage, sends);
        await tryEach(stage, sends.upgraded, after, sends);
      } finally {
        sends.close();
      }
    },
  };
}
