import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { isLoopback } from '../core/loopback.ts';
import { PLATFORM_IDS } from '../core/platform-ids.ts';
import { knownCredentials, knownSecrets } from '../core/secrets.ts';
import { DRILL_IDS } from './drill-ids.ts';
import { withoutPlaceholders } from './placeholders.ts';

const SHORTEST_SECRET = 6;
/** A URL says that its password is one, so a shorter one counts. */
const SHORTEST_PASSWORD = 4;

const SETTING_WORDS =
  'true|false|enabled|disabled|default|production|development|staging|test|testing|sandbox|verbose|silent|warning|' +
  'critical|localhost|webhook|polling|memory|:memory:|sqlite|markdown|markdownv2';
const SETTINGS = [
  new RegExp(`^(${SETTING_WORDS}|${PLATFORM_IDS.join('|')})$`, 'i'),
  // Every report has these words of its own.
  new RegExp(`^(${DRILL_IDS.join('|')})$`),
  // A round number, a duration or a size; a version; a local address; a locale; a time zone.
  /^\d{1,3}0+$|^\d{1,6}(ms|[smhd]|[kmg]i?b)$/i,
  /^v?\d{1,3}(\.\d{1,3}){1,2}$/,
  /^(localhost|127\.0\.0\.1|0\.0\.0\.0)?(:\d{1,5})?$/,
  /^([a-z]{2}_[A-Z]{2}|C)\.(UTF-8|utf8)$/,
  /^(Africa|America|Asia|Atlantic|Australia|Etc|Europe|Pacific)(\/[A-Za-z_]+){1,2}$/,
];
const PATH = /^(\.{0,2}[\\/]|~\/|[a-z]:[\\/])|\.([cm]?[jt]s|py|json|ya?ml|db|sqlite3?|log|txt|env(\.\w+)?)$/i;
/** Short words in lower case, such as `data/bot-2.db`. No key looks like that. */
const PLAIN_WORD = /^[a-z]{0,16}\d{0,2}$/;
const URL_LOGIN = /:\/\/(?:([^\s/:@]*):(\S+)|([^\s/:@]+))@/g;
const KEY = /^(?=.*\d)(?=.*[a-z])[\w+/.=-]{12,}$|^(?=.*[a-z].*[a-z])[a-z]{24,}$/i;
/** The setting after which a connection string or a query has its password. */
const PASSWORD_FIELD = /(?:password|pwd)"?\s*[=:]\s*"?([^\s;&"]+)/gi;
const CREDENTIAL_NAME = /(TOKEN|KEY|SECRET|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|_HASH|_DSN)(_?\d+)?$/i;
/** A password such as "postgres" or "123456" is a part of a chat more often than it is the password. */
const ORDINARY_WORD = /^([a-z_]{1,11}|\d{1,11})$/;

export const isPlainText = (text: string) =>
  text.split(/[\\/._:@~ -]/).every((word) => PLAIN_WORD.test(word));

/** Whether a value says by itself that it is no secret. `folder` is where a relative path starts from. */
export function isHarmless(given: string, folder: string): boolean {
  const value = withoutPlaceholders(given).trim();
  if (value.length < SHORTEST_SECRET || SETTINGS.some((pattern) => pattern.test(value))) return true;
  // The name of a folder that the bot is in shows in every stack trace.
  if (folder.split(/[\\/]/).includes(value)) return true;
  return value.includes('://') ? isPlainLocalUrl(value) : isHarmlessPath(value, folder);
}

function isPlainLocalUrl(value: string): boolean {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || url.username || url.password || url.search || url.hash) return false;
  return (url.hostname === '' || isLoopback(url)) && isPlainText(url.pathname);
}

/** What exists of a path may be anything. The rest must be plain, since base64 has slashes too. */
function isHarmlessPath(value: string, folder: string): boolean {
  const path = resolve(folder, value);
  if (existsSync(path)) return true;
  if (!PATH.test(value)) return false;
  let existing = dirname(path);
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);
  return isPlainText(relative(existing, path));
}

/** From now on, this process masks the value, and the parts of it that a program may print alone. */
export function learnSecret(value: string, folder: string, name?: string): void {
  if (isHarmless(value, folder)) return;
  const text = withoutPlaceholders(value).trim();
  knownSecrets.add(text, text === value ? name : undefined);
  const lines = text.split(/\r?\n|\\n/).map((line) => line.trim());
  const keys = lines
    .flatMap((line) => [
      ...line.split(/[\s,;|"'&?:@]|=(?!=|$)/),
      ...(line.includes('://') ? line.split(/[/?]/) : []),
    ])
    .filter((word) => KEY.test(word) && !isPlainText(word) && !isHarmless(word, folder));
  const parts = [...lines, ...keys, text.replaceAll(' ', '+'), base64Of(text)];
  for (const part of parts) if (!isHarmless(part, folder)) knownSecrets.add(part);
  for (const key of keys) knownSecrets.addKey(key);
  const passwords = [...passwordsIn(text)].filter(
    (password) => password.length >= SHORTEST_PASSWORD && !SETTINGS.some((pattern) => pattern.test(password)),
  );
  for (const password of passwords) knownSecrets.add(password);
  for (const each of CREDENTIAL_NAME.test(name ?? '') ? [text, ...keys, ...passwords] : passwords)
    if (each.length >= SHORTEST_SECRET && !ORDINARY_WORD.test(each)) knownCredentials.add(each);
}

function* passwordsIn(text: string): Generator<string> {
  for (const [, user, password, token = ''] of text.matchAll(URL_LOGIN)) {
    if (password) yield* [password, unescape(password), base64Of(unescape(`${user}:${password}`))];
    else if (!isPlainText(token)) yield token;
  }
  for (const [, password = ''] of text.matchAll(PASSWORD_FIELD)) yield* [password, unescape(password)];
}

const base64Of = (text: string) => Buffer.from(text).toString('base64').replace(/=+$/, '');
