import { throwDice } from '../../../core/dice.ts';
import type { Call, Family, Content } from '../call.ts';
import { badContent, badRequest, explained } from '../errors.ts';
import { exactInteger, Fields } from '../fields.ts';
import { requireMedia } from '../input-media.ts';
import type { Params } from '../params.ts';
import { readContact, readLocation, readVenue } from '../places.ts';
import { send } from '../sending.ts';
import { captionFields, readCaption } from '../wording.ts';

// Messages that hold neither plain text nor a file.

const UNPAYABLE = 'Paying is not simulated.';

const MAX_PAID_ITEMS = 10;
const MAX_TIPS = 4;

export const cards = {
  sendLocation: (call) => send(call, () => readLocation(call.params, call.core.clock.now())),
  sendVenue: (call) => send(call, () => readVenue(call.params)),
  sendContact: (call) => send(call, () => readContact(call.params)),
  sendDice: (call) => send(call, () => readDice(call.params)),
  sendGame: (call) => send(call, () => readGame(call.params)),
  sendInvoice: (call) => send(call, () => readInvoice(call.params)),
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

function readInvoice(params: Params): Content {
  const [title, description, , currency] = ['title', 'description', 'payload', 'currency'].map((name) =>
    params.required(name),
  );
  const total = readTotal(params);
  checkTips(params);
  if (total <= 0) badContent('total price must be positive');
  if (currency !== 'XTR' && params.text('provider_token') === '') badContent('PAYMENT_PROVIDER_INVALID');
  const invoice = {
    title,
    description,
    start_parameter: params.text('start_parameter'),
    currency,
    total_amount: total,
  };
  const media = { kind: 'invoice' as const, name: `${title}, ${total} ${currency}` };
  return { text: '', media, native: { fields: { invoice } }, caveat: UNPAYABLE };
}

function readTotal(params: Params): number {
  params.required('prices');
  const prices = params.json('prices', "can't parse prices JSON object");
  if (!Array.isArray(prices)) badRequest('expected an Array of labeled prices');
  if (prices.length === 0) badRequest('there must be at least one price');
  const amountOf = (value: unknown) => {
    const price = new Fields(value, 'labeledPrice must be an Object');
    if (price.string('label') === '') badRequest('labeledPrice label must be non-empty');
    return Number(price.long('amount'));
  };
  return prices.reduce<number>(
    (sum, price) => sum + explained("can't parse labeled price", () => amountOf(price)),
    0,
  );
}

function checkTips(params: Params): void {
  const most =
    exactInteger(params.text('max_tip_amount') || 0, 64) ??
    badRequest('can\'t parse "max_tip_amount" as Number');
  const given = params.json('suggested_tip_amounts', "can't parse suggested_tip_amounts JSON object");
  if (given !== undefined && !Array.isArray(given)) badRequest('expected an Array of suggested tip amounts');
  const tips = (given ?? []).map((tip: unknown) =>
    typeof tip === 'number' || typeof tip === 'string'
      ? (exactInteger(tip, 64) ?? badRequest("can't parse suggested tip amount as Number"))
      : badRequest('suggested tip amount must be of type Number or String'),
  );
  if (most < 0) badContent('invalid max_tip_amount of the currency specified');
  for (const tip of tips) {
    if (tip <= 0) badContent('suggested tip amount must be positive');
    if (tip > most) badContent("suggested tip amount can't be bigger than max_tip_amount");
  }
  if (tips.length > MAX_TIPS) badContent(`there can be at most ${MAX_TIPS} suggested tip amounts`);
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
