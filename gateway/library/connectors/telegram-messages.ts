import { hash } from 'node:crypto';
import type { Message } from 'grammy/types';
import type { Arrival } from '../continuity/channel.ts';

// An animation also has a `document`, so it comes first.
const FILES = ['animation', 'video', 'audio', 'voice', 'video_note', 'sticker', 'document'] as const;

/** Nothing for a chat that is not private, or for a service message such as a pin. */
export function toArrival(kind: 'message' | 'edit' | 'sent', message: Message): Arrival | undefined {
  const { chat, from, message_id: id, date, edit_date: editedAt } = message;
  const [text, media] = [message.text ?? message.caption, mediaOf(message)];
  // A business chat has ids of its own, and is answered through its connection.
  if (chat.type !== 'private' || message.business_connection_id || (text === undefined && !media))
    return undefined;
  return {
    kind,
    isOwn: from?.is_bot,
    platform: 'telegram',
    accounts: [String(chat.id)],
    address: String(chat.id),
    // With the date, since a test server numbers its messages afresh. Two edits can share a second.
    key: kind === 'edit' ? `${id}@${editedAt}#${hash('sha256', text ?? '')}` : `${id}@${date}`,
    platformId: String(id),
    sentAt: date * 1000,
    author: [from?.first_name, from?.last_name].filter(Boolean).join(' '),
    text: text ?? '',
    replyTo: message.reply_to_message && String(message.reply_to_message.message_id),
    media,
  };
}

/** What a call of the bot's own has put into a private chat, or changed there. */
export function arrivalsOfCall(method: string, payload: unknown, result: unknown): Arrival[] {
  const isEdit = /^editMessage(Text|Caption|Media)$/.test(method);
  if (!isEdit && !/^(send|forward|copy)/.test(method)) return [];
  const { chat_id: chatId, caption } = Object(payload);
  // Of a copy, or a batch of forwards, Telegram gives only the id. Only a private chat's id is positive.
  const copy = {
    chat: { id: Number(chatId), type: Number(chatId) > 0 ? 'private' : 'group' },
    date: Math.floor(Date.now() / 1000),
    text: caption || '[copied message]',
  };
  return [result]
    .flat()
    .map((message) => Object(message))
    .filter((message) => message.message_id)
    .flatMap(
      (message) =>
        toArrival(isEdit ? 'edit' : 'sent', message.chat ? message : { ...copy, ...message }) ?? [],
    );
}

function mediaOf(message: Message): Arrival['media'] {
  const { photo, venue, location, contact, dice, poll } = message;
  const kind = FILES.find((name) => message[name]);
  if (kind) {
    const file = message[kind] as { file_name?: string; mime_type?: string };
    return { kind, name: file.file_name, mimeType: file.mime_type };
  }
  if (photo) return { kind: 'photo' };
  if (venue) return { kind: 'venue', name: `${venue.title}, ${venue.address}` };
  if (location) return { kind: 'location', name: `${location.latitude}, ${location.longitude}` };
  if (contact) return { kind: 'contact', name: `${contact.first_name}, ${contact.phone_number}` };
  if (dice) return { kind: 'dice', name: `${dice.emoji} ${dice.value}` };
  return poll && { kind: 'poll', name: poll.question };
}
