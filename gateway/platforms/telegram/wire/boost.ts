import type { ChatBoost } from '@grammyjs/types';
import type { Boost } from '../../../core/group.ts';
import type { Thread } from '../../../core/model.ts';
import type { Telegram } from '../call.ts';
import { wireDate, wireUser } from './parties.ts';

/** A boost lasts as long as its user's subscription, which here is always renewed. */
const TERM_MS = 365 * 24 * 3_600_000;

export function wireBoost(telegram: Telegram, thread: Thread, { id, user, since }: Boost): ChatBoost {
  const terms = 1 + Math.floor((telegram.core.clock.now() - since) / TERM_MS);
  return {
    boost_id: id,
    add_date: wireDate(telegram, since, thread.bot),
    expiration_date: wireDate(telegram, since + terms * TERM_MS, thread.bot),
    source: { source: 'premium', user: wireUser(telegram, thread, user) },
  };
}
