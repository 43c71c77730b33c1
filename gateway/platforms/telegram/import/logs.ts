import type { Native } from '../../../core/content.ts';
import { epochSeconds, type LogImporter } from '../../shared/import/importer.ts';
import { fieldsOf, isMapping, itemsOf, mapMappings } from '../../../core/json.ts';
import { findEntities } from '../formatting/index.ts';
import { UPDATE_TYPES } from '../update-filter.ts';
import { readUpdates } from './updates.ts';

/** python-telegram-bot gives these as false or empty where Telegram has sent nothing. */
const FILLED_IN =
  /_chat_created$|^(delete_chat_photo|(caption_)?entities|(new_chat_)?photo|new_chat_members)$/;
/** Its repr leaves out what is empty, though Telegram always sends these. */
const ALWAYS_SENT: Record<string, Native> = {
  inline_query: { query: '', offset: '' },
  chosen_inline_result: { query: '' },
  poll_answer: { option_ids: [] },
  message_reaction: { old_reaction: [], new_reaction: [] },
  message_reaction_count: { reactions: [] },
};
/** It prints a member's status by its own name for it. */
const STATUSES = new Map([
  ['banned', 'kicked'],
  ['owner', 'creator'],
]);
const DATE = /(^|_)date$/;

const isUnsent = (name: string, value: unknown) =>
  value === null ||
  (FILLED_IN.test(name) && (value === false || (Array.isArray(value) && value.length === 0)));

function wireValue(name: string, value: unknown, owner: Native): unknown {
  if (isMapping(value) && Object.hasOwn(ALWAYS_SENT, name)) return { ...ALWAYS_SENT[name], ...value };
  if (DATE.test(name) && /^\d+(\.\d+)?$/.test(String(value))) return epochSeconds(Math.floor(Number(value)));
  if (typeof value !== 'string') return value;
  if (name === 'status' && 'user' in owner) return STATUSES.get(value) ?? value;
  const isPeerId = name === 'id' && ('first_name' in owner || 'type' in owner) && !('question' in owner);
  const isNumber = isPeerId || /^(message_id|offset|length)$/.test(name);
  if (isNumber && /^-?\d+$/.test(value) && !('query' in owner)) return Number(value);
  return (DATE.test(name) && Date.parse(value) / 1000) || value;
}

/** One object of an update as Telegram sent it, from the form in which a library or a logger has put it. */
function asSent(given: Native): Native {
  // pyTelegramBotAPI keeps the original beside its own fields.
  if (isMapping(given.json)) return given.json;
  const { api_kwargs: unknownToLibrary, ...known } = given;
  const part = Object.fromEntries(
    Object.entries({ ...known, ...fieldsOf(unknownToLibrary) })
      .filter(([name, value]) => !isUnsent(name, value))
      .map(([name, value]) => [name === 'from_user' ? 'from' : name, wireValue(name, value, given)]),
  );
  // Where console.log has cut off a text's entities, they are those that Telegram finds, if there are as many.
  const { text, entities } = part;
  if (typeof text !== 'string' || !Array.isArray(entities) || itemsOf(entities).length > 0) return part;
  const found = findEntities(text);
  return found.length === entities.length ? { ...part, entities: found } : part;
}

export const telegramLogs: LogImporter = {
  sign: /update_id\\*["']\s*:|[{,]\s*update_id:|\bUpdate\((?=\w+=)/,
  whole(value) {
    if (!('update_id' in value)) return undefined;
    // A logger's own record can name an update's id too. A type that is newer than this list stands alone.
    const names = Object.keys(value);
    const isType = (name: string) =>
      UPDATE_TYPES.includes(name) || (names.length === 2 && !('update_id' in fieldsOf(value[name])));
    const type = names.find((name) => isMapping(value[name]) && isType(name));
    return type ? { update_id: value.update_id, [type]: value[type] } : undefined;
  },
  around(value) {
    const from = value.from ?? value.from_user;
    if ('chat_instance' in value && isMapping(from)) return { callback_query: value };
    // The answers to the bot's own calls are messages too.
    if (!('message_id' in value) || !isMapping(value.chat) || fieldsOf(from).is_bot) return undefined;
    const type = value.chat.type === 'channel' ? 'channel_post' : 'message';
    return { [value.edit_date ? `edited_${type}` : type]: value };
  },
  mend: (update) => mapMappings(update, asSent),
  read: (log, context) => readUpdates(log, context, 'logged Telegram updates'),
};
