import { InputFile, type Api } from 'grammy';
import type { ReactionTypeEmoji } from 'grammy/types';
import type { Channel, Outgoing, Refusal } from '../continuity/channel.ts';

/** grammY's own limit is 500 s, which suits an upload and not a line of text on a dead connection. */
const TEXT_TIMEOUT_MS = 30_000;

const SENDERS = {
  photo: 'sendPhoto',
  video: 'sendVideo',
  animation: 'sendAnimation',
  audio: 'sendAudio',
  voice: 'sendVoice',
  video_note: 'sendVideoNote',
  sticker: 'sendSticker',
  document: 'sendDocument',
} as const;

type Signal = Parameters<Api['getMe']>[0];

export function telegramChannel(api: Api): Channel {
  return {
    platform: 'telegram',
    maxTextLength: 4096,
    maxCaptionLength: 1024,
    captionless: ['sticker', 'video_note'],
    isReady: () => true,
    send: async (address, message) => String((await send(api, Number(address), message)).message_id),
    async react(address, { platformId }, given) {
      // Telegram lists its reactions without the variation selector.
      const emoji = given.replaceAll('\uFE0F', '') as ReactionTypeEmoji['emoji'];
      await api.setMessageReaction(Number(address), Number(platformId), [{ type: 'emoji', emoji }]);
    },
    judge,
  };
}

function send(api: Api, chatId: number, { text, replyTo, media }: Outgoing): Promise<{ message_id: number }> {
  const quote = replyTo && {
    reply_parameters: { message_id: Number(replyTo.platformId), allow_sending_without_reply: true },
  };
  if (!media) return api.sendMessage(chatId, text, quote, AbortSignal.timeout(TEXT_TIMEOUT_MS) as Signal);
  const file = 'data' in media ? new InputFile(media.data, media.name) : media.url;
  return api[SENDERS[media.kind]](chatId, file as InputFile, { ...quote, ...(text && { caption: text }) });
}

/** By its fields and not its class, since the bot may come from another copy of grammY. */
function judge(error: unknown): Refusal {
  const { name, error_code: code = 0, description = '', parameters } = Object(error);
  // A revoked token is no fault of the message, which is answered once the bot has a new one.
  if (name === 'HttpError' || code >= 500 || code === 401) return { kind: 'later' };
  if (code === 429) return { kind: 'later', retryAfterMs: (parameters?.retry_after ?? 1) * 1000 };
  return { kind: code === 403 || /chat not found/i.test(description) ? 'unreachable' : 'refused' };
}
