/** The Node clients of the Bot API. They stand apart from the definition, which is too heavy for the preload. */
export const CLIENT_PACKAGES = [
  'grammy',
  'telegraf',
  'node-telegram-bot-api',
  'gramio',
  '@chat-adapter/telegram',
];
