import { comesAbout } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import type { Exchange } from '../exchange.ts';
import { condemn, skip } from '../outcome.ts';

/** A bot that marks everything as read may still throttle a user who writes again this soon. */
const COOL_DOWN_MS = 3000;

/** It does nothing of its own: it looks back over the other drills, so it comes last. */
export const silence: Drill = {
  async run(stage) {
    const { probeText, habits } = stage;
    const all = [...stage.exchanges.keys()];
    const hasSuffix = ({ text }: Exchange) => text.startsWith(`${probeText} `);
    const takesSuffix = all.some((exchange) => hasSuffix(exchange) && exchange.isAnswered);
    const isOwed = (exchange: Exchange) =>
      !exchange.isExcused &&
      (habits.answersAgain || !exchange.isReturning) &&
      (exchange.text === probeText ||
        (takesSuffix && hasSuffix(exchange) && exchange.sawTyping && exchange.refusals.length === 0));
    const isHasty = ({ chat, sentAt }: Exchange) =>
      all.some(
        (other) =>
          other.chat.person === chat.person && other.sentAt < sentAt && sentAt - other.sentAt < COOL_DOWN_MS,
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
          later.chat === exchange.chat &&
          later.sentAt > exchange.sentAt &&
          later.replies.length > habits.parts(true).most,
      );
    if (await comesAbout(stage, () => !promised.some(isLeft)))
      return `Typing or a read receipt was followed by an answer, all ${promised.length} times.`;
    // One that no other drill has reported says the most.
    const left = (promised.find((exchange) => isLeft(exchange) && exchange.isSwallowed) ??
      promised.find(isLeft)) as Exchange;
    stage.scene.close();
    stage.scene = stage.exchanges.get(left) ?? stage.scene;
    const sign = left.sawTyping ? 'saw the bot typing' : 'saw that the bot had read it';
    const ending =
      left.refusals.length > 0 ? 'Its reply was refused, and not even an apology came.' : 'Nothing came.';
    const { steps } = stage.scene;
    const said = steps.findLastIndex(
      (step) => step.do === 'say' && step.as === left.chat.person.key && step.text === left.text,
    );
    const nextSay = steps.findIndex((step, index) => index > said && step.do === 'say');
    if (nextSay >= 0) steps.length = nextSay;
    return condemn(`${left.name} sent ${quoted(left.text)} and ${sign}. ${ending}`, {
      do: 'expect',
      as: left.chat.person.key,
      atLeast: 1,
    });
  },
  advice: () => ({
    cause: 'An error or an early return after the sign of life is swallowed.',
    cure: 'End every turn that began with an answer or an apology: catch its errors and say that it failed.',
  }),
};
