import { KnownSecrets, type Found } from './known-secrets.ts';

// The colon is percent-encoded when a library prints the token as part of a URL.
const ANY_TOKEN = /(\d{5}(?::|%3A))([\w-]{30,})/gi;
const EXACT_TOKEN = /(\d{5}(?::|%3[Aa]))([\w-]{34,35})(?![\w-])/g;
// Meta's start with EAA and are long. The second look-behind is for text inside JSON.
const META_TOKEN = /((?:(?<![A-Za-z\d+/])|(?<=\\[nrt]))EAA)([A-Za-z\d]{60,})(?![A-Za-z\d+/])/g;
/** Most texts have none, and a test costs less than a replacement. */
const TOKEN_SIGN = /\d{5}[:%]|EAA/;
const SHORTEST_TOKEN = 40;
const BEARER = /(Bearer |access_token=)([\w.~+/-]{16,})/g;

// The length is kept, so that offsets into the text stay valid.
const mask = (_: string, id: string, secret: string) => id + '*'.repeat(secret.length);

/** The fields of a report or a record that programs read, and in which no bot's words can be. */
const STRUCTURAL_FIELD =
  /^(id|type|kind|code|verdict|outcome|bot|platform|file|role|user|userKey|account|threadId|delivery|turn|status|signal|asks|shape)$/;

/** What a saved file has in place of a secret. */
export const SECRET_MARK = /\$?\$\{env\.\w+\}|\$\{secret\}/;

/** The values of the variables of every bot that this process has had. They outlast a gateway, as its reports do. */
export const knownSecrets = new KnownSecrets();

/** Those that are surely keys or passwords. They are masked on disk even in a chat, where the rest may be mere words. */
export const knownCredentials = new KnownSecrets();

/** The fields of the record that hold a bot's or a user's words. A button's data is not one, since a press needs it whole. */
const WORDING_FIELD =
  /^(text|caption|body|question|explanation|title|description|name|url|app|copyText|inlineQuery|query|switch_inline_query\w*|placeholder)$/;

const asterisks = ({ start, end }: Found) => '*'.repeat(end - start);

function replaceKnown(
  secrets: KnownSecrets,
  text: string,
  replace: (found: Found) => string,
  keep = (part: string) => part,
): string {
  let [result, end] = ['', 0];
  for (const found of secrets.findIn(text)) {
    result += keep(text.slice(end, found.start)) + replace(found);
    end = found.end;
  }
  return result + keep(text.slice(end));
}

/** The secret half of anything like a token. */
export function maskTokenShapes(text: string): string {
  return text.replace(ANY_TOKEN, mask).replace(META_TOKEN, mask).replace(BEARER, mask);
}

/** For logs and reports, where masking too much does no harm: the known secrets, and anything like a token. */
export function maskForLog(text: string): string {
  return maskTokenShapes(replaceKnown(knownSecrets, text, asterisks));
}

/**
 * For a scenario, which has to run again: a variable's whole value becomes `${env.NAME}`. The record has already
 * masked bot tokens, but not bearer tokens.
 */
export function nameSecrets(text: string): string {
  return replaceKnown(
    knownSecrets,
    text,
    ({ name }) => (name ? `\${env.${name}}` : '${secret}'),
    (part) => part.replace(/\$\{env\.\w+\}/g, '$$$&').replace(BEARER, '$1$${secret}'),
  );
}

/** A copy of plain data, with each of its texts rewritten. */
export function mapTexts<Value>(value: Value, rewrite: (text: string, field: string) => string): Value {
  const json = JSON.stringify(value, (field, inner) =>
    typeof inner === 'string' ? rewrite(inner, field) : inner,
  );
  return JSON.parse(json);
}

/** A copy of a report or a record that may be shown, or with `nameSecrets` saved. */
export const maskAll = <Value>(value: Value, hide = maskForLog): Value =>
  mapTexts(value, (text, field) => (STRUCTURAL_FIELD.test(field) ? text : hide(text)));

/** A part of the record as it may be written to disk. Whatever holds no credential is shared with the original. */
export function maskForDisk<Value>(value: Value, field = ''): Value {
  if (knownCredentials.isEmpty) return value;
  if (typeof value === 'string' && WORDING_FIELD.test(field))
    return replaceKnown(knownCredentials, value, asterisks) as Value;
  if (typeof value !== 'object' || value === null) return value;
  let result = value;
  for (const name in value) {
    const masked = maskForDisk(value[name], Array.isArray(value) ? field : name);
    if (masked === value[name]) continue;
    if (result === value) result = Object.assign(Array.isArray(value) ? [] : {}, value);
    result[name] = masked;
  }
  return result;
}

/** For the record, where it does: only a token's exact length and mixed case, which no UUID or hash has. */
export function maskTokens(text: string): string {
  if (text.length < SHORTEST_TOKEN || !TOKEN_SIGN.test(text)) return text;
  return text
    .replace(META_TOKEN, mask)
    .replace(EXACT_TOKEN, (whole, id: string, secret: string) =>
      /[a-z]/.test(secret) && /[A-Z]/.test(secret) ? mask(whole, id, secret) : whole,
    );
}

/** A copy of plain data, for the record. */
export const withoutTokens = <Value>(value: Value): Value => JSON.parse(maskTokens(JSON.stringify(value)));
