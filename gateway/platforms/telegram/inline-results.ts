import type { FileKind } from '../../core/content.ts';
import type { InlineResult } from '../../core/inline-queries.ts';
import type { Call, Content } from './call.ts';
import { badContent, badRequest, explained, postponed } from './errors.ts';
import { Fields } from './fields.ts';
import { readGame } from './games.ts';
import { readFileContent } from './input-files.ts';
import { readInvoiceMessage } from './payments/invoices.ts';
import { readContact, readLocation, readVenue } from './places.ts';
import { parseReplyMarkup } from './reply-markup.ts';
import { readRichMessage } from './rich/blocks.ts';
import { buttonFields, keepUpload, withPayButton, withPlayButton } from './sending.ts';
import { readCaption, readText } from './wording.ts';

const MAX_RESULT_ID_BYTES = 64;

/** Each type of result that is a file: its kind, and what its `_url` and `_file_id` fields start with. */
const FILE_RESULTS = new Map<string, [FileKind, string]>([
  ['photo', ['photo', 'photo']],
  ['gif', ['animation', 'gif']],
  ['mpeg4_gif', ['animation', 'mpeg4']],
  ['video', ['video', 'video']],
  ['audio', ['audio', 'audio']],
  ['voice', ['voice', 'voice']],
  ['document', ['document', 'document']],
  ['sticker', ['sticker', 'sticker']],
]);
const TITLED = new Set(['article', 'video', 'voice', 'document', 'location', 'venue']);

/** What a file given by URL may be. */
const MIME_TYPES = new Map([
  ['document', /^application\/(pdf|zip)/],
  ['video', /^(video\/mp4|text\/html)/],
]);

/** https://core.telegram.org/bots/api#inlinequeryresult */
export function parseInlineResult(call: Call, value: unknown): () => InlineResult {
  return explained("can't parse inline query result", () => {
    const result = new Fields(value, 'inline query result must be an object');
    const [type, id] = [result.string('type').toLowerCase(), result.string('id')];
    const replacement = postponed(() => readReplacement(call, result, type === 'article'));
    const params = result.check({ texts: ['caption', 'parse_mode'], flags: ['show_caption_above_media'] });
    postponed(() => readCaption(call, params));
    if (result.has('reply_markup')) result.object('reply_markup');
    const checkMarkup = parseReplyMarkup(params);
    result.check({ texts: ['thumbnail_url'], integers: ['thumbnail_width', 'thumbnail_height'] });
    const needsTitle = TITLED.has(type) || (type === 'audio' && params.text('audio_url') !== '');
    const title = needsTitle
      ? result.string('title')
      : result.string('title', '') || params.text('first_name') || type;
    result.check({ texts: ['description'] });
    const own = postponed(() => (type === 'article' ? undefined : readOwnContent(call, type, result)));
    return () => {
      // Only an article has no content of its own, and it must have a replacement.
      const fallback = own();
      const content = replacement() ?? fallback ?? badRequest('input message content is not specified');
      const draft = withPlayButton(
        withPayButton({ ...content, ...buttonFields(content, checkMarkup('edit').inline) }),
      );
      return { id, title, ...params.pick('description'), draft };
    };
  });
}

export function checkResultId({ id }: InlineResult): void {
  if (id === '' || Buffer.byteLength(id) > MAX_RESULT_ID_BYTES) badRequest('RESULT_ID_INVALID');
}

function readOwnContent(call: Call, type: string, result: Fields): Content {
  if (type === 'location' || type === 'venue') return readPlace(call, result, type === 'venue');
  if (type === 'contact') return readCard(result);
  if (type === 'game') return readGame(result.string('game_short_name'));
  const [kind, prefix] =
    FILE_RESULTS.get(type) ?? badRequest(`type "${type}" is unsupported for the inline query result`);
  const url = type === 'sticker' ? '' : result.string(`${prefix}_url`, '');
  const params = result.check({
    integers: ['width', 'height', 'duration'].map((name) => `${prefix}_${name}`),
  });
  if (url && MIME_TYPES.get(type)?.test(result.string('mime_type')) === false)
    badContent(`unallowed ${type} MIME type`);
  return readFileContent(call, params, kind, url || result.string(`${prefix}_file_id`));
}

/** What is sent in place of the result. It may carry `message_text` itself, as in the first versions of the API. */
function readReplacement(call: Call, result: Fields, isRequired: boolean): Content | undefined {
  const isLegacy = !result.has('input_message_content');
  const content = isLegacy ? result : result.object('input_message_content');
  const isText = content.string('message_text', isLegacy && isRequired ? undefined : '') !== '';
  if (isText || (isLegacy && isRequired)) {
    if (content.has('link_preview_options')) content.object('link_preview_options');
    const params = content.check({ flags: ['disable_web_page_preview'], texts: ['parse_mode'] });
    return readText(call, params, 'MESSAGE_TOO_LONG', 'message_text');
  }
  if (isLegacy) return undefined;
  if (content.has('rich_message'))
    return keepUpload(call, readRichMessage(call, content.raw('rich_message')));
  if (content.has('latitude') && content.has('longitude'))
    return readPlace(call, content, content.has('title') && content.has('address'));
  if (content.has('phone_number')) return readCard(content);
  if (content.has('payload')) return readInvoiceMessage(content.check({ texts: ['provider_token'] }));
  return isRequired ? badRequest('input message content is not specified') : undefined;
}

function readPlace(call: Call, place: Fields, isVenue: boolean): Content {
  for (const name of ['latitude', 'longitude']) place.number(name);
  place.number('horizontal_accuracy', 0);
  if (!isVenue)
    return readLocation(
      place.check({ integers: ['live_period', 'heading', 'proximity_alert_radius'] }),
      call.core.clock.now(),
    );
  for (const name of ['title', 'address']) place.string(name);
  return readVenue(
    place.check({ texts: ['foursquare_id', 'foursquare_type', 'google_place_id', 'google_place_type'] }),
  );
}

function readCard(contact: Fields): Content {
  const [phone, name] = [contact.string('phone_number'), contact.string('first_name')];
  const params = contact.check({ texts: ['last_name', 'vcard'] });
  if (phone.trim() === '') badContent('field "phone_number" must contain a valid phone number');
  return name.trim() === '' ? badContent('field "first_name" must be non-empty') : readContact(params);
}
