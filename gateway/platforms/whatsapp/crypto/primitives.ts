import { createCipheriv, createDecipheriv, createHash, createHmac, hkdfSync } from 'node:crypto';

export const EMPTY = Buffer.alloc(0);

export const concat = (...parts: (Uint8Array | number[])[]) =>
  Buffer.concat(parts.map((part) => (Array.isArray(part) ? Buffer.from(part) : part)));

export const sha256 = (data: Uint8Array | string) => createHash('sha256').update(data).digest();

export const hmac = (key: Uint8Array, data: Uint8Array) => createHmac('sha256', key).update(data).digest();

export const hkdf = (secret: Uint8Array, info: string, length: number, salt: Uint8Array = EMPTY) =>
  Buffer.from(hkdfSync('sha256', secret, salt, info, length));

/** Two 32-byte keys from one secret. */
export function hkdfPair(secret: Uint8Array, info: string, salt: Uint8Array): [Buffer, Buffer] {
  const keys = hkdf(secret, info, 64, salt);
  return [keys.subarray(0, 32), keys.subarray(32)];
}

export function bigEndian(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntBE(value, 0, length);
  return bytes;
}

type Mode = 'cbc' | 'ctr';

export function encrypt(mode: Mode, key: Uint8Array, iv: Uint8Array, plain: Uint8Array): Buffer {
  const cipher = createCipheriv(`aes-256-${mode}`, key, iv);
  return concat(cipher.update(plain), cipher.final());
}

export function decrypt(mode: Mode, key: Uint8Array, iv: Uint8Array, encrypted: Uint8Array): Buffer {
  const cipher = createDecipheriv(`aes-256-${mode}`, key, iv);
  return concat(cipher.update(encrypted), cipher.final());
}

export function encryptGcm(
  key: Uint8Array,
  iv: Uint8Array,
  plain: Uint8Array,
  context: Uint8Array = EMPTY,
): Buffer {
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(context);
  return concat(cipher.update(plain), cipher.final(), cipher.getAuthTag());
}

export function decryptGcm(
  key: Uint8Array,
  iv: Uint8Array,
  encrypted: Uint8Array,
  context: Uint8Array = EMPTY,
): Buffer {
  const cipher = createDecipheriv('aes-256-gcm', key, iv).setAAD(context).setAuthTag(encrypted.subarray(-16));
  return concat(cipher.update(encrypted.subarray(0, -16)), cipher.final());
}
