import { withoutFrames } from '../../bots/diagnosis.ts';
import type { DrillId } from '../../config/drill-ids.ts';
import { shortened } from '../../core/wording.ts';
import { renderScenario } from '../scenarios/render.ts';
import type { Scenario } from '../scenarios/steps.ts';
import { DRILLS } from './drills/index.ts';
import type { Outcome } from './outcome.ts';
import type { Conversation, Finding } from './report.ts';
import type { Stage } from './stage.ts';
import { timelineOf } from './timeline.ts';

const OUTPUT_LINES = 8;
const LINE_LENGTH = 160;
const ERROR_LINE = /^[\w.]*(Error|Exception)\b|^panic:|^\[Threadlab\] Turn/;
const MESSAGES_SHOWN = 100;

/** How a scenario names the bot: by its name in the config, or by its settings if there is none. */
export type BotReference = Scenario['bot'];

/** An uncaught error ends in a dump of its fields, so the last lines say little, unless nothing else stands out. */
function excerptOf(output: string[], hasExited: boolean): string[] {
  const lines = withoutFrames(output).map((line) => shortened(line, LINE_LENGTH));
  const start = lines.findIndex((line) => ERROR_LINE.test(line));
  if (start >= 0) return lines.slice(start, start + OUTPUT_LINES);
  return hasExited ? lines.slice(-OUTPUT_LINES) : [];
}

export async function findingOf(
  stage: Stage,
  id: DrillId,
  { reason, expectation, advice = DRILLS[id].advice(stage) }: Outcome,
  bot: BotReference,
): Promise<Finding> {
  const { scene, habits, platform, cast, client } = stage;
  if (expectation) scene.add(expectation);
  const people = new Set(scene.chats.map(({ person }) => person));
  const scenario: Scenario = {
    title: `${id} on ${platform}`,
    bot,
    platforms: [platform],
    users: cast.isListed ? undefined : Array.from(people, ({ key, name }) => ({ key, name })),
    timeout: `${Math.ceil(habits.deadlineMs / 1000)}s`,
    quiet: `${Math.ceil(habits.lullMs / 500) * 500}ms`,
    steps: scene.steps,
  };
  const conversations: Conversation[] = [];
  for (const { threadId } of scene.chats) {
    const { thread, messages, markers } = await client('readMessages', {
      id: threadId,
      limit: MESSAGES_SHOWN,
    });
    conversations.push({ thread, messages, markers });
  }
  return {
    ...advice,
    timeline: timelineOf(scene, stage.watch.chats),
    conversations,
    output: excerptOf(scene.output, expectation?.do === 'expect running'),
    scenario: renderScenario(scenario, `Found by threadlab check: ${reason}`),
  };
}
