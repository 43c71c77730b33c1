import { z } from 'zod';
import { explainIssue } from '../../config/mistakes.ts';
import { isAboutDuration } from '../../core/duration.ts';

/** The config's own wording for types speaks of JSON. */
const EXPECTED: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
};

/** What is wrong with a field of `owner`, which is a step or the scenario. */
export function explainFieldIssue(owner: string, issue: z.core.$ZodIssue): { cause: string; fix: string } {
  const label = `"${issue.path.length > 0 ? z.core.toDotPath(issue.path) : owner}"`;
  // In `advance: 8`, the field's name was never typed.
  if (isAboutDuration(issue.message)) return explainIssue(issue, label === '"by"' ? `"${owner}"` : label);
  if (issue.code === 'unrecognized_keys')
    return { cause: `"${issue.keys[0]}" is not a field of ${label}.`, fix: 'Correct its spelling.' };
  if (issue.input === undefined && (issue.code === 'invalid_type' || issue.code === 'invalid_value'))
    return { cause: `"${owner}" needs ${label}.`, fix: 'Add it.' };
  if (issue.code === 'invalid_type')
    return {
      cause: `${label} has the wrong type.`,
      fix: `Write it as ${EXPECTED[issue.expected] ?? 'a mapping'}.`,
    };
  return explainIssue(issue, label);
}
