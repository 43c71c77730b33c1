import { isIPv6 } from 'node:net';
import { isWellFormed, lowerAscii, runStart, SPACES } from './strings.ts';
import { isPort } from './url-rules.ts';

// Follows TDLib's LinkManager::check_link and parse_url. The URL class accepts and rewrites other things.

type Refusal = { error: string };

interface HttpUrl {
  /** Absent when the link names none. */
  scheme: string | undefined;
  userinfo: string;
  host: string;
  port: number | undefined;
  isIpv6: boolean;
  /** With the query and the fragment; starts with a slash. */
  path: string;
}

const SPACE = new RegExp(`[${SPACES}]`);
const BAD_IN_HOST = /%(?![\da-f]{2})|[^\w.!$,~*'();&+=%\u0080-\uffff-]/i;
const BAD_IN_USERINFO = /%(?![\da-f]{2})|[^\w.!$,~*'();&+=%:\u0080-\uffff-]/i;

/** The link as Telegram stores it, or a refusal such as "URL 'a' is invalid: Wrong HTTP URL". */
export function checkLink(url: string): { url: string } | Refusal {
  const [prefix, appScheme] = /^(tg|ton|tonsite):(?:\/\/)?/i.exec(url) ?? [];
  const result =
    prefix && appScheme ? checkAppLink(lowerAscii(appScheme), url.slice(prefix.length)) : checkWebLink(url);
  if ('url' in result) return result;
  return { error: `URL ${isWellFormed(url) ? `'${url}' ` : ''}is invalid: ${result.error}` };
}

function checkWebLink(link: string): { url: string } | Refusal {
  const parsed = parseHttpUrl(link);
  if ('error' in parsed) return parsed;
  const { scheme = 'http', userinfo, host, port, isIpv6, path } = parsed;
  if (!host.includes('.') && !isIpv6) return { error: 'Wrong HTTP URL' };
  return { url: `${scheme}://${userinfo && `${userinfo}@`}${host}${port ? `:${port}` : ''}${path}` };
}

function checkAppLink(appScheme: string, rest: string): { url: string } | Refusal {
  const parsed = parseHttpUrl(rest);
  if ('error' in parsed) return parsed;
  const { scheme, userinfo, host, port, isIpv6, path } = parsed;
  if (scheme || userinfo || port || isIpv6)
    return { error: `Wrong ${appScheme === 'tg' ? 'tg' : 'ton'} URL` };
  const badInHost = appScheme === 'tonsite' ? /[^\w.-]/ : /[^\w-]/;
  if (badInHost.test(host)) return { error: 'Unallowed characters in URL host' };
  return { url: `${appScheme}://${host}${path.replace(/^\/\?/, '?')}` };
}

function parseHttpUrl(link: string): HttpUrl | Refusal {
  const [head = '', rawScheme, authority = ''] = /^(?:([^:/?#@[\]]*):\/\/)?([^/?#]*)/.exec(link) ?? [];
  const scheme = rawScheme && lowerAscii(rawScheme);
  if (scheme !== undefined && scheme !== 'http' && scheme !== 'https') {
    return { error: 'Unsupported URL protocol' };
  }

  const portMatch = /(?!^):([^:\]@]*)$/.exec(authority);
  const port = portMatch?.[1];
  if (port !== undefined && !isPort(port)) return { error: 'Wrong port number specified in the URL' };

  const address = authority.slice(0, portMatch?.index);
  const at = address.lastIndexOf('@');
  const userinfo = address.slice(0, Math.max(at, 0));
  const host = lowerAscii(address.slice(at + 1));
  const isIpv6 = host.startsWith('[') && host.endsWith(']');
  const error = isIpv6
    ? ipv6Error(host.slice(1, -1))
    : (hostError(host) ?? characterError(userinfo, BAD_IN_USERINFO, 'userinfo'));
  if (error) return { error };

  const path = normalizePath(link.slice(head.length));
  return { scheme, userinfo, host, port: port === undefined ? undefined : Number(port), isIpv6, path };
}

function ipv6Error(address: string): string | undefined {
  // Node also takes a zone after a percent sign.
  return isIPv6(address) && !address.includes('%') ? undefined : 'Wrong IPv6 address specified in the URL';
}

function hostError(host: string): string | undefined {
  if (host === '') return 'URL host is empty';
  return host === '.' ? 'Host is invalid' : characterError(host, BAD_IN_HOST, 'host');
}

function characterError(part: string, bad: RegExp, name: string): string | undefined {
  const character = bad.exec(part)?.[0];
  if (character === undefined) return undefined;
  return `${character === '%' ? 'Wrong percent-encoded symbol' : 'Disallowed character'} in URL ${name}`;
}

function normalizePath(raw: string): string {
  const path = raw.slice(0, runStart(raw, SPACE)).replace(/[^!-\uffff]/g, encodeURIComponent);
  return path.startsWith('/') ? path : `/${path}`;
}
