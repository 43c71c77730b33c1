import type { Native, Span } from '../../core/content.ts';
import type { Invite } from '../../core/group.ts';
import type { PlatformDefinition, Zod } from '../definition.ts';
import { withAutomatic } from './formatting/automatic.ts';
import { CLIENT_PACKAGES } from './packages.ts';

/** A Bot API call or download on any host. Mirrors and local API servers relay these to the real Telegram. */
const BOT_API_PATH = /^[^?]*?(\/file)?\/bot(\d+)(?::|%3A)[\w-]+(\/[^/?].*)$/.source;

/**
 * In a redirected call this follows the simulator's token, and is followed by the bot id with which the bot's own
 * token began. That half of a token is public, and it tells two bots of one process apart.
 */
export const OWN_ID_MARK = '~';

export const MAX_DOWNLOAD_BYTES = 20 * 2 ** 20;

/** Telegram's published ranges, for bots that dial an address to get round blocked name servers. */
const NETWORKS = `91.105.192.0/23 91.108.4.0/22 91.108.8.0/21 91.108.16.0/21 91.108.56.0/22 149.154.160.0/20
  185.76.151.0/24 2001:67c:4e8::/48 2001:b28:f23c::/47 2001:b28:f23f::/48 2a0a:f280::/32`;

const localAddress = (z: Zod) =>
  z
    .string()
    .regex(
      /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?(\/[^\s?#]*)?$/,
      'must be an address on this machine, such as "http://localhost:5173"',
    );

export const telegram = {
  id: 'telegram',
  title: 'Telegram',
  label: 'Telegram',
  app: 'Telegram',
  capabilities: {
    edits: true,
    retryAfter: true,
    lateRefusals: false,
    socket: false,
    groups: true,
    startCommand: '/start',
    downloads: { method: 'getFile', maxBytes: MAX_DOWNLOAD_BYTES },
    groupUpgrades: true,
    channels: 'administrator',
    senderChats: true,
    polls: true,
    dice: true,
    businessAccounts: true,
    boosts: true,
    profiles: true,
    drafts: true,
    spans: true,
  },
  deepLinks: {
    pattern:
      /(?:(?:https?:\/\/)?\b(?:t|telegram)\.me\/\w+\/?\?|tg:\/\/resolve\?domain=\w+&)start(?:group)?\b(?:\S*[^\s.,;:!?)])?/gi,
    example: 'https://t.me/shop_bot?start=abc',
    namesBot: true,
  },
  accounts: { setting: 'telegramId', fromSetting: (id) => id, prefix: '' },
  groupAddressOf: (id) => /^-[1-9]\d{0,14}$/.exec(id)?.[0],
  invitesOf: ({ native }) => (native?.inviteLinks ?? []) as Invite[],
  settings: (z) => ({
    user: {
      telegramId: z
        .union([z.int().positive(), z.string().regex(/^[1-9]\d{0,14}$/)], 'must be a positive whole number')
        .optional()
        .describe('Pins the user’s Telegram id, for a bot that answers only listed ids.'),
    },
    bot: {
      telegram: z
        .strictObject({
          username: z
            .string()
            .regex(/^[a-zA-Z]\w{4,31}$/, 'must be 5 to 32 letters, digits or underscores')
            .optional()
            .describe('Without the @. By default it is made from the name.'),
          privacyMode: z
            .boolean()
            .default(true)
            .describe('In groups, the bot sees only commands and replies meant for it.'),
          miniApp: z
            .union(
              [localAddress(z), z.record(z.string().regex(/^https:\/\/\S+$/), localAddress(z))],
              'must be an address on this machine, such as "http://localhost:5173", or map https addresses to such',
            )
            .optional()
            .describe('Where its Mini App is served on this machine. By default, on the bot’s own port.'),
          stars: z
            .int()
            .min(0)
            .default(0)
            .describe('The Stars that the bot has to begin with, to spend on gifts.'),
          joinRequestQueries: z
            .boolean()
            .optional()
            .describe('The bot guards its chats: requests to join come with a query_id.'),
          guestMode: z
            .boolean()
            .default(false)
            .describe('The bot can be called on in groups that it is not in.'),
          verifier: z.boolean().default(false).describe('The bot may verify users and chats.'),
          inlineMode: z.boolean().default(true).describe('The bot takes inline queries.'),
        })
        .prefault({})
        .describe('What you would set with BotFather.'),
    },
    webhook: {
      secretToken: z
        .string()
        .regex(/^[\w-]{1,256}$/, 'must be 1 to 256 letters, digits, _ or -')
        .optional()
        .describe('For a Telegram bot that never calls setWebhook: registers "url" with this secret.'),
    },
  }),
  config: { placeholders: ['apiRoot', 'token'], webhookSecrets: ['secretToken'] },
  detection: {
    packages: CLIENT_PACKAGES,
    otherPackages:
      `aiogram python-telegram-bot pytelegrambotapi telebot telepot teloxide frankenstein telegram-bot
      github.com/go-telegram/bot github.com/go-telegram-bot-api/telegram-bot-api gopkg.in/telebot gopkg.in/tucnak/telebot
      gopkg.in/telegram-bot-api github.com/mymmrac/telego github.com/PaulSonOfLars/gotgbot @grammyjs/grammy`.split(
        /\s+/,
      ),
    sourceText:
      /api\.telegram\.org|^[ \t]*(from|import) (aiogram|telebot|telegram)\b|['"/:](grammy|telegraf|node-telegram-bot-api)['"/@]/m,
  },
  variables: {
    token:
      /^((TELEGRAM|TELEGRAF|TELOXIDE|TG)_?(BOT_?)?|BOT_?)(API_?|ACCESS_|HTTP_API_)?TOKEN$|^(TELEGRAM|TG)_(BOT_)?(API_)?KEY$|^BOT_API_KEY$|^TOKEN_(BOT|TELEGRAM|TG)$/,
    spareToken: (token, index) => token.replace(/^\d+/, (id) => String(Number(id) + index)),
  },
  hosts: {
    domains: ['telegram.org'],
    networks: NETWORKS.split(/\s+/),
    relay: { path: BOT_API_PATH, name: 'a Bot API relay' },
  },
  routes: (token) => [
    // On Telegram's own host, even a placeholder counts as the token.
    {
      host: /^api\.telegram\.org$/.source,
      path: /^\/*(\/file)?\/bot(?:(\d+)(?::|%3A))?[^/?]*(.*)$/.source,
      to: `$1/bot${token}${OWN_ID_MARK}$2$3`,
    },
    { path: BOT_API_PATH, to: `$1/bot${token}${OWN_ID_MARK}$2$3` },
  ],
  refusedPythonClients: [
    { name: 'Telethon', module: 'telethon', client: 'TelegramClient' },
    { name: 'Pyrogram', module: 'pyrogram', client: 'Client' },
    { name: 'Hydrogram', module: 'hydrogram', client: 'Client' },
  ].map(({ name, ...client }) => ({
    ...client,
    message: `Threadlab cannot run ${name}: it speaks MTProto, and only Telegram’s Bot API is simulated.`,
  })),
  strictPythonClients: [
    { module: 'aiogram', client: 'Bot' },
    { module: 'telebot', client: 'TeleBot' },
    { module: 'telebot.async_telebot', client: 'AsyncTeleBot' },
  ].map((client) => ({ ...client, shape: /\d+:[^\s:]+/.source, standIn: '1:placeholder' })),
  pythonSignalTakers: [
    {
      module: 'telegram.ext',
      client: 'Application',
      methods: ['run_polling', 'run_webhook'],
      argument: 'stop_signals',
    },
  ],
  tokenShape: /^\d{5,}:[\w-]{30,}$/,
  startUp: {
    awaited: 'asked for updates',
    check: (_, [port]) =>
      'Check that it starts long polling or calls setWebhook' +
      (port === undefined
        ? ''
        : `. If its webhook is set from outside, give it "webhook": { "url": "http://localhost:${port}/…", "secretToken": … }`),
    refusal: [/it speaks MTProto/, 'Use a client library for the Bot API.'],
    nextSteps: [
      [/terminated by other getUpdates/, 'Stop the other copy of the bot.'],
      [/while webhook is active/, 'Have the bot call deleteWebhook before it polls.'],
    ],
  },
  advice: {
    blocked: {
      cause:
        'The error from sending to someone who has blocked the bot is not caught, or is retried for ever. Or the my_chat_member update that tells of the block is taken for a message.',
      cure: 'Catch errors around each update, and treat 403 as final for that chat.',
    },
    burst: { cure: 'Loop over every update, and queue by chat instead of dropping.' },
    'offline-fresh': {
      cause:
        'The bot discards what waited for it, with drop_pending_updates, an offset of -1 or by comparing dates with its own start.',
    },
    'rate-limit': {
      cause: 'The bot does not handle 429, or ignores its retry_after.',
      cure: 'Wait for parameters.retry_after seconds, then send the same request again.',
    },
    redelivery: {
      cure: 'Keep each handled update_id in durable storage, and drop a message that has a known one.',
    },
    'self-echo': { cure: 'Send one answer for each update, and confirm it.' },
  },
  // Only what came through the Bot API is stored with the links and commands that Telegram finds in it.
  shownSpans: ({ text, spans = [], role }) =>
    role === 'user' || spans.length === 0 ? withAutomatic(text, spans) : spans,
  presentationOf({ native }) {
    const { fields, poll } = (native ?? {}) as Record<string, Native | undefined>;
    const [text, spans] = [poll?.description as string | undefined, poll?.description_entities as Span[]];
    return {
      isMediaSpoiler: fields?.has_media_spoiler === true,
      isCaptionAbove: fields?.show_caption_above_media === true,
      pollDescription: text === undefined ? undefined : { text, spans },
    };
  },
} satisfies PlatformDefinition;
