import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { IconButton, type IconName } from './icon.tsx';

const MARGIN_PX = 4;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** A popover, so that no scrolling box clips it, and Escape or a click elsewhere closes it. */
export function Menu({
  label,
  icon = 'more',
  children,
}: {
  label: string;
  icon?: IconName;
  children: ComponentChildren;
}) {
  const id = useId();
  const popover = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  const items = () => [...(popover.current?.querySelectorAll('button') ?? [])];
  const close = () => popover.current?.hidePopover();

  useLayoutEffect(() => {
    if (!isOpen || !popover.current) return undefined;
    placeBesideButton(popover.current);
    items()[0]?.focus();
    addEventListener('resize', close);
    return () => removeEventListener('resize', close);
  }, [isOpen]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Tab') close();
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const all = items();
    all.at((all.indexOf(event.target as HTMLButtonElement) + step) % all.length)?.focus();
  }

  return (
    <div class="menu">
      <IconButton icon={icon} label={label} aria-haspopup="menu" aria-expanded={isOpen} popovertarget={id} />
      <div
        id={id}
        ref={popover}
        popover="auto"
        role="menu"
        aria-label={label}
        onToggle={(event) => setOpen(event.newState === 'open')}
        onKeyDown={onKeyDown}
      >
        {isOpen && children}
      </div>
    </div>
  );
}

/** With `isChecked`, it is one of a set of choices. */
export function MenuItem({
  label,
  isChecked,
  onPick,
}: {
  label: string;
  isChecked?: boolean;
  onPick(): unknown;
}) {
  return (
    <button
      class="quiet"
      role={isChecked === undefined ? 'menuitem' : 'menuitemradio'}
      aria-checked={isChecked}
      onClick={(event) => {
        // Closing hands the focus back to the menu's button, so it comes before an action that moves it.
        event.currentTarget.closest<HTMLElement>('[popover]')?.hidePopover();
        onPick();
      }}
    >
      {label}
    </button>
  );
}

function placeBesideButton(menu: HTMLElement): void {
  const button = (menu.previousElementSibling as HTMLElement).getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = menu;
  const fitsBelow = button.bottom + height + MARGIN_PX <= innerHeight;
  menu.style.top = `${Math.max(MARGIN_PX, fitsBelow ? button.bottom : button.top - height)}px`;
  menu.style.left = `${Math.max(MARGIN_PX, Math.min(button.left, innerWidth - width - MARGIN_PX))}px`;
}
