import { EXPORTERS, type Step } from '../../../actions/index.ts';
import type { Message } from '../../../core/message.ts';
import type { Marker, StopSignal } from '../../../core/model.ts';
import { commandIn } from '../../../core/turns/commands.ts';
import { isFromBot } from '../../../driver/chat-log.ts';
import type { Recording } from './recording.ts';
import type { Notes } from './user-steps.ts';

/** An exit this soon after a step is taken to be its doing. */
const CAUSE_MS = 5000;

const stop = (signal: StopSignal) => ({ signal: signal === 'SIGTERM' ? undefined : signal });

/** Turns markers into steps. It must be given them, and the users' messages, in order. */
export class MarkerSteps {
  /** In the record. A scenario always begins with the bot running. */
  isUp: boolean;
  private hasCrashed = false;
  private hasBegun = false;
  private typedResets = 0;
  private lastSaid?: Message;

  constructor(
    private readonly recording: Recording,
    private readonly notes: Notes,
  ) {
    const { markers, messages, bot } = recording;
    const first = markers.find(({ kind }) => kind.startsWith('bot-'));
    const hadAnswered = messages.some(
      (message) => isFromBot(message) && message.id <= (first?.afterMessageId ?? Infinity),
    );
    this.isUp = hadAnswered || (first ? first.kind !== 'bot-started' : !/stopped|failed/.test(bot.state));
  }

  /** What must come before a user's step. Until the first, nothing that happened to the bot matters. */
  beforeUser(message?: Message): Step[] {
    this.lastSaid = message ?? this.lastSaid;
    if (message && commandIn(message) === 'reset') this.typedResets++;
    const steps: Step[] = this.hasBegun || this.isUp ? [] : [{ do: 'stop' }];
    this.hasBegun = true;
    return steps;
  }

  /** `sinceStepMs`: how long ago a user last did something, or the bot started. */
  stepFor(marker: Marker, sinceStepMs: number): Step | undefined {
    const step = this.translate(marker, sinceStepMs);
    return this.hasBegun || 'threadId' in marker ? step : undefined;
  }

  private translate(marker: Marker, sinceStepMs: number): Step | undefined {
    const wasUp = this.isUp;
    const { hasHandler } = this.recording.bot;
    switch (marker.kind) {
      case 'bot-started': {
        const startsItself = this.hasCrashed && hasHandler && (this.lastSaid?.attempts ?? 0) > 1;
        [this.isUp, this.hasCrashed] = [true, false];
        return startsItself ? undefined : { do: 'start' };
      }
      case 'bot-restarted':
        [this.isUp, this.hasCrashed] = [true, false];
        return { do: 'restart', ...stop(marker.signal) };
      case 'bot-stopped':
        this.isUp = false;
        return { do: 'stop', ...stop(marker.signal) };
      case 'gateway-restarted':
        this.isUp = false;
        return wasUp ? { do: 'stop', signal: 'SIGKILL' } : undefined;
      case 'bot-exited':
        this.isUp = false;
        this.hasCrashed = this.hasBegun && sinceStepMs < CAUSE_MS && !marker.reason.includes('killed');
        if (!this.hasCrashed) return { do: 'stop', signal: 'SIGKILL' };
        this.notes.advise('The bot crashed in this chat. Remove "expect exit" once that is fixed.');
        return { do: 'expect exit' };
      case 'reset':
        // The message that told the bot is in the record, and resets the session when it is sent again.
        if (hasHandler ? this.typedResets > 0 && this.typedResets-- : marker.botWasTold) return undefined;
        break;
      case 'cleared':
        return void this.notes.note('The chat was cleared. What came before that is not replayed.');
    }
    return EXPORTERS.map((exporter) => exporter.marker?.(marker)).find(Boolean);
  }
}
