import type { Form } from '../gateway/core/forms.ts';
import type { BotState } from '../gateway/core/bot-status.ts';
import type { Media } from '../gateway/core/content.ts';
import type { Membership } from '../gateway/core/group.ts';
import type { TurnState } from '../gateway/core/message.ts';
import type { Platform } from '../gateway/core/model.ts';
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

/** A user's name, with their key if someone else has the same name. */
export function nameAmong(users: { key: string; name: string }[], key: string): string {
  const name = users.find((user) => user.key === key)?.name ?? key;
  return users.some((other) => other.name === name && other.key !== key) ? `${name} (${key})` : name;
}

export function describeSize(bytes: number): string {
  if (bytes < 2 ** 10) return countOf(bytes, 'byte');
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export const FORM_NAMES: Record<Form, string> = {
  'view-once': 'View once',
  'view-once-hidden': 'View once, kept from the bot',
  status: 'Status update',
  extended: 'Extended text',
};
