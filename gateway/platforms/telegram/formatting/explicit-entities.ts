import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { normalizeDateFormat } from './date-format.ts';
import type { Entity, Meaning } from './entity.ts';
import { codeBlock } from './markup.ts';

// The Bot API server's reading of an `entities` parameter. TDLib checks the values afterwards.

/** Anything but an array counts as no entities. */
export function readEntities(json: unknown): Entity[] {
  if (!Array.isArray(json)) return [];
  return json.flatMap((value: unknown) =>
    explained("can't parse MessageEntity", () => {
      const fields = new Fields(value);
      const [offset, length] = [fields.integer('offset'), fields.integer('length')];
      const meaning = readMeaning(fields);
      return meaning ? [{ ...meaning, offset, length }] : [];
    }),
  );
}

function readMeaning(fields: Fields): Meaning | undefined {
  const type = fields.string('type');
  switch (type) {
    case 'bold':
    case 'italic':
    case 'underline':
    case 'strikethrough':
    case 'spoiler':
    case 'code':
    case 'blockquote':
    case 'expandable_blockquote':
      return { type };
    case 'pre':
      return codeBlock(fields.string('language', ''));
    case 'text_link':
      return { type, url: fields.string('url') };
    case 'text_mention':
      return { type, userId: Number(fields.object('user').long('id')) };
    case 'custom_emoji':
      return { type, custom_emoji_id: String(fields.long('custom_emoji_id')) };
    case 'date_time': {
      const unixTime = fields.integer('unix_time');
      const format = normalizeDateFormat(fields.string('date_time_format', ''), 'last');
      if (format === undefined) badRequest('invalid date-time format specified');
      return { type, unix_time: unixTime, date_time_format: format };
    }
    // Telegram finds these for itself, and ignores what the bot says.
    case 'mention':
    case 'hashtag':
    case 'cashtag':
    case 'bot_command':
    case 'url':
    case 'email':
    case 'phone_number':
    case 'bank_card_number':
      return undefined;
    default:
      return badRequest(type === '' ? 'type is not specified' : 'unsupported type specified');
  }
}
