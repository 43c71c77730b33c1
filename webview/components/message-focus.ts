import type { TargetedKeyboardEvent } from 'preact';

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

const rowsOf = (timeline: HTMLElement) => [...timeline.querySelectorAll<HTMLElement>('[data-ids]')];

/** The messages of which some part is on the screen. */
export function rowsInView(timeline: HTMLElement): HTMLElement[] {
  const { top, bottom } = timeline.getBoundingClientRect();
  return rowsOf(timeline).filter((row) => {
    const box = row.getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  });
}

/**
 * The arrows go from message to message, and Enter opens its actions. History loads without end, so Tab
 * must never have to walk through it: it enters at the last message in view, and Shift+Tab leaves at once.
 */
export function moveAmongMessages(event: TargetedKeyboardEvent<HTMLElement>): void {
  const { currentTarget: timeline, key, shiftKey } = event;
  const target = event.target as HTMLElement;
  const step = STEPS[key];
  let next: HTMLElement | null | undefined;
  if (event.altKey || event.ctrlKey || event.metaKey || target.closest('[popover]')) return;

  if (key === 'Escape') next = timeline.closest('.chat')?.querySelector<HTMLElement>('.composer textarea');
  else if (target === timeline) {
    if (step || (key === 'Tab' && !shiftKey)) next = rowsInView(timeline).at(-1);
  } else if (target.dataset.ids) {
    const rows = rowsOf(timeline);
    if (step) next = rows[rows.indexOf(target) + step];
    if (key === 'Tab' && shiftKey) next = timeline;
    if (key === 'Enter') {
      event.preventDefault();
      target.querySelector<HTMLElement>('.menu > button')?.click();
    }
  }
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: 'nearest' });
}
