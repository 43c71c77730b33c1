import type { PlatformDefinition } from '../definition.ts';
import { PHONE_ACCOUNTS, phoneSetting } from '../shared/phone-accounts.ts';

export const whatsappCloud = {
  id: 'whatsapp-cloud',
  title: 'WhatsApp Cloud API',
  label: 'WhatsApp Cloud',
  app: 'WhatsApp',
  capabilities: {
    edits: false,
    echo: 'statuses',
    secondAddress: 'business-scoped id',
    retryAfter: false,
    lateRefusals: false,
    socket: false,
  },
  accounts: PHONE_ACCOUNTS,
  settings(z) {
    const Text = z.string().trim().min(1, 'is empty');
    const webhook = {
      verifyToken: Text.optional().describe('For whatsapp-cloud: the token of the verification handshake.'),
      appSecret: Text.optional().describe('For whatsapp-cloud: what webhooks are signed with. Make one up.'),
      phoneNumberId: Text.optional().describe('For whatsapp-cloud: the only id that the bot may send from.'),
    };
    return { user: phoneSetting(z), bot: {}, webhook };
  },
  config: {
    placeholders: ['apiRoot', 'token', 'phoneNumberId'],
    webhookSecrets: ['verifyToken', 'appSecret'],
    missingWebhook: {
      setting:
        'Add "webhook": { "url": "http://127.0.0.1:3000/webhook", "verifyToken": "…", "appSecret": "…" }.',
      options: 'Add --webhook URL, and its --verify-token and --app-secret.',
    },
  },
  detection: {
    packages: ['@chat-adapter/whatsapp', 'whatsapp-api-js', 'whatsapp'],
    // Most Cloud API bots use no library.
    sourceText: 'graph.facebook.com',
    lines: [
      '// Where the bot listens. It must use the same verify token and app secret: make them up, and set them in "env".',
      '"webhook": { "url": "http://127.0.0.1:3000/webhook", "verifyToken": "made-up", "appSecret": "made-up-too" },',
    ],
  },
  hosts: { domains: ['graph.facebook.com', 'lookaside.fbsbx.com'] },
  routes: (token) => [
    {
      host: /^(graph\.facebook|lookaside\.fbsbx)\.com$/.source,
      path: '^',
      to: '/graph',
      authorization: `Bearer ${token}`,
      omit: '(?<=[?&])(access_token|appsecret_proof)=[^&]*',
    },
  ],
  tokenShape: /^EAA[A-Za-z\d]{60,}$/,
  startUp: {
    awaited: 'answered at its webhook',
    check: (url) => `Check that it listens at ${url}, and knows the "verifyToken"`,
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
} satisfies PlatformDefinition;
