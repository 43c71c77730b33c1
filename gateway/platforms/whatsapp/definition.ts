import type { PlatformDefinition } from '../definition.ts';

export const whatsapp: PlatformDefinition = {
  id: 'whatsapp',
  title: 'WhatsApp',
  capabilities: {
    edits: true,
    echo: 'messages',
    secondAddress: 'LID',
    retryAfter: false,
    lateRefusals: true,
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
};
