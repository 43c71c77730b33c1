import type { Button, Keyboard, Native } from '../../core/content.ts';
import { isMapping } from '../../core/json.ts';
import { parseInlineButton, parseKey, type ParsedButton } from './buttons.ts';
import { badRequest, explained } from './errors.ts';
import { Fields } from './fields.ts';
import type { Params } from './params.ts';

const MAX_ROW_BUTTONS = 12;
const MAX_BUTTONS = 300;

export interface InlineKeyboard {
  buttons: Button[][];
  /** As it comes back on the message. */
  wire: { inline_keyboard: Native[][] };
}

export interface ReplyMarkup {
  inline?: InlineKeyboard;
  /** No rows takes the keyboard away. */
  keyboard?: Keyboard;
  forcesReply?: boolean;
  isSelective?: boolean;
}

/** A channel, an edit and an inline result take only an inline keyboard. */
type Place = 'private' | 'group' | 'channel' | 'edit';

/** The server parses the markup before it looks for the chat. The result makes TDLib's checks, which come after. */
export function parseReplyMarkup(params: Params): (place: Place) => ReplyMarkup {
  const value = params.json('reply_markup', "can't parse reply keyboard markup JSON object");
  if (value === undefined) return () => ({});
  const markup = new Fields(value, 'object expected as reply markup');
  const keys = parseRows(markup, 'keyboard', '', parseKey);
  const inlineRows = parseRows(markup, 'inline_keyboard', ' of the InlineKeyboardMarkup', parseInlineButton);
  const anyOf = (...names: string[]) => names.map((name) => markup.flag(name)).includes(true);
  const removes = anyOf('hide_keyboard', 'remove_keyboard');
  const isSelective = anyOf('personal_keyboard', 'selective');
  const forcesReply = anyOf('force_reply_keyboard', 'force_reply');
  const placeholder = markup.string('input_field_placeholder', '') || undefined;
  if (keys.length > 0) markup.check({ flags: ['resize_keyboard', 'one_time_keyboard', 'is_persistent'] });

  return (place) => {
    if (keys.length === 0 && inlineRows.length > 0)
      return { inline: toInlineKeyboard(checkRows(inlineRows, place)) };
    if (keys.length === 0 && !removes && !forcesReply) return {};
    if (place === 'edit' || place === 'channel') badRequest('inline keyboard expected');
    if (keys.length === 0)
      return removes
        ? { keyboard: { rows: [] }, isSelective }
        : { keyboard: { rows: [], placeholder }, forcesReply, isSelective };
    const rows = checkRows(keys, place);
    return rows.length > 0
      ? { keyboard: { rows, isOneTime: markup.flag('one_time_keyboard'), placeholder }, isSelective }
      : {};
  };
}

function parseRows<Item>(
  markup: Fields,
  field: string,
  owner: string,
  parse: (button: unknown) => Item,
): Item[][] {
  const context = `can't parse ${field.replace('_', ' ')} button`;
  return markup
    .array(field, [])
    .map((row) =>
      Array.isArray(row)
        ? row.map((button) => explained(context, () => parse(button)))
        : badRequest(`field "${field}"${owner} must be an Array of Arrays`),
    );
}

/** TDLib drops blank buttons, empty rows, and whatever is past its limits. */
function checkRows<Checked>(rows: ParsedButton<Checked>[][], place: Place): Checked[][] {
  let room = MAX_BUTTONS;
  return rows
    .map((row) => row.filter(({ isBlank }) => !isBlank).slice(0, MAX_ROW_BUTTONS))
    .map((row) =>
      row.filter(() => room-- > 0).map((button) => button.check(place === 'group' || place === 'channel')),
    )
    .filter((row) => row.length > 0);
}

function toInlineKeyboard(rows: Native[][]): InlineKeyboard | undefined {
  return rows.length > 0
    ? { buttons: rows.map((row) => row.map(toButton)), wire: { inline_keyboard: rows } }
    : undefined;
}

/** A forward keeps its buttons only if all of them are links. */
export function forwardedKeyboard(wire: InlineKeyboard['wire'] | undefined): InlineKeyboard | undefined {
  const rows = wire?.inline_keyboard ?? [];
  const isLink = ({ url }: Native) => typeof url === 'string' && !url.startsWith('tg://user?');
  return rows.flat().every(isLink) ? toInlineKeyboard(rows) : undefined;
}

export function toButton(button: Native): Button {
  const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
  const inner = (value: unknown, field: string) => (isMapping(value) ? textOf(value[field]) : undefined);
  return {
    text: String(button.text),
    // No real callback has empty data, so that stands for starting a game.
    data: button.callback_game ? '' : textOf(button.callback_data),
    url: textOf(button.url) ?? inner(button.web_app, 'url'),
    inlineQuery: textOf(button.switch_inline_query_current_chat) ?? textOf(button.switch_inline_query),
    copyText: inner(button.copy_text, 'text'),
    app: inner(button.web_app, 'url'),
    isPay: button.pay === true || undefined,
  };
}
