import type { Step } from '../../actions/index.ts';
import { withoutFrames } from '../../bots/diagnosis.ts';
import type { DrillId } from '../../config/drill-ids.ts';
import { shortened } from '../../core/wording.ts';
import type { Advice } from '../../platforms/definition.ts';
import { renderScenario } from '../scenarios/render.ts';
import type { Scenario } from '../scenarios/scenario.ts';
import { DRILLS } from './drills/index.ts';
import type { Outcome } from './outcome.ts';
import type { Conversation, Finding } from './report.ts';
import { addExpectation, type Session } from './session.ts';

const OUTPUT_LINES = 8;
const LINE_LENGTH = 160;
const ERROR_LINE = /^[\w.]*(Error|Exception)\b|^panic:|^\[Threadlab\] Turn/;
const MESSAGES_SHOWN = 100;
const MOMENTS_SHOWN = 30;

/** How a scenario names the bot: by its name in the config, or by its settings if there is none. */
export type BotReference = Scenario['bot'];

/** An uncaught error ends in a dump of its fields, so the last lines say little, unless nothing else stands out. */
function excerptOf(output: string[], hasExited: boolean): string[] {
  const lines = withoutFrames(output).map((line) => shortened(line, LINE_LENGTH));
  const start = lines.findIndex((line) => ERROR_LINE.test(line));
  if (start >= 0) return lines.slice(start, start + OUTPUT_LINES);
  return hasExited ? lines.slice(-OUTPUT_LINES) : [];
}

export const adviceFor = ({ platform }: Session, id: DrillId): Advice => ({
  ...DRILLS[id].advice,
  ...platform.advice[id],
});

export async function findingOf(
  session: Session,
  id: DrillId,
  { reason, expectation, advice = adviceFor(session, id) }: Outcome,
  bot: BotReference,
): Promise<Finding> {
  const { log, pace, platform, testers, driver } = session;
  if (expectation) addExpectation(log, expectation);
  const users = new Set(log.steps.flatMap((step) => ('as' in step && step.as) || []));
  const ignore = driver.exchanges.unprompted.patterns;
  // A fault that had nothing to hit here is no part of the proof.
  const fitted = (step: Step) =>
    step.do === 'fault' && !driver.faults.hasHit(step) ? { ...step, optional: true } : step;
  const scenario: Scenario = {
    title: `${id} on ${platform.id}`,
    bot,
    platforms: [platform.id],
    users: testers.isListed
      ? undefined
      : Array.from(users, (key) => ({ key, name: driver.participants.user(key).name })),
    timeout: `${Math.ceil(pace.deadlineMs / 1000)}s`,
    quiet: `${Math.ceil(pace.lullMs / 500) * 500}ms`,
    ignore: ignore.length > 0 ? ignore : undefined,
    steps: log.steps.map(fitted),
  };
  const conversations: Conversation[] = [];
  for (const threadId of log.chats.keys()) {
    const { thread, messages, markers } = await driver.client('readMessages', {
      id: threadId,
      limit: MESSAGES_SHOWN,
    });
    conversations.push({ thread, messages, markers });
  }
  return {
    ...advice,
    timeline: log.timeline(MOMENTS_SHOWN),
    conversations,
    output: excerptOf(log.output, expectation?.do === 'expect running'),
    scenario: renderScenario(scenario, `Found by threadlab check: ${reason}`),
  };
}
