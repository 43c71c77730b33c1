import type { Step } from '../../actions/index.ts';
import { countOf } from '../../core/wording.ts';
import {
  APOLOGY,
  BARE_PLACEHOLDER,
  BREAKDOWN,
  changedNothing,
  costlyRefusal,
  describeRefusal,
  hasEffect,
  isOpen,
  MISSING_VALUE,
  paymentIn,
  placeholderIn,
  RAW_ERROR,
  saying,
  webhookError,
  type Symptom,
} from '../../driver/symptoms.ts';
import { ADVICE, causeOfRefusal } from '../check/advice.ts';
import { quote } from '../check/drill.ts';
import { Judged, webhookOutcome, type Outcome } from '../check/outcome.ts';
import { findError, gistOf } from '../../driver/stack.ts';
import { lackIn } from './lacks.ts';
import type { Stage } from './stage.ts';
import type { Turn } from './walker.ts';

/** Buttons that are there only to be read, as a calendar's weekdays are. */
const LABEL_ONLY = /no_?op|ignore|none|null|nothing|dummy|empty|blank|header|disabled|current|^[\W_]*$/i;
/** An apology that says what to type is the right answer to a wrong input. */
const GUIDANCE = /usage|please (enter|send|use|provide|type)|must be|format|e\.g\.|invalid|введи/i;
/** The bot may never have been meant for groups. */
const PRIVATE_ONLY = /private chats only|BUTTON_TYPE_INVALID/;
const TRICKLE = 25;

/** What the bot owes a turn. */
export interface Duty {
  /** The verdict if the user sees nothing happen, with no sign of why. */
  onSilence?: 'warn' | 'fail';
  /** The verdict if the user sees nothing, or only an apology, and the bot has printed an error. */
  onError: 'warn' | 'fail';
  /** It is an action as the bot offers it, so lesser flaws count too. */
  isOrdinary?: boolean;
  /** The action was made twice, so the second may rightly be refused or ignored. */
  mayRepeat?: boolean;
  /** Something that it needs was made to fail, so an apology is the right answer. */
  mayApologise?: boolean;
}

export const isLabelOnly = ({ move: { step, label } }: Pick<Turn, 'move'>) =>
  step.do === 'press' &&
  (LABEL_ONLY.test(step.button) || (/^[\s\d/.|·•—–-]*$/.test(label) && label.includes('/')));

/** Throws the worst thing that is wrong with a turn, if anything is. */
export async function judge(stage: Stage, turn: Turn, duty: Duty): Promise<void> {
  const outcome = await outcomeOf(stage, turn, duty);
  if (!outcome) return;
  const lack = lackIn(stage, turn);
  throw new Judged(
    lack ? { verdict: 'skipped', reason: lack, isExcused: true } : { output: turn.wave.output, ...outcome },
  );
}

async function outcomeOf(stage: Stage, turn: Turn, duty: Duty): Promise<Outcome | undefined> {
  const { exchange, wave, step, move } = turn;
  const { driver, charge } = stage;
  const [after, { name }] = [`After ${charge.after}`, exchange];
  const where = { as: exchange.chat.user, in: 'in' in step ? step.in : undefined };
  const no = (symptom: Symptom): Step => ({ do: 'expect no', symptom, ...where });
  const printed = findError(wave.output, driver.options.workspaceFolder);
  const thrown = printed?.hasStack ? printed : undefined;
  const isSeen = hasEffect(exchange);

  if (!wave.hasEnded && exchange.replies.length >= TRICKLE)
    return {
      verdict: 'fail',
      reason: `${after}, the bot never stopped: ${name} got ${countOf(exchange.replies.length, 'message')}.`,
      expectation: { do: 'expect', ...where, atMost: TRICKLE - 1 },
      fingerprint: 'self-echo',
      advice: ADVICE.flood,
    };

  const failed = webhookError(exchange);
  if (failed) return webhookOutcome(charge.after, failed, where);

  const refused = await costlyRefusal(exchange, driver.requestOf);
  const apology = saying(exchange, APOLOGY);
  if (refused && !(duty.mayRepeat && !apology)) {
    const result = apology
      ? `${name} got only ${quote(apology)}`
      : isSeen
        ? `${name} lost a part of the answer`
        : `${name} got nothing`;
    return {
      verdict:
        refused.status === 429 || (where.in && PRIVATE_ONLY.test(refused.reason ?? '')) ? 'warn' : 'fail',
      reason: `${after}, ${result}: ${describeRefusal(refused)}.`,
      expectation: no('refused-call'),
      ...causeOfRefusal(refused),
    };
  }

  const payment = step.do === 'pay' ? paymentIn(exchange) : undefined;
  if (payment && isOpen(payment))
    return {
      verdict: 'fail',
      reason: `${name} set out to pay, and the bot never answered the platform’s query, so the payment failed.`,
      expectation: no('open-payment'),
      fingerprint: 'open payment',
      reach: 'everyone',
      advice: ADVICE.openPayment,
    };
  // The platform shows the user the bot's reason.
  if (payment?.status === 'refused') return undefined;

  const raw = saying(exchange, RAW_ERROR);
  // The check's own files hold nothing that a bot could make sense of.
  const isSample = step.do === 'say' && (step.photo ?? step.document ?? step.voice) !== undefined;
  const isBrokenDown = thrown || (changedNothing(exchange) && saying(exchange, BREAKDOWN));
  const shownError = duty.mayApologise
    ? undefined
    : (raw ?? (isBrokenDown && !isSample && !GUIDANCE.test(apology ?? '') && apology));
  // A quiz on programming may well name an error.
  const words = RAW_ERROR.exec(raw ?? '')?.[0] ?? '';
  const isName = /^\w+Error$/.test(words) && !/Error: /.test(raw ?? '');
  const isMereName =
    !printed && (isName || (words.startsWith('Bad Request') && exchange.refusals.length === 0));
  if (shownError)
    return {
      verdict: isMereName ? 'warn' : duty.onError,
      reason: `${after}, ${name} was shown an error: ${quote(shownError, 100)}.`,
      expectation: no('error-message'),
      fingerprint: `shows: ${words || 'an apology'}`,
      advice: ADVICE.error,
    };

  // The bot may have caught an error and printed nothing of it.
  const breakdown = duty.isOrdinary && duty.onSilence && saying(exchange, BREAKDOWN);
  if (breakdown && !GUIDANCE.test(breakdown))
    return {
      verdict: printed ? duty.onError : 'warn',
      reason: `${after}, ${name} got only ${quote(breakdown, 100)}.`,
      expectation: no('error-message'),
      fingerprint: printed ? gistOf(printed.message) : 'apologises',
      isPerAction: !printed,
      advice: ADVICE.error,
    };

  const placeholder = placeholderIn(exchange);
  if (placeholder || (exchange.sawTyping && !isSeen)) {
    const isSure = !placeholder || printed !== undefined || BARE_PLACEHOLDER.test(placeholder.text);
    return {
      verdict: isSure && (duty.isOrdinary || duty.onSilence || placeholder) ? duty.onError : 'warn',
      reason: `${after}, ${name} ${placeholder ? `got ${quote(placeholder.text)}` : 'saw the bot typing'}, and nothing followed.`,
      expectation: no(placeholder ? 'placeholder' : 'dead-end'),
      fingerprint: placeholder ? 'placeholder' : 'silence',
      advice: ADVICE.promise,
    };
  }

  const stray = wave.strayCalls.find(({ platform, status = 0 }) => platform && status >= 400);
  const isDead = !isSeen && !changedNothing(exchange);
  // A press that was answered in silence may be meant to do nothing.
  const onSilence = exchange.isPressAnswered && duty.onSilence ? 'warn' : duty.onSilence;
  const verdict = thrown || (printed && onSilence) ? duty.onError : onSilence;
  if (isDead && verdict) {
    const why = printed
      ? ` The bot printed ${quote(printed.message, 100)}.`
      : stray
        ? ` Meanwhile ${describeRefusal(stray)}.`
        : '';
    return {
      verdict,
      reason: `${after}, ${name} saw nothing happen.${why}`,
      expectation: no('dead-end'),
      fingerprint: printed
        ? gistOf(printed.message)
        : `ignores ${charge.drill === 'actions' ? move.origin : charge.drill}`,
      isPerAction: !printed,
      advice: duty.mayApologise
        ? undefined
        : printed
          ? ADVICE.error
          : duty.isOrdinary && !payment
            ? ADVICE.unhandled
            : undefined,
    };
  }

  const gap = !duty.mayApologise && saying(exchange, MISSING_VALUE);
  if (gap)
    return {
      verdict: 'warn',
      reason: `${after}, ${name} was shown a value that is missing: ${quote(gap, 100)}.`,
      expectation: no('error-message'),
      fingerprint: `shows: ${MISSING_VALUE.exec(gap)![0]}`,
      advice: ADVICE.missingValue,
    };

  if (duty.isOrdinary && step.do === 'press' && !exchange.isPressAnswered && isSeen)
    return {
      verdict: 'warn',
      reason: `${after}, the button kept its spinner: the bot never answered the press.`,
      expectation: no('open-press'),
      fingerprint: 'open press',
      advice: ADVICE.openPress,
    };
  return undefined;
}
