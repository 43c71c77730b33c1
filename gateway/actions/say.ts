import { z } from 'zod';
import { Contact, FileKind, Location, Span } from '../core/content.ts';
import { fail, refuse } from '../core/errors.ts';
import { describeFile } from '../core/files.ts';
import { keyboardOf } from '../core/keyboards.ts';
import { MAX_FILE_BYTES } from '../core/limits.ts';
import { Message } from '../core/message.ts';
import type { Chat } from '../driver/chat-log.ts';
import { chatStep, defineAction } from './action.ts';
import { attachmentFields, attachmentOf, exportAttachment, FILE_KINDS } from './attachments.ts';
import { fields, given, message, mistake, Text, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute } from './route.ts';
import { ANY_MESSAGE, find } from './targets.ts';

const Sending = Acting.extend({
  text: z.string().default(''),
  spans: z.array(Span.strict()).max(100).optional(),
  replyTo: z.int().optional(),
  topicId: z.int().optional(),
});

export const sendMessage = defineRoute({
  name: 'sendMessage',
  method: 'POST',
  path: '/threads/:id/messages',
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
  apply({ id, user: member, fromBot, ...content }, { core, workspace }) {
    const { thread, user } = actorIn(core, { id, user: member });
    const { text, location, contact } = content;
    if (fromBot) return { ...core.threads.recordEcho(thread, { author: thread.bot, text }) };
    if ([text, location, contact].filter(Boolean).length > 1)
      refuse('A message is a text, a location or a contact.', 'Send them one by one.');
    const media =
      (location && { kind: 'location' as const, name: `${location.latitude}, ${location.longitude}` }) ??
      (contact && { kind: 'contact' as const, name: `${contact.name}, ${contact.phone}` });
    const said = core.speakers.say(thread, user, media ? { media, ...content } : content);
    if (text.trim() === workspace.resetCommandOf(thread.bot)) core.threads.reset(thread, true);
    return said;
  },
});

const sendFile = defineRoute({
  name: 'sendFile',
  method: 'POST',
  path: '/threads/:id/files',
  summary: 'Sends a file of up to 50 MiB, with the text as its caption',
  bodyLimit: Math.ceil(MAX_FILE_BYTES / 3) * 4 + 2 ** 16,
  params: ById,
  input: Sending.extend({
    name: z.string().min(1).max(255),
    base64: z.string().min(1, 'is empty'),
    kind: FileKind.optional().describe('By default, a photo if it is an image, and otherwise a document.'),
  }),
  output: Message,
  apply({ id, user: member, name, base64, kind, ...content }, { core }) {
    const { thread, user } = actorIn(core, { id, user: member });
    const bytes = Buffer.from(base64, 'base64');
    if (bytes.length === 0 || /[^\w+/=\s-]/.test(base64))
      refuse('The file is not in base64.', 'Encode its bytes alone.');
    if (bytes.length > MAX_FILE_BYTES)
      fail('request_too_large', 'The file is over 50 MiB.', 'Send a smaller one.');
    const described = describeFile(bytes, name);
    const media = {
      kind: kind ?? (described.width && described.mimeType !== 'image/gif' ? 'photo' : 'document'),
      ...described,
    } as const;
    if (media.kind === 'photo' && !media.width) refuse(`${name} is not an image.`, 'Send it as a document.');
    core.speakers.requireMayWrite(thread, user, 'send_media');
    const file = { id: core.ledger.store.saveFile(bytes), size: bytes.length };
    return { ...core.speakers.say(thread, user, { ...content, media: { ...media, file } }) };
  },
});

/** A step that has one of these and no name is a `say`. */
export const CONTENT_FIELDS = [...FILE_KINDS, 'location', 'contact'];

const topicNamed = ({ log, name }: Chat, topic: string) =>
  log.thread?.group?.topics?.find((other) => other.name === topic)?.id ??
  fail('scenario_invalid', `${name} has no topic "${topic}".`, 'Have the bot open it first.');

/** The message that the user's app would answer by itself, because the bot has asked for a reply to it. */
function promptIn({ log, user }: Chat, topicId: number | undefined): Message | undefined {
  const prompt = log.thread && log.messages.get(keyboardOf(log.thread, user)?.replyTo ?? 0);
  return prompt?.topicId === topicId && !prompt?.isDeleted ? prompt : undefined;
}

const step = chatStep({
  name: 'say',
  aliases: ['send'],
  main: 'text',
  fields: fields('A user sends a message.', {
    text: Text.optional().describe('The text, or a file’s caption.'),
    ...where,
    ...attachmentFields,
    location: Location.strict().optional(),
    contact: Contact.strict().optional(),
    replyTo: message,
    topic: Text.optional().describe('The name of a forum’s topic.'),
    fromBot: z.boolean().optional().describe('On WhatsApp: typed on the bot’s own phone.'),
  })
    .refine(
      (say) => given(say, 'text', ...CONTENT_FIELDS).length > 0,
      mistake('has nothing to send', 'Give it a text. Put one that starts with # in quotes.'),
    )
    .refine(
      (say) => given(say, ...CONTENT_FIELDS).length <= 1,
      mistake('has more than one attachment', 'Send them one by one.'),
    ),
  prompt: (say) => (say.fromBot ? undefined : (say.text ?? `a ${given(say, ...CONTENT_FIELDS).join()}`)),
  async perform(say, chat, { call, waiter, folder }) {
    const { text, location, contact, fromBot } = say;
    const original = say.replyTo ? await find(waiter, chat, say.replyTo, ANY_MESSAGE) : undefined;
    const topicId = say.topic ? topicNamed(chat, say.topic) : undefined;
    const replyTo = (original ?? promptIn(chat, topicId))?.id;
    const sent = { id: chat.id, user: chat.user, text, replyTo, topicId };
    const file = await attachmentOf(say, folder);
    await (file
      ? call(sendFile, { ...sent, ...file })
      : call(sendMessage, { ...sent, location, contact, fromBot }));
  },
});

export const say = defineAction({
  routes: [sendMessage, sendFile],
  steps: [step],
  export: {
    message(said, context) {
      const { role, pressed, replyTo, location, contact, topicId, revisions, media } = said;
      const { text, isTextless } = revisions?.[0] ?? said;
      if (pressed !== undefined && replyTo !== undefined) return undefined;
      if (role === 'assistant') return { do: 'say', text, fromBot: true };
      if (said.isViaBot) context.note('A result of an inline query is sent as an ordinary message.');
      return {
        do: 'say',
        text: isTextless && (location ?? contact ?? media?.file) ? undefined : text,
        location,
        contact,
        topic: context.thread.group?.topics?.find(({ id }) => id === topicId)?.name,
        replyTo: context.refOf(replyTo ?? 0),
        ...exportAttachment(said, context),
      };
    },
  },
});
