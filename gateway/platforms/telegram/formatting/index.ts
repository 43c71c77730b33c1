import type { MessageEntity, User } from '@grammyjs/types';
import { badRequest } from '../errors.ts';
import { findAutomatic } from './automatic.ts';
import { cleanString, cleanText, isBlank, isClean, trimText } from './cleaning.ts';
import { checkMeaning, checkSpanRange, checkSpansFit } from './entity-checks.ts';
import { type Entity, isStyle, type MarkedText } from './entity.ts';
import { readEntities } from './explicit-entities.ts';
import { parseHtml } from './html.ts';
import { parseMarkdownV2 } from './markdown-v2.ts';
import { parseMarkdown } from './markdown.ts';
import { addAutomatic, cutStyles, joinStyles, nestEntities } from './nesting.ts';
import { isWellFormed, lowerAscii } from './strings.ts';

export interface FormattedText {
  text: string;
  entities: MessageEntity[];
}

interface FormatOptions {
  parseMode: string;
  /** The parsed JSON of the parameter, in any shape. A parse mode overrides it. */
  entities: unknown;
  /** Whether a blank text becomes empty, as a caption does, instead of being refused. */
  allowEmpty: boolean;
  findUser(id: number): User | undefined;
}

type FindUser = FormatOptions['findUser'];

const MAX_RAW_TEXT_BYTES = 32_768;
const MAX_SENT_ENTITIES = 100;
const PARSERS = new Map([
  ['html', parseHtml],
  ['markdown', parseMarkdown],
  ['markdownv2', parseMarkdownV2],
]);

/**
 * A bot's text or caption as it comes back on the sent message. The caller checks the length of the result.
 * @see https://core.telegram.org/bots/api#formatting-options
 */
export function formatText(raw: string, options: FormatOptions): FormattedText {
  if (Buffer.byteLength(raw) > MAX_RAW_TEXT_BYTES) badRequest('text is too long');
  if (options.parseMode === '' && options.entities === undefined && isClean(raw))
    return { text: raw, entities: findEntities(raw) };
  const { text, entities } = normalize(parse(raw, options));
  if (isBlank(text))
    return options.allowEmpty ? { text: '', entities: [] } : badRequest('text must be non-empty');

  const delivered = entities.length > 0 ? keepDeliverable(entities, options.findUser) : [];
  return { text, entities: toBotApi(addAutomatic(delivered, findAutomatic(text)), options.findUser) };
}

/** The entities that Telegram adds to any text: mentions, hashtags, cashtags, commands, URLs and emails. */
export function findEntities(text: string): MessageEntity[] {
  return toBotApi(findAutomatic(text), () => undefined);
}

function parse(raw: string, { parseMode, entities }: FormatOptions): MarkedText {
  const mode = lowerAscii(parseMode);
  if (raw === '' || mode === '' || mode === 'none') return { text: raw, entities: readEntities(entities) };
  const parser = PARSERS.get(mode) ?? badRequest('unsupported parse_mode');
  return isWellFormed(raw) ? parser(raw) : badRequest('text must be encoded in UTF-8');
}

/** The order decides which error a bot sees: an entity that is dropped early may lie outside the text. */
function normalize({ text, entities }: MarkedText): MarkedText {
  const checked = entities.map(checkMeaning);
  if (!isWellFormed(text)) badRequest('strings must be encoded in UTF-8');
  if (checked.length === 0) return trimText({ text: cleanString(text), entities: [] });
  checked.forEach(checkSpanRange);
  const nested = { text, entities: nestEntities(checked.filter(({ length }) => length > 0)) };
  checkSpansFit(nested);
  // Removing characters can bring two runs of a style together.
  const cleaned = cleanText(nested);
  return trimText({ text: cleaned.text, entities: nestEntities(cleaned.entities) });
}

/**
 * TDLib sends 100 entities at most, besides custom emoji, and styles are the first to go. A mention of a user
 * whom the bot cannot see comes back as plain text.
 */
function keepDeliverable(entities: Entity[], findUser: FindUser): Entity[] {
  const emoji = entities.filter(({ type }) => type === 'custom_emoji');
  const others = entities.filter((entity) => !isStyle(entity) && entity.type !== 'custom_emoji');
  const counted = [...others, ...cutStyles(joinStyles(entities), [])];
  const kept = counted
    .slice(0, MAX_SENT_ENTITIES)
    .filter((entity) => entity.type !== 'text_mention' || findUser(entity.userId));
  return kept.length === counted.length ? entities : nestEntities([...emoji, ...kept]);
}

function toBotApi(entities: Entity[], findUser: FindUser): MessageEntity[] {
  return entities.flatMap((entity): MessageEntity[] => {
    if (entity.type === 'bank_card_number') return [];
    if (entity.type !== 'text_mention') return [entity];
    const { userId, ...rest } = entity;
    const user = findUser(userId);
    return user ? [{ ...rest, user }] : [];
  });
}
