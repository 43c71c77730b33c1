import * as OWN_CODEC from '@whiskeysockets/baileys/lib/WABinary/constants.js';
import { decodeDecompressedBinaryNode } from '@whiskeysockets/baileys/lib/WABinary/decode.js';
import { encodeBinaryNode } from '@whiskeysockets/baileys/lib/WABinary/encode.js';
import type { WebSocket } from 'ws';
import { NoiseHandshake, type NoiseChannel } from '../crypto/noise.ts';
import { bigEndian, concat, EMPTY } from '../crypto/primitives.ts';
import type { Dictionary } from '../preload/linked-device.ts';
import type { BinaryNode } from './nodes.ts';

const PROLOGUE_BYTES = 4;
const LENGTH_BYTES = 3;
const IS_COMPRESSED = 0b10;

type Codec = typeof OWN_CODEC;

interface TransportListener {
  onSecured(): void;
  onStanza(stanza: BinaryNode): void;
  onText(text: string): void;
  /** Something could not be read. The socket is closed after it. */
  onBroken(error: unknown): void;
}

/** Stanzas over a WebSocket: the framing, the Noise channel and the binary codec. */
export class Transport {
  private unread: Buffer = EMPTY;
  private handshake?: NoiseHandshake;
  private hasAnsweredHello = false;
  private channel?: NoiseChannel;
  private codec: Codec = OWN_CODEC;

  constructor(
    private readonly socket: WebSocket,
    private readonly listener: TransportListener,
  ) {
    // Decoding is asynchronous, and order matters.
    let reading = Promise.resolve();
    socket.on('error', () => socket.terminate());
    socket.on('message', (data: Buffer, isBinary) => {
      reading = reading
        .then(() => (isBinary ? this.read(data) : this.readText(data.toString())))
        .catch((error: unknown) => {
          if (socket.readyState === socket.OPEN) listener.onBroken(error);
          socket.terminate();
        });
    });
  }

  send(stanza: BinaryNode): void {
    if (this.channel) this.sendFrame(this.channel.outgoing.encrypt(encodeBinaryNode(stanza, this.codec)));
  }

  private sendFrame(frame: Uint8Array): void {
    this.socket.send(concat(bigEndian(frame.length, LENGTH_BYTES), frame));
  }

  private readText(text: string): void {
    if (this.handshake) this.listener.onText(text);
    else this.codec = codecFor(JSON.parse(text));
  }

  private async read(data: Buffer): Promise<void> {
    this.unread = concat(this.unread, this.handshake ? data : data.subarray(PROLOGUE_BYTES));
    this.handshake ??= new NoiseHandshake(data.subarray(0, PROLOGUE_BYTES));
    while (this.unread.length >= LENGTH_BYTES) {
      const end = LENGTH_BYTES + this.unread.readUIntBE(0, LENGTH_BYTES);
      if (this.unread.length < end) return;
      const frame = this.unread.subarray(LENGTH_BYTES, end);
      this.unread = this.unread.subarray(end);
      if (this.channel)
        this.listener.onStanza(await decode(this.channel.incoming.decrypt(frame), this.codec));
      else this.shakeHands(this.handshake, frame);
    }
  }

  private shakeHands(handshake: NoiseHandshake, frame: Buffer): void {
    if (this.hasAnsweredHello) {
      this.channel = handshake.finish(frame);
      this.listener.onSecured();
    } else {
      this.sendFrame(handshake.answerHello(frame));
      this.hasAnsweredHello = true;
    }
  }
}

/** Baileys compresses nothing that it sends, and its decoder would inflate a frame to any size. */
async function decode(frame: Buffer, codec: Codec): Promise<BinaryNode> {
  if (frame.readUInt8() & IS_COMPRESSED) throw new Error('Threadlab does not simulate compressed frames');
  return decodeDecompressedBinaryNode(frame.subarray(1), codec);
}

function codecFor({ SINGLE_BYTE_TOKENS, DOUBLE_BYTE_TOKENS }: Dictionary): Codec {
  const TOKEN_MAP = Object.fromEntries([
    ...SINGLE_BYTE_TOKENS.map((word, index) => [word, { index }]),
    ...DOUBLE_BYTE_TOKENS.flatMap((words, dict) => words.map((word, index) => [word, { dict, index }])),
  ]);
  return { TAGS: OWN_CODEC.TAGS, SINGLE_BYTE_TOKENS, DOUBLE_BYTE_TOKENS, TOKEN_MAP } as unknown as Codec;
}
