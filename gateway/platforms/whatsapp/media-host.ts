import { LRUCache } from 'lru-cache';
import type { FileKind } from '../../core/content.ts';
import type { Ledger } from '../../core/ledger.ts';
import { isChannel } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import { encryptMedia, type MediaClass } from './crypto/media-cipher.ts';
import { sha256 } from './crypto/primitives.ts';

export const MEDIA_HOSTNAME = 'mmg.whatsapp.net';
const KEPT_UPLOAD_BYTES = 256 * 2 ** 20;

export const MEDIA_CLASSES: Record<FileKind, MediaClass> = {
  photo: 'Image',
  sticker: 'Image',
  video: 'Video',
  animation: 'Video',
  video_note: 'Video',
  audio: 'Audio',
  voice: 'Audio',
  document: 'Document',
};

const locate = (directPath: string) => ({ directPath, url: `https://${MEDIA_HOSTNAME}${directPath}` });

/** The setting that holds a picture. Its owner is a group's address, or "own". */
export const pictureKey = (bot: string, owner: string) => `whatsapp/picture/${bot}/${owner}`;
export const pictureUrl = (owner: string) => `https://pps.whatsapp.net/v/picture-${owner}`;

/** WhatsApp's media servers. Only pictures and the files of channels are not encrypted. */
export class MediaHost {
  /** An upload waits here for the message that brings its key. */
  private readonly uploads = new LRUCache<string, Buffer>({
    maxSize: KEPT_UPLOAD_BYTES,
    sizeCalculation: ({ length }) => length + 1,
  });

  constructor(private readonly ledger: Ledger) {
    ledger.events.subscribe(({ type }) => type === 'erased' && this.uploads.clear());
  }

  upload(bot: string, encrypted: Buffer): { directPath: string; url: string } {
    const path = `/v/upload-${sha256(encrypted).toString('hex')}`;
    this.uploads.set(bot + path, encrypted);
    return locate(path);
  }

  download(bot: string, path: string): Buffer | undefined {
    const { state } = this.ledger;
    const [, owner] = /^\/v\/picture-(\w+)$/.exec(path) ?? [];
    if (owner) {
      const { file } = Object(state.settings.get(pictureKey(bot, owner)));
      const bytes = file && this.ledger.store.readFile(file.id);
      return bytes && Buffer.from(bytes);
    }
    const message = state.findMessage(Number(/^\/v\/message-(\d+)$/.exec(path)?.[1]));
    if (!message) return this.uploads.get(bot + path);
    const thread = state.thread(message.threadId);
    return thread.bot === bot && thread.platform === 'whatsapp'
      ? this.encrypt(message)?.encrypted
      : undefined;
  }

  /** The fields with which a message points to its file. */
  describe(message: Message) {
    const file = this.encrypt(message);
    return (
      file && {
        ...locate(`/v/message-${message.id}`),
        mediaKey: file.mediaKey,
        fileLength: file.plain.length,
        fileSha256: sha256(file.plain),
        fileEncSha256: file.mediaKey && sha256(file.encrypted),
      }
    );
  }

  /** The key follows from the message, so no second copy of the file has to be kept or erased. */
  private encrypt({ media, platformId, threadId }: Message) {
    const plain = media?.file && this.ledger.store.readFile(media.file.id);
    if (!plain) return undefined;
    if (isChannel(this.ledger.state.thread(threadId))) return { plain, encrypted: Buffer.from(plain) };
    const mediaKey = sha256(`${platformId}/${media.file?.id}`);
    return {
      plain,
      mediaKey,
      encrypted: encryptMedia(plain, mediaKey, MEDIA_CLASSES[media.kind as FileKind]),
    };
  }
}
