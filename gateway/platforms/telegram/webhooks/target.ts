import { isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { CONFIG_FILE } from '../../../config/file.ts';
import { isLoopback } from '../../../core/loopback.ts';
import { hostOf, type Address } from '../../shared/webhooks/post.ts';
import { checkLink } from '../formatting/links.ts';
import type { Registration } from './registration.ts';

/** Where updates are posted. Only `findTarget` makes one, so it is always on loopback. */
export interface Target extends Address {
  maxConnections: number;
}

/** Why nothing can be posted, and what to do about it. */
export interface Obstacle {
  obstacle: string;
}

const withScheme = (url: string) => (/^[^:/?#@[\]]*:\/\//.test(url) ? url : `https://${url}`);
const bracketed = (address: string) => (isIP(address) === 6 ? `[${address}]` : address);

/** Telegram reads it as it does a link, except that the host needs no dot. */
export function isWebhookUrl(url: string): boolean {
  const link = checkLink(withScheme(url));
  return /^https?:/i.test(withScheme(url)) && ('url' in link || link.error.endsWith('Wrong HTTP URL'));
}

/** The usual form of an IP address. Like Telegram, this takes the old short and hexadecimal ones. */
export function toIpAddress(text: string): string | undefined {
  const url =
    /^([\da-fx.]+|\[[\da-f:.]+\])$/i.test(bracketed(text)) && URL.parse(`http://${bracketed(text)}`);
  return url && isIP(hostOf(url)) ? hostOf(url) : undefined;
}

/** What getWebhookInfo shows. No name is looked up, so that of a production host stays unknown. */
export function shownAddress({ url, ipAddress }: Registration, target: Target | Obstacle): string {
  const host = URL.parse('url' in target ? target.url : withScheme(url))?.hostname ?? '';
  return ipAddress ?? (host === 'localhost' ? '127.0.0.1' : toIpAddress(host)) ?? '<unknown>';
}

/** `localUrl` is the config's, which stands in for the registered one. */
export function findTarget(registration: Registration, localUrl?: string): Target | Obstacle {
  const { secretToken, maxConnections, ipAddress, isMasked } = registration;
  if (isMasked) {
    return {
      obstacle:
        'The webhook held a bot token or another secret, so it was not kept when the gateway restarted. ' +
        'Updates wait until the bot calls setWebhook again.',
    };
  }
  const registered = URL.parse(withScheme(registration.url));
  const url = localUrl ? mapped(registered, new URL(localUrl)) : registered && pinned(registered, ipAddress);
  if (!url || !isLoopback(url)) {
    return {
      obstacle:
        'Threadlab sends nothing to a webhook that is not on this machine. ' +
        `Updates wait until the bot is seen to listen on a port, or until you say where in ${CONFIG_FILE}: "webhook": { "url": "http://127.0.0.1:3000" }.`,
    };
  }
  const login = [url, registered].find((each) => each?.username || each?.password);
  const headers = {
    host: localUrl || !registered ? url.host : registered.host,
    ...(login && { authorization: basicAuthorization(login) }),
    ...(secretToken && { 'x-telegram-bot-api-secret-token': secretToken }),
  };
  return { url: url.origin + url.pathname + url.search, headers, maxConnections };
}

function mapped(registered: URL | null, local: URL): URL {
  if (!registered || local.pathname !== '/') return local;
  return Object.assign(local, { pathname: registered.pathname, search: local.search || registered.search });
}

/** `ip_address` takes the host's place only if it is on loopback. */
function pinned(registered: URL, ipAddress?: string): URL {
  const url = ipAddress && Object.assign(new URL(registered), { hostname: bracketed(ipAddress) });
  return url && isLoopback(url) ? url : registered;
}

function basicAuthorization({ username, password }: URL): string {
  return `Basic ${Buffer.from(unescape(password ? `${username}:${password}` : username)).toString('base64')}`;
}
