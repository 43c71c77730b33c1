import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { fail } from '../core/errors.ts';

// Any port will do: a forwarded port is still this machine.
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Keeps web pages out: one that rebinds its name to loopback has a foreign Host, any other a foreign Origin. */
export function requireLocal({ host = '', origin }: IncomingHttpHeaders): void {
  if (LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`)) return;
  fail('foreign_origin', 'The request has a foreign Host or Origin.', 'Call the gateway at 127.0.0.1.');
}

export function requireToken({ authorization = '' }: IncomingHttpHeaders, token: Buffer): void {
  const given = Buffer.from(/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '');
  if (given.length === token.length && timingSafeEqual(given, token)) return;
  fail(
    'unauthorized',
    'The gateway’s token is missing or wrong.',
    'Open the whole address that "threadlab serve" prints, or send its token as "Authorization: Bearer <token>".',
  );
}
