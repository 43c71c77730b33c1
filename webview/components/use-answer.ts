import { useEffect, useState } from 'preact/hooks';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';

/** Asks once, when the component appears. */
export function useAnswer<Answer>(ask: () => Promise<Answer>) {
  const [outcome, setOutcome] = useState<{ answer?: Answer; problem?: Problem }>({});
  useEffect(() => {
    ask().then(
      (answer) => setOutcome({ answer }),
      (error: unknown) => setOutcome({ problem: problemOf(error) }),
    );
  }, []);
  return outcome;
}
