import { isDeepStrictEqual } from 'node:util';
import type { Call, Family } from '../call.ts';
import { badRequest } from '../errors.ts';
import { findInputFile } from '../input-files.ts';
import { Upload } from '../params.ts';
import { applyAllowedUpdates, isUpdateType } from '../update-filter.ts';
import { DEFAULT_CONNECTIONS, withoutTokens, type Registration } from '../webhooks/registration.ts';
import { isWebhookUrl, shownAddress, toIpAddress } from '../webhooks/target.ts';
import { wireDate } from '../wire/parties.ts';

const MAX_CONNECTIONS = 100_000;
const MAX_SECRET_BYTES = 256;
const MAX_CERTIFICATE_BYTES = 3 * 2 ** 20;

export const webhooks = {
  setWebhook: (call) => (call.params.text('url') === '' ? deleteWebhook(call) : setWebhook(call)),

  deleteWebhook,

  getWebhookInfo(call) {
    const { core, inbox, settings } = call;
    const { token, allowedUpdates } = settings.of(inbox.bot);
    const webhook = call.webhooks.of(inbox.bot);
    core.deliveries.expire(inbox);
    return {
      url: webhook ? withoutTokens(webhook.registration, token).url : '',
      has_custom_certificate: webhook?.registration.hasCertificate ?? false,
      pending_update_count: core.deliveries.size(inbox),
      last_error_date: webhook?.lastError && wireDate(call, webhook.lastError.at, call.inbox.bot),
      last_error_message: webhook?.lastError?.message,
      max_connections: webhook?.registration.maxConnections,
      ip_address: webhook && shownAddress(webhook.registration, webhook.target),
      allowed_updates: allowedUpdates?.filter(isUpdateType),
    };
  },
} satisfies Family;

function setWebhook(call: Call): true {
  const { inbox, params } = call;
  const registration = readRegistration(call);
  if (!call.webhooks.claim(inbox.bot, registration))
    badRequest('bad webhook: another program holds its port');
  const current = call.webhooks.isRegistered(inbox.bot) ? call.webhooks.of(inbox.bot) : undefined;
  const isSame = !registration.hasCertificate && isDeepStrictEqual(current?.registration, registration);
  if (isSame && !params.boolean('drop_pending_updates')) {
    applyAllowedUpdates(call);
    current?.onRegisteredAgain();
    call.describe('Webhook is already set');
  } else {
    // Telegram does this much before it checks anything, so a refused call leaves the bot with no webhook.
    call.polls.abort(inbox.bot, 'terminated by setWebhook request');
    clear(call);
    check(call, registration);
    applyAllowedUpdates(call);
    if (params.text('ip_address') && !registration.ipAddress) {
      badRequest('bad webhook: Invalid IP address specified');
    }
    call.webhooks.register(inbox.bot, registration);
    call.describe('Webhook was set');
  }
  if (!call.webhooks.awaitPort(inbox.bot)) call.reportListening();
  return true;
}

function deleteWebhook(call: Call): true {
  const wasSet = call.webhooks.of(call.inbox.bot) !== undefined;
  // Telegram reads the list only when the call changes nothing else.
  if (!wasSet && !call.params.boolean('drop_pending_updates')) applyAllowedUpdates(call);
  clear(call);
  call.describe(wasSet ? 'Webhook was deleted' : 'Webhook is already deleted');
  return true;
}

function clear(call: Call): void {
  call.webhooks.remove(call.inbox.bot);
  if (call.params.boolean('drop_pending_updates')) call.core.deliveries.dropAllButNewest(call.inbox, 0);
}

function readRegistration(call: Call): Registration {
  const { params } = call;
  const ipAddress = params.text('ip_address');
  return {
    url: params.text('url'),
    secretToken: params.text('secret_token'),
    maxConnections: params.integer('max_connections', DEFAULT_CONNECTIONS, 1, MAX_CONNECTIONS),
    ...(ipAddress && { ipAddress: toIpAddress(ipAddress) }),
    hasCertificate: findCertificate(call) !== undefined,
  };
}

function findCertificate(call: Call): Upload | undefined {
  const file = call.params.upload('certificate') ?? findInputFile(call, call.params, 'certificate');
  return file instanceof Upload ? file : undefined;
}

function check(call: Call, { url, secretToken }: Registration): void {
  if (!isWebhookUrl(url)) badRequest('invalid webhook URL specified');
  if (Buffer.byteLength(secretToken) > MAX_SECRET_BYTES) badRequest('secret token is too long');
  if (/[^\w-]/.test(secretToken)) badRequest('secret token contains unallowed characters');
  const size = findCertificate(call)?.bytes.length ?? 0;
  if (size > MAX_CERTIFICATE_BYTES) badRequest(`certificate size is too big (${size} bytes)`);
}
