import type { HistoryPage } from '../gateway/core/history.ts';
import type { Message } from '../gateway/core/message.ts';
import type { Marker } from '../gateway/core/model.ts';

export const PAGE_SIZE = 60;
/** The most that the gateway gives at once. */
export const MAX_PAGE_SIZE = 1000;
/** Several screens of even the shortest messages, so that what is let go is far out of sight. */
export const MAX_SHOWN = 300;

/** An unbroken stretch of a thread. It slides as the user scrolls, so a long thread costs no more than a short one. */
export interface MessageWindow {
  messages: Message[];
  markers: Marker[];
  hasEarlier: boolean;
  hasLater: boolean;
}

/** Whether a message takes room on the screen. One in another topic does not. */
export type IsDrawn = (message: Message) => boolean;

export const windowOf = ({ messages, markers, hasMore }: HistoryPage, hasLater = false): MessageWindow => ({
  messages,
  markers,
  hasEarlier: hasMore,
  hasLater,
});

export function withEarlier(shown: MessageWindow, page: HistoryPage, isDrawn: IsDrawn): MessageWindow {
  return dropLatest(join(windowOf(page), shown), isDrawn);
}

export function withLater(shown: MessageWindow, page: HistoryPage, isDrawn: IsDrawn): MessageWindow {
  return dropEarliest(join(shown, windowOf(page, page.hasMore)), isDrawn);
}

/** A reader who has scrolled away keeps their place, so a full window then lets the new message go. */
export function withMessage(
  shown: MessageWindow,
  message: Message,
  isAway: boolean,
  isDrawn: IsDrawn,
): MessageWindow {
  if (shown.hasLater || message.id <= (shown.messages.at(-1)?.id ?? 0)) return shown;
  const grown = { ...shown, messages: [...shown.messages, message] };
  return isAway ? dropLatest(grown, isDrawn) : dropEarliest(grown, isDrawn);
}

export function withMarker(shown: MessageWindow, marker: Marker): MessageWindow {
  const isNew = marker.id > (shown.markers.at(-1)?.id ?? 0);
  return isNew && !shown.hasLater ? { ...shown, markers: [...shown.markers, marker] } : shown;
}

function join(earlier: MessageWindow, later: MessageWindow): MessageWindow {
  const firstMarkerId = later.markers[0]?.id ?? Infinity;
  return {
    messages: [...earlier.messages, ...later.messages],
    markers: [...earlier.markers.filter(({ id }) => id < firstMarkerId), ...later.markers],
    hasEarlier: earlier.hasEarlier,
    hasLater: later.hasLater,
  };
}

// A marker stays or goes with the message before it, as it does in the gateway's pages.

function dropEarliest(shown: MessageWindow, isDrawn: IsDrawn): MessageWindow {
  const drawn = shown.messages.filter(isDrawn);
  const firstKept = drawn.length > MAX_SHOWN && drawn.at(-MAX_SHOWN);
  return firstKept ? { ...slice(shown, (id) => id >= firstKept.id), hasEarlier: true } : shown;
}

function dropLatest(shown: MessageWindow, isDrawn: IsDrawn): MessageWindow {
  const firstDropped = shown.messages.filter(isDrawn)[MAX_SHOWN];
  return firstDropped ? { ...slice(shown, (id) => id < firstDropped.id), hasLater: true } : shown;
}

const slice = (shown: MessageWindow, isKept: (messageId: number) => boolean): MessageWindow => ({
  ...shown,
  messages: shown.messages.filter(({ id }) => isKept(id)),
  markers: shown.markers.filter(({ afterMessageId }) => isKept(afterMessageId)),
});
