import { useLayoutEffect, useReducer } from 'preact/hooks';
import type { Emitter } from '../../gateway/core/events.ts';

/** Draws the component again after each change of a model. */
export function useChanges({ changes }: { changes: Emitter<void> }): void {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => changes.subscribe(() => redraw()), [changes]);
}
