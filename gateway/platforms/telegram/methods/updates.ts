import type { Family } from '../call.ts';
import { TelegramError } from '../errors.ts';
import { applyAllowedUpdates } from '../update-filter.ts';

const WEBHOOK_IS_ACTIVE =
  "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first";

export const updates = {
  getUpdates(call) {
    const { core, inbox, params } = call;
    const { deliveries, ledger } = core;
    const offset = params.integer('offset');
    const limit = params.integer('limit', 100, 1, 100);
    const timeout = params.integer('timeout', 0, 0, 50);

    if (call.webhooks.isRegistered(inbox.bot)) throw new TelegramError(409, WEBHOOK_IS_ACTIVE);
    // One that only the config set gives way.
    if (call.webhooks.of(inbox.bot)) call.webhooks.remove(inbox.bot);
    applyAllowedUpdates(call);
    call.reportListening();
    // An offset far beyond the queue, such as one saved against another data folder, confirms nothing.
    const nextId = (ledger.state.queue(inbox)?.lastSeq ?? 0) + 1;
    if (offset < 0) deliveries.dropAllButNewest(inbox, -offset);
    else if (offset <= nextId + 10) deliveries.confirmBefore(inbox, offset);
    return call.polling.poll(call, limit, timeout * 1000);
  },
} satisfies Family;
