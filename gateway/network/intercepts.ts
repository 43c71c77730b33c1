import { canonicalHost, isThisMachine, type Target } from '../core/allowed.ts';

/** With it, a preload hands a call to the bot's proxy as plain HTTP. It holds the scheme, host and port that were meant. */
export const ORIGIN_HEADER = 'x-threadlab-origin';

/**
 * The calls to other hosts than the platforms that the gateway wants to read, because it may answer them. Patterns
 * are text and ignore case, since a bot's process gets them as JSON.
 */
export interface Intercepts {
  /** Tested against `comparableUrl`. */
  urls: string[];
  /** Tested against "host:port", where only a connection can be seen. */
  addresses: string[];
}

/** A connection, with the HTTP request that it is for, where that is known. */
export interface Attempt extends Target {
  request?: { method: string; url: string };
}

const nameOf = (host: string) => (isThisMachine(host) ? 'localhost' : canonicalHost(host));

export const targetOfUrl = ({ hostname, port, protocol }: URL) => ({
  host: canonicalHost(hostname),
  port: Number(port) || (protocol === 'https:' ? 443 : 80),
});

export const addressOf = ({ host, port }: Target) => `${nameOf(host)}:${port}`;

/** A URL with no login and no usual port, in which all names of this machine are one. */
export const comparableUrl = ({ protocol, hostname, port, pathname, search }: URL) =>
  `${protocol}//${nameOf(hostname)}${port && `:${port}`}${pathname}${search}`;

export const matchesAny = (patterns: string[], text: string) =>
  patterns.some((pattern) => new RegExp(pattern, 'i').test(text));
