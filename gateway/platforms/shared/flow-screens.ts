import { z } from 'zod';
import { FlowAnswer, FlowAnswers } from '../../core/flow-answers.ts';
import { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';

// What the control API can ask of a platform that has flows.

export const FlowField = z.object({
  kind: z.literal('field'),
  name: z.string(),
  label: z.string(),
  input: z.enum(['line', 'password', 'lines', 'date', 'one', 'many', 'consent']),
  isRequired: z.boolean(),
  isEnabled: z.boolean(),
  hint: z.string().optional(),
  error: z.string().optional(),
  options: z.array(z.object({ id: z.string(), title: z.string() })).optional(),
  value: FlowAnswer.optional(),
});
export type FlowField = z.infer<typeof FlowField>;

const FlowItem = z.union([
  FlowField,
  z.object({ kind: z.enum(['heading', 'text', 'not-simulated']), label: z.string() }),
  z.object({ kind: z.enum(['link', 'footer']), label: z.string(), isEnabled: z.boolean() }),
]);
export type FlowItem = z.infer<typeof FlowItem>;

const Values = z.record(z.string(), z.record(z.string(), z.unknown()));

/** The gateway keeps nothing of a flow until it is sent, so the caller carries this from one call to the next. */
export const FlowState = z.object({
  screen: z.string(),
  data: Values.describe('By screen, the data that it was opened with.'),
  forms: z.record(z.string(), z.record(z.string(), FlowAnswer)).describe('By screen, what was entered.'),
  links: z.array(z.string()),
});
export type FlowState = z.infer<typeof FlowState>;

export const FlowMove = z.strictObject({
  state: FlowState.describe('As the last call gave it.'),
  answers: FlowAnswers.shape.answers,
  press: z.string().optional().describe('The label of the footer, a link or a list item.'),
});
export type FlowMove = z.infer<typeof FlowMove>;

export const FlowProgress = z.object({
  screen: z
    .object({ title: z.string(), items: z.array(FlowItem), state: FlowState })
    .optional()
    .describe('What the user sees. A flow that the config does not list has no screens.'),
  error: z.string().optional().describe('Why the flow did not go on.'),
  sent: Message.optional().describe('The user’s message, once the flow is complete.'),
});
export type FlowProgress = z.infer<typeof FlowProgress>;

/** The flow that one message offers. */
export interface OfferedFlow {
  open(): Promise<FlowProgress>;
  move(move: FlowMove): Promise<FlowProgress>;
  /** Opens it, and goes through its screens to the end. */
  submit(given: FlowAnswers): Promise<FlowProgress>;
}

export type FlowOf = (thread: Thread, message: Message) => OfferedFlow;
