import prettyMs from 'pretty-ms';
import type { GatewayEvent } from '../../api/events.ts';
import type { Marker } from '../../core/model.ts';
import { showMessage } from './wording.ts';

const KEPT_LINES = 12;

/** The last things that happened, for a failure to show. */
export class Story {
  private readonly lines = new Map<string, string>();

  constructor(private readonly nameOfChat: (threadId: string) => string) {}

  onEvent(event: GatewayEvent): void {
    if (event.type === 'marker') this.add(`marker ${event.marker.id}`, describeMarker(event.marker));
    if (event.type === 'toast' && event.text) this.add(event.pressId, `(notice: ${event.text})`);
    if (event.type === 'call' && (event.call.state !== 'done' || (event.call.status ?? 0) >= 400)) {
      const { id, method, state, status, reason, threadIds } = event.call;
      const outcome = state === 'done' ? `refused with ${status}` : state;
      if (threadIds.length > 0 || state === 'done')
        this.add(`call ${id}`, `(${method} was ${outcome}${reason ? `: ${reason}` : ''})`);
    }
    if (event.type !== 'message' && event.type !== 'message-changed') return;
    const { message } = event;
    const key = `message ${message.id}`;
    if (event.type === 'message-changed' && !this.lines.has(key)) return;
    const who =
      message.role === 'user' ? message.author : `${message.author} to ${this.nameOfChat(message.threadId)}`;
    const notes = [
      message.editedAt && 'edited',
      message.isDeleted && 'deleted',
      !/delivered|read/.test(message.delivery ?? 'read') && message.delivery,
      !/done|running/.test(message.turn ?? 'done') && `turn ${message.turn}`,
    ].filter(Boolean);
    this.add(key, `${who}: ${showMessage(message)}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`);
  }

  add(key: string, line: string | undefined): void {
    if (line) this.lines.set(key, line);
    if (this.lines.size > KEPT_LINES) this.lines.delete(this.lines.keys().next().value!);
  }

  tell(): string[] {
    return [...this.lines.values()];
  }
}

/** A refusal is told by its call. */
function describeMarker(marker: Marker): string | undefined {
  if (marker.kind === 'refused' || marker.kind === 'gateway-restarted') return undefined;
  if (marker.kind === 'time-passed') return `(${prettyMs(marker.durationMs)} passed)`;
  if (marker.kind === 'bot-exited') return `(bot ${marker.reason})`;
  return `(${marker.kind.replace('-', ' ')}${'signal' in marker ? `, ${marker.signal}` : ''})`;
}
