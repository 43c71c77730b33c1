// The stand-in's picture and its silence. Each is a real file, so that a bot can convert it or send it on.

/** A grey PNG of 64 by 64 pixels. */
export const PICTURE = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAAAAACPAi4CAAAAKklEQVR42u3MQREAAAwCIPunMaIh9ttBANKjCAQCgUAgEAgEAoFAIPgeDE0rAKYtm3lkAAAAAElFTkSuQmCC',
  'base64',
);

const SAMPLE_RATE = 24_000;
/** A second of 16-bit mono, as OpenAI sends it. */
const PCM = Buffer.alloc(2 * SAMPLE_RATE);

function wav(): Buffer {
  const header = Buffer.from('RIFF....WAVEfmt ....................data....');
  const fields = [16, 0x1_00_01, SAMPLE_RATE, 2 * SAMPLE_RATE, 0x10_00_02];
  header.writeUInt32LE(36 + PCM.length, 4);
  fields.forEach((value, index) => header.writeUInt32LE(value, 16 + 4 * index));
  header.writeUInt32LE(PCM.length, 40);
  return Buffer.concat([header, PCM]);
}

/** A second of frames that hold nothing. */
const frames = (frame: Buffer) => Buffer.concat(Array.from({ length: 40 }, () => frame));

export const SILENCE: Record<string, [type: string, bytes: Buffer]> = {
  mp3: ['audio/mpeg', frames(Buffer.concat([Buffer.from('fffb10c4', 'hex')], 104))],
  aac: ['audio/aac', frames(Buffer.from('fff15040017ffc01182007', 'hex'))],
  opus: [
    'audio/ogg',
    Buffer.from(
      'T2dnUwACAAAAAAAAAAABAAAAAAAAAIRs2SQBE09wdXNIZWFkAQEAAIC7AAAAAABPZ2dTAAAAAAAAAAAAAAEAAAABAAAAh1hgGgEQT3B1c1RhZ3MAAAAAAAAAAE9nZ1MABIC7AAAAAAAAAQAAAAIAAADpVDPGMgMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMD+P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/++P/+',
      'base64',
    ),
  ],
  flac: [
    'audio/flac',
    Buffer.from(
      'ZkxhQ4AAACIu4C7gAAAAAAAABdwA8AAAXcAAAAAAAAAAAAAAAAAAAAAA//h3CAAu31gAAAB2Rv/4dwgBLt8zAAAA60c=',
      'base64',
    ),
  ],
  wav: ['audio/wav', wav()],
  pcm: ['audio/pcm', PCM],
};
