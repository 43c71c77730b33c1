import { INSTALL_BAILEYS } from './advice.ts';
import type { PlatformDefinition } from '../definition.ts';
import { CHAT_LINKS, PHONE_ACCOUNTS, phoneSetting } from '../shared/phone-accounts.ts';
import { invitesOf } from './invites.ts';
import { ISSUER } from './preload/linked-device.ts';

export const whatsapp = {
  id: 'whatsapp',
  title: 'WhatsApp',
  label: 'WhatsApp',
  app: 'WhatsApp',
  capabilities: {
    edits: true,
    echo: 'messages',
    secondAddress: 'LID',
    retryAfter: false,
    lateRefusals: true,
    socket: true,
    groups: true,
    forms: true,
    chatSettings: true,
    calls: true,
    channels: 'any',
    polls: true,
    plainPolls: true,
  },
  accounts: PHONE_ACCOUNTS,
  groupAddressOf: (id) => /^([\d-]{5,40})@(g\.us|newsletter)$/.exec(id)?.[1],
  invitesOf,
  deepLinks: CHAT_LINKS,
  settings: (z) => ({ user: phoneSetting(z), bot: {}, webhook: {} }),
  config: { placeholders: [] },
  detection: {
    packages: ['baileys', '@whiskeysockets/baileys', '@builderbot/provider-baileys'],
    otherPackages: ['@adiwajshing/baileys', '@builderbot/provider-baileys', '@bot-whatsapp/provider'],
    sourceText: /['"/-]baileys['"/]/,
  },
  hosts: { domains: ['whatsapp.com', 'whatsapp.net'] },
  routes: (token) =>
    [
      { host: /(^|\.)whatsapp\.(com|net)$/.source, path: '^' },
      // Baileys looks up the current version there.
      { host: /^raw\.githubusercontent\.com$/.source, path: '^/WhiskeySockets/Baileys/' },
    ].map((calls) => ({ ...calls, to: '/whatsapp$&', authorization: `Bearer ${token}` })),
  savedLogin: {
    file: 'creds.json',
    keyFiles:
      /^(pre-key|session|sender-key|app-state-sync|lid-mapping|device-list|tctoken|identity-key)-.+\.json$/,
    telltale: '"noiseKey"',
    isReal(json) {
      // A store of one file has them under "creds".
      type Saved = { creds?: Saved; noiseKey?: unknown; platform?: unknown };
      const creds = (json as Saved | null)?.creds ?? (json as Saved | null);
      return creds?.noiseKey !== undefined && creds.platform !== ISSUER;
    },
  },
  startUp: {
    awaited: 'logged in to WhatsApp',
    check: () => 'Check that it makes a new socket when one closes, as happens after pairing',
    nextSteps: [
      [/is too old to log in/, INSTALL_BAILEYS],
      [
        /makeWASocket is not a function/,
        `Import { makeWASocket } by its name: in Baileys before 6.7.19, and in 6.17, the default export is the whole module. Or update it. ${INSTALL_BAILEYS}`,
      ],
    ],
    refusal: [
      /refused WhatsApp credentials/,
      'Give the bot a separate, empty place for its login under Threadlab, as its output shows.',
    ],
  },
  advice: {
    burst: { cure: 'Loop over every message of an upsert, and queue by chat instead of dropping.' },
    'crash-mid-turn': {
      cause: 'Baileys confirms a message before the handler sees it, so WhatsApp never sends it again.',
    },
    identity: {
      cause: 'State is keyed by key.remoteJid, which is a phone number one day and a LID the next.',
      cure: 'Treat key.remoteJid and key.remoteJidAlt as one user, and store the link.',
    },
    'offline-fresh': {
      cause: 'Messages that waited for a login come in "append" upserts, and the bot takes only "notify".',
      cure: 'Handle "append" too. Skip a message for its age or a known id, not for its type.',
    },
    'rate-limit': {
      cause: 'WhatsApp refuses a message after sendMessage has resolved, and the bot does not look.',
      cure: 'Give each send a messageId, await socket.waitForMessage(messageId), and send again after a pause if its attrs.error is "429".',
    },
    reconnect: {
      cause: 'The bot does not replace a closed socket with exactly one new one.',
      cure: 'On "connection.update" with "close", make one new socket for every reason but loggedOut and connectionReplaced, with its listeners.',
    },
    redelivery: {
      cause: 'A phone can send a message again under the same id, and the bot keeps no record of ids.',
    },
    'self-echo': { cure: 'Skip messages with key.fromMe.' },
  },
} satisfies PlatformDefinition;
