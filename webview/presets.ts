import type { BotInfo } from '../gateway/api/schemas.ts';
import type { Inbox, Thread } from '../gateway/core/model.ts';
import type { FaultInput } from '../gateway/network/faults/schema.ts';
import { PLATFORMS } from '../gateway/platforms/registry.ts';

// What both the chat and the palette offer.

export const OUTAGE_LENGTHS = [
  { by: '5m', label: '5 minutes' },
  { by: '1h', label: '1 hour' },
  { by: '8h', label: '8 hours' },
  { by: '2d', label: '2 days' },
];

export const GROUP_KINDS = [
  { label: 'Supergroup', kind: 'supergroup', isForum: false },
  { label: 'Forum', kind: 'supergroup', isForum: true },
  { label: 'Basic group', kind: 'group', isForum: false },
  { label: 'Channel', kind: 'channel', isForum: false },
] as const;

/** Where a bot can be in a group. A handler can nowhere. */
export const groupPlatformsOf = ({ platforms, hasHandler }: BotInfo) =>
  platforms.filter((platform) => !hasHandler && PLATFORMS[platform].capabilities.groups);

/** The groups that a new channel can have for its discussions. */
export const discussionsFor = ({ bot, platform }: Inbox, threads: Thread[]) =>
  threads.filter(
    ({ group, ...thread }) =>
      PLATFORMS[platform].capabilities.senderChats &&
      thread.bot === bot &&
      thread.platform === platform &&
      group?.kind === 'supergroup' &&
      !group.topics,
  );

interface FaultPreset {
  label: string;
  /** What happens, in a sentence. */
  detail: string;
  /** Without its scope: add `bot`, `platform` or `threadId`. */
  fault: FaultInput;
}

const NEXT_SEND = { method: 'send', count: 1 };

/** The gateway refuses one that cannot hit the bot, and says why. */
export const FAULT_PRESETS: [FaultPreset, ...FaultPreset[]] = [
  {
    label: 'Rate limit (429)',
    detail: 'The platform refuses a send, and asks the bot to wait for 3 seconds.',
    fault: { ...NEXT_SEND, kind: 'refuse', status: 429, retryAfter: 3 },
  },
  {
    label: 'Server error (502)',
    detail: 'The platform fails, and the message is not sent.',
    fault: { ...NEXT_SEND, kind: 'refuse', status: 502 },
  },
  {
    label: 'Forbidden (403)',
    detail: 'The platform says that the bot may not write to this user.',
    fault: { ...NEXT_SEND, kind: 'refuse', status: 403 },
  },
  {
    label: 'Slow sends',
    detail: 'A send takes 5 seconds.',
    fault: { kind: 'delay', method: 'send', by: '5s' },
  },
  {
    label: 'Held sends',
    detail: 'A send gets no answer until you clear the fault.',
    fault: { kind: 'hold', method: 'send' },
  },
  {
    label: 'Held deliveries',
    detail: 'What users write does not reach the bot until you clear the fault.',
    fault: { kind: 'hold', method: 'deliver' },
  },
  {
    label: 'Lost response',
    detail: 'The message is sent, but the bot never learns it. A retry sends it twice.',
    fault: { ...NEXT_SEND, kind: 'lose-response' },
  },
  {
    label: 'Cut connection',
    detail: 'The connection drops before the message is sent.',
    fault: { ...NEXT_SEND, kind: 'cut' },
  },
  {
    label: 'Double delivery',
    detail: 'The bot gets the same message twice.',
    fault: { kind: 'deliver-twice', count: 1 },
  },
  {
    label: 'Flood limits',
    detail: 'The platform refuses sends that come faster than its published limits.',
    fault: { kind: 'flood-limits' },
  },
  {
    label: 'Crash before replying',
    detail: 'The bot is killed as it sends, and the message is not sent.',
    fault: { ...NEXT_SEND, kind: 'kill', when: 'before' },
  },
  {
    label: 'Crash after replying',
    detail: 'The message is sent, and the bot is killed before it learns that.',
    fault: { ...NEXT_SEND, kind: 'kill', when: 'after' },
  },
];
