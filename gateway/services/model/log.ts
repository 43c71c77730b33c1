import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { ModelCallKind } from '../../config/rules.ts';
import { mapTexts, maskForLog } from '../../core/secrets.ts';
import { copyOf } from '../../network/traffic/log.ts';
import { Call } from '../../network/traffic/schema.ts';
import { textOfAnswer } from '../describe.ts';
import { Answer, Turn } from './prompt.ts';

const MAX_CHARACTERS = 32 * 2 ** 20;
const MAX_ENTRIES = 5000;

export const Conversation = z.object({
  model: z.string(),
  prompt: z.array(Turn),
  answer: Answer.optional().describe('Absent while the call is open, and if it failed.'),
  answeredBy: z.enum(['stand-in', 'rule', 'recording', 'real']).optional(),
});
export type Conversation = z.infer<typeof Conversation>;

export const ModelCall = Call.extend({ method: ModelCallKind, ...Conversation.shape });
export type ModelCall = z.infer<typeof ModelCall>;

/** A copy that may be shown. A tool's arguments can have any names, so every text in them is masked. */
export const maskConversation = ({ prompt, answer, model }: Conversation) => ({
  model,
  prompt: prompt.map(({ role, text }) => ({ role, text: maskForLog(text) })),
  answer: answer && mapTexts(answer, maskForLog),
});

const sizeOf = (turns: Turn[]) => turns.reduce((sum, { text }) => sum + text.length, 1);

/** The latest prompts, whole and in memory alone. The traffic log cuts long texts, which a test must not. */
export class ModelLog {
  private readonly calls = new LRUCache<number, { call: Call; conversation: Conversation }>({
    max: MAX_ENTRIES,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ conversation }) => Math.min(sizeOf(conversation.prompt), MAX_CHARACTERS),
  });
  /** What OpenAI keeps of its responses and their items, by id. */
  private readonly kept = new LRUCache<string, Turn[]>({
    max: MAX_ENTRIES,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: sizeOf,
  });

  /** Both are kept by reference, so they stay up to date. */
  add(call: Call, conversation: Conversation): void {
    this.calls.set(call.id, { call, conversation });
  }

  find(id: number): Conversation | undefined {
    return this.calls.peek(id)?.conversation;
  }

  /** Oldest first. */
  list(): ModelCall[] {
    return [...this.calls.values()]
      .toReversed()
      .map(({ call, conversation }) => ({ ...copyOf(call), ...conversation }) as ModelCall);
  }

  readonly recall = (id: string): Turn[] | undefined => this.kept.get(id);

  /** A later request can name the response for the whole conversation, or an item for what it held. */
  keep(call: Call, responseId: string, items: [id: string, Answer][]): void {
    const conversation = this.find(call.id);
    if (!conversation) return;
    const said = items.map(([id, answer]) => ({
      id,
      role: 'assistant' as const,
      text: textOfAnswer(answer),
    }));
    const turns = said.filter(({ text }) => text).map(({ role, text }) => ({ role, text }));
    for (const { id, role, text } of said) this.kept.set(id, text ? [{ role, text }] : []);
    // Instructions are not carried over.
    this.kept.set(responseId, [...conversation.prompt.filter(({ role }) => role !== 'system'), ...turns]);
  }

  /** Anyone's words can be quoted in any prompt, so an erasure leaves none. */
  clear(): void {
    this.calls.clear();
    this.kept.clear();
  }
}
