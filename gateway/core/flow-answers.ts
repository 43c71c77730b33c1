import { z } from 'zod';

export const FlowAnswer = z.union(
  [z.string(), z.number(), z.boolean(), z.array(z.string())],
  'must be a text, true, false or a list of texts',
);
export type FlowAnswer = z.infer<typeof FlowAnswer>;

/** What a user does to get through a flow, which is a form of one or more screens. */
export const FlowAnswers = z.object({
  answers: z
    .record(z.string(), FlowAnswer)
    .optional()
    .describe('By a field’s name or label, or as SCREEN.name. An option is given by its id or title.'),
  links: z
    .array(z.string())
    .optional()
    .describe('The links and list items to follow, in order, each in place of its screen’s footer.'),
});
export type FlowAnswers = z.infer<typeof FlowAnswers>;
