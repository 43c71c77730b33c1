import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import type { Message } from '../core/message.ts';
import type { Thread } from '../core/model.ts';
import { describeFailure, invoiceLinkOf, isOver } from '../core/paying.ts';
import { Address, Invoice, Order, Payment, PaymentOutcome } from '../core/payment.ts';
import { isOpen } from '../driver/symptoms.ts';
import { Unmet } from '../driver/waiter.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { SUBSCRIPTION_CHANGES } from '../platforms/shared/payments.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, given, message, mistake, Text, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute, NumericId, type Services } from './route.ts';
import { find, refUnlessNewest } from './targets.ts';

/** Longer than a platform waits for its bot, so that the platform's own verdict comes first. */
const LONGEST_CHECKOUT = '40s';

const checkoutFields = {
  name: Order.shape.name.describe('Where the invoice asks for it. By default, the user’s.'),
  phone: Order.shape.phone,
  email: Order.shape.email,
  address: Address.partial().optional().describe('What is left out is that of an address in San Francisco.'),
  shipping: Text.optional().describe('The title or the id of a shipping option. By default, the first.'),
  tip: z.int().min(0).optional().describe('In the currency’s smallest unit, such as cents.'),
};

const sourceFields = {
  messageId: NumericId.optional().describe('An invoice, paid media, or a message with a link to an invoice.'),
  link: z.string().max(256).optional().describe('A link to an invoice, in place of a message.'),
};

function paymentsIn({ wires }: Services, { platform }: Thread) {
  return (
    wires[platform].payments ??
    refuse(`Payments on ${PLATFORMS[platform].title} are not simulated.`, 'Use a chat on another platform.')
  );
}

function sourceIn({ core }: Services, thread: Thread, messageId?: number, link?: string): Message | string {
  if ((messageId === undefined) === (link === undefined))
    refuse('A payment is for one message or one link.', 'Give either "messageId" or "link".');
  return link ?? core.threads.message(thread, messageId!);
}

const readInvoice = defineRoute({
  name: 'readInvoice',
  method: 'GET',
  path: '/threads/:id/invoice',
  summary: 'What a message or a link asks to be paid',
  params: ById,
  input: z.strictObject(sourceFields),
  output: Invoice,
  apply({ id, messageId, link }, services) {
    const thread = services.core.threads.get(id);
    return paymentsIn(services, thread).invoiceOf(thread, sourceIn(services, thread, messageId, link));
  },
});

const begin = defineRoute({
  name: 'pay',
  method: 'POST',
  path: '/threads/:id/payments',
  summary: 'Begins to pay, and returns at once. Each change of the payment comes as a `payment` event',
  params: ById,
  input: Acting.extend({
    ...sourceFields,
    ...checkoutFields,
    choosesShipping: z
      .boolean()
      .optional()
      .describe('Stops once the bot has offered its shipping options, until `chooseShipping`.'),
  }),
  output: Payment,
  apply({ id, user: member, messageId, link, ...checkout }, services) {
    const { thread, user } = actorIn(services.core, { id, user: member });
    return paymentsIn(services, thread).pay(
      thread,
      user,
      sourceIn(services, thread, messageId, link),
      checkout,
    );
  },
});

const chooseShipping = defineRoute({
  name: 'chooseShipping',
  method: 'POST',
  path: '/threads/:id/payments/:paymentId/shipping',
  summary: 'Goes on with a payment by one of its shipping options, or without one gives it up',
  params: ById.extend({ paymentId: z.string() }),
  input: z.strictObject({ option: Text.optional().describe('Its id or its title.') }),
  output: Payment,
  apply({ id, paymentId, option }, services) {
    const thread = services.core.threads.get(id);
    return paymentsIn(services, thread).chooseShipping(thread, paymentId, option);
  },
});

const listPayments = defineRoute({
  name: 'listPayments',
  method: 'GET',
  path: '/threads/:id/payments',
  summary: 'Every attempt to pay in a thread, with its outcome. Oldest first',
  params: ById,
  output: z.object({ payments: z.array(Payment) }),
  apply({ id }, services) {
    const thread = services.core.threads.get(id);
    return { payments: services.wires[thread.platform].payments?.list(thread) ?? [] };
  },
});

const Change = z
  .enum(SUBSCRIPTION_CHANGES)
  .describe('`cancel` and `resume` turn renewal off and on. `fail` makes the next charge fail.');

const changeSubscription = defineRoute({
  name: 'changeSubscription',
  method: 'POST',
  path: '/threads/:id/subscription',
  summary: 'Changes a subscription, by default the user’s newest',
  params: ById,
  input: Acting.extend({ change: Change, paymentId: z.string().optional() }),
  output: Payment,
  apply({ change, paymentId, ...input }, services) {
    const { thread, user } = actorIn(services.core, input);
    return paymentsIn(services, thread).changeSubscription(thread, user, change, paymentId);
  },
});

/** Whether a message holds something that the user can pay now. */
export function isPayable(each: Message, user?: string): boolean {
  if (each.paidMedia) return !each.paidMedia.buyers.some((buyer) => buyer === user);
  return each.invoice ? !each.invoice.isPaid : each.role === 'assistant' && invoiceLinkOf(each) !== undefined;
}

const step = chatStep({
  name: 'pay',
  aliases: ['buy'],
  main: 'message',
  fields: fields('A user pays, by default the newest invoice. It fails unless the bot accepts in time.', {
    message,
    link: Text.optional().describe('A link to an invoice that is in no message, as a Mini App gets one.'),
    ...checkoutFields,
    outcome: z
      .enum([...PaymentOutcome.exclude(['canceled']).options, 'answered'])
      .optional()
      .describe('It must end in this way. The default is "paid", and "answered" is paid or refused.'),
    wait: z.boolean().optional().describe('With false, the step does not wait for the outcome.'),
    ...where,
  })
    .refine(
      (pay) => given(pay, 'message', 'link').length < 2,
      mistake('names both a message and a link', 'Give one of them.'),
    )
    .refine(
      (pay) => pay.wait !== false || pay.outcome === undefined,
      mistake('expects an outcome that it does not wait for', 'Leave out "wait".'),
    ),
  prompt: () => 'a payment',
  describe: (_, userName) => `${userName} sets out to pay`,
  async perform(pay, chat, { call, waiter }) {
    const { app } = chat.log;
    const link = pay.link ?? (pay.message === undefined ? app?.invoiceLink : undefined);
    if (app) app.invoiceLink = undefined;
    const { name, phone, email, address, shipping, tip, outcome = 'paid', wait = true } = pay;
    const usual = { description: 'an invoice to pay', test: (each: Message) => isPayable(each, chat.user) };
    const messageId = link ? undefined : (await find(waiter, chat, pay.message, usual)).id;
    const checkout = { name, phone, email, address, shipping, tip };
    const begun = await call(begin, { id: chat.id, user: chat.user, messageId, link, ...checkout });
    if (!wait) return;
    const now = () => chat.log.payments.get(begun.id) ?? begun;
    const patience = { timeout: LONGEST_CHECKOUT };
    const ending = await waiter.monitor.wait({
      until: () => isOver(now()),
      timeoutMs: waiter.timeoutMs(patience),
    });
    const { status } = now();
    if (outcome === 'answered' ? !isOpen(now()) : status === outcome) return;
    const expected = `the payment to be ${outcome}`;
    if (ending !== 'met')
      throw new Unmet(`Expected ${expected}, but ${waiter.explain(ending, patience)}.`, expected, status);
    const actual = status === 'paid' ? 'It was paid.' : describeFailure(now());
    const fix = status === 'refused' && !pay.outcome ? '\nIf it should refuse, add "outcome: refused".' : '';
    throw new Unmet(`Expected ${expected}. ${actual}${fix}`, outcome, status);
  },
});

const subscriptionStep = chatStep({
  name: 'subscription',
  main: 'change',
  fields: fields('A user changes their newest subscription.', { change: Change, ...where }),
  describe: ({ change }, userName) =>
    change === 'fail' ? `${userName} runs out of money` : `${userName} ${change}s the subscription`,
  perform: ({ change }, { id, user }, { call }) => call(changeSubscription, { id, user, change }),
});

export const pay = defineAction({
  routes: [readInvoice, begin, chooseShipping, listPayments, changeSubscription],
  steps: [step, subscriptionStep],
  export: {
    act(act, context) {
      const changed = detailsOf(act, 'subscription', { change: Change });
      if (changed) return { do: 'subscription', ...changed };
      const details = detailsOf(act, 'pay', {
        messageId: z.int().optional(),
        checkout: z.object(checkoutFields),
        outcome: PaymentOutcome,
      });
      if (!details || details.outcome === 'canceled') return undefined;
      const { messageId, checkout, outcome } = details;
      const target = context.message(messageId ?? 0);
      if (!target)
        return void context.note('A payment is left out: its link was in no message, and differs each time.');
      if (outcome === 'unanswered')
        context.advise('The bot left a payment unanswered. Remove that "outcome" once it is fixed.');
      return { do: 'pay', message: refUnlessNewest(target.id, context), ...checkout, outcome };
    },
  },
});
