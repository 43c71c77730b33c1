import { refuse } from '../../core/errors.ts';
import type { Continuity, Inlet } from '../continuity/api.ts';

export function inletOf(continuity: Continuity): Inlet {
  return (
    continuity?.inlet ?? refuse('A connector needs a continuity.', 'Pass it `await createContinuity(…)`.')
  );
}
