import type { Form } from '../gateway/core/forms.ts';
import prettyMs from 'pretty-ms';
import type { BotState } from '../gateway/core/bot-status.ts';
import type { Media } from '../gateway/core/content.ts';
import type { Membership } from '../gateway/core/group.ts';
import type { DeliveryState, TurnState } from '../gateway/core/message.ts';
import type { Marker, Platform } from '../gateway/core/model.ts';
import { describeFailure } from '../gateway/core/paying.ts';
import { countOf } from '../gateway/core/wording.ts';
import { ALL_PLATFORMS } from '../gateway/platforms/registry.ts';

export const PLATFORM_NAMES = Object.fromEntries(ALL_PLATFORMS.map(({ id, label }) => [id, label])) as Record<
  Platform,
  string
>;

export const BOT_STATE_NAMES: Record<BotState, string> = {
  stopped: 'offline',
  starting: 'starting…',
  running: 'online',
  stopping: 'stopping…',
  stalled: 'not connected',
  failed: 'failed',
  waiting: 'waiting for it to connect',
};

export const DELIVERY_NAMES: Record<DeliveryState, string> = {
  queued: 'Not delivered yet',
  delivered: 'Delivered',
  read: 'Read',
  withheld: 'Not shown to the bot',
  dropped: 'Dropped by the bot, unread',
  expired: 'Expired, never delivered',
};

export const TURN_NOTES: Partial<Record<TurnState, string>> = {
  recorded: 'Recorded only: too old for a turn',
  ignored: 'Ignored by the bot',
  stopped: 'Stopped',
};

export const MEDIA_NAMES: Record<Media['kind'], string> = {
  photo: 'Photo',
  video: 'Video',
  animation: 'Animation',
  audio: 'Audio',
  voice: 'Voice message',
  video_note: 'Video message',
  sticker: 'Sticker',
  document: 'File',
  location: 'Location',
  venue: 'Venue',
  contact: 'Contact',
  dice: 'Dice',
  poll: 'Poll',
  invoice: 'Invoice',
  game: 'Game',
  checklist: 'Checklist',
  paid_media: 'Paid media',
};

export const STATUS_NAMES: Record<Membership['status'], string> = {
  creator: 'creator',
  administrator: 'administrator',
  member: 'member',
  restricted: 'restricted',
  left: 'not in the chat',
  kicked: 'banned',
};

export function describeSize(bytes: number): string {
  if (bytes < 2 ** 10) return countOf(bytes, 'byte');
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export function describeMarker(marker: Exclude<Marker, { kind: 'refused' }>): string {
  switch (marker.kind) {
    case 'reset':
      return marker.botWasTold
        ? 'Session reset'
        : 'Session reset. The bot has no "resetCommand", so it may still remember.';
    case 'payment-failed':
      return describeFailure(marker);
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

export const FORM_NAMES: Record<Form, string> = {
  'view-once': 'View once',
  'view-once-hidden': 'View once, kept from the bot',
  status: 'Status update',
  extended: 'Extended text',
};
