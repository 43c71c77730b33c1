import { AssertionError } from 'node:assert';
import { resolve } from 'node:path';
import PQueue from 'p-queue';
import type { z } from 'zod';
import { STEPS, VERBS, type Step, type Verb } from '../../actions/index.ts';
import { describeProblem, fail, ThreadlabError } from '../../core/errors.ts';
import { maskAll } from '../../core/secrets.ts';
import { setupFor, requirePlatform } from './setting.ts';
import { explainFieldIssue } from './field-issues.ts';
import { workspaceAbove } from './files.ts';
import type { Lab, LabOptions, Reply } from './lab-types.ts';
import { plainFields } from '../../driver/patterns.ts';
import { Run, StepError } from './run.ts';
import { HeadShape, InlineHeadShape } from './scenario.ts';
import { labelsOf } from '../../driver/wording.ts';

// The entry of dist/lab.cjs, which the package loads on the first `openLab`.

export async function openLab({
  platform,
  folder: given = '.',
  onOutput,
  ...setting
}: LabOptions = {}): Promise<Lab> {
  requireValid('openLab', typeof setting.bot === 'object' ? InlineHeadShape : HeadShape, setting);
  const folder = resolve(given);
  const setup = setupFor(setting, workspaceAbove(folder) ?? folder);
  const closing = new AbortController();
  const run = await Run.open({
    ...setting,
    setup,
    platform: requirePlatform(setup.bot, platform ?? setup.bot.platforms[0]!),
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
  const queue = new PQueue({ concurrency: 1 });
  let hasFailed = false;
  function rethrow(error: unknown, operator: string, stackStartFn: () => unknown): never {
    hasFailed = true;
    if (!(error instanceof StepError)) throw error;
    throw new AssertionError({ ...maskAll(error.failure), operator, stackStartFn });
  }
  const methodFor = (verb: Verb) =>
    async function method(...parts: unknown[]): Promise<Reply[] | undefined> {
      const step = stepOf(verb, parts);
      const messages = await queue
        .add(() => run.perform(step))
        .catch((error) => rethrow(error, verb, method));
      if (verb !== 'expect') return undefined;
      return messages.map((message) => ({
        text: message.text,
        buttons: labelsOf(message),
        media: message.media?.kind,
      }));
    };
  async function close(): Promise<void> {
    try {
      // After a failure, a second one from a `finally` would hide the first.
      if (!hasFailed && queue.pending === 0 && !closing.signal.aborted) await run.requireFaultsHit();
    } catch (error) {
      rethrow(error, 'fault', close);
    } finally {
      closing.abort(new Error('The lab is closed. Await each step before you close it.'));
      await run.close();
    }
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
    ...(isFields ? (first as object) : { [STEPS[verb].main ?? 'value']: first }),
    ...(second as object),
  };
  const fields = plainFields(given);
  requireValid(verb, STEPS[verb].fields, fields);
  return { do: verb, ...fields } as Step;
}

function requireValid(owner: string, schema: z.ZodType, fields: object): void {
  const [issue] = schema.safeParse(fields, { reportInput: true }).error?.issues ?? [];
  if (!issue) return;
  const { cause, fix } = explainFieldIssue(owner, issue);
  fail('scenario_invalid', cause, fix);
}
