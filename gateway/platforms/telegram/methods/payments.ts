import { randomBytes } from 'node:crypto';
import type { StarTransaction } from '@grammyjs/types';
import { formatAmount, invoiceLinkTo, STARS } from '../../../core/paying.ts';
import type { ShippingOption } from '../../../core/payment.ts';
import { requireOwner } from '../business.ts';
import type { Call, Family } from '../call.ts';
import { badRequest, explained, notSimulated } from '../errors.ts';
import { Fields } from '../fields.ts';
import type { Params } from '../params.ts';
import { readUserId } from '../participants.ts';
import { checkAmounts, parsePrices, readInvoice, readInvoiceMessage } from '../payments/invoices.ts';
import { sendPaidMedia } from '../payments/paid-media.ts';
import { save } from '../payments/receipts.ts';
import { INVOICE_LINKS, PAYMENTS, TRANSACTIONS, type Transaction } from '../payments/records.ts';
import {
  balanceOf,
  chargeIdOf,
  refundIdOf,
  startingStarsOf,
  transact,
  transactionsOf,
} from '../payments/stars.ts';
import { isRunning, withSubscription } from '../payments/subscriptions.ts';
import { send } from '../sending.ts';
import { wireMessage } from '../wire/message.ts';
import { wireChat, wireDate, wireUser } from '../wire/parties.ts';
import { wirePaidItems } from '../wire/payment.ts';

export const payments = {
  sendInvoice: (call) => send(call, () => readInvoiceMessage(call.params)),

  sendPaidMedia: (call) => wireMessage(call, sendPaidMedia(call)),

  createInvoiceLink(call) {
    const { core, inbox, params } = call;
    const [id, invoice] = [randomBytes(18).toString('base64url'), readInvoice(params)];
    if (params.text('business_connection_id')) {
      requireOwner(call);
      notSimulated('invoices on behalf of a business account');
    }
    core.ledger.commit(INVOICE_LINKS.put({ id, bot: inbox.bot, invoice }));
    return invoiceLinkTo(id);
  },

  answerShippingQuery({ checkouts, inbox, params, queries }) {
    const answer = params.boolean('ok') ? readShippingOptions(params) : params.required('error_message');
    const id = params.text('shipping_query_id');
    if (!queries.unheeded.delete(id)) checkouts.answerShipping(inbox, id, answer);
    return true;
  },

  answerPreCheckoutQuery({ checkouts, inbox, params, queries }) {
    const refusal = params.boolean('ok') ? undefined : params.required('error_message');
    const id = params.text('pre_checkout_query_id');
    if (!queries.unheeded.delete(id)) checkouts.answerCheckout(inbox, id, refusal);
    return true;
  },

  refundStarPayment(call) {
    const { core, inbox, params } = call;
    const userId = readUserId(params);
    const { charge, thread, payment } =
      findCharge(call, userId, params.required('telegram_payment_charge_id')) ??
      badRequest('CHARGE_NOT_FOUND');
    const { id: chargeId, amount, paymentId, partner } = charge;
    const id = refundIdOf(chargeId);
    if (TRANSACTIONS.find(core, id)) badRequest('CHARGE_ALREADY_REFUNDED');
    if (balanceOf(call, inbox.bot) < amount) badRequest('BALANCE_TOO_LOW');
    core.threads.recordService(
      thread,
      {
        text: `${inbox.bot} refunded ${formatAmount(amount, STARS)} for ${payment.invoice.title}`,
        service: { kind: 'other' },
        receipt: { kind: 'refund', paymentId: payment.id, chargeId },
      },
      undefined,
      [transact(core, thread, { id, amount: -amount, paymentId, partner })],
    );
    return true;
  },

  editUserStarSubscription(call) {
    const { core, params } = call;
    const { payment } = findCharge(call, readUserId(params), params.text('telegram_payment_charge_id')) ?? {};
    if (!payment || !isRunning(payment)) badRequest('CHARGE_ID_INVALID');
    save(core, withSubscription(payment, { isCanceledByBot: params.boolean('is_canceled') }));
    return true;
  },

  getMyStarBalance: (call) => ({ amount: balanceOf(call, call.inbox.bot) }),

  getStarTransactions(call) {
    const { core, inbox, params } = call;
    const [offset, limit] = [params.integer('offset', 0, 0), params.integer('limit', 100, 1, 100)];
    const all = transactionsOf(core, inbox.bot).map((transaction) => wireTransaction(call, transaction));
    // What the config gives the bot counts as its owner's deposit.
    const amount = startingStarsOf(call, inbox.bot);
    const date = all[0]?.date ?? wireDate(call, core.clock.now(), call.inbox.bot);
    if (amount > 0) all.unshift({ id: 'deposit', amount, date, source: { type: 'fragment' } });
    return { transactions: all.slice(offset, offset + limit) };
  },
} satisfies Family;

function readShippingOptions(params: Params): ShippingOption[] {
  params.required('shipping_options');
  const given = params.json('shipping_options', "can't parse shipping options JSON object");
  if (!Array.isArray(given)) badRequest('expected an Array of shipping options');
  if (given.length === 0) badRequest('there must be at least one shipping option');
  const options = given.map((value) =>
    explained("can't parse shipping option", () => {
      const option = new Fields(value, 'shippingOption must be an Object');
      const id = option.string('id') || badRequest('shippingOption identifier must be non-empty');
      const title = option.string('title') || badRequest('shippingOption title must be non-empty');
      const prices = option.array('prices');
      return {
        id,
        title,
        prices: explained("can't parse shipping option prices", () => parsePrices(prices)),
      };
    }),
  );
  for (const { prices } of options) checkAmounts(prices);
  return options;
}

/** A payment in Stars that this user has made to this bot. */
function findCharge({ core, inbox }: Call, userId: number, chargeId: string) {
  const charge = TRANSACTIONS.find(core, chargeId);
  const payment = PAYMENTS.find(core, charge?.paymentId ?? '');
  if (!payment || charge?.bot !== inbox.bot || charge.amount < 0) return undefined;
  const thread = core.threads.get(charge.threadId);
  return thread.account === String(userId) ? { charge, thread, payment } : undefined;
}

function wireTransaction(call: Call, transaction: Transaction): StarTransaction {
  const { threadId, amount, at, paymentId = '', partner } = transaction;
  const sold = call.core.ledger.state.findMessage(PAYMENTS.find(call.core, paymentId)?.messageId ?? 0);
  const items = sold?.paidMedia && { paid_media: wirePaidItems(call, sold) };
  const thread = call.core.threads.get(threadId);
  const party = thread.group
    ? { type: 'chat', chat: wireChat(call, thread) }
    : { type: 'user', user: wireUser(call, thread, thread.user) };
  return {
    id: chargeIdOf(transaction),
    date: wireDate(call, at, call.inbox.bot),
    [amount > 0 ? 'source' : 'receiver']: { ...party, ...partner, ...items },
    amount: Math.abs(amount),
  };
}
