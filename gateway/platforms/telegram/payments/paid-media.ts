import type { Change } from '../../../core/changes.ts';
import type { Core } from '../../../core/core.ts';
import type { Message } from '../../../core/message.ts';
import { STARS } from '../../../core/paying.ts';
import type { Invoice, PaidMedia } from '../../../core/payment.ts';
import type { Call, Content } from '../call.ts';
import { badContent, badRequest, explained, postponed } from '../errors.ts';
import { Fields } from '../fields.ts';
import { readFileContent, withMotion } from '../input-files.ts';
import { requireMedia } from '../input-media.ts';
import { checkPermitted, deliver, keepUpload, readDestination } from '../sending.ts';
import { captionFields, readCaption } from '../wording.ts';
import { MAX_PAYLOAD_BYTES } from './invoices.ts';
import { save } from './receipts.ts';
import type { StoredPayment } from './records.ts';
import { transact } from './stars.ts';

const MAX_ITEMS = 10;
const MAX_STARS = 25_000;

export function sendPaidMedia(call: Call): Message {
  const { params } = call;
  params.required('media');
  const given = params.json('media', "can't parse paid media JSON object");
  if (!Array.isArray(given)) badRequest('expected an Array of InputPaidMedia');
  const parsed = given.map((item) => explained("can't parse InputPaidMedia", () => parseItem(call, item)));
  const caption = postponed(() => readCaption(call));
  const destination = readDestination(call);

  const [stars, payload] = [params.integer('star_count'), params.text('payload')];
  const media = { kind: 'paid_media' as const, name: `${stars} ${STARS}` };
  const content = { media, ...captionFields({ media }, caption(), params) };
  if (stars < 1 || stars > MAX_STARS) badContent('invalid media price specified');
  if (given.length === 0 || given.length > MAX_ITEMS) badContent('invalid number of paid media specified');
  if (Buffer.byteLength(payload) > MAX_PAYLOAD_BYTES) badContent('INVOICE_PAYLOAD_INVALID');
  const contents = parsed.map((item) => item());
  for (const each of contents) checkPermitted(call, destination.thread, each);
  const items = contents
    .map((each) => keepUpload(call, each))
    .map((each) => ({ media: each.media!, native: each.native }));
  const originUser = contents.find((each) => each.originUser)?.originUser;
  return deliver(call, destination, {
    ...content,
    originUser,
    paidMedia: { stars, payload, items, buyers: [] },
  });
}

function parseItem(call: Call, value: unknown): () => Content {
  const item = new Fields(value);
  const input = requireMedia(call, item, 'media');
  const params = item.check({ integers: ['width', 'height'] });
  const type = item.string('type');
  if (type === 'photo' || type === 'video')
    return postponed(() => readFileContent(call, params, type, input));
  if (type !== 'live_photo') badRequest(`type "${type}" is unsupported`);
  const photo = requireMedia(call, item, 'photo');
  return postponed(() => withMotion(call, readFileContent(call, params, 'photo', photo), input));
}

export const invoiceFor = ({ stars, payload, items }: PaidMedia): Invoice => ({
  title: 'Paid media',
  description: items.map(({ media }) => media.kind).join(', '),
  payload,
  currency: STARS,
  prices: [{ label: 'Unlocking', amount: stars }],
  asks: [],
});

/** The bot is not asked first. In a channel the Stars are the channel's, and the bot learns nothing. */
export function unlock(core: Core, payment: StoredPayment, message: Message, along: Change[]): void {
  const { id: paymentId, user, total, invoice } = payment;
  const [thread, paidMedia] = [core.threads.get(payment.threadId), message.paidMedia!];
  const isBots = core.threads.get(message.threadId).group?.kind !== 'channel';
  const partner = {
    transaction_type: 'paid_media_payment',
    paid_media_payload: invoice.payload || undefined,
  };
  const news = isBots && invoice.payload ? [{ kind: 'media-purchase', user, paymentId } as const] : [];
  const buyers = [...paidMedia.buyers, user];
  save(core, payment, [
    { type: 'amend-message', id: message.id, fields: { paidMedia: { ...paidMedia, buyers } } },
    ...(isBots ? [transact(core, thread, { amount: total, paymentId, partner })] : []),
    ...core.deliveries.enqueue(thread, news),
    ...along,
  ]);
}
