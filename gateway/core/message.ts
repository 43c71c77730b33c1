import { z } from 'zod';
import { Act } from './acts.ts';
import { SettingsChange } from './chat-settings.ts';
import { Button, Checklist, Contact, Dice, Location, Media, Native, Poll, Span } from './content.ts';
import { FlowAnswers } from './flow-answers.ts';
import { Form } from './forms.ts';
import { Invoice, PaidMedia, Receipt } from './payment.ts';
import { UserKey } from './user-key.ts';

export const DeliveryState = z
  .enum(['queued', 'delivered', 'read', 'dropped', 'expired', 'withheld'])
  .describe(
    '`dropped`: the bot discarded it unread. `expired`: the platform stopped keeping it. `withheld`: the platform does not show it to the bot.',
  );
export type DeliveryState = z.infer<typeof DeliveryState>;

export const TurnState = z
  .enum(['running', 'done', 'stopped', 'failed', 'recorded', 'ignored'])
  .describe(
    'For a handler bot. `recorded`: too old for a turn. `ignored`: an echo, deleted before its turn, or not on the allowlist.',
  );
export type TurnState = z.infer<typeof TurnState>;

const Wording = {
  text: z
    .string()
    .describe('The text or the caption. Never empty: without either, a label such as "[photo]".'),
  isTextless: z.boolean().optional().describe('The text is only a label.'),
  spans: z.array(Span).optional(),
  editedAt: z.int().optional(),
};

export const Message = z.object({
  id: z.int().describe('Never reused, and rising across all threads.'),
  threadId: z.string(),
  role: z.enum(['user', 'assistant']),
  author: z.string().describe('The name of the user or the bot when it was sent.'),
  user: UserKey.optional().describe('In a group, the key of the member who sent it.'),
  ...Wording,
  revisions: z.array(z.object(Wording)).optional().describe('What a user’s message said before each edit.'),
  timestamp: z.int().describe('Simulated time in milliseconds; strictly rising within a thread.'),
  sentAt: z.int().optional().describe('For one that came from a real platform, the time that it gave.'),
  platformId: z.string().optional().describe('The platform’s id for it, where that is not `id`.'),
  userKey: UserKey.nullable().optional().describe('Whose transcript it is in. Absent until resolved.'),
  replyTo: z.int().optional(),
  topicId: z.int().optional(),
  media: Media.optional(),
  isRich: z
    .boolean()
    .optional()
    .describe('It is a document of blocks, of which the text is a plain rendering.'),
  attachments: z.array(Media).optional().describe('The files among those blocks.'),
  albumId: z.string().optional(),
  location: Location.optional(),
  contact: Contact.optional(),
  poll: Poll.optional(),
  dice: Dice.optional(),
  checklist: Checklist.optional(),
  ticked: z
    .object({ taskId: z.int(), isDone: z.boolean() })
    .optional()
    .describe('What a service message tells of a checklist.'),
  scores: z
    .array(z.object({ user: UserKey, account: z.string(), score: z.int() }))
    .optional()
    .describe('A game’s, highest first.'),
  showsScores: z.boolean().optional(),
  invoice: Invoice.optional(),
  paidMedia: PaidMedia.optional(),
  receipt: Receipt.optional().describe('It is the line that tells of a charge or a refund.'),
  buttons: z.array(z.array(Button)).optional(),
  pressed: z.string().optional().describe('The data of the button that sent it.'),
  flow: FlowAnswers.optional().describe('It is the response to the flow that `replyTo` offers.'),
  unsupported: z.string().optional().describe('The kind of its content, which the bot is not given.'),
  service: z
    .object({
      kind: z.enum(['joined', 'left', 'pinned', 'created', 'upgraded', 'other']),
      user: UserKey.optional(),
    })
    .optional()
    .describe('It tells of something that happened. `user` joined or left; without one, the bot did.'),
  change: SettingsChange.optional().describe('The setting that a service message tells of.'),
  call: z
    .object({ id: z.string(), isVideo: z.boolean(), state: z.enum(['ringing', 'missed', 'declined']) })
    .optional()
    .describe('The call that a service message tells of.'),
  form: Form.optional(),
  disappearingMs: z.int().optional().describe('How long it lasts on the phones. The record keeps it.'),
  forwardedFrom: z.string().optional(),
  forwardOf: z.int().optional().describe('The message that a user forwarded.'),
  senderChat: z
    .string()
    .optional()
    .describe('The thread of the group or the channel in whose name it was sent.'),
  postId: z.int().optional().describe('The channel’s post of which it is the automatic forward.'),
  originUser: UserKey.optional().describe('The user whose words it forwards or copies.'),
  isViaBot: z.boolean().optional().describe('The user chose it from the bot’s inline results.'),
  visibleTo: UserKey.optional().describe('In a group, the one member who sees it besides the bot.'),
  isPinned: z.boolean().optional(),
  isDeleted: z.boolean().optional().describe('Gone from the platform. The record keeps it.'),
  native: Native.optional(),
  raw: Native.optional().describe('A payload that the bot gets in place of the message.'),
  isStandIn: z
    .boolean()
    .optional()
    .describe('It stands for a message that a live payload holds, so that the bot can refer to it.'),
  reactions: z
    .array(z.object({ emoji: z.string(), user: UserKey.optional(), isWithheld: z.boolean().optional() }))
    .optional()
    .describe('One without a user is the bot’s. `isWithheld`: the platform does not show it to the bot.'),
  delivery: DeliveryState.optional(),
  turn: TurnState.optional(),
  attempts: z.int().optional().describe('How many times a handler was given it.'),
  turnOf: z.int().optional().describe('The message whose turn sent this one.'),
  isNotice: z.boolean().optional().describe('The core said this for the handler, so it is in no context.'),
  acts: z.array(Act).optional().describe('What users did while it was the thread’s newest: the first 100.'),
  caveat: z.string().optional().describe('Where Threadlab differs from the platform for this message.'),
});
export type Message = z.infer<typeof Message>;
