import type { Call, Family } from '../call.ts';
import { injectedError } from '../errors.ts';

// Moving a bot between servers. The gateway is all of them, so the bot's next call starts it again at once.

const CLOSE_AFTER_MS = 10 * 60_000;

export const sessions = {
  logOut(call) {
    call.webhooks.remove(call.inbox.bot);
    call.core.deliveries.dropAllButNewest(call.inbox, 0);
    return end(call);
  },

  close(call) {
    const { launchedAt = 0 } = call.settings.of(call.inbox.bot);
    const retryAfter = Math.floor((launchedAt + CLOSE_AFTER_MS - call.core.clock.now()) / 1000);
    if (retryAfter > 0) throw injectedError({ status: 429, retryAfter });
    return end(call);
  },
} satisfies Family;

function end({ core, inbox, polls, settings }: Call): true {
  polls.wake(inbox.bot, 'timeout');
  settings.update(inbox.bot, { launchedAt: core.clock.now() });
  return true;
}
