import { createHmac, randomBytes } from 'node:crypto';
import type { User } from '@grammyjs/types';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import { telegram as definition } from '../definition.ts';

/** https://core.telegram.org/bots/webapps#validating-data-received-via-the-mini-app */
export function signInitData(token: string, user: User, queryId: string, date: number): string {
  const { is_bot: _, ...person } = user;
  const fields = {
    query_id: queryId,
    // Telegram escapes slashes, so a bot that encodes the JSON again gets another hash.
    user: JSON.stringify({ last_name: '', ...defined(person), allows_write_to_pm: true }).replaceAll(
      '/',
      '\\/',
    ),
    auth_date: String(date),
    // SDKs require one, but only Telegram has the key that would make it valid.
    signature: randomBytes(64).toString('base64url'),
  };
  const lines = Object.entries(fields).map(([name, value]) => `${name}=${value}`);
  const key = createHmac('sha256', 'WebAppData').update(token).digest();
  return encodeFields({
    ...fields,
    hash: createHmac('sha256', key).update(lines.toSorted().join('\n')).digest('hex'),
  });
}

const defined = (fields: object) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** With %20 for a space, since many bots decode by hand. */
export const encodeFields = (fields: Record<string, string>) =>
  Object.entries(fields)
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join('&');

/**
 * The token that a bot holds, and so validates with. Its calls show only the id that the token begins with, because
 * the secret half never leaves its process. One that it was not given is looked up in its files, and is not kept.
 */
export function findOwnToken(
  { workspace, factsOf }: PlatformHost,
  bot: string,
  issued: string,
  ownId: string | undefined,
): string | undefined {
  if (ownId === undefined || issued.startsWith(`${ownId}:`)) return issued;
  const facts = factsOf(workspace.findBot(bot)?.runsIn ?? bot);
  return /^\d+$/.test(ownId)
    ? facts?.search(new RegExp(`(?<!\\d)${ownId}:[\\w-]+`))
    : facts?.source.constant(new RegExp(`${definition.variables.token.source}|^(API_)?TOKEN$`));
}
