import type { z } from 'zod';
import { STEPS, VERBS, type Step, type Verb } from '../../actions/index.ts';
import { suggest } from '../../config/mistakes.ts';
import { refuse } from '../../core/errors.ts';
import { explainFieldIssue } from '../scenarios/field-issues.ts';

/** The steps that do something. An expectation needs the steps before it, so it belongs in a scenario. */
export const ACTION_VERBS = VERBS.filter((verb) => STEPS[verb].scope !== 'expectation');

export const fieldsOf = (verb: Verb) =>
  (STEPS[verb].fields as z.ZodObject).shape as Record<string, z.ZodType>;

/** The fields as they were given, once the schema has accepted them. `owner` names them in a refusal. */
export function checked<Schema extends z.ZodType>(owner: string, schema: Schema, fields: object) {
  const [issue] = schema.safeParse(fields, { reportInput: true }).error?.issues ?? [];
  if (!issue) return fields as z.input<Schema>;
  const { cause, fix } = explainFieldIssue(owner, issue);
  return refuse(cause, fix);
}

export function checkedStep({ do: name, ...fields }: { do: string }): Step {
  const verb =
    ACTION_VERBS.find((each) => each === name) ??
    refuse(`${JSON.stringify(name)} is not an action.`, suggest(name, ACTION_VERBS));
  checked(verb, STEPS[verb].fields, fields);
  return { do: verb, ...fields } as Step;
}
