import { randomBytes } from 'node:crypto';
import type { Change } from '../../../core/changes.ts';
import type { Core } from '../../../core/core.ts';
import type { Thread } from '../../../core/model.ts';
import type { Telegram } from '../call.ts';
import { TRANSACTIONS, type Transaction } from './records.ts';

// A bot's Stars. Its balance is what the config gives it to begin with, and all its transactions since.

export const newChargeId = () => `stx${randomBytes(24).toString('base64url')}`;

/** A refund has the id of its charge on the wire, so it is stored under that id with a mark. */
export const refundIdOf = (chargeId: string) => `${chargeId}/refund`;
export const chargeIdOf = ({ id }: Transaction) => id.replace(/\/refund$/, '');

export const transactionsOf = (core: Core, bot: string) =>
  TRANSACTIONS.all(core).filter((transaction) => transaction.bot === bot);

export const startingStarsOf = ({ workspace }: Telegram, bot: string) =>
  workspace.findBot(bot)?.telegram.stars ?? 0;

/** An erasure can take away Stars that are spent already, and a balance is never below zero. */
export function balanceOf(telegram: Telegram, bot: string): number {
  const earned = transactionsOf(telegram.core, bot).reduce((sum, { amount }) => sum + amount, 0);
  return Math.max(0, startingStarsOf(telegram, bot) + earned);
}

/** The change that records a transaction between a thread's bot and its user or its chat. */
export function transact(
  { clock }: Core,
  { id: threadId, bot }: Thread,
  details: Omit<Transaction, 'id' | 'bot' | 'threadId' | 'at'> & { id?: string },
): Change {
  return TRANSACTIONS.put({ id: newChargeId(), bot, threadId, at: clock.now(), ...details });
}
