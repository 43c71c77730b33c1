import type { PlatformDefinition } from '../definition.ts';
import { CHAT_LINKS, PHONE_ACCOUNTS, phoneSetting } from '../shared/phone-accounts.ts';
import { botSettings } from './settings.ts';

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
    unsupportedMessages: true,
    templates: true,
  },
  accounts: PHONE_ACCOUNTS,
  deepLinks: CHAT_LINKS,
  settings(z) {
    const Text = z.string().trim().min(1, 'is empty');
    const webhook = {
      verifyToken: Text.optional().describe('For whatsapp-cloud: the token of the verification handshake.'),
      appSecret: Text.optional().describe('For whatsapp-cloud: what webhooks are signed with. Make one up.'),
      phoneNumberId: Text.optional().describe('For whatsapp-cloud: the only id that the bot may send from.'),
    };
    return { user: phoneSetting(z), bot: botSettings(z), webhook };
  },
  config: {
    placeholders: ['apiRoot', 'token', 'phoneNumberId'],
    webhookSecrets: ['verifyToken', 'appSecret'],
    webhookByHand:
      '"webhook": { "url": "http://127.0.0.1:3000/webhook", "verifyToken": "made-up", "appSecret": "made-up-too" }',
  },
  detection: {
    packages: ['@chat-adapter/whatsapp', 'whatsapp-api-js', 'whatsapp'],
    otherPackages: ['pywa', 'heyoo', 'whatsapp-python', 'whatsapp-cloud-api', 'whatsappcloudapi_wrapper'],
    // Most Cloud API bots use no library.
    sourceText: /graph\.facebook\.com|hub\.challenge/,
  },
  variables: {
    token:
      /^(WHATSAPP|WA|WABA|META|FB|FACEBOOK|GRAPH|CLOUD)_((CLOUD|BUSINESS|GRAPH|API|ACCESS|PERMANENT|BEARER|WA)_)*TOKEN$/,
    others: {
      verifyToken: /(^|_)VERIF(Y|ICATION)_?TOKEN$/,
      appSecret: /^((WHATSAPP|WA|META|FB|FACEBOOK|M4D)_)?APP_SECRET$/,
      phoneNumberId: /(^|_)PHONE_(NUMBER_)?ID$/,
    },
    defaults: [[/^((WHATSAPP|WA|META|FB|FACEBOOK|GRAPH|CLOUD|API)_)*VERSION$/, 'v21.0']],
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
    check(url, ports) {
      if (ports.length === 0 && !url) return 'It listens on no port. Check that it starts its server';
      const listens = `It listens on ${ports.length > 0 ? `port ${ports.join(' and ')}` : 'no port'}`;
      return url
        ? `${listens}. Check that it serves ${url}, and knows the "verifyToken"`
        : `${listens}, where no path passed Meta’s handshake. Check that it answers a GET with the bare hub.challenge, ` +
            `or give it "webhook": { "url": "http://localhost:${ports[0]}/…" }`;
    },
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
