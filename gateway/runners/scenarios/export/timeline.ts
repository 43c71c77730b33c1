import type { Act } from '../../../core/acts.ts';
import type { Message } from '../../../core/message.ts';
import type { Marker } from '../../../core/model.ts';
import { isFromBot } from '../../../driver/chat-log.ts';
import { faultStepsOf, type FaultStep } from './fault-steps.ts';
import type { Recording } from './recording.ts';

/** `at` is simulated time. */
export type Moment = { at: number } & (
  | { type: 'said'; message: Message }
  | { type: 'act'; act: Act; threadId: string }
  | { type: 'marker'; marker: Marker }
  | ({ type: 'fault' } & FaultStep)
  | Answer
);

/** The record has only the last wording of what a bot has edited: that is `isFinal` when it was written. */
export interface Answer {
  type: 'answer';
  at: number;
  message: Message;
  isFinal: boolean;
}

/** Everything that happened, in order. */
export function timelineOf(recording: Recording): Moment[] {
  const { messages, markers } = recording;
  const placed: [afterMessage: number, afterMarker: number, Moment][] = [];
  const edits: Answer[] = [];
  for (const marker of markers)
    placed.push([marker.afterMessageId, marker.id, { type: 'marker', at: marker.timestamp, marker }]);
  for (const { place, ...rest } of faultStepsOf(recording))
    placed.push([
      place.afterMessageId,
      place.afterMarkerId + 0.5,
      { type: 'fault', at: place.timestamp, place, ...rest },
    ]);
  for (const message of messages) {
    const { id, threadId, timestamp: at, editedAt, acts = [] } = message;
    if (message.isStandIn) continue;
    if (isFromBot(message)) {
      placed.push([id, -1, { type: 'answer', at, message, isFinal: editedAt === undefined }]);
      if (editedAt !== undefined)
        edits.push({ type: 'answer', at: Math.max(at, editedAt), message, isFinal: true });
    } else if (!message.service || message.raw) placed.push([id, -1, { type: 'said', at, message }]);
    for (const act of acts)
      placed.push([
        act.afterMessageId,
        act.afterMarkerId + 0.5,
        { type: 'act', at: act.timestamp, act, threadId },
      ]);
  }

  edits.sort((a, b) => b.at - a.at);
  const moments: Moment[] = [];
  for (const [, , moment] of placed.toSorted((a, b) => a[0] - b[0] || a[1] - b[1] || a[2].at - b[2].at)) {
    while ((edits.at(-1)?.at ?? Infinity) < moment.at) moments.push(edits.pop()!);
    moments.push(moment);
  }
  return [...moments, ...edits.toReversed()];
}
