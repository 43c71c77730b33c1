import { AssertionError } from 'node:assert';
import { resolve } from 'node:path';
import PQueue from 'p-queue';
import type { z } from 'zod';
import { STEPS, VERBS, type Step, type Verb } from '../../actions/index.ts';
import { describeProblem, fail, ThreadlabError } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import { maskAll } from '../../core/secrets.ts';
import { setupFor, requirePlatform, type Overrides } from './setting.ts';
import { explainFieldIssue } from './field-issues.ts';
import { workspaceAbove } from './files.ts';
import type { Lab, LabOptions, Reply, Setting } from './lab-types.ts';
import { plainFields } from '../../driver/patterns.ts';
import { Run, StepError } from './run.ts';
import { HeadShape, InlineHeadShape, OverridesShape } from './scenario.ts';
import { labelsOf } from '../../driver/wording.ts';

// The entry of dist/lab.cjs, which the package loads on the first `openLab`.

export async function openLab({
  platform,
  folder: given = '.',
  onOutput,
  ...options
}: LabOptions = {}): Promise<Lab> {
  const { setting, overrides } = splitOverrides(options);
  requireValid('openLab', typeof setting.bot === 'object' ? InlineHeadShape : HeadShape, setting);
  requireValid('openLab', OverridesShape, overrides);
  const folder = resolve(given);
  const setup = setupFor(setting, workspaceAbove(folder) ?? folder, overrides);
  const closing = new AbortController();
  const run = await Run.open({
    ...setting,
    setup,
    platform: requirePlatform(setup.bot, platform ?? setup.bot.platforms[0]!),
    folder,
    onOutput,
    ports: 'relayed',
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
  async function replyOf(message: Message): Promise<Reply> {
    const reply = { text: message.text, buttons: labelsOf(message), media: message.media?.kind };
    // It is not enumerable, so that a test can compare a whole reply on any platform.
    return Object.defineProperty(reply, 'raw', { value: await run.requestFor(message) });
  }
  const methodFor = (verb: Verb) =>
    async function method(...parts: unknown[]): Promise<unknown> {
      const step = stepOf(verb, parts);
      const [messages, answer] = await queue
        .add(async () => [await run.perform(step), run.answer] as const)
        .catch((error) => rethrow(error, verb, method));
      if (verb !== 'expect') return STEPS[verb].hasAnswer ? answer : undefined;
      return Promise.all(messages.map(replyOf));
    };
  async function close(): Promise<void> {
    try {
      // After a failure, a second one from a `finally` would hide the first.
      if (hasFailed || queue.pending > 0 || closing.signal.aborted) return;
      await run.finish();
    } catch (error) {
      rethrow(error, 'close', close);
    } finally {
      closing.abort(new Error('The lab is closed. Await each step before you close it.'));
      await run.close();
    }
  }
  const methods = VERBS.map((verb) => [
    verb.replace(/ (.)/g, (_, letter: string) => letter.toUpperCase()),
    methodFor(verb),
  ]);
  return { ...Object.fromEntries(methods), folder: run.botFolder, close };
}

/** Overrides stand beside `bot`, or within one that has a name and no platforms, and so is not a whole bot. */
function splitOverrides({ bot, ...options }: LabOptions): { setting: Setting; overrides: Overrides } {
  const isOverride = (key: string) => key in OverridesShape.shape && !(key in HeadShape.shape);
  const pick = (wanted: boolean) =>
    Object.fromEntries(Object.entries(options).filter(([key]) => isOverride(key) === wanted));
  const isNamed = typeof bot === 'object' && bot !== null && 'name' in bot && !bot.platforms;
  const { name, ...within } = isNamed ? bot : { name: bot };
  return {
    setting: { ...pick(false), bot: name as Setting['bot'] },
    overrides: { ...within, ...pick(true) },
  };
}

function stepOf(verb: Verb, [first, second]: unknown[]): Step {
  const isMapping = Object.prototype.toString.call(first) === '[object Object]';
  const isFields = first === undefined || (isMapping && !STEPS[verb].mainIsMapping);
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
