import { z } from 'zod';
import { UserKey } from './user-key.ts';

// What a message can hold besides text, in terms that no platform owns.

export const Span = z
  .looseObject({
    type: z
      .string()
      .describe(
        'Such as bold, italic, code, pre, spoiler, blockquote, url or text_link. `markup` is not shown.',
      ),
    offset: z.int().min(0),
    length: z.int().min(1),
    url: z.string().optional(),
    language: z.string().optional(),
  })
  .describe('A formatted stretch of the text, in UTF-16 units.');
export type Span = z.infer<typeof Span>;

export const FileKind = z.enum([
  'photo',
  'video',
  'animation',
  'audio',
  'voice',
  'video_note',
  'sticker',
  'document',
]);
export type FileKind = z.infer<typeof FileKind>;

export const StoredFile = z.object({ id: z.string().describe('Read it from /files/:id.'), size: z.int() });

export const Media = z.object({
  kind: z.union([
    FileKind,
    z.enum(['location', 'venue', 'contact', 'dice', 'poll', 'invoice', 'game', 'paid_media', 'checklist']),
  ]),
  file: StoredFile.optional(),
  url: z.string().optional().describe('Shown, never fetched.'),
  name: z.string().optional().describe('A file’s name; for the other kinds, a summary.'),
  mimeType: z.string().optional(),
  width: z.int().optional(),
  height: z.int().optional(),
});
export type Media = z.infer<typeof Media>;

export const Location = z.object({
  latitude: z.number().min(-90).max(90),
  longitude: z.number().min(-180).max(180),
});
export const Contact = z.object({ phone: z.string().min(1).max(32), name: z.string().min(1).max(128) });

export const Dice = z.object({ emoji: z.string(), value: z.int() });
export type Dice = z.infer<typeof Dice>;

export const Poll = z.object({
  question: z.string(),
  options: z.array(z.object({ text: z.string(), voters: z.array(UserKey) })),
  isAnonymous: z.boolean(),
  allowsMultiple: z.boolean(),
  allowsRevoting: z.boolean(),
  isClosed: z.boolean(),
  closesAt: z.int().optional(),
  correct: z.array(z.int()).optional().describe('The right options of a quiz.'),
  explanation: z.string().optional(),
});
export type Poll = z.infer<typeof Poll>;

const App = z.string().optional().describe('The address of the Mini App that it opens.');

export const Checklist = z.object({
  title: z.string(),
  tasks: z.array(
    z.object({
      id: z.int(),
      text: z.string(),
      done: z.array(z.object({ user: UserKey, at: z.int() })).describe('Who marked it, if anyone has.'),
    }),
  ),
  othersCanAdd: z.boolean(),
  othersCanTick: z.boolean(),
});
export type Checklist = z.infer<typeof Checklist>;

export const Button = z
  .object({
    text: z.string(),
    data: z.string().optional().describe('What the bot gets when it is pressed.'),
    url: z.string().optional(),
    inlineQuery: z.string().optional().describe('Pressing starts an inline query with this text.'),
    copyText: z.string().optional(),
    app: App,
    isPay: z.boolean().optional().describe('It pays the message’s invoice.'),
    asks: z
      .enum(['location', 'flow'])
      .optional()
      .describe('It is answered with a location, or opens a flow.'),
  })
  .describe('A button under a message. One with nothing but text does something that is not simulated.');
export type Button = z.infer<typeof Button>;

export const Keyboard = z
  .object({
    rows: z.array(
      z.array(
        z.object({ text: z.string(), asks: z.enum(['contact', 'location', 'other']).optional(), app: App }),
      ),
    ),
    isOneTime: z.boolean().optional(),
    placeholder: z.string().optional(),
    messageId: z.int().optional().describe('The message that brought it.'),
    replyTo: z.int().optional().describe('The message that the user’s next one should reply to.'),
  })
  .describe('Buttons in place of the keyboard. Pressing one sends its text, or what it asks for.');
export type Keyboard = z.infer<typeof Keyboard>;

/** Fields that only the message's or the thread's own platform understands. */
export const Native = z.record(z.string(), z.unknown());
export type Native = z.infer<typeof Native>;
