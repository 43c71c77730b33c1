import type { Step } from '../../../actions/index.ts';
import type { Place } from '../../../core/acts.ts';
import type { PastFault } from '../../../network/faults/history.ts';
import type { Recording } from './recording.ts';

/** A fault's beginning or end. `threadId` is the chat that it was set for. */
export interface FaultStep {
  place: Place;
  step: Step<'fault' | 'clear faults'>;
  threadId?: string;
}

/** The steps that do again the faults which hit the recorded chats, or the bot while they went on. */
export function faultStepsOf({ faults, thread, others, messages }: Recording): FaultStep[] {
  const ids = [thread, ...others].map(({ id }) => id);
  const [firstId, lastId] = [messages[0]?.id ?? 0, messages.at(-1)?.id ?? 0];
  const ownHits = ({ hits }: PastFault) => ids.reduce((sum, id) => sum + (hits[id] ?? 0), 0);
  // One with a count that was never cleared was used up.
  const endOf = ({ fault, added, cleared }: PastFault) => cleared ?? (fault.count ? added : undefined);
  const hitMeanwhile = (past: PastFault) =>
    '' in past.hits &&
    (past.fault.bot ?? thread.bot) === thread.bot &&
    (past.fault.platform ?? thread.platform) === thread.platform &&
    past.added.afterMessageId < lastId &&
    (endOf(past)?.afterMessageId ?? Infinity) >= firstId;
  const kept = faults.filter((past) => ownHits(past) > 0 || hitMeanwhile(past));

  return kept.flatMap((past): FaultStep[] => {
    const { added, cleared } = past;
    const { bot: _, threadId, platform, kind, count, ...details } = past.fault;
    const step: Step<'fault'> = {
      do: 'fault',
      kind,
      ...details,
      // What it hit in other chats would be left over for this one.
      count: count && ownHits(past) + (past.hits[''] ?? 0),
      platform: platform === thread.platform ? undefined : platform,
      // Whether a poll or a login falls into its time is a matter of chance.
      optional: ownHits(past) === 0 || undefined,
    };
    if (!cleared) return [{ place: added, step, threadId }];
    const isAlone = !kept.some(
      (other) =>
        other.added.timestamp < cleared.timestamp &&
        (endOf(other)?.timestamp ?? Infinity) > cleared.timestamp,
    );
    const held = cleared.held === 'drop' ? 'drop' : undefined;
    return [
      { place: added, step, threadId },
      { place: cleared, step: { do: 'clear faults', held, kind: isAlone ? undefined : kind } },
    ];
  });
}
