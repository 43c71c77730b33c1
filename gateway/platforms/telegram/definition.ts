import type { PlatformDefinition } from '../definition.ts';

export const telegram: PlatformDefinition = {
  id: 'telegram',
  title: 'Telegram',
  capabilities: { edits: true, retryAfter: true, lateRefusals: false },
  advice: {
    blocked: {
      cause:
        'The error from sending to someone who has blocked the bot is not caught, or is retried for ever. Or the my_chat_member update that tells of the block is taken for a message.',
      cure: 'Catch errors around each update (bot.catch in grammY and Telegraf), and treat 403 as final for that chat.',
    },
    burst: { cure: 'Loop over every update, and queue by chat instead of dropping.' },
    'offline-fresh': {
      cause:
        'The bot discards what waited for it, with drop_pending_updates, an offset of -1 or by comparing dates with its own start.',
    },
    'rate-limit': {
      cause: 'The bot does not handle 429, or ignores its retry_after.',
      cure: 'Wait for parameters.retry_after seconds, then send the same request again. In grammY, @grammyjs/auto-retry does that.',
    },
    redelivery: {
      cure: 'Keep each handled update_id in durable storage, and drop a message that has a known one.',
    },
    'self-echo': { cure: 'Send one answer for each update, and confirm it.' },
  },
};
