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

/** The sends to the old group that were refused, and that none to the new group made good. */
function lostAmong(calls: Call[], old: Walker, upgraded: Walker): Call[] {
  const sendsTo = ({ chat }: Walker) =>
    calls.filter(({ isSend, threadIds }) => isSend && threadIds.includes(chat.id));
  const refused = sendsTo(old).filter(({ status = 0 }) => status >= 400);
  const [first] = refused;
  return first && sendsTo(upgraded).some(({ id, status = 400 }) => id > first.id && status < 400)
    ? []
    : refused;
}

/** A send to the old group is refused, whichever chat the user is in. */
function requireFollowed(stage: Stage, { wave, exchange }: Turn, old: Walker, upgraded: Walker): void {
  const [lost] = lostAmong([...wave.strayCalls, ...exchange.calls.values()], old, upgraded);
  if (!lost) return;
  throw new Judged({
    verdict: 'fail',
    reason: `After ${stage.charge.after}, a message for the group was lost: ${describeRefusal(lost)}.`,
    expectation: upgraded.oneMore(),
    ...causeOfRefusal(lost),
    output: wave.output,
  });
}

/** One timer that spans the moment of an upgrade is bad luck, but a job that repeats is lost to the group for good. */
async function requireJobsFollowed(stage: Stage, old: Walker, upgraded: Walker): Promise<void> {
  const sends = new Map<number, Call>();
  const unsubscribe = stage.driver.events.subscribe(
    (event) => event.type === 'call' && event.call.isSend && sends.set(event.call.id, event.call),
  );
  const lost = () => lostAmong([...sends.values()], old, upgraded);
  // It grows with each leap in which another send is lost.
  const totals = new Set([0]);
  const repeats = () => totals.add(lost().length).size > 2;
  await leap(stage, () => repeats() || (lost().length === 0 && sends.size > ENOUGH_SENDS), UPGRADED).finally(
    unsubscribe,
  );
  const again = lost().at(-1);
  if (!again || !repeats()) return;
  stage.charge = { drill: 'group', after: UPGRADED };
  throw new Judged({
    verdict: 'warn',
    reason: `After ${UPGRADED}, the bot’s timers kept writing to the old group: ${describeRefusal(again)}.`,
    expectation: upgraded.oneMore(),
    ...causeOfRefusal(again),
  });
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
      const upgraded = await owner.in(owner.chat.name);
      for (const walker of [alone, upgraded]) {
        // Commands in the new group would have it store the new id too, which hides the loss.
        if (walker === upgraded && stage.mayMoveClock) await requireJobsFollowed(stage, owner, upgraded);
        for (const move of after) {
          stage.charge = { drill: 'group', after: `${UPGRADED}, and then ${describeMove(move)}` };
          const turn = await walker.do(move);
          requireFollowed(stage, turn, owner, upgraded);
          await judge(stage, turn, { onError: 'warn' });
        }
      }
    },
  };
}
