import prettyMs from 'pretty-ms';
import type { DeliveryState } from './message.ts';
import type { Marker } from './model.ts';
import { describeFailure } from './paying.ts';

// The words that the chat and the check's report share.

export const DELIVERY_NAMES: Record<DeliveryState, string> = {
  queued: 'Not delivered yet',
  delivered: 'Delivered',
  read: 'Read',
  withheld: 'Not shown to the bot',
  dropped: 'Dropped by the bot, unread',
  expired: 'Expired, never delivered',
};

/** What follows the name of the call's method. */
export const fateOf = ({ isLost }: Extract<Marker, { kind: 'refused' }>) =>
  isLost ? 'never arrived.' : 'was refused.';

export function describeMarker(marker: Exclude<Marker, { kind: 'refused' }>): string {
  switch (marker.kind) {
    case 'reset':
      return marker.botWasTold
        ? 'Session reset'
        : 'Session reset. The bot has no "resetCommand", so it may still remember.';
    case 'payment-failed':
      return describeFailure(marker);
    case 'not-replayed':
      return marker.reason;
    case 'cleared':
      return 'History cleared';
    case 'blocked':
      return 'The user blocked the bot';
    case 'unblocked':
      return 'The user unblocked the bot';
    case 'bot-started':
      return `${marker.bot} came online`;
    case 'bot-stopped':
      return `${marker.bot} ${marker.signal === 'SIGKILL' ? 'was killed' : 'went offline'}`;
    case 'bot-restarted':
      return `${marker.bot} ${marker.signal === 'SIGKILL' ? 'crashed and restarted' : 'restarted'}`;
    case 'bot-exited':
      return `${marker.bot} ${marker.reason}`;
    case 'gateway-restarted':
      return 'Gateway restarted';
    case 'time-passed':
      return `${prettyMs(marker.durationMs, { verbose: true })} passed`;
  }
}
