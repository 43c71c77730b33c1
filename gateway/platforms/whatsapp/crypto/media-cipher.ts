import { concat, decrypt, encrypt, hkdf, hmac } from './primitives.ts';

const MAC_BYTES = 10;

export type MediaClass = 'Image' | 'Video' | 'Audio' | 'Document';

function keysOf(mediaKey: Uint8Array, mediaClass: MediaClass) {
  const keys = hkdf(mediaKey, `WhatsApp ${mediaClass} Keys`, 80);
  const iv = keys.subarray(0, 16);
  const macOf = (body: Uint8Array) => hmac(keys.subarray(48), concat(iv, body)).subarray(0, MAC_BYTES);
  return { iv, key: keys.subarray(16, 48), macOf };
}

export function encryptMedia(plain: Uint8Array, mediaKey: Uint8Array, mediaClass: MediaClass): Buffer {
  const { key, iv, macOf } = keysOf(mediaKey, mediaClass);
  const body = encrypt('cbc', key, iv, plain);
  return concat(body, macOf(body));
}

/** Undefined if the key does not fit. */
export function decryptMedia(
  encrypted: Uint8Array,
  mediaKey: Uint8Array,
  mediaClass: MediaClass,
): Buffer | undefined {
  const { key, iv, macOf } = keysOf(mediaKey, mediaClass);
  const body = encrypted.subarray(0, -MAC_BYTES);
  return macOf(body).equals(encrypted.subarray(-MAC_BYTES)) ? decrypt('cbc', key, iv, body) : undefined;
}
