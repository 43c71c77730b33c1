import type { GatewayEvent } from '../../api/events.ts';
import type { Emitter } from '../../core/events.ts';
import type { Step } from '../scenarios/steps.ts';
import type { Chat } from './exchange.ts';

/** A bot that polls in a tight loop must not fill the memory. */
const MAX_ENTRIES = 5000;

export type Entry = { at: number } & ({ event: GatewayEvent } | { note: string });

/** What was done and what happened since a scene began: the makings of a finding. */
export class Scene {
  readonly startedAt = Date.now();
  readonly steps: Step[] = [];
  readonly entries: Entry[] = [];
  readonly output: string[] = [];
  readonly chats: Chat[] = [];
  readonly close: () => void;

  constructor(events: Emitter<GatewayEvent>) {
    this.close = events.subscribe((event) => {
      if (event.type === 'output' && this.output.push(event.line) > MAX_ENTRIES) this.output.shift();
      if (!['message', 'call', 'bot'].includes(event.type) || this.entries.length >= MAX_ENTRIES) return;
      // As it was said, whatever edits follow.
      const frozen = event.type === 'message' ? { ...event, message: { ...event.message } } : event;
      this.entries.push({ at: Date.now(), event: frozen });
    });
  }

  note(note: string): void {
    this.entries.push({ at: Date.now(), note });
  }

  /** Two expectations in a row about one chat are one, so that both look at the same messages. */
  add(step: Step): void {
    const last = this.steps.at(-1);
    if (step.do === 'expect' && last?.do === 'expect' && last.as === step.as) Object.assign(last, step);
    else this.steps.push(step);
  }
}
