import { useEffect, useState } from 'preact/hooks';
import type { StreamEvent } from '../../gateway/api/client.ts';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import type { Host } from '../host.ts';

const READ_GAP_MS = 200;
const RETRY_GAP_MS = 2000;
const OUTDATES_ALL: StreamEvent['type'][] = ['connected', 'resync', 'erased'];

/** An answer that is read again after the events that outdate it, one read at a time, and after a failure. */
export function useLive<Answer>(
  host: Host,
  read: () => Promise<Answer>,
  isOutdatedBy: (event: StreamEvent) => boolean,
  inputs: unknown[] = [],
) {
  const [outcome, setOutcome] = useState<{ answer?: Answer; problem?: Problem }>({});
  useEffect(() => {
    const status = { isStale: false, isReading: false, isWanted: true };
    async function refresh(): Promise<void> {
      status.isStale = true;
      if (status.isReading) return;
      status.isReading = true;
      while (status.isStale && status.isWanted) {
        status.isStale = false;
        const fresh: typeof outcome = await read().then(
          (answer) => ({ answer }),
          (error: unknown) => ({ problem: problemOf(error) }),
        );
        if (status.isWanted) setOutcome(({ answer }) => ({ answer, ...fresh }));
        if (fresh.problem) status.isStale = true;
        await new Promise((resolve) => setTimeout(resolve, fresh.problem ? RETRY_GAP_MS : READ_GAP_MS));
      }
      status.isReading = false;
    }
    const unsubscribe = host.subscribe((event) => {
      if (OUTDATES_ALL.includes(event.type) || isOutdatedBy(event)) void refresh();
    });
    void refresh();
    return () => {
      status.isWanted = false;
      unsubscribe();
    };
  }, inputs);
  return outcome;
}
