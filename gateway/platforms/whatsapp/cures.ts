import type { BotLibrary } from '../definition.ts';

export const WHATSAPP_LIBRARIES: BotLibrary[] = [
  {
    name: 'Baileys',
    language: 'javascript',
    modules: ['baileys', '@whiskeysockets/baileys', '@adiwajshing/baileys'],
    cures: {
      uncaught:
        'nothing catches what a "messages.upsert" listener rejects with, so put try and catch around each message in it.',
      'lost-state':
        'useMultiFileAuthState keeps only the login, so store each chat’s state under key.remoteJid.',
      'shared-state': 'keep it under key.remoteJid, and in a group under key.participant too.',
      concurrency: 'one "messages.upsert" can hold several chats, so give each key.remoteJid its own queue.',
      unwrapping:
        'normalizeMessageContent(message.message) takes off the wrappers, and the text is in conversation, extendedTextMessage.text or a caption.',
    },
  },
];
