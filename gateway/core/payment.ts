import { z } from 'zod';
import { Media, Native } from './content.ts';
import { UserKey } from './user-key.ts';

// Invoices and payments, in terms that no platform owns. An amount is in its currency's smallest unit.

export const Price = z.object({ label: z.string(), amount: z.int() });
export type Price = z.infer<typeof Price>;

export const Address = z.strictObject({
  country: z.string().regex(/^[A-Z]{2}$/, 'must be a country’s two capital letters, such as GB'),
  state: z.string().max(64),
  city: z.string().min(1).max(64),
  street: z.string().min(1).max(64),
  street2: z.string().max(64),
  postCode: z.string().min(1).max(12),
});
export type Address = z.infer<typeof Address>;

export const Order = z.object({
  name: z.string().min(1).max(256).optional(),
  phone: z.string().min(1).max(32).optional(),
  email: z.email().max(256).optional(),
  address: Address.optional(),
});
export type Order = z.infer<typeof Order>;

export const Invoice = z.object({
  title: z.string(),
  description: z.string(),
  payload: z.string().describe('What the bot knows it by.'),
  currency: z.string().describe('XTR is Telegram Stars.'),
  prices: z.array(Price),
  asks: z.array(Order.keyof()).describe('What the payer must give.'),
  isFlexible: z.boolean().optional().describe('The bot is asked for shipping options first.'),
  maxTip: z.int().optional(),
  suggestedTips: z.array(z.int()).optional(),
  periodMs: z.int().optional().describe('It is a subscription, and is charged again after this long.'),
  isPaid: z.boolean().optional().describe('It has become a receipt, and cannot be paid again.'),
});
export type Invoice = z.infer<typeof Invoice>;

export const PaidMedia = z.object({
  stars: z.int(),
  payload: z.string(),
  items: z.array(z.object({ media: Media, native: Native.optional() })),
  buyers: z.array(UserKey).describe('The users who have unlocked it.'),
});
export type PaidMedia = z.infer<typeof PaidMedia>;

export const ShippingOption = z.object({ id: z.string(), title: z.string(), prices: z.array(Price) });
export type ShippingOption = z.infer<typeof ShippingOption>;

export const PaymentOutcome = z.enum(['paid', 'refused', 'unanswered', 'canceled']);
export type PaymentOutcome = z.infer<typeof PaymentOutcome>;

export const Subscription = z.object({
  state: z
    .enum(['active', 'canceled', 'failing', 'ended'])
    .describe('`canceled`: the user has turned renewal off. `failing`: the next charge will fail.'),
  isCanceledByBot: z.boolean().optional(),
  expiresAt: z.int(),
});
export type Subscription = z.infer<typeof Subscription>;

/** One attempt to pay. */
export const Payment = z.object({
  id: z.string(),
  threadId: z.string().describe('The payer’s private chat, which gets the receipt.'),
  begunIn: z.string().describe('The thread in which they set out to pay.'),
  user: UserKey,
  messageId: z.int().optional().describe('The message that holds the invoice or its link.'),
  invoice: Invoice,
  order: Order,
  tip: z.int().optional(),
  shippingOptions: z.array(ShippingOption).optional(),
  shipping: z.string().optional().describe('The id of the chosen option.'),
  total: z.int(),
  status: z
    .enum(['shipping', 'choosing', 'checkout', ...PaymentOutcome.options])
    .describe(
      'In `shipping` and `checkout` it waits for the bot, and in `choosing` for the payer. The others are final.',
    ),
  reason: z.string().optional().describe('Why it was not paid. For a refusal, in the bot’s words.'),
  subscription: Subscription.optional(),
});
export type Payment = z.infer<typeof Payment>;

export const Receipt = z.object({
  kind: z.enum(['payment', 'renewal', 'refund']),
  paymentId: z.string(),
  chargeId: z.string(),
  expiresAt: z.int().optional().describe('The end of the subscription’s period that it pays for.'),
});
export type Receipt = z.infer<typeof Receipt>;
