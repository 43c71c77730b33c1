import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Address, Invoice, Order, Payment } from '../../core/payment.ts';

/** What a user fills in to pay. What the invoice asks for and is left out gets its usual value. */
export interface Checkout extends Omit<Order, 'address'> {
  address?: Partial<Address>;
  tip?: number;
  /** The id or the title of a shipping option. By default, the first. */
  shipping?: string;
  /** The payment stops once the bot has offered its shipping options, so that the user can choose. */
  choosesShipping?: boolean;
}

export const SUBSCRIPTION_CHANGES = ['cancel', 'resume', 'fail'] as const;
export type SubscriptionChange = (typeof SUBSCRIPTION_CHANGES)[number];

/** The user's side of a platform's payments. */
export interface Payments {
  /** What a message or a link asks to be paid. */
  invoiceOf(thread: Thread, source: Message | string): Invoice;
  /** It returns at once. Each change of the payment is a `payment` event. */
  pay(thread: Thread, user: string, source: Message | string, checkout: Checkout): Payment;
  /** Without an option, the user gives the payment up. */
  chooseShipping(thread: Thread, paymentId: string, option: string | undefined): Payment;
  /** Those that were begun in a thread, or have their receipt there. Oldest first. */
  list(thread: Thread): Payment[];
  /** Without an id, the user's newest subscription that has not ended. */
  changeSubscription(thread: Thread, user: string, change: SubscriptionChange, paymentId?: string): Payment;
}
