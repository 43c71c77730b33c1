import type { Keyboard, Native } from '../../core/content.ts';
import { badRequest } from './errors.ts';
import { Fields } from './fields.ts';
import { cleanString } from './formatting/cleaning.ts';
import { checkLink } from './formatting/links.ts';
import { linkedUserId } from './formatting/tg-links.ts';

const MAX_CALLBACK_BYTES = 64;
const CHAT_TYPES = ['allow_user_chats', 'allow_bot_chats', 'allow_group_chats', 'allow_channel_chats'];

/** A button as the server parsed it. TDLib checks it later, and only if it keeps the button. */
export interface ParsedButton<Checked> {
  isBlank: boolean;
  check(isInGroup: boolean): Checked;
}

type Key = Keyboard['rows'][number][number];

/** What a key can ask for, in the server's order: what refusals call it, and its optional fields. */
const REQUESTS: Record<string, [name: string, types: Parameters<Fields['check']>[0]]> = {
  request_poll: ['poll can be requested', { texts: ['type'] }],
  web_app: ['web App buttons can be used', {}],
  ...Object.fromEntries(
    ['request_users', 'request_user'].map((field) => [
      field,
      [
        'users can be requested',
        {
          integers: ['max_quantity'],
          flags: ['user_is_bot', 'user_is_premium', 'request_name', 'request_username', 'request_photo'],
        },
      ],
    ]),
  ),
  request_chat: [
    'chats can be requested',
    {
      flags:
        `chat_is_channel chat_is_forum chat_has_username chat_is_created bot_is_member request_title request_username request_photo`.split(
          ' ',
        ),
    },
  ],
  request_managed_bot: ['managed bots can be requested', { texts: ['suggested_name', 'suggested_username'] }],
};

export function parseKey(value: unknown): ParsedButton<Key> {
  const button = new Fields(
    typeof value === 'string' ? { text: value } : value,
    'keyboardButton must be a String or an Object',
  );
  const { isBlank, looks } = parseLooks(button);
  const { asks, name, url } = parseRequest(button);
  return {
    isBlank,
    check(isInGroup) {
      if (name && isInGroup) badRequest(`${name} in private chats only`);
      const app =
        url === undefined ? url : checkSecureLink(url, 'keyboard button Web App', 'Web App URL buttons');
      return { text: looks.text, ...(asks && { asks }), ...(app && { app }) };
    },
  };
}

function parseRequest(button: Fields): { asks?: Key['asks']; name?: string; url?: string } {
  if (['request_phone_number', 'request_contact'].map((field) => button.flag(field)).includes(true))
    return { asks: 'contact', name: 'phone number can be requested' };
  if (button.flag('request_location')) return { asks: 'location', name: 'location can be requested' };
  const found = Object.entries(REQUESTS).find(([field]) => button.has(field));
  if (!found) return {};
  const [field, [name, types]] = found;
  const request = button.object(field);
  if (field === 'web_app') return { asks: 'other', name, url: request.string('url') };
  if (field !== 'request_poll') request.integer('request_id');
  request.check(types);
  return { asks: 'other', name };
}

/** Gives the button as it comes back on the message. */
export function parseInlineButton(value: unknown): ParsedButton<Native> {
  const button = new Fields(value, 'inlineKeyboardButton must be an Object');
  const { isBlank, looks } = parseLooks(button);
  const action = parseAction(button);
  return {
    isBlank,
    check(isInGroup) {
      const checked = action();
      if (isInGroup && 'web_app' in checked) badRequest('BUTTON_TYPE_INVALID');
      return { ...looks, ...checked };
    },
  };
}

function parseLooks(button: Fields) {
  const [text, icon] = [cleanString(button.string('text')), button.long('icon_custom_emoji_id', 0)];
  const style = button.string('style', '').toLowerCase() || 'default';
  if (!['default', 'primary', 'danger', 'success'].includes(style))
    badRequest('invalid button style specified');
  return {
    isBlank: text === '' && !icon,
    looks: {
      text,
      ...(icon !== 0n && { icon_custom_emoji_id: String(icon) }),
      ...(style !== 'default' && { style }),
    },
  };
}

/** The first action in the server's order is the one that counts. */
function parseAction(button: Fields): () => Native {
  const url = button.string('url', '');
  if (url) return () => ({ url: checkUrl(url) });
  const data = button.string('callback_data', '');
  if (data)
    return () =>
      Buffer.byteLength(data) > MAX_CALLBACK_BYTES
        ? badRequest('BUTTON_DATA_INVALID')
        : { callback_data: data };
  const found = Object.entries(ACTIONS).find(([field]) => button.has(field));
  return found ? found[1](button, found[0]) : badRequest('text buttons are unallowed in the inline keyboard');
}

const always = (action: Native) => () => action;

const ACTIONS: Record<string, (button: Fields, field: string) => () => Native> = {
  callback_game: () => always({ callback_game: {} }),
  disabled: () => always({ disabled: {} }),
  pay: () => always({ pay: true }),
  switch_inline_query: (button, field) => always({ [field]: button.string(field) }),
  switch_inline_query_chosen_chat(button, field) {
    const choice = button.object(field);
    const query = choice.string('query', '');
    const types = Object.fromEntries(CHAT_TYPES.map((type) => [type, choice.flag(type)]));
    const allowed = Object.values(types);
    if (!allowed.includes(true)) return () => badRequest('at least one chat type must be allowed');
    return always(
      allowed.includes(false) ? { [field]: { query, ...types } } : { switch_inline_query: query },
    );
  },
  switch_inline_query_current_chat: (button, field) => always({ [field]: button.string(field) }),
  login_url(button, field) {
    const login = button.object(field);
    const url = login.string('url');
    const bot = login
      .check({ texts: ['bot_username', 'forward_text'], flags: ['request_write_access'] })
      .text('bot_username');
    if (!/^(@?\w+)?$/.test(bot)) badRequest('loginUrl bot username is invalid');
    return () => ({ url: checkSecureLink(url, 'inline keyboard button login', 'login URL buttons') });
  },
  web_app(button, field) {
    const url = button.object(field).string('url');
    return () => ({
      web_app: { url: checkSecureLink(url, 'inline keyboard button Web App', 'Web App URL buttons') },
    });
  },
  copy_text: (button, field) => always({ copy_text: { text: button.object(field).string('text') } }),
};

function checkUrl(url: string): string {
  const userId = linkedUserId(url);
  if (userId) return `tg://user?id=${userId}`;
  const link = checkLink(url);
  return 'error' in link ? badRequest(`inline keyboard button ${link.error}`) : link.url;
}

/** `owner` and `place` are what TDLib's two refusals call the button. */
export function checkSecureLink(url: string, owner: string, place: string): string {
  if (linkedUserId(url)) badRequest(`link to a user can't be used in ${place}`);
  return checkHttpsLink(url, owner);
}

export function checkHttpsLink(url: string, owner: string): string {
  const link = checkLink(url);
  // The scheme is checked after the syntax, and before the rule that a host has a dot.
  if (!/^https:\/\//i.test(url) && ('url' in link || link.error.endsWith('Wrong HTTP URL')))
    badRequest(`${owner} URL '${url}' is invalid: Only HTTPS links are allowed`);
  return 'error' in link ? badRequest(`${owner} ${link.error}`) : link.url;
}
