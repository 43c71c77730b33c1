import type { Message } from '../gateway/core/message.ts';
import type { Marker } from '../gateway/core/model.ts';

/** Messages that one sender writes closer together than this are drawn as a run. */
const RUN_GAP_MS = 5 * 60_000;

export interface BubbleRow {
  kind: 'bubble';
  key: string;
  /** More than one is an album. */
  parts: [Message, ...Message[]];
  startsRun: boolean;
  endsRun: boolean;
}

export type Row =
  | BubbleRow
  | { kind: 'day'; key: string; timestamp: number }
  | { kind: 'service'; key: string; message: Message }
  | { kind: 'markers'; key: string; run: Marker[] };

/** Puts messages and markers in one order, with a separator before each day. */
export function arrangeRows(messages: Message[], markers: Marker[]): Row[] {
  const rows: Row[] = [];
  let placed = 0;
  let day = '';

  function placeMarkersBefore(messageId: number): void {
    for (let marker; (marker = markers[placed]) && marker.afterMessageId < messageId; placed++) {
      const last = rows.at(-1);
      // Refusals make runs of their own, so that none is folded away behind restarts.
      if (last?.kind === 'markers' && isRefusal(last.run[0]) === isRefusal(marker)) last.run.push(marker);
      else rows.push({ kind: 'markers', key: `marker ${marker.id}`, run: [marker] });
    }
  }

  for (const message of messages) {
    const { id, timestamp, albumId, service } = message;
    placeMarkersBefore(id);
    const today = new Date(timestamp).toDateString();
    if (today !== day) rows.push({ kind: 'day', key: `day ${id}`, timestamp });
    day = today;

    const last = rows.at(-1);
    const above = last?.kind === 'bubble' ? last : undefined;
    if (service) rows.push({ kind: 'service', key: String(id), message });
    else if (albumId && above?.parts[0].albumId === albumId) above.parts.push(message);
    else {
      const continues = above !== undefined && isSameRun(above.parts[0], message);
      if (continues) above.endsRun = false;
      rows.push({ kind: 'bubble', key: String(id), parts: [message], startsRun: !continues, endsRun: true });
    }
  }
  placeMarkersBefore(Infinity);
  return rows;
}

const isRefusal = (marker?: Marker) => marker?.kind === 'refused';

const isSameRun = (one: Message, next: Message) =>
  one.role === next.role && one.user === next.user && next.timestamp - one.timestamp < RUN_GAP_MS;
