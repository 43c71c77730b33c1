import { comesAbout } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import { fail, skip } from '../outcome.ts';

/** A bot that marks everything as read may still throttle a user who writes again this soon. */
const COOL_DOWN_MS = 3000;

/** It does nothing of its own: it looks back over the other drills, so it comes last. */
export const silence: Drill = {
  async run(session) {
    const { probeText, pace } = session;
    const all = session.exchanges;
    const hasSuffix = ({ text }: Exchange) => text.startsWith(`${probeText} `);
    const takesSuffix = all.some((exchange) => hasSuffix(exchange) && exchange.isAnswered);
    const isOwed = (exchange: Exchange) =>
      !session.excused.has(exchange) &&
      (pace.answersAgain || !exchange.isReturning) &&
      (exchange.text === probeText ||
        (takesSuffix && hasSuffix(exchange) && exchange.sawTyping && exchange.refusals.length === 0));
    const isHasty = ({ chat, sentAt }: Exchange) =>
      all.some(
        (other) =>
          other.chat.user === chat.user && other.sentAt < sentAt && sentAt - other.sentAt < COOL_DOWN_MS,
      );
    const promised = all.filter(
      (exchange) => isOwed(exchange) && (exchange.sawTyping || (exchange.wasRead && !isHasty(exchange))),
    );
    if (promised.length === 0) skip('The bot shows neither typing nor read receipts.');

    // An answer to a later message in the chat may be the one that came late.
    const isLeft = (exchange: Exchange) =>
      !exchange.isAnswered &&
      !all.some(
        (later) =>
          later.chat.id === exchange.chat.id &&
          later.sentAt > exchange.sentAt &&
          later.replies.length > pace.parts(true).most,
      );
    if (await comesAbout(session, () => !promised.some(isLeft)))
      return `Typing or a read receipt was followed by an answer, all ${promised.length} times.`;
    // One that no other drill has reported says the most.
    const left = (promised.find((exchange) => isLeft(exchange) && exchange.isSwallowed) ??
      promised.find(isLeft)) as Exchange;
    session.log = session.logs.find(({ exchanges }) => exchanges.includes(left)) ?? session.log;
    const sign = left.sawTyping ? 'saw the bot typing' : 'saw that the bot had read it';
    const ending =
      left.refusals.length > 0 ? 'Its reply was refused, and not even an apology came.' : 'Nothing came.';
    const { steps } = session.log;
    const said = steps.findLastIndex(
      (step) => step.do === 'say' && step.as === left.chat.user && step.text === left.text,
    );
    const nextSay = steps.findIndex((step, index) => index > said && step.do === 'say');
    if (nextSay >= 0) steps.length = nextSay;
    return fail(`${left.name} sent ${quote(left.text)} and ${sign}. ${ending}`, {
      do: 'expect',
      as: left.chat.user,
      atLeast: 1,
    });
  },
  advice: {
    cause: 'An error or an early return after the sign of life is swallowed.',
    cure: 'End every turn that began with an answer or an apology: catch its errors and say that it failed.',
    topic: 'uncaught',
  },
};
