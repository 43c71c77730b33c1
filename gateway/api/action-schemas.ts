import { z } from 'zod';
import { Contact, FileKind, Location, Span } from '../core/content.ts';
import { Group, Membership } from '../core/group.ts';
import { MAX_FILE_BYTES } from '../core/limits.ts';
import { Message } from '../core/message.ts';
import { Platform } from '../core/model.ts';

// The operations in which a simulated person does something.

export const ById = z.object({ id: z.guid('is not a thread id (a UUID)').toLowerCase() });
export const ByMessage = ById.extend({ messageId: z.coerce.number<number>().int() });
const Acting = z.strictObject({
  user: z.string().optional().describe('The member of a group who acts. By default, its creator.'),
});
const Sending = Acting.extend({
  text: z.string().default(''),
  spans: z.array(Span.strict()).max(100).optional(),
  replyTo: z.int().optional(),
  topicId: z.int().optional(),
});
const Done = z.object({});

export const ACTION_SCHEMAS = {
  sendMessage: {
    summary: 'Says something as the thread’s user, or shares a location or a contact',
    params: ById,
    input: Sending.extend({
      location: Location.optional(),
      contact: Contact.optional(),
      fromBot: z
        .boolean()
        .optional()
        .describe('On WhatsApp: typed on the bot’s own phone, so that the bot gets an echo.'),
    }),
    output: Message,
  },
  sendFile: {
    summary: 'Sends a file of up to 50 MiB, with the text as its caption',
    bodyLimit: Math.ceil(MAX_FILE_BYTES / 3) * 4 + 2 ** 16,
    params: ById,
    input: Sending.extend({
      name: z.string().min(1).max(255),
      base64: z.string().min(1, 'is empty'),
      kind: FileKind.optional().describe('By default, a photo if it is an image, and otherwise a document.'),
    }),
    output: Message,
  },
  editMessage: {
    summary: 'Edits the user’s own text or caption',
    params: ByMessage,
    input: Acting.extend({ text: z.string() }),
    output: Message,
  },
  deleteMessage: {
    summary: 'Deletes a message on the platform. The record keeps it',
    params: ByMessage,
    input: Acting,
    output: Done,
  },
  react: {
    summary: 'Sets the user’s reaction, or without an emoji takes it back',
    params: ByMessage,
    input: Acting.extend({ emoji: z.emoji('is not an emoji').max(32).optional() }),
    output: Done,
  },
  pressButton: {
    summary: 'Presses a button under a message. The bot’s answer comes as a `toast` event',
    params: ByMessage,
    input: Acting.extend({ button: z.string().describe('Its data, or its text.') }),
    output: z.object({ pressId: z.string() }),
  },
  vote: {
    summary: 'Votes in a poll, or with no options takes the vote back',
    params: ByMessage,
    input: Acting.extend({ options: z.array(z.int()) }),
    output: Done,
  },
  setBlocked: {
    summary: 'Blocks or unblocks the bot',
    params: ById,
    input: z.strictObject({ blocked: z.boolean().default(true) }),
    output: Done,
  },
  listCommands: {
    summary: 'The command menu that the user sees',
    params: ById,
    input: Acting,
    output: z.object({ commands: z.array(z.object({ command: z.string(), description: z.string() })) }),
  },
  askInline: {
    summary: 'Types an inline query. The bot’s answer comes as an `inline-results` event',
    params: ById,
    input: Acting.extend({ query: z.string().max(256) }),
    output: z.object({ queryId: z.string() }),
  },
  chooseInline: {
    summary: 'Sends one of an inline query’s results',
    params: ById.extend({ queryId: z.string() }),
    input: z.strictObject({ resultId: z.string() }),
    output: Message,
  },
  createGroup: {
    summary: 'Opens a group with the bot in it. The first user is its creator',
    input: z.strictObject({
      bot: z.string(),
      platform: Platform,
      title: z.string().trim().min(1).max(128),
      users: z.tuple([z.string()], z.string()),
      kind: Group.shape.kind.default('supergroup'),
      isForum: z.boolean().default(false),
      botIsAdmin: z.boolean().default(false),
    }),
    output: z.object({ threadId: z.string() }),
  },
  setMember: {
    summary: 'Adds, removes, promotes or restricts a member of a group, or without `member` the bot',
    params: ById,
    input: Acting.extend({
      member: z.string().optional(),
      status: Membership.shape.status.exclude(['creator']),
      rights: Membership.shape.rights.describe('An administrator has all rights unless they are listed.'),
    }),
    output: Done,
  },
};
