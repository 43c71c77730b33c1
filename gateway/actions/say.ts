import { z } from 'zod';
import { Contact, Location, type Span } from '../core/content.ts';
import { fail } from '../core/errors.ts';
import { Form } from '../core/forms.ts';
import { keyboardOf } from '../core/keyboards.ts';
import { ALBUM_SIZE, MAX_FILE_BYTES } from '../core/limits.ts';
import type { Message } from '../core/message.ts';
import type { Chat } from '../driver/chat-log.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { chatStep, defineAction, type ExportContext } from './action.ts';
import {
  albumOf,
  AlbumItem,
  attachmentFields,
  attachmentOf,
  exportAttachment,
  FILE_KINDS,
} from './attachments.ts';
import { CARD_KINDS, cardFields, exportCard } from './cards.ts';
import { fields, given, message, mistake, Text, where } from './fields.ts';
import { sendAlbum, sendFile, sendMessage, wordingFields } from './sending.ts';
import { ANY_MESSAGE, find } from './targets.ts';

/** A step that has one of these and no name is a `say`. */
export const CONTENT_FIELDS = [...FILE_KINDS, ...CARD_KINDS, 'album'];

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
    ...wordingFields,
    ...attachmentFields,
    size: z
      .int()
      .min(1)
      .max(MAX_FILE_BYTES)
      .optional()
      .describe('Pads the file with zeros to so many bytes.'),
    album: z.array(AlbumItem).min(ALBUM_SIZE.min).max(ALBUM_SIZE.max).optional(),
    ...cardFields,
    location: Location.strict().optional(),
    contact: Contact.strict().optional(),
    form: Form.optional(),
    replyTo: message,
    topic: Text.optional().describe('The name of a forum’s topic.'),
    sendAs: Text.optional().describe('In a supergroup: the title of the user’s channel, or the group’s own.'),
    fromBot: z.boolean().optional().describe('On WhatsApp: typed on the bot’s own phone.'),
    mentionsBot: z
      .boolean()
      .optional()
      .describe('In a Baileys group: "@bot" in the text mentions the bot, whatever its name.'),
  })
    .refine(
      (say) => given(say, 'text', ...CONTENT_FIELDS).length > 0,
      mistake('has nothing to send', 'Give it a text. Put one that starts with # in quotes.'),
    )
    .refine(
      (say) => given(say, ...CONTENT_FIELDS).length <= 1,
      mistake('has more than one attachment', 'Send them one by one.'),
    )
    .refine(
      (say) => say.size === undefined || given(say, ...FILE_KINDS).length > 0,
      mistake('has a size and no file', 'Give it one, such as a document.'),
    ),
  prompt: (say) => (say.fromBot ? undefined : (say.text ?? `a ${given(say, ...CONTENT_FIELDS).join()}`)),
  async perform(say, chat, { bot, call, waiter, folder, participants }) {
    const text = say.mentionsBot ? say.text?.replace(/(?<!\S)@bot\b/g, () => `@${bot}`) : say.text;
    const { spans, formatted, forwardedFrom, form, location, contact, poll, dice, fromBot } = say;
    const original = say.replyTo ? await find(waiter, chat, say.replyTo, ANY_MESSAGE) : undefined;
    const topicId = say.topic ? topicNamed(chat, say.topic) : undefined;
    const replyTo = (original ?? promptIn(chat, topicId))?.id;
    const senderChat = say.sendAs && (await participants.chatOf({ in: say.sendAs })).id;
    const sent = {
      id: chat.id,
      user: chat.user,
      text,
      spans,
      formatted,
      forwardedFrom,
      form,
      replyTo,
      topicId,
      senderChat,
    };
    if (say.album) return call(sendAlbum, { ...sent, files: await albumOf(say.album, folder) });
    const file = await attachmentOf(say, folder);
    return file
      ? call(sendFile, { ...sent, ...file })
      : call(sendMessage, { ...sent, location, contact, poll, dice, fromBot });
  },
});

/** A caption or a text as it was first sent. */
function firstText(said: Message): string | undefined {
  const { text, isTextless } = said.revisions?.[0] ?? said;
  return isTextless ? undefined : text;
}

/** Only what a step can hold, and only where the text itself does not carry it. */
function firstSpans(said: Message, { thread }: ExportContext): Span[] | undefined {
  const { spans = [] } = said.revisions?.[0] ?? said;
  const plain = spans.filter((span) => wordingFields.spans.safeParse([span]).success);
  return PLATFORMS[thread.platform].capabilities.spans && plain.length > 0 ? plain : undefined;
}

function exportContent(said: Message, context: ExportContext) {
  const parts = context.albumOf(said);
  const wording = { text: firstText(said), spans: firstSpans(said, context) };
  if (parts.length > 1) {
    const album = parts.map((part) => ({
      ...exportAttachment(part, context),
      text: part === said ? undefined : firstText(part),
    }));
    return { ...wording, album };
  }
  const content = { ...exportCard(said), ...exportAttachment(said, context) };
  const isLabelOnly = !wording.text && given(content, ...CONTENT_FIELDS).length === 0;
  return { ...wording, ...(isLabelOnly && { text: said.text }), ...content };
}

export const say = defineAction({
  routes: [sendMessage, sendFile, sendAlbum],
  steps: [step],
  export: {
    message(said, context) {
      const { role, pressed, replyTo, topicId, forwardedFrom, originUser } = said;
      if (pressed !== undefined && replyTo !== undefined) return undefined;
      if (role === 'assistant') return { do: 'say', text: firstText(said), fromBot: true };
      if (said.isViaBot) context.note('A result of an inline query is sent as an ordinary message.');
      return {
        do: 'say',
        ...exportContent(said, context),
        forwardedFrom: forwardedFrom && (originUser ?? forwardedFrom),
        topic: context.thread.group?.topics?.find(({ id }) => id === topicId)?.name,
        form: said.form,
        sendAs: said.senderChat && context.nameOfChat(said.senderChat),
        replyTo: context.refOf(replyTo ?? 0),
      };
    },
  },
});
