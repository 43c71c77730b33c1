import { z } from 'zod';
import { Connection } from './business.ts';
import { ChatSettings, Description } from './chat-settings.ts';
import { Keyboard, Native } from './content.ts';
import { Group } from './group.ts';
import { PaymentOutcome } from './payment.ts';
import { PLATFORM_IDS } from './platform-ids.ts';
import { UserKey } from './user-key.ts';

export const Platform = z.enum(PLATFORM_IDS);
export type Platform = z.infer<typeof Platform>;

export const StopSignal = z.enum(['SIGTERM', 'SIGINT', 'SIGKILL']);
export type StopSignal = z.infer<typeof StopSignal>;

export const Thread = z.object({
  id: z.string(),
  bot: z.string(),
  platform: Platform,
  user: UserKey,
  account: z.string().describe('The user’s address on the platform, such as a Telegram id.'),
  pinned: z.boolean().describe('The config fixed the account, so other threads may share it.'),
  createdAt: z.int(),
  markersAfter: z.int().describe('Markers up to this id are older than the thread.'),
  resets: z.array(z.int()).describe('The message ids after which a new session began.'),
  group: Group.optional().describe('For a group, `user` is its creator and `account` is its address.'),
  isUnopened: z
    .boolean()
    .optional()
    .describe('It holds the account of a group’s member, who has yet to open it.'),
  rewoundAt: z
    .int()
    .optional()
    .describe('When a rewind last had the bot start over with this user. It remembers no earlier chat.'),
  isBlocked: z.boolean().optional(),
  settings: ChatSettings.optional(),
  description: Description.optional(),
  connection: Connection.optional().describe('The user has let the bot answer for their own account.'),
  badge: z.string().optional().describe('What the bot has verified the user or the group as.'),
  keyboard: Keyboard.optional(),
  native: Native.optional(),
});
export type Thread = z.infer<typeof Thread>;

/** What did not move when time passed. */
export const ClockNote = z.object({ bot: z.string(), text: z.string() });
export type ClockNote = z.infer<typeof ClockNote>;

export const Happening = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('reset'), threadId: z.string(), botWasTold: z.boolean() }),
  z.object({ kind: z.enum(['cleared', 'blocked', 'unblocked']), threadId: z.string() }),
  z.object({
    kind: z.literal('refused'),
    threadId: z.string(),
    method: z.string(),
    reason: z.string(),
    isLost: z
      .boolean()
      .optional()
      .describe('A fault kept the call from arriving, so it got no answer at all.'),
    callId: z.int().optional().describe('Its call in the traffic log, until the gateway restarts.'),
    topicId: z.int().optional(),
  }),
  z.object({
    kind: z.literal('payment-failed'),
    threadId: z.string(),
    user: UserKey,
    status: PaymentOutcome.exclude(['paid']),
    reason: z.string(),
  }),
  z.object({ kind: z.literal('not-replayed'), threadId: z.string(), user: UserKey, reason: z.string() }),
  z.object({ kind: z.literal('bot-started'), bot: z.string() }),
  z.object({ kind: z.literal('bot-stopped'), bot: z.string(), signal: StopSignal }),
  z.object({ kind: z.literal('bot-restarted'), bot: z.string(), signal: StopSignal }),
  z.object({ kind: z.literal('bot-exited'), bot: z.string(), reason: z.string() }),
  z.object({ kind: z.literal('gateway-restarted') }),
  z.object({
    kind: z.literal('time-passed'),
    durationMs: z.int(),
    botClock: z.boolean().optional(),
    notes: z.array(ClockNote).optional(),
  }),
]);
export type Happening = z.infer<typeof Happening>;

/** A happening, placed between two messages. */
export const Marker = z.intersection(
  z.object({ id: z.int(), timestamp: z.int(), afterMessageId: z.int() }),
  Happening,
);
export type Marker = z.infer<typeof Marker>;

/** Where a bot receives its messages: one for each of its platforms. */
export const Inbox = z.object({ bot: z.string(), platform: Platform });
export type Inbox = z.infer<typeof Inbox>;

export const TranscriptRole = z.enum(['user', 'assistant', 'system']);

export const TranscriptEntry = z.object({
  id: z.string(),
  userKey: UserKey,
  role: TranscriptRole,
  text: z.string(),
  platform: Platform,
  bot: z.string(),
  threadId: z.string(),
  timestamp: z.int(),
  platformMessageId: z.string().optional(),
  isDeleted: z.boolean().optional().describe('Its message has been deleted from the chat.'),
  formatted: z.unknown().optional(),
});
export type TranscriptEntry = z.infer<typeof TranscriptEntry>;

/** Why a transcript holds less than was said. */
export const TranscriptGaps = z.object({
  isCut: z.boolean().optional().describe('Older entries were dropped to keep it within `maxPerUser`.'),
  expiredAt: z.int().optional().describe('When all of its entries last expired, after `retention`.'),
});
export type TranscriptGaps = z.infer<typeof TranscriptGaps>;
