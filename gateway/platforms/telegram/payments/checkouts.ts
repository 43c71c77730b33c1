import type { Change } from '../../../core/changes.ts';
import type { Core } from '../../../core/core.ts';
import { refuse } from '../../../core/errors.ts';
import { accountOf } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Inbox, Thread } from '../../../core/model.ts';
import { invoiceLinkOf, invoiceSlugIn, sumOf, USUAL_ORDER } from '../../../core/paying.ts';
import type { Invoice, Order, Payment, PaymentOutcome, ShippingOption } from '../../../core/payment.ts';
import { maskTokens } from '../../../core/secrets.ts';
import { newQueryId } from '../../../core/speakers.ts';
import type { Checkout, Payments, SubscriptionChange } from '../../shared/payments.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import { tooOld } from '../open-queries.ts';
import { invoiceFor, unlock } from './paid-media.ts';
import { charge, publicPart, save } from './receipts.ts';
import { INVOICE_LINKS, PAYMENTS, type StoredPayment } from './records.ts';
import { applyChange, endPeriod, isRunning } from './subscriptions.ts';

/** Telegram documents the time for a pre-checkout query. A shipping query gets that of other queries. */
const QUERIES = {
  shipping: { kind: 'shipping-query', name: 'shipping_query', seconds: 15 },
  checkout: { kind: 'checkout-query', name: 'pre_checkout_query', seconds: 10 },
} as const;
type Stage = keyof typeof QUERIES;

/** Takes each payment from the Pay button to its outcome, and keeps the times of queries and renewals. */
export class Checkouts implements Payments {
  private readonly core: Core;
  /** What cancels each payment's timer, by its id. */
  private readonly timers = new Map<string, () => void>();
  private unsubscribe?: () => void;

  constructor(private readonly host: Pick<PlatformHost, 'core' | 'isDebugging' | 'onCrash'>) {
    this.core = host.core;
  }

  start(): void {
    this.unsubscribe = this.core.ledger.events.subscribe((event) => {
      if (event.type === 'payment') this.watch(event.payment.id);
      // A timer rings only after the advance has been answered, and its caller may look at once.
      if (event.type === 'marker' && event.marker.kind === 'time-passed')
        for (const id of Array.from(this.timers.keys())) this.catchUp(id);
    });
    for (const { id } of PAYMENTS.all(this.core)) this.watch(id);
  }

  close(): void {
    this.unsubscribe?.();
    for (const cancel of this.timers.values()) cancel();
  }

  invoiceOf({ bot }: Thread, source: Message | string): Invoice {
    if (typeof source !== 'string' && source.invoice) return source.invoice;
    if (typeof source !== 'string' && source.paidMedia) return invoiceFor(source.paidMedia);
    const slug =
      invoiceSlugIn(typeof source === 'string' ? source : invoiceLinkOf(source)) ??
      refuse('That is neither an invoice nor a link to one.', 'Pay an invoice that the bot has sent.');
    const link = INVOICE_LINKS.find(this.core, slug);
    return link?.bot === bot
      ? link.invoice
      : refuse(`${bot} has made no invoice with that link.`, 'Use a link that createInvoiceLink gave it.');
  }

  pay(thread: Thread, user: string, source: Message | string, checkout: Checkout): Payment {
    const { speakers, ledger, directory } = this.core;
    speakers.requirePresent(thread, user);
    const invoice = this.invoiceOf(thread, source);
    const { tip = 0 } = checkout;
    const message = typeof source === 'string' ? this.messageWith(thread, source) : source;
    if (invoice.isPaid) refuse('The invoice has been paid.', 'Ask the bot for another.');
    if (message?.paidMedia?.buyers.includes(user))
      refuse(`${user} has unlocked it already.`, 'Pay as another member, or for other media.');
    if (tip > (invoice.maxTip ?? 0))
      refuse(`The invoice takes a tip of at most ${invoice.maxTip ?? 0}.`, 'Give a smaller tip, or none.');
    if (checkout.shipping !== undefined && !invoice.isFlexible)
      refuse('The invoice has no shipping options.', 'Leave out "shipping".');
    const payment: StoredPayment = {
      id: newQueryId(),
      threadId: this.privateThreadOf(thread, user).id,
      begunIn: thread.id,
      user,
      messageId: message?.id,
      invoice,
      order: orderFor(invoice, checkout, directory.nameOf(user)),
      tip: tip || undefined,
      total: sumOf(invoice.prices) + tip,
      status: 'checkout',
      act: { place: ledger.place(), checkout: { ...checkout } },
    };
    if (!message?.paidMedia) return this.ask(payment, invoice.isFlexible ? 'shipping' : 'checkout');
    payment.status = 'paid';
    unlock(this.core, payment, message, this.noteOf(payment));
    return publicPart(payment);
  }

  chooseShipping(thread: Thread, paymentId: string, option: string | undefined): Payment {
    const payment = PAYMENTS.find(this.core, paymentId);
    if (payment?.begunIn !== thread.id || payment.status !== 'choosing')
      refuse('No such payment waits for a shipping option.', 'Pay the invoice again.');
    if (option === undefined) return this.fail(payment, 'canceled', 'the user gave up.');
    const chosen =
      findOption(payment, option) ?? refuse(`${noOption(payment, option)}.`, 'Choose one of those.');
    return this.ship(
      { ...payment, act: { ...payment.act, checkout: { ...payment.act.checkout, shipping: option } } },
      chosen,
    );
  }

  list({ id }: Thread): Payment[] {
    return PAYMENTS.all(this.core)
      .filter(({ threadId, begunIn }) => threadId === id || begunIn === id)
      .map(publicPart);
  }

  changeSubscription(thread: Thread, user: string, change: SubscriptionChange, paymentId?: string): Payment {
    const { core } = this;
    core.speakers.requirePresent(thread, user);
    const isTheirs = ({ threadId }: StoredPayment) => {
      const { bot, account } = core.threads.get(threadId);
      return bot === thread.bot && account === accountOf(thread, user);
    };
    const payment =
      PAYMENTS.all(core)
        .filter(isRunning)
        .findLast((each) => each.id === (paymentId ?? each.id) && isTheirs(each)) ??
      refuse(
        `${user} has no subscription that is running.`,
        'Pay an invoice link with a subscription first.',
      );
    const note = core.threads.note(thread, { kind: 'subscription', user, change });
    return publicPart(applyChange(core, payment, change, note));
  }

  /** The bot's answer to a shipping query: its options, or why it has none. */
  answerShipping(inbox: Inbox, queryId: string, answer: ShippingOption[] | string): void {
    const asked = this.requireAsked(inbox, queryId, 'shipping');
    if (typeof answer === 'string') return void this.fail(asked, 'refused', answer);
    const payment = { ...asked, query: undefined, shippingOptions: answer };
    const { choosesShipping, shipping }: Checkout = payment.act.checkout;
    if (choosesShipping) return save(this.core, { ...payment, status: 'choosing' });
    const chosen = shipping === undefined ? answer[0] : findOption(payment, shipping);
    if (chosen) this.ship(payment, chosen);
    else this.fail(payment, 'canceled', `${noOption(payment, shipping ?? '')}.`.replace(/^T/, 't'));
  }

  /** The bot's answer to a pre-checkout query. With a refusal, it says no. */
  answerCheckout(inbox: Inbox, queryId: string, refusal: string | undefined): void {
    const asked = this.requireAsked(inbox, queryId, 'checkout');
    if (refusal !== undefined) return void this.fail(asked, 'refused', refusal);
    const { periodMs } = asked.invoice;
    const payment: StoredPayment = {
      ...asked,
      status: 'paid',
      query: undefined,
      subscription: periodMs ? { state: 'active', expiresAt: this.core.clock.now() + periodMs } : undefined,
    };
    charge(this.core, payment, 'payment', [...this.closeInvoice(payment), ...this.noteOf(payment)]);
  }

  /** A link differs in each run, so an export names the message that held it. */
  private messageWith({ id }: Thread, link: string): Message | undefined {
    const holdsIt = (message: Message) => invoiceSlugIn(invoiceLinkOf(message)) === invoiceSlugIn(link);
    return this.core.ledger.state
      .history(id)
      .findLast((each) => !each.invoice && !each.paidMedia && holdsIt(each));
  }

  private privateThreadOf(thread: Thread, user: string): Thread {
    if (!thread.group) return thread;
    const { threads, ledger } = this.core;
    return threads.present(
      thread,
      user,
      ledger.state.currentThread(thread, accountOf(thread, user) ?? '')?.id,
    );
  }

  private ship(payment: StoredPayment, { id, prices }: ShippingOption): Payment {
    return this.ask({ ...payment, shipping: id, total: payment.total + sumOf(prices) }, 'checkout');
  }

  private ask(earlier: StoredPayment, status: Stage): Payment {
    const { core } = this;
    const { kind, seconds } = QUERIES[status];
    const query = { id: newQueryId(), dueAt: core.clock.now() + seconds * 1000 };
    const payment = { ...earlier, status, query };
    const event = { kind, id: query.id, user: payment.user, paymentId: payment.id };
    save(core, payment, core.deliveries.enqueue(core.threads.get(payment.threadId), [event]));
    return publicPart(payment);
  }

  private requireAsked({ bot }: Inbox, queryId: string, stage: Stage): StoredPayment {
    const find = () =>
      Array.from(this.timers.keys(), (id) => PAYMENTS.find(this.core, id)).find(
        (payment) => payment?.query?.id === queryId && payment.status === stage,
      );
    this.catchUp(find()?.id ?? '');
    const payment = find();
    return payment && this.core.threads.get(payment.threadId).bot === bot ? payment : tooOld();
  }

  private fail(earlier: StoredPayment, status: Exclude<PaymentOutcome, 'paid'>, reason: string): Payment {
    const { ledger } = this.core;
    const payment = { ...earlier, status, reason, query: undefined };
    const { begunIn, threadId, user } = payment;
    const shownIn = ledger.state.threads.has(begunIn) ? begunIn : threadId;
    const marker = ledger.marker({
      kind: 'payment-failed',
      threadId: shownIn,
      user,
      status,
      reason: maskTokens(reason),
    });
    save(this.core, payment, [marker, ...this.noteOf(payment)]);
    return publicPart(payment);
  }

  /** An invoice that the bot sent to its own chat becomes a receipt. Any other can be paid again. */
  private closeInvoice({ messageId = 0, begunIn, threadId }: StoredPayment): Change[] {
    const { invoice, isViaBot, forwardedFrom } = this.core.ledger.state.findMessage(messageId) ?? {};
    if (!invoice || isViaBot || forwardedFrom !== undefined || begunIn !== threadId) return [];
    return [{ type: 'amend-message', id: messageId, fields: { invoice: { ...invoice, isPaid: true } } }];
  }

  private noteOf({ begunIn, user, messageId, status, act }: StoredPayment): Change[] {
    const thread = this.core.ledger.state.threads.get(begunIn);
    const { place, checkout } = act;
    const details = { kind: 'pay', user, messageId, checkout, outcome: status };
    return thread ? this.core.threads.note(thread, details, place) : [];
  }

  private watch(id: string): void {
    const { clock } = this.core;
    this.timers.get(id)?.();
    this.timers.delete(id);
    const dueAt = dueTimeOf(PAYMENTS.find(this.core, id));
    if (dueAt === undefined) return;
    const ring = () => this.catchUp(id);
    this.timers.set(id, clock.after(dueAt - clock.now(), ring));
  }

  /** Does all that is due for a payment. One advance of the clock can pass several of a subscription's periods. */
  private catchUp(id: string): void {
    const { core, host } = this;
    try {
      for (;;) {
        const payment = PAYMENTS.find(core, id);
        if (!payment || (dueTimeOf(payment) ?? Infinity) > core.clock.now()) return;
        if (isRunning(payment)) endPeriod(core, payment);
        // A bot may be at a breakpoint, so its query stays open.
        else if (host.isDebugging(core.threads.get(payment.threadId).bot)) return;
        else {
          const { name, seconds } = QUERIES[payment.status === 'shipping' ? 'shipping' : 'checkout'];
          this.fail(payment, 'unanswered', `the bot did not answer its ${name} within ${seconds} s.`);
        }
      }
    } catch (error) {
      // On a full disk it stays due, and the next advance or start does it.
      host.onCrash(error);
    }
  }
}

const dueTimeOf = (payment: StoredPayment | undefined) =>
  payment && isRunning(payment) ? payment.subscription.expiresAt : payment?.query?.dueAt;

const findOption = ({ shippingOptions = [] }: Payment, wanted: string) =>
  shippingOptions.find(({ id }) => id === wanted) ?? shippingOptions.find(({ title }) => title === wanted);

const noOption = ({ shippingOptions = [] }: Payment, wanted: string) =>
  `The bot offers no shipping option "${wanted}", only ${shippingOptions.map(({ title }) => title).join(', ')}`;

/** A form has only the fields that the invoice asks for. */
function orderFor({ asks }: Invoice, checkout: Checkout, ownName: string): Order {
  const { name = ownName, phone = USUAL_ORDER.phone, email = USUAL_ORDER.email } = checkout;
  const whole = { name, phone, email, address: { ...USUAL_ORDER.address, ...checkout.address } };
  return Object.fromEntries(asks.map((part) => [part, whole[part]]));
}
