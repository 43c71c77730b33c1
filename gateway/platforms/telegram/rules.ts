import { randomInt } from 'node:crypto';
import type { PlatformRules } from '../../core/platform.ts';
import type { UserEvent } from '../../core/user-events.ts';

/** Above 2^32, like today's real ids, so that a bot which keeps them in 32 bits fails here too. */
export const newTelegramId = () => randomInt(5_000_000_000, 8_000_000_000);

const RETENTION_SECONDS: Partial<Record<UserEvent['kind'], number>> = {
  press: 150,
  'shipping-query': 150,
  'checkout-query': 150,
  'inline-query': 30,
  'inline-choice': 600,
};

const REACTIONS = `👍 👎 ❤ 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤‍🔥 🌚
  🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 💋 🖕 😈 😴 😭 🤓 👻 👨‍💻 👀 🎃 🙈 😇 😨 🤝 ✍
  🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷‍♂ 🤷 🤷‍♀ 😡`;

export const telegramRules = {
  newAccount: () => String(newTelegramId()),
  newGroupAddress: (kind) => `-${kind === 'group' ? '' : '100'}${randomInt(2_000_000_000, 5_000_000_000)}`,
  retentionMs: ({ kind }) => (RETENTION_SECONDS[kind] ?? 24 * 3600) * 1000,
  maxTextLength: 4096,
  maxCaptionLength: 1024,
  reactions: new Set(REACTIONS.split(/\s+/)),
  // Only in a business account's chats.
  tellsOfDeletions: true,
  hasReadReceipts: false,
  echoesOwnMessages: false,
} satisfies PlatformRules;
