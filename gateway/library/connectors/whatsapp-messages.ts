import type * as Library from '@whiskeysockets/baileys';
import type { Arrival } from '../continuity/channel.ts';

export type Baileys = typeof Library;
type Content = Library.proto.IMessage;

const HIDDEN: Content = { conversation: '[view once]' };

export interface Link {
  baileys: Baileys;
  socket: Library.WASocket;
}

/** Nothing for a chat that is not private, or for what is not a message to a person, such as a reaction. */
export async function toArrival(
  link: Link,
  received: Library.WAMessage,
  own: 'sent' | 'echo',
): Promise<Arrival | undefined> {
  const { baileys } = link;
  const { key, pushName, messageTimestamp } = received;
  const address = baileys.jidNormalizedUser(key.remoteJid ?? undefined);
  // WhatsApp keeps most view-once files from a linked device. The user has still written, and awaits an answer.
  const content = baileys.normalizeMessageContent(received.message) ?? (key.isViewOnce ? HIDDEN : undefined);
  if (!content || !key.id || !(baileys.isPnUser(address) || baileys.isLidUser(address))) return undefined;

  const { type, key: target, editedMessage } = content.protocolMessage ?? {};
  const { MESSAGE_EDIT, REVOKE } = baileys.proto.Message.ProtocolMessage.Type;
  const change = type === MESSAGE_EDIT ? 'edit' : type === REVOKE ? 'deletion' : undefined;
  const [text, media] = [textOf(baileys.normalizeMessageContent(editedMessage) ?? content), mediaOf(content)];
  if (change ? !target?.id : !text && !media) return undefined;

  return {
    kind: change ?? (key.fromMe ? own : 'message'),
    isOwn: Boolean(key.fromMe),
    platform: 'whatsapp',
    // On the account's own message, the other form is that of the sender, and not of the chat.
    accounts: await accountsOf(link, address, key.fromMe ? undefined : key.remoteJidAlt),
    address,
    key: key.id,
    platformId: target?.id ?? key.id,
    sentAt: baileys.toNumber(messageTimestamp) * 1000 || Date.now(),
    author: pushName ?? '',
    text,
    replyTo: partOf(baileys, content).contextInfo?.stanzaId || undefined,
    disappearingMs: (timerOf(baileys, received) ?? 0) * 1000 || undefined,
    media,
  };
}

/** For how many seconds a chat's messages last, as far as this one tells. 0 is for ever. */
export function timerOf(baileys: Baileys, { key, message }: Library.WAMessage): number | undefined {
  const content = baileys.normalizeMessageContent(message);
  const { type, ephemeralExpiration } = content?.protocolMessage ?? {};
  if (type === baileys.proto.Message.ProtocolMessage.Type.EPHEMERAL_SETTING) return ephemeralExpiration ?? 0;
  if (!content || key.fromMe || !(textOf(content) || mediaOf(content))) return undefined;
  return partOf(baileys, content).contextInfo?.expiration ?? 0;
}

const partOf = (baileys: Baileys, content: Content) =>
  Object(content[baileys.getContentType(content) ?? 'conversation']);

/** The phone number's digits, then the LID, as far as they are known. */
async function accountsOf(link: Link, address: string, other?: string): Promise<string[]> {
  const { baileys, socket } = link;
  const isLid = baileys.isLidUser(address);
  const mapped =
    other ??
    (await (isLid ? socket.signalRepository.lidMapping.getPNForLID(address) : storedLidOf(link, address)));
  const jids = [address, baileys.jidNormalizedUser(mapped ?? undefined)];
  const [phone, lid] = [jids.find(baileys.isPnUser), jids.find(baileys.isLidUser)];
  return [baileys.jidDecode(phone)?.user, lid].filter((account) => account !== undefined);
}

/** Baileys' own `getLIDForPN` would ask WhatsApp for one that it lacks, and hold the message up. */
async function storedLidOf({ baileys, socket }: Link, address: string): Promise<string | undefined> {
  const phone = baileys.jidDecode(address)?.user ?? '';
  const { [phone]: lid } = await socket.authState.keys.get('lid-mapping', [phone]);
  return lid && baileys.jidEncode(lid, 'lid');
}

function textOf(content: Content): string {
  const { imageMessage, videoMessage, documentMessage } = content;
  return (
    content.conversation ||
    content.extendedTextMessage?.text ||
    (imageMessage ?? videoMessage ?? documentMessage)?.caption ||
    content.buttonsResponseMessage?.selectedDisplayText ||
    content.templateButtonReplyMessage?.selectedDisplayText ||
    content.listResponseMessage?.title ||
    content.interactiveResponseMessage?.body?.text ||
    ''
  );
}

function mediaOf(content: Content): Arrival['media'] {
  const {
    imageMessage: image,
    videoMessage: video,
    audioMessage: audio,
    documentMessage: document,
  } = content;
  const { stickerMessage: sticker, ptvMessage: note, contactMessage: contact } = content;
  const location = content.locationMessage ?? content.liveLocationMessage;
  const poll = content.pollCreationMessage ?? content.pollCreationMessageV2 ?? content.pollCreationMessageV3;
  const mimeType = (image ?? video ?? audio ?? document ?? sticker ?? note)?.mimetype || undefined;
  if (image) return { kind: 'photo', mimeType };
  if (video) return { kind: video.gifPlayback ? 'animation' : 'video', mimeType };
  if (audio) return { kind: audio.ptt ? 'voice' : 'audio', mimeType };
  if (document) return { kind: 'document', name: document.fileName || undefined, mimeType };
  if (sticker) return { kind: 'sticker', mimeType };
  if (note) return { kind: 'video_note', mimeType };
  if (location)
    return { kind: 'location', name: `${location.degreesLatitude}, ${location.degreesLongitude}` };
  if (contact) return { kind: 'contact', name: contact.displayName || undefined };
  return poll ? { kind: 'poll', name: poll.name || undefined } : undefined;
}
