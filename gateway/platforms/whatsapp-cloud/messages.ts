import { z } from 'zod';
import { fieldsOf } from '../../core/json.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { UserEvent } from '../../core/user-events.ts';
import { TYPING_MS } from '../shared/whatsapp-rules.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { accountOfUserId, userIdOf, type Business } from './business.ts';
import { readContent } from './contents.ts';
import { GraphError, invalidParameter, notSimulated } from './errors.ts';
import type { CloudMethod } from './methods.ts';
import { CONTENTS, Envelope, parse, ReadMark } from './requests.ts';
import { messageIdIn, newMessageId } from './rules.ts';
import { STATUS_ERRORS } from './webhook-payloads.ts';

const WINDOW_MS = 24 * 3_600_000;

type Status = Omit<UserEvent & { kind: 'status' }, 'kind' | 'platformId'>;

/** As much of a body as tells where it goes. It is checked only when it is applied. */
const Addressed = z
  .object({ to: z.coerce.string(), recipient: z.string(), message_id: z.string() })
  .partial();

export function methodOfPost(body: unknown): CloudMethod {
  const fields = fieldsOf(body);
  if ('status' in fields) return 'read';
  return fields.type === 'reaction' ? 'reaction' : 'messages';
}

export function threadOfPost(host: PlatformHost, business: Business, body: unknown): Thread | undefined {
  const { state } = host.core.ledger;
  const { to, recipient = '', message_id: wamid } = Addressed.safeParse(body).data ?? {};
  const message = wamid && findMessage(host, business, wamid);
  if (message) return state.thread(message.threadId);
  return state.currentThread(business.inbox, accountOf(business, to, recipient) ?? '');
}

const accountOf = (business: Business, to: string | undefined, recipient: string) =>
  to ? to.replace(/\D/g, '') : accountOfUserId(business, recipient);

/** POST /{phone-number-id}/messages. Success means accepted: how it fared comes later, as statuses. */
export function postMessage(host: PlatformHost, business: Business, body: unknown): object {
  if (methodOfPost(body) === 'read') return markRead(host, business, body);
  const envelope = parse(Envelope, body);
  if (envelope.recipient_type === 'group') notSimulated('groups');
  const thread = findRecipient(host, business, envelope);
  const [platformId, statuses] = send(host, business, thread, envelope);
  const tag = envelope.biz_opaque_callback_data;
  host.core.ledger.commitAll(
    host.core.deliveries.enqueue(
      thread,
      statuses.map((status) => ({ kind: 'status', platformId, tag, ...status })),
    ),
  );
  const contact = envelope.to
    ? { input: envelope.to, wa_id: thread.account }
    : { input: envelope.recipient, user_id: userIdOf(business, thread) };
  const accepted = { id: platformId, ...(envelope.type === 'template' && { message_status: 'accepted' }) };
  return { messaging_product: 'whatsapp', contacts: [contact], messages: [accepted] };
}

function send(
  host: PlatformHost,
  business: Business,
  thread: Thread,
  envelope: Envelope,
): [string, Status[]] {
  const { threads } = host.core;
  const { type, context } = envelope;
  const reaction = type === 'reaction' ? parse(CONTENTS.reaction, envelope.reaction, type) : undefined;
  const content = type === 'reaction' ? undefined : readContent(host, business, envelope, type);
  if (content && !content.media && content.text.trim() === '')
    invalidParameter("The parameter text['body'] is required.");
  const isInWindow = isWindowOpen(host, thread);
  if (type !== 'template' && !isInWindow) return failByWebhook(host, thread, 131047);
  if (thread.isBlocked) return failByWebhook(host, thread, 131026);

  function inChat(wamid = ''): Message | undefined {
    const message = findMessage(host, business, wamid);
    return message && threads.get(message.threadId).account === thread.account ? message : undefined;
  }
  if (!content) {
    const target = inChat(reaction?.message_id);
    if (!target) return failByWebhook(host, thread, 131009);
    threads.react(target, reaction?.emoji);
    return [newMessageId(0), [{ status: 'sent' }]];
  }
  const message = threads.recordOutbound(thread, {
    ...content,
    // What a template costs depends on the window.
    ...(type === 'template' && { native: { ...content.native, isInWindow } }),
    author: thread.bot,
    replyTo: inChat(context?.message_id)?.id,
  });
  // The simulated user has the chat open.
  return [message.platformId ?? '', [{ status: 'sent' }, { status: 'delivered' }, { status: 'read' }]];
}

/** The bot is told only by a webhook, which many ignore, so the developer is told in the chat. */
function failByWebhook(
  host: PlatformHost,
  { id, bot }: Thread,
  code: keyof typeof STATUS_ERRORS,
): [string, Status[]] {
  const reason = `(#${code}) ${STATUS_ERRORS[code].join(': ')}`;
  host.onRefusal({ bot, method: 'messages', status: 200, reason }, id);
  return [newMessageId(0), [{ status: 'failed', code }]];
}

function isWindowOpen({ core: { ledger, clock, threads } }: PlatformHost, thread: Thread): boolean {
  return threads.sharingAccount(thread).some(({ id }) => {
    const last = ledger.state.history(id).findLast(({ role }) => role === 'user');
    return last !== undefined && clock.now() - last.timestamp <= WINDOW_MS;
  });
}

/** As with Meta's test numbers, only known people can be written to. */
function findRecipient(
  { core, workspace }: PlatformHost,
  business: Business,
  { to, recipient }: Envelope,
): Thread {
  const address = to || recipient || invalidParameter('The parameter to is required.');
  const account = accountOf(business, to, address);
  const thread = account && core.ledger.state.currentThread(business.inbox, account);
  if (thread) return thread;
  const user = account && workspace.findPinnedUser('whatsapp-cloud', account);
  if (user) return core.threads.mint(business.inbox, user.key);
  const details = 'Write to a user who has chatted with the bot, or whose "phone" is in threadlab.json.';
  throw new GraphError(400, 131030, '(#131030) Recipient phone number not in allowed list', { details });
}

function findMessage(
  { core: { ledger } }: PlatformHost,
  { inbox }: Business,
  wamid: string,
): Message | undefined {
  const message = ledger.state.findMessage(messageIdIn(wamid));
  return message?.platformId === wamid && ledger.state.thread(message.threadId).bot === inbox.bot
    ? message
    : undefined;
}

/** It covers the user's earlier messages too, as far as the bot has taken them. */
function markRead(host: PlatformHost, business: Business, body: unknown): object {
  const { ledger, deliveries } = host.core;
  const { message_id: wamid, typing_indicator: typing } = parse(ReadMark, body);
  const message = findMessage(host, business, wamid);
  if (message?.role !== 'user')
    invalidParameter(`Param message_id is not the id of a message that a user sent`);
  const earlier = ledger.state
    .history(message.threadId)
    .filter(({ id, delivery }) => id < message.id && delivery === 'delivered');
  deliveries.markRead([...earlier, message]);
  if (typing)
    ledger.events.emit({
      type: 'typing',
      threadId: message.threadId,
      action: 'typing',
      durationMs: TYPING_MS,
    });
  return { success: true };
}
