import type { TargetedKeyboardEvent } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import type { Output } from '../../gateway/api/operations.ts';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import { countOf } from '../../gateway/core/wording.ts';
import { targetOf } from '../chat-target.ts';
import { ProblemBanner } from '../components/banners.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Icon } from '../components/icon.tsx';
import { MOMENT } from '../dates.ts';
import { excerptOf } from '../excerpt.ts';
import { previewAround } from '../plain-text.ts';
import { titleOfTarget } from '../summaries.ts';
import type { Workbench } from './workbench.ts';

const MAX_HITS = 50;
const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

type Found = Output<'searchMessages'>;

/** Searches every thread as the user types, and opens the chat at the message that they pick. */
export function Search({ bench, onClose }: { bench: Workbench; onClose(): void }) {
  const [typed, setTyped] = useState('');
  const [{ hits = [], hasMore, q, problem }, setFound] = useState<
    Partial<Found> & { q?: string; problem?: Problem }
  >({});
  const [active, setActive] = useState(0);
  const list = useRef<HTMLUListElement>(null);
  const listId = useId();
  const wanted = typed.trim();

  useEffect(() => {
    let isLatest = true;
    const reading = wanted
      ? bench.client('searchMessages', { q: wanted, limit: MAX_HITS })
      : Promise.resolve({});
    void reading
      .catch((error: unknown) => ({ problem: problemOf(error) }))
      .then((found) => {
        if (!isLatest) return;
        setFound({ ...found, q: wanted });
        setActive(0);
      });
    return () => void (isLatest = false);
  }, [wanted]);
  useEffect(() => list.current?.children[active]?.scrollIntoView({ block: 'nearest' }), [active]);

  function open(
    { thread, message }: Found['hits'][number],
    { ctrlKey, metaKey }: KeyboardEvent | MouseEvent,
  ) {
    // Closing hands the focus back, so it comes before the opening that moves it.
    list.current?.closest('dialog')?.close();
    bench.openThread(thread, { messageId: message.id, isBeside: ctrlKey || metaKey });
  }

  function onKeyDown(event: TargetedKeyboardEvent<HTMLInputElement>) {
    const [step, hit] = [STEPS[event.key], hits[active]];
    if (event.isComposing || !hit || (!step && event.key !== 'Enter')) return;
    event.preventDefault();
    if (step) setActive((active + step + hits.length) % hits.length);
    else if (q === wanted) open(hit, event);
  }

  const summary = hasMore
    ? `The newest ${MAX_HITS} messages`
    : hits.length > 0
      ? countOf(hits.length, 'message')
      : 'No message has that.';
  return (
    <Dialog label="Search history" onClose={onClose}>
      <div class="search">
        <label>
          <Icon name="search" />
          <input
            role="combobox"
            aria-label="Words to find"
            aria-expanded={hits.length > 0}
            aria-controls={listId}
            aria-activedescendant={hits[active] && `${listId}-${active}`}
            placeholder='Words from any message, or "a phrase"'
            autocomplete="off"
            dir="auto"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={onKeyDown}
          />
        </label>
        <ul
          ref={list}
          id={listId}
          role="listbox"
          aria-label="Found"
          aria-busy={q !== wanted}
          hidden={hits.length === 0}
        >
          {hits.map((hit, index) => (
            <li
              key={hit.message.id}
              id={`${listId}-${index}`}
              role="option"
              aria-selected={index === active}
              onClick={(event) => open(hit, event)}
            >
              <span>
                <strong>
                  <bdi>{hit.message.author}</bdi>
                </strong>{' '}
                <bdi>{previewAround(excerptOf(hit.message), q ?? '')}</bdi>
              </span>{' '}
              <small>
                <bdi>{titleOfTarget(bench.overview, targetOf(hit.thread))}</bdi> ·{' '}
                {MOMENT.format(hit.message.timestamp)}
              </small>
            </li>
          ))}
        </ul>
        {problem && <ProblemBanner problem={problem} />}
        <p role="status">
          {q && !problem ? summary : 'It looks through every chat and group, newest first.'}
        </p>
      </div>
    </Dialog>
  );
}
