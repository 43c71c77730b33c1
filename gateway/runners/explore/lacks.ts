import { findError } from '../../driver/stack.ts';
import { webhookError } from '../../driver/symptoms.ts';
import { describeNotSimulated } from '../../driver/wording.ts';
import type { Call } from '../../network/traffic/schema.ts';
import { describeRefused } from '../check/missed-hosts.ts';
import type { Stage, Wave } from './stage.ts';
import type { Turn } from './walker.ts';

// What a bot has in production and not in the lab, which excuses what goes wrong for want of it.

/** A request that names no chat at all is the bot's own mistake. */
const MALFORMED = /empty|required|invalid parameter|undefined|query is too old/i;
/** The words of a refusal as libraries throw it, and the fields that a sent message would have had. */
const OF_REFUSED_SEND =
  /not found|bad ?request|forbidden|\b40[03]\b|\bresult\b|message_?id|'(messages|key)'/i;
/** How Node and Java print the error that another wraps. */
const CAUSE = /^\s*(\[cause\]|Caused by):/;
const ERROR_HEAD = /^(?!\s).*(Error|Exception)\b/;
const REFUSED_HOST = /Threadlab refused a connection to (\S+)\. /;

export const LIST_CHAT = 'List that chat under "users" or "chats" in threadlab.json.';

/** A call to a chat that only production has. */
const lacksChat = ({ platform, threadIds, status = 0, reason = '', isSend }: Call) =>
  platform &&
  threadIds.length === 0 &&
  status >= 400 &&
  !MALFORMED.test(reason) &&
  (isSend || /not found/i.test(reason));

/** The bot asked about such a chat, as one does that serves only the members of its channel. */
export const missedLookupIn = ({ strayCalls }: Wave) =>
  strayCalls.find((call) => lacksChat(call) && call.method === 'getChatMember');

/** Bots tell an admin of their errors, so a send that was refused does not excuse an error of another kind. */
function missedChatIn({ strayCalls, output }: Wave): Call | undefined {
  const error = findError(output, '');
  const causes = output.filter((line) => CAUSE.test(line));
  const isOwnError =
    error?.hasStack && ![error.message, ...causes].some((line) => OF_REFUSED_SEND.test(line));
  return strayCalls.find((call) => lacksChat(call) && !(call.isSend && isOwnError));
}

/** A host that is no lack otherwise, being tried only at the start, is one if its refusal is the error that ended the bot. */
export function fatalLackIn(output: string[] = []): string | undefined {
  const printed = output.filter((line) => !line.startsWith('[Threadlab]'));
  const last = printed.findLastIndex((line) => ERROR_HEAD.test(line));
  const host = last < 0 ? undefined : REFUSED_HOST.exec(printed.slice(last).join('\n'))?.[1];
  return host && describeRefused([host]).advice;
}

/** What the lab did not give the bot during a turn, with the setting that would. */
export function lackIn(
  { driver, tempo }: Stage,
  { wave, exchange }: Pick<Turn, 'wave' | 'exchange'>,
): string | undefined {
  const hosts = driver.monitor.missed
    .filter(({ lastAt }) => lastAt >= wave.startedAt)
    .map(({ entry }) => entry);
  if (hosts.length > 0) return describeRefused(hosts).advice;
  const { status: denial = 0 } = webhookError(exchange) ?? {};
  if ((denial === 401 || denial === 403) && !tempo.hasSeenAnswer)
    return `Its webhook answers ${denial} to everything. Give it the secret that it checks: "webhook" in threadlab.json, or --app-secret.`;
  const calls = [...exchange.calls.values(), ...wave.strayCalls];
  const unknown = calls.find(
    ({ status, faultId, direction }) => direction === 'from-bot' && status === 501 && !faultId,
  );
  if (unknown) return describeNotSimulated({ method: unknown.method, reason: unknown.reason ?? '' });
  if (calls.some(({ reason = '' }) => reason.includes('wrong file identifier/HTTP URL')))
    return 'The bot sent a file by an id from another run of Threadlab.';
  const stray = missedChatIn(wave);
  return (
    stray &&
    `The bot called ${stray.method} for a chat that the lab does not have: ${stray.reason} ${LIST_CHAT}`
  );
}
