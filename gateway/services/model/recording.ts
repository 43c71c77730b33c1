import { createHash } from 'node:crypto';
import { z } from 'zod';
import { ModelCallKind } from '../../config/rules.ts';
import { Answer, steadyTurn, type ModelRequest } from './prompt.ts';

/** With neither an answer nor a response, it is a call that the stand-in answered. */
export const RecordedCall = z.strictObject({
  prompt: z.string().describe('A digest of the prompt. The prompt itself is not kept.'),
  call: ModelCallKind,
  answer: Answer.optional(),
  /** For what is not text: the response as it came. */
  response: z.strictObject({ type: z.string().regex(/^[ -~]*$/), base64: z.base64() }).optional(),
});
export type RecordedCall = z.infer<typeof RecordedCall>;

export const NOT_RECORDED =
  'The recording has no answer for this prompt. If the prompt is right, run "threadlab test --record" again.';

const digestOf = ({ endpoint, prompt, tools }: ModelRequest) =>
  createHash('sha256')
    .update(JSON.stringify([endpoint.kind, prompt.map(steadyTurn), tools.map(({ name }) => name)]))
    .digest('hex')
    .slice(0, 16);

/** A real model's answers in one run of a scenario. */
export class Recording {
  /** Whether it has been asked for an answer that it does not have. */
  hasMissed = false;
  private readonly used = new Set<RecordedCall>();

  constructor(
    readonly isReplaying: boolean,
    readonly calls: RecordedCall[] = [],
  ) {}

  add(request: ModelRequest, outcome: Pick<RecordedCall, 'answer' | 'response'>): void {
    this.calls.push({ prompt: digestOf(request), call: request.endpoint.kind, ...outcome });
  }

  /** The whole prompt must be the same, or a bot that forgot its history would be answered as if it had not. */
  take(request: ModelRequest): RecordedCall | undefined {
    const digest = digestOf(request);
    const same = this.calls.filter(({ prompt }) => prompt === digest);
    const call = same.find((each) => !this.used.has(each)) ?? same.at(-1);
    if (call) this.used.add(call);
    else this.hasMissed = true;
    return call;
  }
}
