import { escape, unescape } from 'node:querystring';
import type { HttpRule } from '../config/rules.ts';
import { parseJson } from '../core/json.ts';
import { nestsTooDeeply } from '../core/limits.ts';
import { maskForLog } from '../core/secrets.ts';
import { escapePattern } from '../core/wording.ts';
import { addressOf, comparableUrl, type Intercepts } from '../network/intercepts.ts';
import type { WebCall } from '../network/web-call.ts';
import type { OpenCall } from './open-call.ts';
import { jsonReply, type Reply } from './reply.ts';
import type { RuleOf } from './rules.ts';

export const HTTP_METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS', 'CONNECT'];

const PARTS = /^(?:(https?):\/\/)?([^/?:]*)(?::(\d+|\*))?([^#]*)/i;
const SECRET_NAME = /key|token|secret|passw|auth|sig(nature)?$|appid|credential/i;
const MAX_URL_LENGTH = 2000;

const globPattern = (glob: string, any: string) => glob.split(/\*+/).map(escapePattern).join(any);

/** What a stub's URL matches. Both Node and Python read these patterns. */
export function interceptsOf({ url }: Pick<HttpRule, 'url'>): Intercepts {
  const [, scheme, given = '', port, rest = ''] = PARTS.exec(url)!;
  const host = addressOf({ host: given, port: 0 }).replace(/:0$/, '');
  const usualPort = { http: '80', https: '443' }[scheme?.toLowerCase() ?? ''];
  const ownPort = port === usualPort ? undefined : port;
  const path = rest.replace(/[^!-~]+/g, (text) => escape(Buffer.from(text).toString()));
  // As in "*rates*", a star at either end of the host also stands for what is beyond it.
  const hostPattern = globPattern(host, '[^/]*').replace(/\[\^\/\]\*$/, port ? '$&' : '.*');
  const start = `^${scheme ?? 'https?'}://${hostPattern.replace(/^\[\^\/\]\*(?!\\\.)/, '.*')}`;
  const portPattern = ownPort === '*' ? String.raw`(:\d+)?` : ownPort ? `:${ownPort}` : '';
  const pathPattern = /^[/*]/.test(path) ? globPattern(path, '.*') : `/?${globPattern(path, '.*')}`;
  const ports = port === '*' ? String.raw`\d+` : (port ?? usualPort ?? '(80|443)');
  return {
    urls: [`${start}${portPattern}${pathPattern}${path.includes('?') ? '' : String.raw`(\?.*)?`}$`],
    addresses: [`^${globPattern(host, '.*')}:${ports}$`],
  };
}

export const fitsCall = (rule: HttpRule, { method, url }: WebCall) =>
  (rule.method ?? method).toUpperCase() === method &&
  new RegExp(interceptsOf(rule).urls[0]!, 'i').test(comparableUrl(url));

/** As in the URL of a Slack or a Discord webhook. */
const KEY_IN_PATH = /(?<=\/)(?=[\w-]*[a-z])(?=[\w-]*[A-Z])(?=[\w-]*\d)[\w-]{20,}(?=\/|$)/g;

/** A URL as the log shows it. A key that is written in the bot's code is known only by its name or its look. */
export function urlForLog({ origin, pathname, search }: URL): string {
  const query = search.replace(/([^?&=]+)=([^&]*)/g, (pair, name: string) =>
    SECRET_NAME.test(name) ? `${name}=***` : pair,
  );
  const masked = maskForLog(origin + pathname.replace(KEY_IN_PATH, '***') + query);
  // A whole URL can be a secret. Its host stays, since a stub that is made from this must not fit every host.
  return (masked.startsWith(origin) ? masked : `${origin}/***`).slice(0, MAX_URL_LENGTH);
}

/** A request's body as the log shows it. */
export function bodyForLog({ headers, body }: WebCall): unknown {
  const type = headers['content-type'] ?? '';
  if (body.length === 0) return undefined;
  const fields = /urlencoded/i.test(type)
    ? Object.fromEntries(new URLSearchParams(body.toString()))
    : parseJson(body);
  if (fields === undefined) return /^text\/|xml/i.test(type) ? body.toString() : body;
  if (nestsTooDeeply(fields)) return '(nested too deeply to show)';
  const mask = (name: string, value: unknown) =>
    SECRET_NAME.test(name) && typeof value === 'string' ? '***' : value;
  return JSON.parse(JSON.stringify(fields, mask));
}

/** What a call may quote of a user's message. */
export const wordsIn = ({ url, body }: Pick<WebCall, 'url' | 'body'>) =>
  `${unescape(url.pathname + url.search.replaceAll('+', ' '))} ${body.toString('utf8', 0, 10_000)}`;

function replyOf({ json, body = '', status = 200, headers = {} }: HttpRule): Reply {
  const reply =
    json === undefined
      ? { status, headers: { 'content-type': 'text/plain; charset=utf-8' }, pieces: [body] }
      : jsonReply(json, status);
  const own = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return { ...reply, headers: { ...reply.headers, ...Object.fromEntries(own) } };
}

/** Answers a call as its stub says. A call that a fault refuses does not use the stub up. */
export async function serveStub(call: OpenCall, take: () => RuleOf<'http'> | undefined): Promise<void> {
  const ruling = await call.admit();
  if (!ruling) return undefined;
  if (ruling !== true)
    return call.send(jsonReply({ error: 'A fault refused this call.' }, ruling.status), {}, ruling);
  const rule = take();
  if (!rule) {
    call.flow.lose('Its stub was gone by the time that a fault let it go');
    return void call.web.response.destroy();
  }
  if (await call.wait(rule)) await call.send(replyOf(rule), { response: rule.json ?? rule.body }, rule);
  return undefined;
}
