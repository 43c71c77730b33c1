import { z } from 'zod';
import { Place } from '../../../core/acts.ts';
import { Native } from '../../../core/content.ts';
import { Invoice, Payment } from '../../../core/payment.ts';
import { Records } from '../records.ts';

const StoredPayment = Payment.extend({
  /** The query that the bot has yet to answer. */
  query: z.object({ id: z.string(), dueAt: z.int() }).optional(),
  /** What the user did, and where in the record. It becomes an act once the outcome is known. */
  act: z.object({ place: Place, checkout: Native }),
});
export type StoredPayment = z.infer<typeof StoredPayment>;

/** Stars that a bot has got from the user or the chat of a thread, or with a negative amount has spent on them. */
const Transaction = z.object({
  id: z.string(),
  bot: z.string(),
  threadId: z.string(),
  amount: z.int(),
  at: z.int(),
  paymentId: z.string().optional(),
  /** The fields of its TransactionPartner, apart from who that is. */
  partner: Native,
  /** The fields that a gift has as an OwnedGift, apart from the gift. */
  owned: Native.optional(),
});
export type Transaction = z.infer<typeof Transaction>;

export const PAYMENTS = new Records('telegram-payment/', StoredPayment);
export const TRANSACTIONS = new Records('telegram-stars/', Transaction);
export const INVOICE_LINKS = new Records(
  'telegram-invoice/',
  z.object({ id: z.string(), bot: z.string(), invoice: Invoice }),
);
