import { throwDice } from '../../../core/dice.ts';
import type { Call, Family, Content } from '../call.ts';
import { badContent, badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { requireMedia } from '../input-media.ts';
import type { Params } from '../params.ts';
import { readContact, readLocation, readVenue } from '../places.ts';
import { send } from '../sending.ts';
import { captionFields, readCaption } from '../wording.ts';

// Messages that hold neither plain text nor a file.

const UNPAYABLE = 'Paying is not simulated.';

const MAX_PAID_ITEMS = 10;

export const cards = {
  sendLocation: (call) => send(call, () => readLocation(call.params, call.core.clock.now())),
  sendVenue: (call) => send(call, () => readVenue(call.params)),
  sendContact: (call) => send(call, () => readContact(call.params)),
  sendDice: (call) => send(call, () => readDice(call.params)),
  sendGame: (call) => send(call, () => readGame(call.params)),
  sendPaidMedia: (call) => send(call, () => readPaidMedia(call)),
} satisfies Family;

const readDice = (params: Params): Content =>
  throwDice(params.text('emoji') || undefined) ?? badContent('EMOTICON_INVALID');

function readGame(params: Params): Content {
  const title = params.required('game_short_name');
  return {
    text: '',
    media: { kind: 'game', name: title },
    native: { fields: { game: { title, description: title, photo: [] } } },
    caveat: 'Playing is not simulated.',
  };
}

function readPaidMedia(call: Call): Content {
  const { params } = call;
  params.required('media');
  const items = params.json('media', "can't parse paid media JSON object");
  if (!Array.isArray(items)) badRequest('expected an Array of InputPaidMedia');
  for (const item of items)
    explained("can't parse InputPaidMedia", () => checkPaidItem(call, new Fields(item)));
  const caption = readCaption(call);
  const stars = params.integer('star_count');
  if (stars < 1 || stars > 25_000) badContent('invalid media price specified');
  if (items.length === 0 || items.length > MAX_PAID_ITEMS)
    badContent('invalid number of paid media specified');
  const media = { kind: 'paid_media' as const, name: `${stars} XTR` };
  const fields = { paid_media: { star_count: stars, paid_media: items.map(() => ({ type: 'preview' })) } };
  return { media, ...captionFields({ media, native: { fields } }, caption, params), caveat: UNPAYABLE };
}

function checkPaidItem(call: Call, item: Fields): void {
  requireMedia(call, item, 'media');
  item.check({ integers: ['width', 'height'] });
  const type = item.string('type');
  if (type === 'live_photo') requireMedia(call, item, 'photo');
  else if (type !== 'photo' && type !== 'video') badRequest(`type "${type}" is unsupported`);
}
