import type { Native } from '../../core/content.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Delivery } from '../../core/user-events.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { hidesPhone, userIdOf, type Business } from './business.ts';
import { mediaIdOf } from './media.ts';

export const STATUS_ERRORS = {
  131009: ['Parameter value is not valid', 'The message to react to was not found.'],
  131026: ['Message undeliverable', 'The message could not be delivered to this user.'],
  131047: [
    'Re-engagement message',
    'More than 24 hours have passed since the user last wrote. Send a template.',
  ],
};

const MEDIA_TYPES: Record<string, string> = {
  photo: 'image',
  voice: 'audio',
  animation: 'video',
  video_note: 'video',
};

export function payloadOf(host: PlatformHost, business: Business, deliveries: Delivery[]): object {
  const metadata = { display_phone_number: business.phone, phone_number_id: business.phoneNumberId };
  const entry = deliveries.map((delivery) => {
    const value = { messaging_product: 'whatsapp', metadata, ...valueOf(host, business, delivery) };
    return { id: business.accountId, changes: [{ value, field: 'messages' }] };
  });
  return { object: 'whatsapp_business_account', entry };
}

function valueOf(
  { core: { ledger, clock }, workspace }: PlatformHost,
  business: Business,
  { threadId, event, at, seq }: Delivery,
): Native {
  const thread = ledger.state.thread(threadId);
  const [phone, userId] = [hidesPhone(thread) ? undefined : thread.account, userIdOf(business, thread)];
  const sentAt = event.kind === 'message' ? ledger.state.message(event.messageId).timestamp : at;
  const timestamp = String(Math.floor(clock.toWireTime(sentAt) / 1000));
  if (event.kind === 'status') {
    const { platformId: id, status, code, tag } = event;
    const [title, details] = STATUS_ERRORS[code as keyof typeof STATUS_ERRORS] ?? [];
    const errors = code && [{ code, title, message: title, error_data: { details } }];
    return {
      statuses: [
        {
          id,
          status,
          timestamp,
          recipient_id: phone,
          recipient_user_id: userId,
          biz_opaque_callback_data: tag,
          errors,
        },
      ],
    };
  }
  if (event.kind !== 'message' && event.kind !== 'reaction') return {};

  const message = ledger.state.message(event.messageId);
  const original = ledger.state.findMessage(message.replyTo ?? 0);
  const content =
    event.kind === 'reaction'
      ? {
          id: `wamid.${Buffer.from(`0:${threadId}:${seq}`).toString('base64')}`,
          ...typed('reaction', { message_id: message.platformId, emoji: event.to }),
        }
      : {
          id: message.platformId,
          ...(original && { context: contextOf(business, thread, original) }),
          ...contentOf(message, original),
        };
  return {
    contacts: [{ profile: { name: workspace.userName(thread.user) }, wa_id: phone, user_id: userId }],
    messages: [{ from: phone, from_user_id: userId, timestamp, ...content }],
  };
}

const typed = (type: string, value: unknown) => ({ type, [type]: value });

const contextOf = (business: Business, thread: Thread, { role, platformId }: Message) => ({
  from: role === 'assistant' ? business.phone : hidesPhone(thread) ? undefined : thread.account,
  id: platformId,
});

/** An edit does not reach the bot, so this is the message as it was first sent. */
function contentOf(message: Message, original: Message | undefined): Native {
  const { media, location, contact, pressed } = message;
  const { text, isTextless } = message.revisions?.[0] ?? message;
  if (pressed !== undefined) {
    const { type, choices = [] } = (original?.native ?? {}) as { type?: string; choices?: { id: string }[] };
    if (type === 'template') return typed('button', { payload: pressed, text });
    return typed(
      'interactive',
      typed(
        `${type}_reply`,
        choices.find(({ id }) => id === pressed),
      ),
    );
  }
  if (location) return typed('location', location);
  if (contact)
    return typed('contacts', [
      {
        name: { formatted_name: contact.name, first_name: contact.name },
        phones: [{ phone: contact.phone }],
      },
    ]);
  if (!media?.file) return typed('text', { body: text });
  return typed(MEDIA_TYPES[media.kind] ?? media.kind, {
    id: mediaIdOf(message),
    mime_type: media.mimeType,
    sha256: Buffer.from(media.file.id, 'hex').toString('base64'),
    ...(!isTextless && { caption: text }),
    ...(media.kind === 'document' && { filename: media.name }),
    ...(media.kind === 'voice' && { voice: true }),
  });
}
