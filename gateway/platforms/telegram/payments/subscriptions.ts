import type { Change } from '../../../core/changes.ts';
import type { Core } from '../../../core/core.ts';
import { refuse } from '../../../core/errors.ts';
import type { Subscription } from '../../../core/payment.ts';
import type { SubscriptionChange } from '../../shared/payments.ts';
import { charge, save } from './receipts.ts';
import type { StoredPayment } from './records.ts';

type Subscribed = StoredPayment & { subscription: Subscription };

export const isRunning = (payment: StoredPayment): payment is Subscribed =>
  payment.subscription !== undefined && payment.subscription.state !== 'ended';

export const withSubscription = (payment: Subscribed, fields: Partial<Subscription>): Subscribed => ({
  ...payment,
  subscription: { ...payment.subscription, ...fields },
});

function tell(core: Core, payment: Subscribed, state: 'active' | 'canceled' | 'failed'): Change[] {
  const { id: paymentId, threadId, user } = payment;
  return core.deliveries.enqueue(core.threads.get(threadId), [
    { kind: 'subscription', user, paymentId, state },
  ]);
}

/** A renewal has no pre-checkout query, and nothing tells a bot that a canceled subscription has run out. */
export function endPeriod(core: Core, payment: Subscribed): void {
  const { state, isCanceledByBot, expiresAt } = payment.subscription;
  if (state === 'active' && !isCanceledByBot) {
    const renewed = withSubscription(payment, { expiresAt: expiresAt + payment.invoice.periodMs! });
    return charge(core, renewed, 'renewal');
  }
  const hasFailed = state === 'failing' && !isCanceledByBot;
  save(core, withSubscription(payment, { state: 'ended' }), hasFailed ? tell(core, payment, 'failed') : []);
}

export function applyChange(core: Core, payment: Subscribed, change: SubscriptionChange, along: Change[]) {
  const { state: before, isCanceledByBot } = payment.subscription;
  const state = ({ cancel: 'canceled', resume: 'active', fail: 'failing' } as const)[change];
  if (isCanceledByBot)
    refuse('The bot has canceled this subscription.', 'Only the bot can allow its renewal again.');
  if (before === state) refuse(`The subscription is ${state} already.`, 'Leave this change out.');
  if (before === 'canceled' && state === 'failing')
    refuse('A canceled subscription is not charged again, so no charge can fail.', 'Resume it first.');
  const changed = withSubscription(payment, { state });
  const news = state === 'canceled' ? state : before === 'canceled' && 'active';
  save(core, changed, [...(news ? tell(core, payment, news) : []), ...along]);
  return changed;
}
