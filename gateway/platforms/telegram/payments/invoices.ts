import { isMapping } from '../../../core/json.ts';
import type { Message } from '../../../core/message.ts';
import { STARS, sumOf } from '../../../core/paying.ts';
import type { Invoice, Price } from '../../../core/payment.ts';
import type { Content } from '../call.ts';
import { badContent, badRequest, explained } from '../errors.ts';
import { exactInteger, Fields } from '../fields.ts';
import { cleanString } from '../formatting/cleaning.ts';
import type { Params } from '../params.ts';
import { nativeOf } from '../wire/message.ts';

const MAX_TIPS = 4;
export const MAX_PAYLOAD_BYTES = 128;
/** TDLib's `check_currency_amount`. */
const MAX_AMOUNT = 9999_9999_9999;
/** Every currency has limits that are worth about as much. They follow exchange rates, so only these are held. */
const US_CENTS = { least: 100, most: 1_000_000 };
export const SUBSCRIPTION_SECONDS = 2_592_000;
const MAX_SUBSCRIPTION_STARS = 10_000;
const CURRENCIES = new Set([STARS, ...Intl.supportedValuesOf('currency')]);

/** The flags that make an invoice ask for each part of an order. */
const ASKED_BY = {
  name: ['need_name'],
  phone: ['need_phone_number', 'send_phone_number_to_provider'],
  email: ['need_email', 'send_email_to_provider'],
  address: ['need_shipping_address', 'is_flexible'],
} as const;

/** The provider's token is a secret, so it is only looked at. */
export function readInvoice(params: Params): Invoice {
  const [title, description] = [params.required('title'), params.required('description')];
  const [payload, currency] = [params.required('payload'), params.required('currency').toUpperCase()];
  params.required('prices');
  const prices = parsePrices(params.json('prices', "can't parse prices JSON object"));
  const { maxTip, suggestedTips } = parseTips(params);
  const seconds = params.integer('subscription_period', 0, 0);
  checkPrices(prices);
  checkTips(maxTip, suggestedTips);

  const [total, isStars] = [sumOf(prices), currency === STARS];
  if (!isStars && params.text('provider_token') === '') badContent('PAYMENT_PROVIDER_INVALID');
  if (!CURRENCIES.has(currency)) badContent('CURRENCY_INVALID');
  if (Buffer.byteLength(payload) > MAX_PAYLOAD_BYTES) badContent('INVOICE_PAYLOAD_INVALID');
  if (currency === 'USD' && (total < US_CENTS.least || total > US_CENTS.most))
    badContent('CURRENCY_TOTAL_AMOUNT_INVALID');
  if (isStars && (prices.length > 1 || maxTip > 0)) badContent('STARS_INVOICE_INVALID');
  if (seconds > 0 && (!isStars || seconds !== SUBSCRIPTION_SECONDS))
    badContent('SUBSCRIPTION_PERIOD_INVALID');
  if (seconds > 0 && total > MAX_SUBSCRIPTION_STARS) badContent('SUBSCRIPTION_AMOUNT_INVALID');

  // A payment in Stars ignores these flags.
  const isSet = (flag: string) => !isStars && params.boolean(flag);
  return {
    title: cleanString(title),
    description: cleanString(description),
    payload,
    currency,
    prices,
    asks: (['name', 'phone', 'email', 'address'] as const).filter((part) => ASKED_BY[part].some(isSet)),
    ...(isSet('is_flexible') && { isFlexible: true }),
    ...(maxTip > 0 && { maxTip, suggestedTips }),
    ...(seconds > 0 && { periodMs: seconds * 1000 }),
  };
}

export function readInvoiceMessage(params: Params): Content {
  const invoice = readInvoice(params);
  if (invoice.periodMs) badContent('SUBSCRIPTION_EXPORT_MISSING');
  const { title, description, currency } = invoice;
  const total = sumOf(invoice.prices);
  const start = params.text('start_parameter');
  return {
    text: '',
    media: { kind: 'invoice', name: `${title}, ${total} ${currency}` },
    invoice,
    native: {
      fields: { invoice: { title, description, start_parameter: start, currency, total_amount: total } },
    },
  };
}

/** What stays payable in a forward. An invoice with a start parameter can be paid only where it was sent. */
export function forwardedPrice(original: Message): Pick<Content, 'invoice' | 'paidMedia'> {
  const { invoice, paidMedia } = original;
  const sent = nativeOf(original).fields?.invoice;
  return {
    invoice:
      invoice && !(isMapping(sent) && sent.start_parameter) ? { ...invoice, isPaid: undefined } : undefined,
    paidMedia: paidMedia && { ...paidMedia, buyers: [] },
  };
}

export function parsePrices(given: unknown): Price[] {
  if (!Array.isArray(given)) badRequest('expected an Array of labeled prices');
  if (given.length === 0) badRequest('there must be at least one price');
  return given.map((value) =>
    explained("can't parse labeled price", () => {
      const price = new Fields(value, 'labeledPrice must be an Object');
      const label = price.string('label') || badRequest('labeledPrice label must be non-empty');
      return { label: cleanString(label), amount: Number(price.long('amount')) };
    }),
  );
}

export function checkAmounts(prices: Price[]): void {
  if (prices.some(({ amount }) => Math.abs(amount) > MAX_AMOUNT))
    badContent('too big amount of the currency specified');
}

function checkPrices(prices: Price[]): void {
  checkAmounts(prices);
  if (sumOf(prices) <= 0) badContent('total price must be positive');
  if (sumOf(prices) > MAX_AMOUNT) badContent('total price is too big');
}

function parseTips(params: Params) {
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
  return { maxTip: Number(most), suggestedTips: tips.map(Number) };
}

function checkTips(most: number, tips: number[]): void {
  if (most < 0 || most > MAX_AMOUNT) badContent('invalid max_tip_amount of the currency specified');
  for (const tip of tips) {
    if (tip <= 0) badContent('suggested tip amount must be positive');
    if (tip > most) badContent("suggested tip amount can't be bigger than max_tip_amount");
  }
  if (tips.length > MAX_TIPS) badContent(`there can be at most ${MAX_TIPS} suggested tip amounts`);
}
