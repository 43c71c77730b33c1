import type { Step } from '../../actions/index.ts';
import { withoutFrames } from '../../bots/diagnosis.ts';
import type { DrillId } from '../../config/drill-ids.ts';
import { Profile } from '../../config/schema.ts';
import { shortened } from '../../core/wording.ts';
import type { EventLog } from '../../driver/event-log.ts';
import type { Advice } from '../../platforms/definition.ts';
import { renderScenario } from '../scenarios/render.ts';
import type { Scenario } from '../scenarios/scenario.ts';
import { backdated } from './dating.ts';
import type { Lab } from './lab.ts';
import type { Outcome } from './outcome.ts';
import type { Conversation, Finding, Reach } from './report.ts';
import { findError, gistOf } from '../../driver/stack.ts';

const OUTPUT_LINES = 8;
const LINE_LENGTH = 160;
const MESSAGES_SHOWN = 100;
const MOMENTS_SHOWN = 30;
const CHATS_SHOWN = 8;

export type Log = EventLog<Step>;

/** Joins the last expectation about the same user, unless something has been done to them or to the bot since. */
export function addExpectation({ steps }: Log, step: Step): void {
  const isApart = (other: Step) =>
    step.do === 'expect' && 'as' in other && other.as !== step.as && /^(say|expect|new chat)$/.test(other.do);
  const last = steps.findLast((other) => !isApart(other));
  if (step.do === 'expect' && last?.do === 'expect') Object.assign(last, step);
  else steps.push(step);
}

/** How a scenario names the bot: by its name in the config, or by its settings if there is none. */
export type BotReference = Scenario['bot'];

/** Where an outcome came about, and how long its scenario should wait. */
export interface Scene extends Lab {
  log: Log;
  timeoutMs: number;
  quietMs: number;
}

/** An uncaught error ends in a dump of its fields, so the last lines say little, unless nothing else stands out. */
function excerptOf(output: string[], hasExited: boolean | undefined, folder: string): string[] {
  const error = findError(output, folder);
  const lines = withoutFrames(output.slice(error?.index)).map((line) => shortened(line, LINE_LENGTH));
  if (!error) return hasExited ? lines.slice(-OUTPUT_LINES) : [];
  // Python names the error after its frames.
  const end = Math.max(
    OUTPUT_LINES,
    lines.findIndex((line) => line.includes(error.message.slice(0, 40))) + 1,
  );
  return lines.slice(end - OUTPUT_LINES, end);
}

/** Two outcomes with one `identity` have one cause. */
export function identityOf(id: DrillId, outcome: Outcome, log: Log, folder: string) {
  const error = findError(outcome.output ?? log.output, folder);
  const { location } = error ?? {};
  const isCause = outcome.fingerprint !== undefined && error?.hasStack;
  const fingerprint = isCause
    ? `${gistOf(error.message)}${location ? ` in ${location.file}` : ''}`
    : (outcome.fingerprint ?? id);
  return { fingerprint, location, identity: `${fingerprint} ${isCause ? (location?.line ?? '') : ''}` };
}

export function scenarioOf(
  { driver, testers, timeoutMs, quietMs }: Omit<Scene, 'log'>,
  title: string,
  bot: BotReference,
  steps: Step[],
): Scenario {
  const keys = new Set(
    steps.flatMap((step) =>
      [('as' in step && step.as) || [], (step.do === 'new group' && step.users) || []].flat(),
    ),
  );
  const users = Array.from(keys, (key) => driver.participants.user(key));
  const ignore = driver.exchanges.unprompted.patterns;
  return {
    title,
    bot,
    platforms: [driver.options.platform],
    users: testers.isListed
      ? undefined
      : users.map((user) => ({ key: user.key, name: user.name, ...Profile.parse(user) })),
    timeout: `${Math.ceil(timeoutMs / 1000)}s`,
    quiet: `${Math.ceil(quietMs / 500) * 500}ms`,
    ignore: ignore.length > 0 ? ignore : undefined,
    steps,
  };
}

export async function findingOf(
  scene: Scene,
  id: DrillId,
  outcome: Outcome,
  usual: Advice & { reach?: Reach },
  bot: BotReference,
): Promise<Finding & { identity: string }> {
  const { log, driver } = scene;
  const { reason, expectation, hasExited, output = log.output } = outcome;
  const { workspaceFolder } = driver.options;
  if (expectation) addExpectation(log, expectation);
  // A fault that had nothing to hit here is no part of the proof.
  const fitted = (step: Step) =>
    step.do === 'fault' && !driver.faults.hasHit(step) ? { ...step, optional: true } : step;
  const scenario = scenarioOf(scene, id, bot, log.steps.map(fitted));
  const conversations: Conversation[] = [];
  for (const threadId of [...log.chats.keys()].slice(-CHATS_SHOWN)) {
    const { thread, messages, markers } = await driver.client('readMessages', {
      id: threadId,
      limit: MESSAGES_SHOWN,
    });
    if (messages.length > 0) conversations.push({ thread, messages, markers });
  }
  const { cause, cure } = outcome.advice ?? usual;
  return {
    cause,
    cure,
    reach: outcome.reach ?? usual.reach ?? 'message',
    ...identityOf(id, outcome, log, workspaceFolder),
    timeline: log.timeline(MOMENTS_SHOWN),
    conversations: backdated(conversations),
    output: excerptOf(output, hasExited, workspaceFolder),
    scenario: renderScenario(scenario, `Found by threadlab check: ${reason}`),
  };
}
