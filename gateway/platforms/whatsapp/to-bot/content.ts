import { isViewOnce } from '../../../core/forms.ts';
import { isChannel, senderOf } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import { escapePattern } from '../../../core/wording.ts';
import { wireTypeOf } from '../../shared/whatsapp-rules.ts';
import { wireSeconds, type Link } from '../link.ts';
import { addressingOf, chatJidOf, idFrom, jidOf, STATUS_JID } from '../wire/addresses.ts';
import { wirePress } from '../wire/buttons.ts';
import { numberIn } from '../wire/group.ts';
import { proto } from '../wire/protobufs.ts';
import { secretOf, wirePoll } from './polls.ts';

export const authorNumber = (link: Link, thread: Thread, message: Message) =>
  numberIn(link, thread, message.role === 'user' ? senderOf(thread, message) : undefined);

/** A message's key, as the phone with the number `viewer` knows it. */
export function keyOf(link: Link, thread: Thread, message: Message, viewer: string): proto.IMessageKey {
  const addressing = addressingOf(thread);
  const author = authorNumber(link, thread, message);
  const key = { id: message.platformId, fromMe: author === viewer };
  const sharedChat = message.form === 'status' ? STATUS_JID : thread.group && chatJidOf(link, thread);
  return sharedChat
    ? { ...key, remoteJid: sharedChat, participant: jidOf(author, addressing) }
    : { ...key, remoteJid: jidOf(link.ownNumber, addressing) };
}

/** A message as it was first sent, in its wrappers. */
export function wireContent(link: Link, thread: Thread, message: Message): proto.IMessage {
  const { change, timestamp, poll, albumId } = message;
  if (change) {
    const protocolMessage = {
      type: proto.Message.ProtocolMessage.Type.EPHEMERAL_SETTING,
      key: { remoteJid: jidOf(link.ownNumber, addressingOf(thread)), fromMe: true },
      ephemeralExpiration: (change.disappearingMs ?? 0) / 1000,
      ephemeralSettingTimestamp: wireSeconds(link, timestamp),
    };
    return { protocolMessage };
  }
  const content = disappearing(message, editedContent(link, thread, message, 0));
  if (poll) return { ...content, messageContextInfo: { messageSecret: secretOf(message) } };
  if (albumId === undefined || !isInAlbum(thread, message)) return content;
  const messageAssociation = {
    associationType: proto.MessageAssociation.AssociationType.MEDIA_ALBUM,
    parentMessageKey: {
      ...keyOf(link, thread, message, authorNumber(link, thread, message)),
      id: idFrom(albumId),
    },
  };
  return { ...content, messageContextInfo: { messageAssociation } };
}

/** Other files, and those in a channel, come one by one with nothing to join them. */
const isInAlbum = (thread: Thread, { media, form }: Message) =>
  !isChannel(thread) && !form && (media?.kind === 'photo' || media?.kind === 'video');

/** For an album's first item, the message that announces the album. */
export function albumOpenedBy(link: Link, thread: Thread, message: Message) {
  const { albumId } = message;
  if (albumId === undefined || !isInAlbum(thread, message)) return undefined;
  const history = link.core.ledger.state.history(thread.id);
  const at = history.lastIndexOf(message);
  if (history[at - 1]?.albumId === albumId) return undefined;
  const items = history.slice(at).filter((other) => other.albumId === albumId);
  const count = (kind: string) => items.filter(({ media }) => media?.kind === kind).length;
  const albumMessage = { expectedImageCount: count('photo'), expectedVideoCount: count('video') };
  return { id: idFrom(albumId), content: disappearing(message, { albumMessage }) };
}

const disappearing = ({ disappearingMs }: Message, message: proto.IMessage): proto.IMessage =>
  disappearingMs ? { ephemeralMessage: { message } } : message;

/** A message as it read after this many edits, with its quote and its mentions. */
export function editedContent(
  link: Link,
  thread: Thread,
  message: Message,
  revision: number,
): proto.IMessage {
  const { pressed, replyTo, disappearingMs, forwardedFrom } = message;
  const { text, isTextless } = message.revisions?.[revision] ?? message;
  const { mentioning, mentionedJid } = findMentions(link, thread, isTextless ? '' : text);
  const quoted = link.core.ledger.state.findMessage(replyTo ?? 0);
  const context: proto.IContextInfo = {
    ...(quoted && {
      stanzaId: quoted.platformId,
      participant: jidOf(authorNumber(link, thread, quoted), addressingOf(thread)),
      remoteJid: quoted.form === 'status' ? STATUS_JID : undefined,
      quotedMessage: wrap(quoted, bodyOf(link, quoted, quoted.isTextless ? '' : quoted.text)),
    }),
    ...(mentionedJid.length > 0 && { mentionedJid }),
    ...(disappearingMs && { expiration: disappearingMs / 1000 }),
    ...(forwardedFrom !== undefined && { isForwarded: true, forwardingScore: 1 }),
  };
  const contextInfo = Object.keys(context).length > 0 ? context : undefined;
  if (pressed !== undefined) return wirePress(quoted, pressed, text, contextInfo);
  return wrap(message, bodyOf(link, message, mentioning, contextInfo));
}

/** These wrappers keep an older app from showing a file in the wrong way. */
function wrap(stored: Message, message: proto.IMessage): proto.IMessage {
  if (message.documentMessage?.caption) return { documentWithCaptionMessage: { message } };
  if (!isViewOnce(stored)) return message;
  return message.audioMessage
    ? { viewOnceMessageV2Extension: { message } }
    : { viewOnceMessageV2: { message } };
}

/** In a group, "@" and the bot's name does what picking the bot from the app's list would. */
function findMentions(link: Link, thread: Thread, text: string) {
  const jid = jidOf(link.ownNumber, addressingOf(thread));
  const name = new RegExp(`(?<!\\S)@${escapePattern(thread.bot)}(?![\\p{L}\\p{N}_])`, 'gu');
  const mentioning = thread.group ? text.replace(name, `@${jid.split('@')[0]}`) : text;
  return { mentioning, mentionedJid: mentioning === text ? [] : [jid] };
}

function bodyOf(
  link: Link,
  message: Message,
  text: string,
  contextInfo?: proto.IContextInfo,
): proto.IMessage {
  const { media, location, contact, poll, form } = message;
  if (poll) return wirePoll(poll, contextInfo);
  if (location) {
    const { latitude: degreesLatitude, longitude: degreesLongitude } = location;
    return { locationMessage: { degreesLatitude, degreesLongitude, contextInfo } };
  }
  if (contact) {
    const { name, phone } = contact;
    const vcard = `BEGIN:VCARD\nVERSION:3.0\nFN:${name}\nTEL;waid=${phone.replace(/\D/g, '')}:${phone}\nEND:VCARD`;
    return { contactMessage: { displayName: name, vcard, contextInfo } };
  }
  if (!media?.file) {
    const matchedText = /https?:\/\/\S+/.exec(text)?.[0];
    const isPlain = !contextInfo && !matchedText && !form;
    return isPlain ? { conversation: text } : { extendedTextMessage: { text, matchedText, contextInfo } };
  }

  const { kind, name, mimeType: mimetype, width, height } = media;
  const file = {
    ...link.media.describe(message),
    mimetype,
    width,
    height,
    contextInfo,
    caption: text || undefined,
    viewOnce: isViewOnce(message) || undefined,
  };
  switch (kind) {
    case 'photo':
      return { imageMessage: file };
    case 'sticker':
      return { stickerMessage: file };
    case 'video':
    case 'animation':
      return { videoMessage: { ...file, gifPlayback: kind === 'animation' } };
    case 'video_note':
      return { ptvMessage: file };
    case 'audio':
      return { audioMessage: file };
    case 'voice':
      return { audioMessage: { ...file, ptt: true, mimetype: wireTypeOf(mimetype) } };
    default:
      return { documentMessage: { ...file, fileName: name, title: name } };
  }
}
