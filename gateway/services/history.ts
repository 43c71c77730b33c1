import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { HttpRuleFields, ModelRuleFields, type ModelRule } from '../config/rules.ts';
import { mapTexts, nameSecrets } from '../core/secrets.ts';
import { MAX_CALLS } from '../network/traffic/log.ts';
import type { Call } from '../network/traffic/schema.ts';
import type { Conversation, ModelLog } from './model/log.ts';
import type { Rule } from './rules.ts';

export const PastAnswer = z.object({
  threadId: z.string(),
  causedAt: z.int().describe('When the user did what led to the call, in simulated time.'),
  isScripted: z.boolean().describe('A rule gave the answer, and not the stand-in or a real model.'),
  model: ModelRuleFields.optional(),
  http: HttpRuleFields.optional(),
});
export type PastAnswer = z.infer<typeof PastAnswer>;

function modelRuleFor(call: Call, { answer }: Conversation, rule?: Rule): ModelRule | undefined {
  const { method, status = 0, state, faultId } = call;
  const kind = method === 'chat' ? undefined : (method as ModelRule['call']);
  const { delay, breakOff, retryAfter, hang } = rule ?? {};
  // A fault is a step of its own, and what is not simulated fails again by itself.
  if (!answer && (faultId !== undefined || state === 'open' || (call.reason && state === 'done')))
    return undefined;
  if (status >= 400) return { status, retryAfter, delay, call: kind ?? 'chat' };
  if (!answer) return rule && { hang, delay, call: kind ?? 'chat' };
  if (kind && kind !== 'transcription')
    return (delay ?? breakOff) ? { delay, breakOff, call: kind } : undefined;
  const { text, toolCalls } = answer;
  const toolCall = toolCalls.length > 1 ? toolCalls : toolCalls[0];
  return { reply: toolCall && !text ? undefined : text, toolCall, delay, breakOff, call: kind };
}

/** How the latest calls were answered, so that a chat can be saved as a scenario that is answered in the same way. */
export class AnswerHistory {
  private readonly entries = new LRUCache<number, { call: Call; causedAt: number; used: { rule?: Rule } }>({
    max: MAX_CALLS,
  });

  constructor(private readonly modelLog: ModelLog) {}

  add(call: Call, causedAt: number, used: { rule?: Rule }): void {
    this.entries.set(call.id, { call, causedAt, used });
  }

  /** Oldest first, each as a rule for one call. The config's stubs are left out, since they hold in a scenario too. */
  list(bot: string): PastAnswer[] {
    return [...this.entries.values()].toReversed().flatMap(({ call, causedAt, used: { rule } }) => {
      const conversation = this.modelLog.find(call.id);
      const model = conversation && modelRuleFor(call, conversation, rule);
      const isAddedStub = rule?.service === 'http' && !rule.isFromConfig;
      const http = isAddedStub ? HttpRuleFields.strip().parse({ ...rule, times: 1 }) : undefined;
      if (call.bot !== bot || !(model ?? http)) return [];
      const rules = mapTexts({ model, http }, (text, field) => (field === 'call' ? text : nameSecrets(text)));
      return { threadId: call.threadIds[0]!, causedAt, isScripted: rule !== undefined, ...rules };
    });
  }

  clear(): void {
    this.entries.clear();
  }
}
