import { useRef } from 'preact/hooks';

/**
 * Gives a capturing click handler that drops the second click of a double click, if that would repeat a control
 * with `data-once`, or hit another control which the first click has moved under the pointer.
 */
export function useDoubleClickGuard(onDropped: () => void): (event: MouseEvent) => void {
  const first = useRef<Element | null>(null);
  return (event) => {
    const control = (event.target as Element).closest('button, a, [role="option"]');
    if (event.detail <= 1) first.current = control;
    else if (first.current && (control !== first.current || control.hasAttribute('data-once'))) {
      event.preventDefault();
      event.stopPropagation();
      // The second press took back the focus that the first click had passed on.
      onDropped();
    }
  };
}
