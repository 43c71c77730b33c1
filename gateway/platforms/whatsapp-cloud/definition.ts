import type { PlatformDefinition } from '../definition.ts';

export const whatsappCloud: PlatformDefinition = {
  id: 'whatsapp-cloud',
  title: 'WhatsApp Cloud API',
  capabilities: {
    edits: false,
    echo: 'statuses',
    secondAddress: 'business-scoped id',
    retryAfter: false,
    lateRefusals: false,
  },
  advice: {
    burst: { cure: 'Loop over every entry, change and message, and queue by chat instead of dropping.' },
    identity: {
      cause: 'State is keyed by the phone number in "from", which Meta may leave out.',
      cure: 'Key it by the business-scoped id in "from_user_id", and send to that id.',
    },
    'rate-limit': { cause: 'The bot does not handle Meta’s error 130429.' },
    'self-echo': {
      cause: 'The bot answers the status webhooks that its own messages set off.',
      cure: 'Answer only what is in value.messages, never what is in value.statuses.',
    },
  },
};
