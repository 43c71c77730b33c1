import type { Change } from '../../../core/changes.ts';
import type { Core } from '../../../core/core.ts';
import { formatAmount, STARS } from '../../../core/paying.ts';
import { Payment, type Receipt } from '../../../core/payment.ts';
import { PAYMENTS, type StoredPayment } from './records.ts';
import { newChargeId, transact } from './stars.ts';

/** A payment without what only this platform needs. */
export const publicPart = (payment: StoredPayment): Payment => Payment.parse(payment);

export function announce({ ledger }: Core, payment: StoredPayment): void {
  ledger.events.emit({ type: 'payment', threadId: payment.begunIn, payment: publicPart(payment) });
}

export function save(core: Core, payment: StoredPayment, along: Change[] = []): void {
  core.ledger.commit(PAYMENTS.put(payment), ...along);
  announce(core, payment);
}

/** Takes the money. The payment, the bot's Stars and the message that tells the bot are stored as one. */
export function charge(
  core: Core,
  payment: StoredPayment,
  kind: Exclude<Receipt['kind'], 'refund'>,
  along: Change[] = [],
): void {
  const { id: paymentId, invoice, total, subscription } = payment;
  const [thread, chargeId] = [core.threads.get(payment.threadId), newChargeId()];
  const partner = {
    transaction_type: 'invoice_payment',
    invoice_payload: invoice.payload,
    subscription_period: invoice.periodMs && invoice.periodMs / 1000,
  };
  const earned =
    invoice.currency === STARS
      ? [transact(core, thread, { id: chargeId, amount: total, paymentId, partner })]
      : [];
  const what = `${formatAmount(total, invoice.currency)} ${kind === 'renewal' ? 'to renew' : 'for'}`;
  core.threads.recordService(
    thread,
    {
      text: `${core.directory.nameOf(payment.user)} paid ${what} ${invoice.title}`,
      service: { kind: 'other' },
      receipt: { kind, paymentId, chargeId, expiresAt: subscription?.expiresAt },
    },
    payment.user,
    [PAYMENTS.put(payment), ...earned, ...along],
  );
  announce(core, payment);
}
