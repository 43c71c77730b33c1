import type { Step } from '../scenarios/steps.ts';
import { requireAnswer, settle } from './answers.ts';
import { BYSTANDER } from './cast.ts';
import type { Exchange } from './exchange.ts';
import type { Times } from './habits.ts';
import type { Stage } from './stage.ts';

const SECOND_LOOK_PROBES = 6;

/** Before a bot is blamed for too many messages, makes sure that it does not send as many unprovoked. */
async function takeSecondLook(stage: Stage): Promise<void> {
  const { cast, habits, scene } = stage;
  scene.close();
  for (let count = 0; count < SECOND_LOOK_PROBES; count++) {
    const person = cast.take(0, BYSTANDER);
    if (!person) break;
    const probe = await stage.probe(await stage.offstageChat(person));
    await requireAnswer(stage, probe);
    habits.samples.push(probe);
  }
  await settle(stage, habits.patienceMs);
}

/** `cure` undoes whatever would double the answers of the second look too. */
export async function timesAnswered(
  stage: Stage,
  probe: Exchange,
  cure?: () => Promise<void>,
): Promise<Times> {
  const { habits } = stage;
  await settle(stage, habits.lullMs);
  if (probe.replies.length <= habits.parts(probe.isReturning).most) return habits.timesAnswered(probe);
  await cure?.();
  await takeSecondLook(stage);
  return habits.timesAnswered(probe);
}

/** For a probe that had `earlier` replies, and seemed finished, when something was done to the bot. */
export async function timesAnsweredSince(stage: Stage, probe: Exchange, earlier: number): Promise<Times> {
  await settle(stage, stage.habits.lullMs);
  const [last, next] = [probe.replies[earlier - 1], probe.replies[earlier]];
  if (!last || !next) return 'once';
  await takeSecondLook(stage);
  const times = stage.habits.timesAnswered(probe);
  // Counts cannot tell, but no answer has a pause that long in it.
  return times === 'unclear' && next.at - last.at > 300 + 3 * stage.habits.gapMs ? 'twice' : times;
}

export const answeredOnce = ({ habits }: Stage, { chat, isReturning }: Exchange): Step => ({
  do: 'expect',
  as: chat.person.key,
  atMost: habits.parts(isReturning).most,
});

export const UNCLEAR = 'The bot’s answers vary too much in length to tell one from two.';
