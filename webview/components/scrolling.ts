import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ChatModel } from '../chat-model.ts';
import { loadMore } from '../paging.ts';
import { rowsInView } from './message-focus.ts';

const NEAR_END_PX = 24;
const LOAD_AHEAD_PX = 400;

/** Follows the end of the chat, unless the reader has scrolled away: then the message that they read stays put. */
class Scroller {
  private isFollowing = true;
  private scrollTop = 0;
  private anchor?: { id: number; top: number };
  private seenId = 0;

  constructor(
    private readonly chat: ChatModel,
    private readonly view: HTMLElement,
  ) {}

  /** Notes where the reader is, if they have moved. A scroll event comes a frame late, so a render asks too. */
  measure(): void {
    const { view } = this;
    if (view.scrollTop === this.scrollTop) return;
    this.isFollowing = !this.chat.state.shown.hasLater && this.fromEnd < NEAR_END_PX;
    this.remember();
  }

  restore(): void {
    const { view, anchor } = this;
    if (this.chat.state.shown.hasLater) this.isFollowing = false;
    const row = anchor && this.rowOf(anchor.id);
    if (this.isFollowing) view.scrollTop = view.scrollHeight;
    else if (row && this.topOf(row) !== anchor.top) view.scrollTop += this.topOf(row) - anchor.top;
    // All may fit on the screen now, though the reader did not scroll.
    if (!this.chat.state.shown.hasLater && this.fromEnd < 1) this.isFollowing = true;
    this.remember();
  }

  /** Without a message, it goes to the end. */
  jumpTo(messageId?: number): void {
    const row = messageId === undefined ? null : this.rowOf(messageId);
    const { view } = this;
    if (row) view.scrollTop += this.topOf(row) - Math.max(0, (view.clientHeight - row.offsetHeight) / 2);
    row?.focus({ preventScroll: true });
    this.isFollowing = !row || this.fromEnd < NEAR_END_PX;
    this.remember();
  }

  /** Tells the chat what follows from the position. */
  report(): void {
    const { chat, view } = this;
    const { shown, isAway, thread } = chat.state;
    if (isAway === this.isFollowing) chat.set({ isAway: !this.isFollowing });
    // A panel that has no size yet is near both ends, whatever it holds.
    if (!thread || view.clientHeight === 0) return;
    if (shown.hasEarlier && view.scrollTop < LOAD_AHEAD_PX) void loadMore(chat, 'earlier');
    else if (shown.hasLater && this.fromEnd < LOAD_AHEAD_PX) void loadMore(chat, 'later');

    const newest = document.hidden ? 0 : lastIdOf(rowsInView(view).at(-1));
    if (newest > this.seenId) chat.host.markSeen?.(thread.id, (this.seenId = newest));
  }

  forgetSeen(): void {
    this.seenId = 0;
  }

  private remember(): void {
    // The first row in view may lose its sender's name, or gain photos, when the page before it arrives.
    const [first, second = first] = this.isFollowing ? [] : rowsInView(this.view);
    this.anchor = second && { id: lastIdOf(second), top: this.topOf(second) };
    this.scrollTop = this.view.scrollTop;
  }

  private get fromEnd(): number {
    return this.view.scrollHeight - this.view.clientHeight - this.view.scrollTop;
  }

  private rowOf(messageId: number): HTMLElement | null {
    return this.view.querySelector(`[data-ids~="${messageId}"]`);
  }

  private topOf(row: HTMLElement): number {
    return row.getBoundingClientRect().top - this.view.getBoundingClientRect().top;
  }
}

const lastIdOf = (row?: HTMLElement) => Number(row?.dataset.ids?.split(' ').at(-1) ?? 0);

export function useScrolling(chat: ChatModel) {
  const ref = useRef<HTMLDivElement>(null);
  const scroller = useRef<Scroller | undefined>(undefined);
  const { thread, jump } = chat.state;

  function settle(): void {
    scroller.current?.measure();
    scroller.current?.restore();
    scroller.current?.report();
  }

  // The page still has its old rows here.
  scroller.current?.measure();

  useLayoutEffect(() => {
    const view = ref.current;
    if (!view) return undefined;
    scroller.current = new Scroller(chat, view);
    // The rows also change size by themselves, as when a picture turns out to be broken.
    const observer = new ResizeObserver(settle);
    for (const box of [view, ...view.children]) observer.observe(box);
    document.addEventListener('visibilitychange', settle);
    return () => {
      observer.disconnect();
      document.removeEventListener('visibilitychange', settle);
    };
  }, [chat]);
  useLayoutEffect(() => scroller.current?.forgetSeen(), [thread?.id]);
  useLayoutEffect(() => scroller.current?.jumpTo(jump?.messageId), [thread?.id, jump]);
  useLayoutEffect(() => {
    scroller.current?.restore();
    scroller.current?.report();
  });
  return {
    ref,
    onScroll() {
      scroller.current?.measure();
      scroller.current?.report();
    },
  };
}
