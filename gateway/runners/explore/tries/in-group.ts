import { randomInt } from 'node:crypto';
import type { StepFields } from '../../../actions/index.ts';
import { judge } from '../judge.ts';
import type { Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import { Walker } from '../walker.ts';
import { asFarAsItGoes } from './try.ts';

/** Two users, who have each opened the bot as `first` does, and are now in a group with it. */
export async function openGroup(stage: Stage, first: Move[], kind: Partial<StepFields['new group']>) {
  const [owner, member] = [await Walker.open(stage, 0), await Walker.open(stage, 1)];
  await Promise.all([owner.follow(first), member.follow(first)]);
  const title = `Club ${randomInt(1e6)}`;
  stage.charge = { drill: 'group', after: 'it was added to a group' };
  await owner.perform({
    do: 'new group',
    title,
    users: [owner.user.key, member.user.key],
    botIsAdmin: true,
    ...kind,
  });
  await stage.rest();
  return { alone: owner, owner: await owner.in(title), member: await member.in(title) };
}

export async function act(stage: Stage, walker: Walker, move: Move, after: string): Promise<void> {
  stage.charge = { drill: 'group', after };
  await asFarAsItGoes(walker.do(move).then((turn) => judge(stage, turn, { onError: 'warn' })));
}
