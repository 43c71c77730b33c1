import { imageDimensionsFromData } from 'image-dimensions';
import type { FileKind } from '../../../core/content.ts';
import type { Draft } from '../../../core/threads.ts';
import { openMedia } from '../crypto/media-cipher.ts';
import { notSimulated, refuse } from '../errors.ts';
import type { Link } from '../link.ts';
import { MEDIA_CLASSES } from '../media-host.ts';
import type { proto } from '../wire/protobufs.ts';

type FileMessage = Pick<
  proto.Message.IDocumentMessage,
  'directPath' | 'mediaKey' | 'mimetype' | 'caption' | 'fileName' | 'contextInfo'
>;

/** Fields that travel beside a message's content. */
const METADATA = new Set(['messageContextInfo', 'senderKeyDistributionMessage']);

/** The message inside wrappers such as "view once". */
export function unwrap(message: proto.IMessage): proto.IMessage {
  const wrapper =
    message.ephemeralMessage ??
    message.viewOnceMessage ??
    message.viewOnceMessageV2 ??
    message.documentWithCaptionMessage ??
    message.editedMessage;
  return wrapper?.message ? unwrap(wrapper.message) : message;
}

export const textOf = (message: proto.IMessage) =>
  message.conversation || message.extendedTextMessage?.text || fileOf(message)?.[1].caption || '';

export const quotedIdOf = (message: proto.IMessage) =>
  (message.extendedTextMessage ?? message.locationMessage ?? message.contactMessage ?? fileOf(message)?.[1])
    ?.contextInfo?.stanzaId;

/** What the bot's message says, in the core's terms. */
export function draftOf(link: Link, message: proto.IMessage): Omit<Draft, 'author'> {
  const text = textOf(message);
  const file = fileOf(message);
  if (file) return { text, media: fetchFile(link, ...file) };
  if (message.locationMessage) {
    const { degreesLatitude, degreesLongitude, name } = message.locationMessage;
    const [latitude, longitude] = [degreesLatitude ?? 0, degreesLongitude ?? 0];
    if (!(Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180))
      refuse(400, 'The location is not on Earth');
    const media = { kind: 'location' as const, name: name || `${latitude}, ${longitude}` };
    return { text, media, location: { latitude, longitude } };
  }
  if (message.contactMessage)
    return { text, media: { kind: 'contact', name: message.contactMessage.displayName ?? '' } };

  const kind = Object.keys(message).find((name) => !METADATA.has(name)) ?? 'conversation';
  return kind === 'conversation' || kind === 'extendedTextMessage'
    ? { text }
    : notSimulated(`sending a ${kind}`);
}

function fileOf(message: proto.IMessage): [FileKind, FileMessage] | undefined {
  const { imageMessage, stickerMessage, videoMessage, ptvMessage, audioMessage, documentMessage } = message;
  if (imageMessage) return ['photo', imageMessage];
  if (stickerMessage) return ['sticker', stickerMessage];
  if (videoMessage) return [videoMessage.gifPlayback ? 'animation' : 'video', videoMessage];
  if (ptvMessage) return ['video_note', ptvMessage];
  if (audioMessage) return [audioMessage.ptt ? 'voice' : 'audio', audioMessage];
  return documentMessage ? ['document', documentMessage] : undefined;
}

function fetchFile({ core, inbox, media }: Link, kind: FileKind, file: FileMessage): Draft['media'] {
  const encrypted = media.download(inbox.bot, file.directPath ?? '');
  const bytes = encrypted && file.mediaKey && openMedia(encrypted, file.mediaKey, MEDIA_CLASSES[kind]);
  if (!bytes) return refuse(404, 'The message’s file is not on this gateway. Have the bot upload it again');
  const image = imageDimensionsFromData(bytes);
  return {
    kind,
    file: { id: core.ledger.store.saveFile(bytes), size: bytes.length },
    name: file.fileName || undefined,
    mimeType: file.mimetype || undefined,
    width: image?.width,
    height: image?.height,
  };
}
