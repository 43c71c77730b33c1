import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { z } from 'zod';
import { DEVICE_HEADER, type DeviceCard } from './preload/linked-device.ts';

const PublicKey = z.base64().length(44);
const Card: z.ZodType<DeviceCard> = z.object({
  phone: z
    .string()
    .regex(/^\d{1,20}$/)
    .optional(),
  identityKey: PublicKey,
  signedPreKey: PublicKey,
  signedPreKeyId: z.int().min(0),
  awaitsHistory: z.boolean(),
});

export function readCard({ headers }: IncomingMessage): DeviceCard | undefined {
  try {
    return Card.parse(JSON.parse(String(headers[DEVICE_HEADER])));
  } catch {
    return undefined;
  }
}

/** Baileys passes a refused upgrade's status on, and on 401, 403 or 500 many bots delete their credentials. */
export function turnAway(stream: Duplex): void {
  stream.on('error', () => {}).end('HTTP/1.1 412 Precondition Failed\r\nConnection: close\r\n\r\n');
}

/** A listener for upgrades gets every request that offers one, and Java's client offers HTTP/2 on each call. */
export function serveWithoutUpgrade(
  server: Server,
  request: IncomingMessage,
  stream: Duplex,
  head: Buffer,
): void {
  const kept = Object.entries(request.headers).filter(([name]) => name !== 'upgrade');
  const lines = [
    `${request.method} ${request.url} HTTP/1.1`,
    ...kept.map(([name, value]) => `${name}: ${value}`),
  ];
  stream.unshift(Buffer.concat([Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1'), head]));
  server.emit('connection', stream);
}
