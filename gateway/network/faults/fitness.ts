import { refuse } from '../../core/errors.ts';
import type { CallRules, Objection } from '../service.ts';
import type { FaultInput } from './schema.ts';

/** A bot and one service that it calls. */
export interface Target {
  bot: string;
  service: string;
  rules: CallRules;
  /** Whether Threadlab starts the bot's process. */
  isManaged: boolean;
}

/** Refuses a fault that could hit nothing in its scope. Gives it with its method as the service spells it. */
export function fitFault(input: FaultInput, targets: Target[]): FaultInput {
  const method = ['send', 'deliver', ...targets.flatMap(({ rules }) => rules.methods)].find(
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
  return undefined;
}

function objectionOf(fault: FaultInput, { bot, service, rules, isManaged }: Target): Objection | undefined {
  const { kind, method, threadId } = fault;
  const { methods, methodsSummary = methods.join(', '), deliveries, threadless } = rules;
  if (kind === 'withhold') {
    return rules.sendsStatuses
      ? undefined
      : [`${bot} gets no status webhooks on ${service}.`, 'Use it on a platform that sends them.'];
  }
  if (kind === 'deliver-twice' && !deliveries)
    return [`${service} delivers nothing to a bot.`, 'Use it on a platform.'];
  if (method !== undefined && deliveries?.includes(method))
    return [`${method} is not a call that a bot makes.`, 'Use "deliver".'];
  // Only a service with chats has sends and deliveries.
  if (method !== undefined && ![...(deliveries ? ['send', 'deliver'] : []), ...methods].includes(method)) {
    const fix = `Use ${deliveries ? 'send, deliver, or ' : ''}${methodsSummary}.`;
    return [`${bot} has no method "${method}" on ${service}.`, fix];
  }
  if (threadId !== undefined && method !== undefined && threadless?.includes(method))
    return [`${method} belongs to no thread.`, 'Leave out "threadId", or use "deliver".'];
  if (kind === 'kill' && !isManaged)
    return [`${bot} is started by hand, so Threadlab cannot kill it.`, 'Give it a "command" in the config.'];
  if (kind === 'flood-limits' && !rules.floodLimits)
    return [`No flood limits are published for ${service}.`, 'Use "refuse" with status 429.'];
  return rules.objectTo?.(fault, bot);
}
