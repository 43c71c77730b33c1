import { z } from 'zod';
import { FileKind, Span, type Media } from '../core/content.ts';
import type { Core } from '../core/core.ts';
import { fail, refuse } from '../core/errors.ts';
import { describeFile } from '../core/files.ts';
import { Form } from '../core/forms.ts';
import { ALBUM_SIZE, MAX_FILE_BYTES } from '../core/limits.ts';
import { Message } from '../core/message.ts';
import type { Thread } from '../core/model.ts';
import { rulesOf } from '../core/platform.ts';
import { newQueryId } from '../core/speakers.ts';
import type { Draft } from '../core/threads.ts';
import { readMarks } from '../core/typed-marks.ts';
import { appsWith, PLATFORMS } from '../platforms/registry.ts';
import { CARD_KINDS, cardFields, cardOf } from './cards.ts';
import { given, Text } from './fields.ts';
import { Acting, actorIn, ById, defineRoute, type Services } from './route.ts';

// The routes by which a user sends something new. The `say` step chooses among them.

export const UPLOAD_BODY_LIMIT = Math.ceil(MAX_FILE_BYTES / 3) * 4 + 2 ** 16;
/** It bounds the search for marks. Such a text is too long for every platform that strips them. */
const MAX_MARKED_LENGTH = 2 ** 16;

export const wordingFields = {
  spans: z.array(Span.strict()).max(100).optional(),
  formatted: z
    .boolean()
    .optional()
    .describe('Reads **bold**, __italic__, ~~struck~~, ||spoiler||, `code`, ```pre``` and [a link](url).'),
  forwardedFrom: Text.max(128)
    .optional()
    .describe('Sends it as a forward from a user, by their key, or else from a stranger of this name.'),
};

const Sending = Acting.extend({
  text: z.string().default(''),
  ...wordingFields,
  replyTo: z.int().optional(),
  topicId: z.int().optional(),
  senderChat: Message.shape.senderChat,
  form: Form.optional(),
});

export const Upload = z.strictObject({
  name: z.string().min(1).max(255),
  base64: z.string().min(1, 'is empty'),
  kind: FileKind.optional().describe('By default, a photo if it is an image, and otherwise a document.'),
});

type Said = Omit<Draft, 'author'> & { formatted?: boolean };

/** What a user typed, as their app would send it. */
function draftOf({ core, workspace }: Services, thread: Thread, { formatted, ...said }: Said) {
  const { writeSpans, forwardOf } = rulesOf(core.platforms, thread.platform);
  if (said.senderChat && !PLATFORMS[thread.platform].capabilities.senderChats)
    refuse(
      `On ${thread.platform}, users send only as themselves.`,
      `Use a group on ${appsWith('senderChats')}.`,
    );
  if (formatted && said.spans) refuse('The text has both marks and spans.', 'Leave out one of them.');
  if (formatted && said.text.length <= MAX_MARKED_LENGTH) {
    const { text, spans } = readMarks(said.text);
    Object.assign(said, writeSpans ? { text: writeSpans(text, spans) } : spans.length > 0 && { text, spans });
  }
  const origin = workspace.findUser(said.forwardedFrom ?? '');
  if (!origin) return said;
  const theirs = core.ledger.state.currentThread(thread, core.threads.accountFor(thread, origin.key))!;
  const sent = { id: 0, threadId: theirs.id, role: 'user', author: origin.name } as const;
  const { native } = forwardOf?.({ ...sent, text: said.text, timestamp: core.clock.now() }) ?? {};
  return { ...said, native, forwardedFrom: origin.name, originUser: origin.key };
}

export const sendMessage = defineRoute({
  name: 'sendMessage',
  method: 'POST',
  path: '/threads/:id/messages',
  summary: 'Says something as the thread’s user, or sends a location, a contact, a poll or dice',
  params: ById,
  input: Sending.extend({
    ...cardFields,
    fromBot: z
      .boolean()
      .optional()
      .describe('On WhatsApp: typed on the bot’s own phone, so that the bot gets an echo.'),
  }),
  output: Message,
  apply({ id, user: member, fromBot, location, contact, poll, dice, ...said }, services) {
    const { core, workspace } = services;
    const { thread, user } = actorIn(core, { id, user: member });
    const [{ text }, cards] = [said, { location, contact, poll, dice }];
    if (fromBot && said.form) refuse('What is typed on the bot’s phone has no form.', 'Leave out "form".');
    if (fromBot) return { ...core.threads.recordEcho(thread, { author: thread.bot, text }) };
    if (given(cards, ...CARD_KINDS).length > (text ? 0 : 1))
      refuse('A message is a text, a location, a contact, a poll or dice.', 'Send them one by one.');
    const draft = draftOf(services, thread, { ...said, ...cardOf(core, thread, cards) });
    const message = core.speakers.say(thread, user, draft);
    if (text.trim() === workspace.resetCommandOf(thread.bot)) core.threads.reset(thread, true);
    return message;
  },
});

export function decodeUpload({ name, base64, kind }: z.infer<typeof Upload>): {
  bytes: Buffer;
  media: Media;
} {
  const bytes = Buffer.from(base64, 'base64');
  if (bytes.length === 0 || /[^\w+/=\s-]/.test(base64))
    refuse('The file is not in base64.', 'Encode its bytes alone.');
  if (bytes.length > MAX_FILE_BYTES)
    fail('request_too_large', 'The file is over 50 MiB.', 'Send a smaller one.');
  const described = describeFile(bytes, name);
  const isPhoto = described.width && described.mimeType !== 'image/gif';
  const media: Media = { kind: kind ?? (isPhoto ? 'photo' : 'document'), ...described };
  if (media.kind === 'photo' && !media.width) refuse(`${name} is not an image.`, 'Send it as a document.');
  return { bytes, media };
}

export function storeUpload({ ledger }: Core, { bytes, media }: ReturnType<typeof decodeUpload>): Media {
  return { ...media, file: { id: ledger.store.saveFile(bytes), size: bytes.length } };
}

export const sendFile = defineRoute({
  name: 'sendFile',
  method: 'POST',
  path: '/threads/:id/files',
  summary: 'Sends a file of up to 50 MiB, with the text as its caption',
  bodyLimit: UPLOAD_BODY_LIMIT,
  params: ById,
  input: Sending.extend(Upload.shape),
  output: Message,
  apply({ id, user: member, name, base64, kind, ...said }, services) {
    const { core } = services;
    const { thread, user } = actorIn(core, { id, user: member });
    const file = decodeUpload({ name, base64, kind });
    const draft = draftOf(services, thread, { ...said, media: file.media });
    core.speakers.requireMaySay(thread, user, draft);
    return { ...core.speakers.say(thread, user, { ...draft, media: storeUpload(core, file) }) };
  },
});

/** Photos and videos share albums. Audio and documents each keep to their own. */
const ALBUM_CLASSES: Partial<Record<Media['kind'], string>> = {
  photo: 'visual',
  video: 'visual',
  audio: 'audio',
  document: 'document',
};

export const sendAlbum = defineRoute({
  name: 'sendAlbum',
  method: 'POST',
  path: '/threads/:id/albums',
  summary: 'Sends 2 to 10 files, 50 MiB in all, as an album. The text is the caption of the first',
  bodyLimit: UPLOAD_BODY_LIMIT,
  params: ById,
  input: Sending.omit({ form: true }).extend({
    files: z
      .array(Upload.extend({ text: z.string().optional().describe('Its own caption.') }))
      .min(ALBUM_SIZE.min)
      .max(ALBUM_SIZE.max),
  }),
  output: z.object({ messages: z.array(Message) }),
  apply({ id, user: member, files, text: caption, spans, ...shared }, services) {
    const { core } = services;
    const { thread, user } = actorIn(core, { id, user: member });
    const albumId = newQueryId();
    const items = files.map(({ text, ...upload }, index) => {
      const file = decodeUpload(upload);
      if (!upload.kind && file.media.mimeType?.startsWith('video/')) file.media.kind = 'video';
      const wording = index === 0 && caption ? { text: caption, spans } : { text: text ?? '' };
      return {
        file,
        draft: draftOf(services, thread, { ...shared, ...wording, media: file.media, albumId }),
      };
    });
    const classes = new Set(items.map(({ file }) => ALBUM_CLASSES[file.media.kind]));
    if (classes.size > 1 || classes.has(undefined))
      refuse('An album holds photos and videos, or only audio, or only documents.', 'Send the others apart.');
    // All is checked first, so that a refusal leaves no half of an album.
    for (const { draft } of items) core.speakers.requireMaySay(thread, user, draft);
    const messages = items.map(({ file, draft }) => ({
      ...core.speakers.say(thread, user, { ...draft, media: storeUpload(core, file) }),
    }));
    return { messages };
  },
});
