import type { Message } from '../core/message.ts';
import type { Payment } from '../core/payment.ts';
import type { Call } from '../network/traffic/schema.ts';
import type { Exchange } from './exchange.ts';
import { quote } from './wording.ts';

// What can go wrong with one action, as the wire or the bot's output shows it. `expect no` rules these out.

export const SYMPTOMS = [
  'webhook-error',
  'thrown-error',
  'refused-call',
  'error-message',
  'placeholder',
  'dead-end',
  'open-press',
  'open-payment',
] as const;
export type Symptom = (typeof SYMPTOMS)[number];

/** Nothing is lost by these. */
const HARMLESS = /not modified|query is too old|message to delete not found|REACTION_/i;
const CHANGES_MESSAGE = /^editMessage/;
/** So many of a refused text's first words show whether it was sent again. */
const OPENING_WORDS = 8;

const AT_WORK =
  'thinking|loading|processing|generating|searching|working on|fetching|analy[sz]ing|typing|downloading|uploading|transcribing|translating|looking|checking|please wait|one moment|just a (?:moment|sec)|hold on|подожди|думаю|обрабат|загру[жз]|генерир|ищу|pensando|procesando|processando|aguarde|tunggu|sedang|einen moment';
const PLACEHOLDER = new RegExp(String.raw`^[^\p{L}\p{N}]*(?:${AT_WORK})[^.!?\n]{0,30}[^\p{L}\p{N}?]*$`, 'iu');
export const BARE_PLACEHOLDER = /^(?:\.{3}|[…⏳⌛🤔💭\s])+$/u;
const WAITS_FOR_PERSON = /partner|opponent|operator|agent|admin|собеседник/i;

export const APOLOGY =
  /went wrong|\b(?:an|unexpected|internal|unknown) error|^\W*error\b|error occurred|\bfailed to|(?:could ?n[o’']t|unable to|cannot|can[’']t) (?:be |process|load|get|fetch|send|complete|generate)|try again later|ошибк|что-то пошло не так|ocurrió un error|ocorreu um erro|terjadi kesalahan|ein fehler/i;
/** An apology that can hardly be about anything but the bot itself. */
export const BREAKDOWN =
  /^[^\n?]{0,30}(?:(?<!if )something went wrong|\b(?:unexpected|internal|unknown) error|error (?:has )?occurred|что-то пошло не так|произошла ошибка|ocurrió un error|ocorreu um erro|terjadi kesalahan)[^]{0,150}$/i;
/** What only a program would say. */
export const RAW_ERROR =
  /\[object (?:Object|Promise)\]|Traceback \(most|\b(?:Type|Reference|Key|Attribute|Value|Index|Syntax|Name)Error\b|Cannot read propert|'NoneType'|<coroutine object|Bad Request: \w|\bETELEGRAM\b|Call to '\w+' failed|[Mm]essage is not modified/;
export const MISSING_VALUE =
  /\b(?:undefined|NaN|Invalid Date)\b|@(?:None|null)\b|(?<=\p{L} )(?:None|null)(?=[!,.]|$)/u;

export const webhookError = ({ calls }: Exchange): Call | undefined =>
  [...calls.values()].find(
    ({ direction, status = 0, faultId }) => direction === 'to-bot' && status >= 400 && !faultId,
  );

/** The messages that the bot sent or edited, as they stand now. */
export const shownIn = ({ activity }: Exchange): Message[] =>
  [...new Set(activity.flatMap(({ message }) => message ?? []))].filter(({ isDeleted }) => !isDeleted);

/** The user can see that the bot has reacted. */
export const hasEffect = (exchange: Exchange) =>
  exchange.activity.some(({ message }) => message) || exchange.hasChangedChat || Boolean(exchange.notice);

/** The chat's newest payment. */
export const paymentIn = ({ chat }: Exchange): Payment | undefined => [...chat.log.payments.values()].at(-1);

/** The bot has neither accepted it nor refused it. */
export const isOpen = ({ status }: Payment) => status !== 'paid' && status !== 'refused';

/** Whether the bot tried a change that would have left all as it was. */
export const changedNothing = ({ refusals }: Exchange) =>
  refusals.some(({ reason = '' }) => /not modified/.test(reason));

/** The bot's last word, if that only promises an answer. */
export function placeholderIn(exchange: Exchange): Message | undefined {
  const last = shownIn(exchange).at(-1);
  if (!last || last.media || WAITS_FOR_PERSON.test(last.text)) return undefined;
  const isOne = BARE_PLACEHOLDER.test(last.text) || (PLACEHOLDER.test(last.text) && !last.buttons?.length);
  return isOne && !exchange.text.includes(last.text) ? last : undefined;
}

/** The first thing shown that matches, unless it only repeats the user. */
export function saying(exchange: Exchange, pattern: RegExp): string | undefined {
  const texts = [...shownIn(exchange).map(({ text }) => text), exchange.notice ?? ''];
  return pattern.test(exchange.text) ? undefined : texts.find((text) => pattern.test(text));
}

const wordsOf = (text: string): string[] =>
  text
    .replace(/<\/?[a-z][^>]*>|&\w+;|\(https?:\S+\)/gi, ' ')
    .toLowerCase()
    .match(/\p{L}{2,}/gu) ?? [];

/** The strings that a request has under the names that platforms give to a message's text. */
function textsIn(request: unknown): string[] {
  if (typeof request !== 'object' || request === null) return [];
  return Object.entries(request).flatMap(([name, value]) =>
    typeof value === 'string' && /^(text|caption|body|conversation)$/.test(name)
      ? [value]
      : /markup|action/.test(name)
        ? []
        : textsIn(value),
  );
}

/** A refusal, or a send that was accepted and not delivered, that the bot did not make good with the same words. */
export async function costlyRefusal(
  exchange: Exchange,
  requestOf: (call: Call) => Promise<unknown>,
): Promise<Call | undefined> {
  const calls = [...exchange.calls.values()];
  const shown = shownIn(exchange);
  const seen = new Set(shown.flatMap(({ text }) => wordsOf(text)));
  const undelivered = exchange.sends.filter(({ status, reason }) => status === 200 && reason !== undefined);
  for (const refused of [...exchange.refusals, ...undelivered]) {
    if (refused.faultId || HARMLESS.test(refused.reason ?? '')) continue;
    const isMessage = refused.isSend || CHANGES_MESSAGE.test(refused.method);
    const hasApologised = saying(exchange, APOLOGY) !== undefined;
    if (!isMessage) {
      if (hasApologised || !hasEffect(exchange)) return refused;
      continue;
    }
    const later = calls.filter(({ id, status = 400 }) => id > refused.id && status < 400);
    const remedies = shown.filter(({ id }) => later.some(({ messageIds }) => messageIds.includes(id)));
    const opening = wordsOf(textsIn(await requestOf(refused)).join(' ')).slice(0, OPENING_WORDS);
    const isSaid = opening.filter((word) => seen.has(word)).length >= 0.75 * opening.length;
    const isMadeGood = opening.length > 0 ? isSaid : !hasApologised;
    if (remedies.length === 0 || !(isMadeGood || remedies.some(({ media }) => media?.kind === 'document')))
      return refused;
  }
  return undefined;
}

export const describeRefusal = ({ method, reason = '' }: Call) =>
  `its ${method} was refused with ${quote(reason, 140)}`;

/** Words for the symptom if the exchange has it, to follow "but". */
export async function describeSymptom(
  symptom: Symptom,
  exchange: Exchange,
  requestOf: (call: Call) => Promise<unknown>,
): Promise<string | undefined> {
  switch (symptom) {
    case 'webhook-error': {
      const call = webhookError(exchange);
      return call && `its webhook answered ${call.status}`;
    }
    case 'thrown-error': {
      const { message } = exchange.thrown;
      return message && `it printed ${quote(message, 200)} with a stack`;
    }
    case 'refused-call': {
      const call = await costlyRefusal(exchange, requestOf);
      return call && describeRefusal(call);
    }
    case 'error-message': {
      const text =
        saying(exchange, RAW_ERROR) ?? saying(exchange, APOLOGY) ?? saying(exchange, MISSING_VALUE);
      return text && `it said ${quote(text)}`;
    }
    case 'placeholder': {
      const message = placeholderIn(exchange);
      return message && `nothing followed ${quote(message.text)}`;
    }
    case 'dead-end':
      return hasEffect(exchange) ? undefined : 'the user saw nothing happen';
    case 'open-press':
      return exchange.isPressAnswered ? undefined : 'the press was never answered';
    case 'open-payment': {
      const payment = paymentIn(exchange);
      return payment && !isOpen(payment) ? undefined : 'the bot neither accepted nor refused the payment';
    }
  }
}
