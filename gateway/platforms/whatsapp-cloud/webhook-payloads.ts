import type { Native } from '../../core/content.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Delivery } from '../../core/user-events.ts';
import { wireTypeOf } from '../shared/whatsapp-rules.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { hidesPhone, userIdOf, type Business } from './business.ts';
import { isAnimated, mediaIdOf, mediaUrlOf } from './media.ts';
import { formOf } from './raw-payloads.ts';
import { messageIdIn } from './rules.ts';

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
  video_note: 'video',
};

/** What Meta's encoder writes in its own way. The capital C is Meta's too. */
const ESCAPES: Record<string, string> = { '/': '\\/', '<': '\\u003C' };

/** JSON as Meta writes it, with `/`, `@`, `%`, `<` and all but ASCII escaped. */
export const encodeLikeMeta = (value: object) =>
  JSON.stringify(value).replace(
    /[/@%<\u0080-\uffff]/g,
    (unit) => ESCAPES[unit] ?? `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** Meta batches in two ways. Here each chat gets an entry, unless one has several events: then all share a change. */
export function payloadOf(host: PlatformHost, business: Business, deliveries: Delivery[]): object {
  const metadata = { display_phone_number: business.phone, phone_number_id: business.phoneNumberId };
  const entryOf = (events: Delivery[]) => {
    const contacts = [...contactsOf(host, business, events).values()];
    const list = events[0]?.event.kind === 'status' ? 'statuses' : 'messages';
    const items = events.map((delivery) => itemOf(host, business, delivery));
    const value = { messaging_product: 'whatsapp', metadata, contacts, [list]: items };
    return { id: business.accountId, changes: [{ value, field: 'messages' }] };
  };
  const rawOf = ({ event }: Delivery) =>
    event.kind === 'message' ? host.core.ledger.state.message(event.messageId).raw : undefined;
  function entriesFor(delivery: Delivery): unknown {
    const [raw, entry] = [rawOf(delivery), entryOf([delivery])];
    const form = raw && formOf(raw);
    if (!raw || form === 'message') return entry;
    if (form === 'body') return raw.entry;
    const value = { messaging_product: 'whatsapp', metadata, ...raw };
    return { ...entry, changes: [form === 'change' ? raw : { value, field: 'messages' }] };
  }
  const [only] = deliveries.map(rawOf);
  if (only && deliveries.length === 1 && formOf(only) === 'body') return only;
  const isOneEach =
    contactsOf(host, business, deliveries).size === deliveries.length || deliveries.some(rawOf);
  const entry = isOneEach ? deliveries.flatMap(entriesFor) : [entryOf(deliveries)];
  return { object: 'whatsapp_business_account', entry };
}

const phoneOf = (thread: Thread) => (hidesPhone(thread) ? undefined : thread.account);

function contactsOf({ core, workspace }: PlatformHost, business: Business, deliveries: Delivery[]) {
  return new Map(
    deliveries.map(({ threadId }) => {
      const thread = core.ledger.state.thread(threadId);
      const { name = thread.user, lastName, username } = workspace.findUser(thread.user) ?? {};
      const profile = { name: [name, lastName].filter(Boolean).join(' '), username };
      return [thread.account, { profile, wa_id: phoneOf(thread), user_id: userIdOf(business, thread) }];
    }),
  );
}

/** One of a change's `messages` or `statuses`. */
function itemOf(host: PlatformHost, business: Business, { threadId, event, at, seq }: Delivery): Native {
  const { ledger, clock } = host.core;
  const thread = ledger.state.thread(threadId);
  const [phone, userId] = [phoneOf(thread), userIdOf(business, thread)];
  const sentAt = event.kind === 'message' ? ledger.state.message(event.messageId).timestamp : at;
  const timestamp = String(clock.toWireSeconds(sentAt, thread.bot));
  if (event.kind === 'status') {
    const { platformId: id, status, code, tag } = event;
    const [title, details] = STATUS_ERRORS[code as keyof typeof STATUS_ERRORS] ?? [];
    const errors = code && [{ code, title, message: title, error_data: { details } }];
    return {
      id,
      status,
      timestamp,
      recipient_id: phone,
      recipient_user_id: userId,
      biz_opaque_callback_data: tag,
      errors,
      pricing: /sent|delivered/.test(status)
        ? pricingOf(ledger.state.findMessage(messageIdIn(id)))
        : undefined,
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
          ...(message.forwardedFrom !== undefined && { context: { forwarded: true } }),
          ...(message.raw ?? contentOf(host, business, message, original)),
        };
  return { from: phone, from_user_id: userId, timestamp, ...content };
}

/** Meta charges for each template, apart from a utility one within the 24-hour window. */
function pricingOf(sent: Message | undefined): Native {
  const { category = 'service', isInWindow } = sent?.native ?? {};
  const billable = category !== 'service' && !(category === 'utility' && isInWindow);
  return { billable, pricing_model: 'PMP', category, type: billable ? 'regular' : 'free_customer_service' };
}

const typed = (type: string, value: unknown) => ({ type, [type]: value });

const contextOf = (business: Business, thread: Thread, { role, platformId }: Message) => ({
  from: role === 'assistant' ? business.phone : phoneOf(thread),
  id: platformId,
});

function unsupported(type: string): Native {
  const [title, details] = ['Message type unknown', 'Message type is currently not supported.'];
  const errors = [{ code: 131051, title, message: title, error_data: { details } }];
  return { errors, ...typed('unsupported', { type: type === 'poll' ? 'poll_creation' : type }) };
}

/** An edit does not reach the bot, so this is the message as it was first sent. */
function contentOf(
  host: PlatformHost,
  business: Business,
  message: Message,
  original: Message | undefined,
): Native {
  const { media, location, contact, pressed } = message;
  const { text, isTextless } = message.revisions?.[0] ?? message;
  if (message.unsupported) return unsupported(message.unsupported);
  if (media?.kind === 'animation') return unsupported('gif');
  if (message.flow) {
    const reply = {
      response_json: encodeLikeMeta(message.native?.response ?? {}),
      body: 'Sent',
      name: 'flow',
    };
    return typed('interactive', typed('nfm_reply', reply));
  }
  if (pressed !== undefined) {
    const { type, choices = [] } = (original?.native ?? {}) as { type?: string; choices?: { id: string }[] };
    if (!original || type === 'template') return typed('button', { payload: pressed, text });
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
  const type = MEDIA_TYPES[media.kind] ?? media.kind;
  return typed(type, {
    ...fileFields(host, business, message),
    mime_type: wireTypeOf(media.mimeType),
    ...(!isTextless && { caption: text }),
    ...(media.kind === 'document' && { filename: media.name }),
    ...(type === 'audio' && { voice: media.kind === 'voice' }),
    ...(type === 'sticker' && { animated: isAnimated(host.core.ledger.store.readFile(media.file.id)) }),
  });
}

/** What a bot needs to download a user's file. */
export function fileFields(host: PlatformHost, business: Business, message: Message) {
  const id = mediaIdOf(message);
  const sha256 = Buffer.from(message.media?.file?.id ?? '', 'hex').toString('base64');
  return { id, url: mediaUrlOf(host, id, isRedirected(host, business)), sha256 };
}

/** A bot that Threadlab starts is, unless it was given the gateway's address. */
function isRedirected({ workspace }: PlatformHost, { inbox }: Business): boolean {
  const { command, env } = workspace.findBot(inbox.bot) ?? {};
  return command !== undefined && !JSON.stringify([command, env]).includes(`${inbox.platform}.apiRoot`);
}
