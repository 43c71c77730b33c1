import type { OrderInfo, RefundedPayment, ShippingAddress, SuccessfulPayment } from '@grammyjs/types';
import type { Native } from '../../../core/content.ts';
import type { Message } from '../../../core/message.ts';
import { STARS } from '../../../core/paying.ts';
import type { Address, Payment, Receipt } from '../../../core/payment.ts';
import type { UserEvent } from '../../../core/user-events.ts';
import type { Telegram } from '../call.ts';
import { PAYMENTS } from '../payments/records.ts';
import { wireMedia } from './media.ts';
import { wireDate, wireUser } from './parties.ts';

const wireAddress = (address: Address): ShippingAddress => ({
  country_code: address.country,
  state: address.state,
  city: address.city,
  street_line1: address.street,
  street_line2: address.street2,
  post_code: address.postCode,
});

const priceFields = ({ invoice, total }: Payment) => ({
  currency: invoice.currency,
  total_amount: total,
  invoice_payload: invoice.payload,
});

function orderFields({ shipping, invoice, order }: Payment) {
  const { name, phone, email, address } = order;
  const info: OrderInfo = {
    name,
    phone_number: phone,
    email,
    shipping_address: address && wireAddress(address),
  };
  return { shipping_option_id: shipping, order_info: invoice.asks.length > 0 ? info : undefined };
}

/** The content of an update about a payment. A payment lasts as long as its thread, and so as its updates. */
export function wirePaymentUpdate(telegram: Telegram, event: Extract<UserEvent, { paymentId: string }>) {
  const payment = PAYMENTS.find(telegram.core, event.paymentId)!;
  const from = wireUser(telegram, telegram.core.threads.get(payment.threadId), event.user);
  const { invoice, order } = payment;
  switch (event.kind) {
    case 'shipping-query':
      return {
        id: event.id,
        from,
        invoice_payload: invoice.payload,
        shipping_address: wireAddress(order.address!),
      };
    case 'checkout-query':
      return { id: event.id, from, ...priceFields(payment), ...orderFields(payment) };
    case 'media-purchase':
      return { from, paid_media_payload: invoice.payload };
    case 'subscription':
      return { user: from, invoice_payload: invoice.payload, state: event.state };
  }
}

/** The bot that sells them sees the items in full. */
export function wirePaidItems(telegram: Telegram, message: Message): Native[] {
  const { bot } = telegram.core.threads.get(message.threadId);
  return (message.paidMedia?.items ?? []).map((item) => {
    const fields = wireMedia(telegram, bot, { ...message, ...item });
    const type = 'live_photo' in fields ? 'live_photo' : item.media.kind;
    return { type, [type]: fields[type] };
  });
}

export function receiptFields(telegram: Telegram, { kind, paymentId, chargeId, expiresAt }: Receipt): Native {
  const payment = PAYMENTS.find(telegram.core, paymentId)!;
  const charged = { ...priceFields(payment), telegram_payment_charge_id: chargeId };
  if (kind === 'refund') return { refunded_payment: charged satisfies RefundedPayment };
  const successful: SuccessfulPayment = {
    ...charged,
    ...orderFields(payment),
    provider_payment_charge_id: payment.invoice.currency === STARS ? '' : `provider_${paymentId}`,
    ...(expiresAt !== undefined && {
      is_recurring: true,
      is_first_recurring: kind === 'payment' || undefined,
      subscription_expiration_date: wireDate(
        telegram,
        expiresAt,
        telegram.core.threads.get(payment.threadId).bot,
      ),
    }),
  };
  return { successful_payment: successful };
}
