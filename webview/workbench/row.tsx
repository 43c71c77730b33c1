import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { IconButton } from '../components/icon.tsx';
import type { Placing } from './workbench.ts';

const HUES = 6;

interface RowProps {
  class?: string;
  emblem: ComponentChildren;
  name: string;
  /** The second line. */
  detail?: ComponentChildren;
  /** What stands after the name. */
  note?: ComponentChildren;
  isCurrent?: boolean;
  onOpen(placing?: Placing): void;
  /** Its buttons. By default, the one that opens it beside the active pane. */
  children?: ComponentChildren;
}

/** A line of the sidebar. */
export function Row({ class: kind = '', emblem, name, detail, note, isCurrent, onOpen, children }: RowProps) {
  return (
    <div class={`row ${kind}`}>
      <button
        class="row-button"
        aria-current={isCurrent || undefined}
        onClick={({ ctrlKey, metaKey }) => onOpen({ isBeside: ctrlKey || metaKey })}
      >
        {emblem}
        <span class="row-text">
          <span class="row-head">
            <bdi class="row-name">{name}</bdi> {note}
          </span>{' '}
          {detail && <span class="row-detail">{detail}</span>}
        </span>
      </button>
      {children ?? (
        <IconButton
          class="quiet on-demand"
          icon="split"
          label={`Open beside: ${name}`}
          onClick={() => onOpen({ isBeside: true })}
        />
      )}
    </div>
  );
}

/** A person's initial, in a colour that their key picks. */
export function Initial({ name, seed }: { name: string; seed: string }) {
  const hue = [...seed].reduce((sum, letter) => sum + letter.codePointAt(0)!, 0) % HUES;
  return <span class={`emblem hue-${hue}`} aria-hidden="true" data-initial={[...name][0]?.toUpperCase()} />;
}

interface ListProps<Item> {
  items: Item[];
  pageSize: number;
  children(item: Item): ComponentChildren;
}

/** A list that starts with one page, and doubles on request, so that thousands of users cost no more than a few. */
export function LongList<Item>({ items, pageSize, children }: ListProps<Item>) {
  const [size, setSize] = useState(pageSize);
  return (
    <>
      {items.slice(0, size).map((item) => children(item))}
      {items.length > size && (
        <button class="row-button more" onClick={() => setSize(2 * size)}>
          {items.length - size} more…
        </button>
      )}
    </>
  );
}
