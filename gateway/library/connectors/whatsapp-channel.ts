import type {
  AnyMessageContent,
  BinaryNode,
  MiscMessageGenerationOptions,
  WASocket,
} from '@whiskeysockets/baileys';
import { LRUCache } from 'lru-cache';
import pTimeout from 'p-timeout';
import type { Channel, Outgoing, Refusal, Target } from '../continuity/channel.ts';
import type { Baileys } from './whatsapp-messages.ts';

const ACK_TIMEOUT_MS = 10_000;
/** WhatsApp names no time to wait. */
const RATE_LIMIT_PAUSE_MS = 2000;

/** The ids of the core's own sends, which Baileys hands back as upserts. It outlasts a socket. */
export const ownIds = new LRUCache<string, true>({ max: 10_000 });
/** By chat, for how many seconds its messages last. A reply that does not say so would stay for ever. */
export const timers = new LRUCache<string, number>({ max: 10_000 });
/** A send whose fate is unknown is made again under the same id, so that it shows once. */
const undecided = new WeakMap<object, string>();

class SendError extends Error {
  constructor(
    message: string,
    readonly refusal: Refusal,
  ) {
    super(message);
  }
}

const keyOf = (remoteJid: string, { platformId, isOwn }: Target) => ({
  remoteJid,
  id: platformId,
  fromMe: isOwn,
});

export function whatsappChannel(socket: WASocket, library: Promise<Baileys>, isOpen: () => boolean): Channel {
  /** `sendMessage` resolves once the frame is written. Only the server's ack says that it was accepted. */
  async function send(
    address: string,
    tried: object,
    content: AnyMessageContent,
    options?: MiscMessageGenerationOptions,
  ) {
    if (!isOpen()) throw new SendError('the socket is not open', { kind: 'later' });
    const messageId = undecided.get(tried) ?? (await library).generateMessageIDV2(socket.user?.id);
    undecided.set(tried, messageId);
    ownIds.set(messageId, true);
    const ack = watchForAck(socket, messageId);
    try {
      await socket.sendMessage(address, content, {
        messageId,
        ephemeralExpiration: timers.get(address),
        ...options,
      });
      const attrs = await ack.wait();
      if (!attrs) throw new SendError('it was not acknowledged', { kind: 'later' });
      if (!attrs.error) return messageId;
      undecided.delete(tried);
      throw new SendError(`error ${attrs.error}`, judgeCode(Number(attrs.error)));
    } finally {
      ack.stop();
    }
  }

  return {
    platform: 'whatsapp',
    maxTextLength: 65_536,
    maxCaptionLength: 1024,
    captionless: ['audio', 'voice', 'sticker', 'video_note'],
    isReady: isOpen,
    async send(address, message) {
      const { replyTo, disappearingMs = 0 } = message;
      const quoted = replyTo && { key: keyOf(address, replyTo), message: { conversation: replyTo.text } };
      // After a restart, only the store knows the chat's timer.
      const ephemeralExpiration = timers.get(address) ?? disappearingMs / 1000;
      return send(address, message, contentOf(message), { quoted, ephemeralExpiration });
    },
    async react(address, target, text) {
      await send(address, target, { react: { text, key: keyOf(address, target) } });
    },
    markRead: (remoteJid, id) => socket.readMessages([{ remoteJid, id }]),
    judge(error) {
      if (error instanceof SendError) return error.refusal;
      if (!isOpen() || !socket.ws.isOpen) return { kind: 'later' };
      // A refused query has the server's code in `data`. Baileys' own errors default to a status of 500.
      const { data, output, message } = Object(error);
      if (typeof data === 'number') return judgeCode(data);
      const isPassing = [408, 428].includes(output?.statusCode) || /upload failed/i.test(message);
      return { kind: isPassing ? 'later' : 'refused' };
    },
  };
}

function judgeCode(code: number): Refusal {
  if (code === 429) return { kind: 'later', retryAfterMs: RATE_LIMIT_PAUSE_MS };
  if (code === 408 || (code >= 500 && code !== 501)) return { kind: 'later' };
  // 463 is a restricted account, which each further send makes worse.
  return { kind: [403, 404, 463].includes(code) ? 'unreachable' : 'refused' };
}

function watchForAck({ ws, ev }: WASocket, id: string) {
  let settle: (attrs?: BinaryNode['attrs']) => void;
  const settled = new Promise<BinaryNode['attrs'] | undefined>((resolve) => (settle = resolve));
  const onNode = ({ tag, attrs }: BinaryNode) => tag === 'ack' && settle(attrs);
  const onUpdate = ({ connection }: { connection?: string }) => connection === 'close' && settle();
  ws.on(`TAG:${id}`, onNode);
  ev.on('connection.update', onUpdate);
  return {
    wait: () => pTimeout(settled, { milliseconds: ACK_TIMEOUT_MS, message: false }),
    stop() {
      ws.off(`TAG:${id}`, onNode);
      ev.off('connection.update', onUpdate);
    },
  };
}

function contentOf({ text, media }: Outgoing): AnyMessageContent {
  // For a preview, Baileys would fetch any link in the text, which may be one that a user chose.
  if (!media) return { text, linkPreview: null };
  // Baileys reads anything else as the path of a file on this machine.
  if ('url' in media && !/^https?:\/\//.test(media.url))
    throw new SendError('a media URL must start with http:// or https://', { kind: 'refused' });
  const file = 'data' in media ? Buffer.from(media.data) : { url: media.url };
  const [caption, mimetype] = [text || undefined, media.mimeType];
  switch (media.kind) {
    case 'photo':
      return { image: file, caption, mimetype };
    case 'video':
    case 'animation':
      return { video: file, caption, mimetype, gifPlayback: media.kind === 'animation' };
    case 'video_note':
      return { video: file, mimetype, ptv: true };
    case 'audio':
    case 'voice':
      return { audio: file, mimetype, ptt: media.kind === 'voice' };
    case 'sticker':
      return { sticker: file, mimetype };
    default:
      return {
        document: file,
        caption,
        fileName: media.name,
        mimetype: mimetype ?? 'application/octet-stream',
      };
  }
}
