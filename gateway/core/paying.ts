import type { Message } from './message.ts';
import type { Order, Payment, Price } from './payment.ts';

// What the gateway and the chat both know about paying. The chat's bundle has no Zod, so the schemas are apart.

export const STARS = 'XTR';

/** What a payer gives where they are asked, and have not said otherwise. Their name is their own. */
export const USUAL_ORDER = {
  phone: '15550100000',
  email: 'buyer@example.com',
  address: {
    country: 'US',
    state: 'CA',
    city: 'San Francisco',
    street: '1 Market Street',
    street2: '',
    postCode: '94105',
  },
} satisfies Order;

export const sumOf = (prices: Price[]) => prices.reduce((sum, { amount }) => sum + amount, 0);

export const isOver = ({ status }: Payment) => !['shipping', 'choosing', 'checkout'].includes(status);

const formatOf = (currency: string) => new Intl.NumberFormat('en', { style: 'currency', currency });

/** How many of the smallest unit make one whole. */
export const unitOf = (currency: string) =>
  currency === STARS ? 1 : 10 ** (formatOf(currency).resolvedOptions().maximumFractionDigits ?? 2);

export const formatAmount = (amount: number, currency: string) =>
  currency === STARS ? `⭐${amount}` : formatOf(currency).format(amount / unitOf(currency));

const INVOICE_LINK = /(?<![\w.-])t\.me\/(?:\$|invoice\/)([\w-]+)/;

/** What names the invoice, if the text holds a link to one. */
export const invoiceSlugIn = (text: string | undefined) => INVOICE_LINK.exec(text ?? '')?.[1];

/** The first link to an invoice in a message's buttons or its text. */
export function invoiceLinkOf({ buttons = [], spans = [], text }: Message): string | undefined {
  const places = [...[...buttons.flat(), ...spans].map(({ url }) => url), text];
  const slug = places.map(invoiceSlugIn).find(Boolean);
  return slug && invoiceLinkTo(slug);
}

export const invoiceLinkTo = (slug: string) => `https://t.me/$${slug}`;

/** How a payment that was not made ended, as a sentence. */
export function describeFailure({ status, reason }: { status: string; reason?: string }): string {
  return status === 'refused' ? `The bot refused the payment: ${reason}` : `The payment failed: ${reason}`;
}
