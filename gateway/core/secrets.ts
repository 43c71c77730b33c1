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

/** For logs, where masking too much does no harm: the secret half of anything like a token. */
export function maskForLog(text: string): string {
  return text.replace(ANY_TOKEN, mask).replace(META_TOKEN, mask).replace(BEARER, mask);
}

/** For messages, where it does: only a token's exact length and mixed case, which no UUID or hash has. */
export function maskTokens(text: string): string {
  if (text.length < SHORTEST_TOKEN || !TOKEN_SIGN.test(text)) return text;
  return text
    .replace(META_TOKEN, mask)
    .replace(EXACT_TOKEN, (whole, id: string, secret: string) =>
      /[a-z]/.test(secret) && /[A-Z]/.test(secret) ? mask(whole, id, secret) : whole,
    );
}
