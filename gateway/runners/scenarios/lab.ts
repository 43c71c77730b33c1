import { AssertionError } from 'node:assert';
import { resolve } from 'node:path';
import type { z } from 'zod';
import { describeProblem, fail, ThreadlabError } from '../../core/errors.ts';
import { maskAll } from '../../core/secrets.ts';
import { castFor, requirePlatform } from './cast.ts';
import { explainFieldIssue } from './field-issues.ts';
import { workspaceAbove } from './files.ts';
import type { Lab, LabOptions, Reply } from './lab-types.ts';
import { plainFields } from './patterns.ts';
import { Run, StepError } from './run.ts';
import { HeadShape, InlineHeadShape, STEP_SHAPES, VERBS } from './shapes.ts';
import { mainFieldOf, type Step, type Verb } from './steps.ts';
import { labelsOf } from './wording.ts';

// The entry of dist/lab.cjs, which the package loads on the first `openLab`.

export async function openLab({
  platform,
  folder: given = '.',
  onOutput,
  ...setting
}: LabOptions = {}): Promise<Lab> {
  requireValid('openLab', typeof setting.bot === 'object' ? InlineHeadShape : HeadShape, setting);
  const folder = resolve(given);
  const cast = castFor(setting, workspaceAbove(folder) ?? folder);
  const closing = new AbortController();
  const run = await Run.open({
    ...setting,
    cast,
    platform: requirePlatform(cast.bot, platform ?? cast.bot.platforms[0]!),
    folder,
    onOutput,
    signal: closing.signal,
    assetFolder: __dirname,
  }).catch((error: unknown) => {
    // A test runner shows only the message, and the bot's output is what explains a failed start.
    if (error instanceof ThreadlabError) error.message = describeProblem(error.problem);
    throw error;
  });

  // Steps keep their order even if one is not awaited.
  let last: Promise<unknown> = Promise.resolve();
  const methodFor = (verb: Verb) =>
    async function method(...parts: unknown[]): Promise<Reply[] | undefined> {
      const step = stepOf(verb, parts);
      const done = last.then(() => run.perform(step));
      last = done.catch(() => {});
      try {
        const messages = await done;
        if (verb !== 'expect') return undefined;
        return messages.map((message) => ({
          text: message.text,
          buttons: labelsOf(message),
          media: message.media?.kind,
        }));
      } catch (error) {
        if (!(error instanceof StepError)) throw error;
        const { message, expected, actual } = maskAll(error.failure);
        throw new AssertionError({ message, expected, actual, operator: verb, stackStartFn: method });
      }
    };
  function close(): Promise<void> {
    closing.abort(new Error('The lab is closed. Await each step before you close it.'));
    return run.close();
  }
  const methods = VERBS.map((verb) => [
    verb.replace(/ (.)/g, (_, letter: string) => letter.toUpperCase()),
    methodFor(verb),
  ]);
  return { ...Object.fromEntries(methods), close };
}

function stepOf(verb: Verb, [first, second]: unknown[]): Step {
  const isFields = first === undefined || Object.prototype.toString.call(first) === '[object Object]';
  const given = {
    ...(isFields ? (first as object) : { [mainFieldOf(verb) ?? 'value']: first }),
    ...(second as object),
  };
  const fields = plainFields(given);
  requireValid(verb, STEP_SHAPES[verb], fields);
  return { do: verb, ...fields } as Step;
}

function requireValid(owner: string, schema: z.ZodType, fields: object): void {
  const [issue] = schema.safeParse(fields, { reportInput: true }).error?.issues ?? [];
  if (!issue) return;
  const { cause, fix } = explainFieldIssue(owner, issue);
  fail('scenario_invalid', cause, fix);
}
