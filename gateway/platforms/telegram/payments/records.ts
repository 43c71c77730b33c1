import { z } from 'zod';
import { Place } from '../../../core/acts.ts';
import type { Change } from '../../../core/changes.ts';
import { Native } from '../../../core/content.ts';
import type { Core } from '../../../core/core.ts';
import { Invoice, Payment } from '../../../core/payment.ts';
import { maskTokens } from '../../../core/secrets.ts';

/** Things of one kind, each kept as a setting of its own. One that has a `threadId` is erased with that thread. */
class Records<Item extends { id: string }> {
  private readonly parsed = new WeakMap<object, Item>();

  constructor(
    private readonly prefix: string,
    private readonly schema: z.ZodType<Item>,
  ) {}

  find({ ledger }: Core, id: string): Item | undefined {
    const stored = ledger.state.settings.get(this.prefix + id);
    return stored ? this.parse(stored) : undefined;
  }

  /** Oldest first. */
  all({ ledger }: Core): Item[] {
    return [...ledger.state.settings].flatMap(([key, stored]) =>
      stored && key.startsWith(this.prefix) ? [this.parse(stored)] : [],
    );
  }

  /** The change that adds an item, or replaces the one with its id. */
  put(item: Item): Change {
    return {
      type: 'setting',
      key: this.prefix + item.id,
      value: JSON.parse(maskTokens(JSON.stringify(item))),
    };
  }

  private parse(stored: object): Item {
    const item = this.parsed.get(stored) ?? this.schema.parse(stored);
    this.parsed.set(stored, item);
    return item;
  }
}

const StoredPayment = Payment.extend({
  /** The query that the bot has yet to answer. */
  query: z.object({ id: z.string(), dueAt: z.int() }).optional(),
  /** What the user did, and where in the record. It becomes an act once the outcome is known. */
  act: z.object({ place: Place, link: z.string().optional(), checkout: Native }),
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
