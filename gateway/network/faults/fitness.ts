import type { Transport } from '../../core/bot-status.ts';
import { refuse } from '../../core/errors.ts';
import type { Inbox } from '../../core/model.ts';
import { FLOOD_LIMITS } from './flood.ts';
import type { FaultInput } from './schema.ts';

/** One of a bot's platforms, as far as faults care. */
export interface Target extends Inbox {
  transport?: Transport;
  isManaged: boolean;
  /** The calls that the bot can make there. */
  methods: readonly string[];
}

type Objection = [cause: string, fix: string];

const LISTED_METHODS = 20;
const DELIVERIES = ['webhook', 'incoming', 'turn'];

/** Refuses a fault that could hit nothing in its scope. Gives it with its method as the platform spells it. */
export function fitFault(input: FaultInput, targets: Target[]): FaultInput {
  const method = ['send', 'deliver', ...targets.flatMap(({ methods }) => methods)].find(
    (name) => name.toLowerCase() === input.method?.toLowerCase(),
  );
  const fault = method ? { ...input, method } : input;
  const objections = targets.map((target) => objectionOf(fault, target));
  const objection = contradictionIn(fault) ?? (objections.every(Boolean) ? objections[0] : undefined);
  if (objection) refuse(...objection);
  if (targets.length === 0) refuse('No bot is in the fault’s scope.', 'Name a platform that a bot is on.');
  return fault;
}

function contradictionIn(fault: FaultInput): Objection | undefined {
  const { kind, method } = fault;
  if (kind === 'refuse' && method === 'deliver')
    return ['A platform does not refuse its own deliveries.', 'Use "hold", "delay" or "cut".'];
  if (kind === 'refuse' && fault.retryAfter !== undefined && fault.status !== 429)
    return [`A ${fault.status} carries no "retryAfter".`, 'Leave it out, or use 429.'];
  if (kind === 'deliver-twice' && method !== undefined && method !== 'deliver')
    return [`Only a delivery can be made twice, not ${method}.`, 'Leave out "method".'];
  if (kind === 'flood-limits' && method !== undefined && method !== 'send')
    return ['Flood limits count every send.', 'Leave out "method".'];
  if (method !== undefined && (kind === 'withhold') !== (method === 'status'))
    return [
      'Only status webhooks can be withheld, and no other fault hits them.',
      'Use "withhold", with no "method".',
    ];
  if (method !== undefined && DELIVERIES.includes(method))
    return [`${method} is not a call that a bot makes.`, 'Use "deliver".'];
  return undefined;
}

function objectionOf({ kind, method, threadId }: FaultInput, target: Target): Objection | undefined {
  const { bot, platform, transport, methods } = target;
  if (kind === 'withhold') {
    return platform === 'whatsapp-cloud' && transport === 'webhook'
      ? undefined
      : [`${bot} gets no status webhooks on ${platform}.`, 'Use it with a Cloud API bot.'];
  }
  if (method !== undefined && !['send', 'deliver', ...methods].includes(method)) {
    const own = methods.length > LISTED_METHODS ? 'a method of the Bot API' : methods.join(', ');
    return [`${bot} has no method "${method}" on ${platform}.`, `Use send, deliver, or ${own}.`];
  }
  if (threadId !== undefined && (method === 'getUpdates' || method === 'connect'))
    return [`${method} belongs to no thread.`, 'Leave out "threadId", or use "deliver".'];
  if (method === 'getUpdates' && transport === 'webhook')
    return [`${bot} has a webhook, so it does not poll.`, 'Use "deliver".'];
  if (kind === 'kill' && !target.isManaged)
    return [`${bot} is started by hand, so Threadlab cannot kill it.`, 'Give it a "command" in the config.'];
  if (kind === 'flood-limits' && !FLOOD_LIMITS[platform])
    return [`No flood limits are published for ${platform}.`, 'Use "refuse" with status 429.'];
  if (kind === 'deliver-twice' && transport === 'polling') {
    return [
      `${bot} polls, and Telegram never repeats an update that a poll has confirmed.`,
      'Use "kill" after "deliver" to leave one unconfirmed, or run the bot with a webhook.',
    ];
  }
  if (transport === 'handler' && method === 'deliver' && (kind === 'cut' || kind === 'lose-response'))
    return [`${bot} is a handler, whose turns come over no connection.`, 'Use "hold", "delay" or "kill".'];
  return undefined;
}
