import { imageDimensionsFromData } from 'image-dimensions';
import type { FileKind } from '../../../core/content.ts';
import { fitsForm } from '../../../core/forms.ts';
import type { Draft } from '../../../core/threads.ts';
import { placeOf, storeFile } from '../../shared/media.ts';
import { decryptMedia } from '../crypto/media-cipher.ts';
import { notSimulated, refuse } from '../errors.ts';
import { groupLinkOf } from '../invites.ts';
import type { Link } from '../link.ts';
import { MEDIA_CLASSES } from '../media-host.ts';
import { menuOf } from '../wire/buttons.ts';
import { proto } from '../wire/protobufs.ts';

type FileMessage = Pick<
  proto.Message.IDocumentMessage,
  'directPath' | 'mediaKey' | 'mimetype' | 'caption' | 'fileName'
> & { viewOnce?: boolean | null };

/** Fields that travel beside a message's content. */
const METADATA = new Set(['messageContextInfo', 'senderKeyDistributionMessage']);

const MAX_POLL_OPTIONS = 12;

/** The message inside wrappers such as "view once", with the metadata of each layer. */
export function unwrap(message: proto.IMessage): proto.IMessage {
  const viewOnce = message.viewOnceMessage ?? message.viewOnceMessageV2 ?? message.viewOnceMessageV2Extension;
  const wrapper =
    viewOnce ??
    message.deviceSentMessage ??
    message.ephemeralMessage ??
    message.documentWithCaptionMessage ??
    message.associatedChildMessage ??
    message.editedMessage;
  if (!wrapper?.message) return message;
  const inner = unwrap(wrapper.message);
  const file = fileOf(inner)?.[1];
  if (viewOnce && file) file.viewOnce = true;
  return { ...inner, messageContextInfo: { ...message.messageContextInfo, ...inner.messageContextInfo } };
}

export const textOf = (message: proto.IMessage) =>
  message.conversation || message.extendedTextMessage?.text || fileOf(message)?.[1].caption || '';

const kindOf = (message: proto.IMessage) =>
  (Object.keys(message).find((name) => !METADATA.has(name)) ?? 'conversation') as keyof proto.IMessage;

/** Its quote, its timer and the like. */
export const contextOf = (message: proto.IMessage): proto.IContextInfo =>
  Object(menuOf(message) ?? message[kindOf(message)]).contextInfo ?? {};

type Content = Omit<Draft, 'author'>;

/** What the bot's message says, in the core's terms. */
export function draftOf(link: Link, message: proto.IMessage): Content {
  const { expiration } = contextOf(message);
  const { associationType, parentMessageKey } = message.messageContextInfo?.messageAssociation ?? {};
  const isInAlbum = associationType === proto.MessageAssociation.AssociationType.MEDIA_ALBUM;
  return {
    ...contentOf(link, message),
    disappearingMs: expiration ? expiration * 1000 : undefined,
    albumId: (isInAlbum && parentMessageKey?.id) || undefined,
  };
}

function contentOf(link: Link, message: proto.IMessage): Content {
  const menu = menuOf(message);
  if (menu) {
    return {
      ...attachmentOf(link, menu.header ?? {}),
      text: menu.lines.filter(Boolean).join('\n') || '[buttons]',
      buttons: menu.buttons.map((button) => [button]),
      native: { menu: menu.kind },
    };
  }
  const poll = message.pollCreationMessage ?? message.pollCreationMessageV2 ?? message.pollCreationMessageV3;
  if (poll) return pollOf(poll, message.messageContextInfo?.messageSecret);
  if (message.groupInviteMessage) {
    const { caption, groupName, inviteCode } = message.groupInviteMessage;
    const button = { text: `Join ${groupName}`, url: groupLinkOf(inviteCode ?? '') };
    return { text: caption || button.text, buttons: [[button]] };
  }
  const [text, attachment, kind] = [textOf(message), attachmentOf(link, message), kindOf(message)];
  return attachment || kind === 'conversation' || kind === 'extendedTextMessage'
    ? { text, ...attachment }
    : notSimulated(`sending a ${kind}`);
}

function attachmentOf(link: Link, message: proto.IMessage): Omit<Content, 'text'> | undefined {
  const file = fileOf(message);
  if (file) {
    const media = fetchFile(link, ...file);
    return { media, form: file[1].viewOnce && fitsForm('view-once', media) ? 'view-once' : undefined };
  }
  if (message.locationMessage) {
    const { degreesLatitude, degreesLongitude, name } = message.locationMessage;
    const [latitude, longitude] = [degreesLatitude ?? 0, degreesLongitude ?? 0];
    if (!(Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180))
      refuse(400, 'The location is not on Earth');
    return placeOf({ latitude, longitude, name: name ?? undefined });
  }
  const contacts = message.contactMessage ? [message.contactMessage] : message.contactsArrayMessage?.contacts;
  if (!contacts) return undefined;
  return { media: { kind: 'contact', name: contacts.map(({ displayName }) => displayName).join(', ') } };
}

function pollOf(given: proto.Message.IPollCreationMessage, secret?: Uint8Array | null): Content {
  const texts = (given.options ?? []).map(({ optionName }) => optionName ?? '');
  const question = given.name || refuse(400, 'A poll needs a name');
  if (texts.length === 0 || texts.length > MAX_POLL_OPTIONS)
    refuse(400, `A poll has from 1 to ${MAX_POLL_OPTIONS} options`);
  // A vote names an option by the hash of its text.
  if (new Set(texts).size < texts.length) refuse(400, 'A poll’s options must differ');
  if (!secret?.length) return refuse(400, 'A poll needs a messageSecret, or nobody can vote in it');
  const poll = {
    question,
    options: texts.map((text) => ({ text, voters: [] })),
    isAnonymous: false,
    allowsMultiple: given.selectableOptionsCount !== 1,
    allowsRevoting: true,
    isClosed: false,
  };
  const native = { secret: Buffer.from(secret).toString('base64') };
  return { text: '', media: { kind: 'poll', name: question }, poll, native };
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
  const stored = media.download(inbox.bot, file.directPath ?? '');
  // A file that was uploaded for a channel has no key.
  const bytes =
    stored && file.mediaKey?.length ? decryptMedia(stored, file.mediaKey, MEDIA_CLASSES[kind]) : stored;
  if (!bytes) return refuse(404, 'The message’s file is not on this gateway. Have the bot upload it again');
  const image = imageDimensionsFromData(bytes);
  return {
    kind,
    file: storeFile(core.ledger, bytes),
    name: file.fileName || undefined,
    mimeType: file.mimetype || undefined,
    width: image?.width,
    height: image?.height,
  };
}
