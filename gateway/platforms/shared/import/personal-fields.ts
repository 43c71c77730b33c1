import { applyEdits, getNodeValue, parseTree, type Edit, type Node } from 'jsonc-parser';
import type { Native } from '../../../core/content.ts';
import { nestsTooDeeply } from '../../../core/limits.ts';
import { speltOut } from '../../../core/wording.ts';
import { parseJson } from '../../../core/json.ts';
import type { Aliases } from './aliases.ts';

// Which fields of a platform's payload are personal. Any other text is searched like a message.

type Kind = 'name' | 'bot name' | 'phrase' | 'number' | 'address' | 'opaque' | 'secret' | 'vcard' | 'fixed';
type Rewrite = (text: string, kind?: Kind) => string;

/** Telegram's own accounts: its service messages, an anonymous administrator and a channel. Bots test for these ids. */
export const SERVICE_IDS: unknown[] = [777000, 1087968824, 136817688];

const BY_FIELD: [field: RegExp, kind: Kind][] = [
  [
    /^(type|status|field|object|messaging_product|mime_type|language(_code)?|emoji|currency|chat_type|custom_emoji_id|timestamp)$/,
    'fixed',
  ],
  [
    /^((first|last|middle|formatted|full|sender_user|forward_sender)_?name|(author|forward)_signature)$/i,
    'name',
  ],
  [/^(username|active_usernames)$/, 'phrase'],
  [/^(from|wa_id|recipient_id|(display_)?phone(_?number)?)$|(^|_)(user|chat)_ids?$/i, 'number'],
  [/^(city|zip(_?code)?|post(al)?_?code|house_?number|company|bio|custom_title)$/i, 'address'],
  [/(^|_)(street|address)(_?line)?(_?\d)?$/i, 'address'],
  [
    /(file_id|file_unique_id|inline_message_id|charge_id|connection_id)$|^(sha256|ctwa_clid|invite_link|hash|foursquare_id|google_place_id)$/,
    'opaque',
  ],
  [/(?<!flow_)token$|secret|password/i, 'secret'],
  [/^vcard$/, 'vcard'],
];

/** Where a field called `name` is a person's. */
const NAMED_PEOPLE = /^(profile|order_info|response_json|(callback_)?data|values)$/;
/** Fields whose text can be JSON, in which a name may be spelt with escapes. */
const HOLDS_JSON = /^(response_json|(callback_)?data)$/;
/** A time since 1970 has as many digits as a phone number. */
const HOLDS_TIME = /(date|time|stamp|_at|^ts|^exp(iry|ires)?)$/i;
const VCARD_VALUE = /^((?:\w+\.)?([\w-]+)[^:\r\n]*:|[ \t])?(.*)$/gm;
const VCARD_FRAME = /^(BEGIN|END|VERSION|PRODID|X-ABLabel)$/i;
const VCARD_NAME = /^(FN|N|NICKNAME)$/i;

function kindOf(value: unknown, field: string, owner: Native, ownerField: string): Kind | undefined {
  if (SERVICE_IDS.includes(owner.id) || SERVICE_IDS.includes(value)) return 'fixed';
  const isChat = typeof owner.id === 'number' && 'type' in owner;
  if (field === 'id' && (isChat || 'first_name' in owner || /^(chat|from|user)$/.test(ownerField)))
    return 'number';
  if (field === 'title' && isChat) return 'phrase';
  if (field === 'first_name' && owner.is_bot) return 'bot name';
  if (field === 'name' && NAMED_PEOPLE.test(ownerField)) return 'name';
  if ((field === 'url' && 'mime_type' in owner) || String(value).startsWith('wamid.')) return 'opaque';
  return BY_FIELD.find(([pattern]) => pattern.test(field))?.[1];
}

/** A copy of a payload, with each text and each id rewritten. */
function mapFields(
  value: unknown,
  rewrite: Rewrite,
  field = '',
  owner: Native = {},
  ownerField = '',
): unknown {
  if (Array.isArray(value)) return value.map((item) => mapFields(item, rewrite, field, owner, ownerField));
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [
        name,
        mapFields(inner, rewrite, name, value as Native, field),
      ]),
    );
  const kind = kindOf(value, field, owner, ownerField);
  if (typeof value === 'number') return kind === 'number' ? Number(rewrite(String(value), kind)) : value;
  if (typeof value !== 'string') return value;
  return rewriteText(value, rewrite, field, kind);
}

function rewriteText(text: string, rewrite: Rewrite, field: string, kind?: Kind): string {
  const json = HOLDS_JSON.test(field) && /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
  return json && !nestsTooDeeply(json) ? mapJson(text, rewrite, field) : rewrite(text, kind);
}

/** Rewrites the values in a text of JSON, and leaves its spacing and its spelling, which a bot may match exactly. */
function mapJson(source: string, rewrite: Rewrite, outerField: string): string {
  function editsIn(node: Node, field: string, owner: Native, ownerField: string): Edit[] {
    const { type, value, offset, length, children = [] } = node;
    if (type === 'array') return children.flatMap((item) => editsIn(item, field, owner, ownerField));
    if (type === 'object') {
      const fields = getNodeValue(node) as Native;
      return children.flatMap((property) => {
        const [key, inner] = property.children as [Node, Node];
        // A key can be an id.
        const keyEdits = /\p{L}/u.test(key.value) ? [] : editsIn(key, '', {}, '');
        return [...keyEdits, ...editsIn(inner, key.value, fields, field)];
      });
    }
    const [spelt, kind] = [source.slice(offset, offset + length), kindOf(value, field, owner, ownerField)];
    if (type === 'number' && kind !== 'fixed' && !HOLDS_TIME.test(field)) {
      const content = spelt.replace(/(?<=^-?)[1-9]\d*/, (digits) => rewrite(digits, kind && 'number'));
      return [{ offset, length, content }];
    }
    const text = type === 'string' ? rewriteText(value, rewrite, field, kind) : value;
    return text === value ? [] : [{ offset, length, content: speltLike(spelt, text) }];
  }
  return applyEdits(source, editsIn(parseTree(source)!, outerField, {}, ''));
}

/** Python escapes all that is not ASCII, and PHP its slashes too. */
function speltLike(original: string, text: string): string {
  const json = original.includes('\\/') ? JSON.stringify(text).replaceAll('/', '\\/') : JSON.stringify(text);
  return original.includes('\\u') ? json.replace(/[^ -~]/g, speltOut) : json;
}

/** A bot's name of one word, such as "Shop", is more likely to be meant as that word. */
export function learnBotName(aliases: Aliases, name: string): void {
  if (/\S\s\S|bot$/i.test(name)) aliases.learnPhrase(name);
}

/** Has the people of a payload recognised in any text, also in an earlier one. */
export function learnPeople(aliases: Aliases, payload: unknown): void {
  mapFields(payload, (text, kind) => {
    if (kind === 'name') aliases.learnName(text);
    if (kind === 'bot name') learnBotName(aliases, text);
    // A city alone is an ordinary word, and may be a button's label.
    if (kind === 'phrase' || (kind === 'address' && /\d/.test(text))) aliases.learnPhrase(text);
    if (kind === 'number') aliases.learnNumber(text);
    if (kind === 'vcard')
      for (const [, , property = '', value = ''] of text.matchAll(VCARD_VALUE))
        if (VCARD_NAME.test(property)) aliases.learnName(value);
    return text;
  });
}

function replaceVcard(aliases: Aliases, vcard: string): string {
  return vcard.replace(VCARD_VALUE, (line, start = '', property = '', value: string) => {
    if (VCARD_FRAME.test(property)) return line;
    return (
      start.replace(/\d{5,}/g, (id: string) => aliases.number(id)) +
      (/^TEL$/i.test(property) ? aliases.number(value) : aliases.name(value))
    );
  });
}

export function withAliases<Payload>(aliases: Aliases, payload: Payload): Payload {
  return mapFields(payload, (text, kind) => {
    switch (kind) {
      case 'fixed':
        return text;
      case 'name':
      case 'bot name':
      case 'phrase':
      case 'address':
        return aliases.name(text);
      case 'number':
        // A business-scoped id has letters too, and so may a field of this name in a form.
        return /\p{L}/u.test(text) ? aliases.text(text) : aliases.number(text);
      case 'opaque':
        return `${/^(wamid\.|https?:\/\/[^/]+\/)/.exec(text)?.[0] ?? ''}id${aliases.serial(text)}`;
      case 'secret':
        return '*'.repeat(text.length);
      case 'vcard':
        return replaceVcard(aliases, text);
      default:
        return aliases.text(text);
    }
  }) as Payload;
}
