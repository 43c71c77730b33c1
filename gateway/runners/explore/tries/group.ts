import { randomInt } from 'node:crypto';
import type { StepFields } from '../../../actions/index.ts';
import { isFromBot } from '../../../driver/chat-log.ts';
import { isAvoided } from '../../check/avoided.ts';
import { judge } from '../judge.ts';
import { describeMove, isCommand, type Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import { halves, type Trial } from '../trial.ts';
import { Walker } from '../walker.ts';
import { asFarAsItGoes, type Try } from './try.ts';

const MAX_COMMANDS = 12;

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

async function act(stage: Stage, walker: Walker, move: Move, after: string): Promise<void> {
  stage.charge = { drill: 'group', after };
  await asFarAsItGoes(walker.do(move).then((turn) => judge(stage, turn, { onError: 'warn' })));
}

const step = (label: string, given: Move['step']): Move => ({ origin: 'habit', label, step: given });

/** A command, and what another member does with its answer. */
const use = (first: Move[], command: Move, isForum: boolean) => ({
  family: `group ${isForum}`,
  async run(stage: Stage) {
    const { owner, member } = await openGroup(stage, first, { isForum });
    const place = isForum ? 'in a forum’s General topic' : 'in a group';
    await act(stage, owner, command, `${describeMove(command)} ${place}`);
    const answers = [...owner.chat.log.messages.values()].filter(isFromBot).length;
    if (answers === 0) return;
    const replyTo = { from: 'bot', nth: answers } as const;
    await act(
      stage,
      member,
      step('a reply', { do: 'say', text: 'Thank you', replyTo }),
      `a reply to its message ${place}`,
    );
    const button = owner.turns.at(-1)?.view?.controls.find((move) => move.step.do === 'press');
    if (button && !isAvoided(stage.driver.options.bot, button.label, JSON.stringify(button.step)))
      await act(stage, member, button, `${describeMove(button)} by another member`);
  },
});

const comingsAndGoings = (first: Move[]) => ({
  async run(stage: Stage) {
    const { owner, member } = await openGroup(stage, first, {});
    const user = member.user.key;
    await act(
      stage,
      member,
      step('a text', { do: 'say', text: 'Good morning, all' }),
      'a plain text in a group',
    );
    await act(
      stage,
      member,
      step('leaving', { do: 'member', status: 'left', user }),
      'a member left its group',
    );
    await act(
      stage,
      owner,
      step('joining', { do: 'member', status: 'member', user }),
      'a member joined its group',
    );
    // What it says to a group that has removed it is rightly refused.
    stage.charge = { drill: 'group', after: 'it was removed from a group' };
    await owner.do(step('removal', { do: 'member', status: 'kicked' }));
  },
});

/** Commands in the group may have it store the group's id, and commands in private may have it write there. */
function upgrade(first: Move[], before: Move[], after: Move[]): Trial {
  return {
    drill: 'group',
    rank: 0,
    isExclusive: true,
    spoils: true,
    parts: () => [
      ...halves(after).map((part) => upgrade(first, before, part)),
      ...halves(before).map((part) => upgrade(first, part, after)),
    ],
    async run(stage) {
      const { owner, alone } = await openGroup(stage, first, { kind: 'group' });
      for (const move of before) await act(stage, owner, move, `${describeMove(move)} in a group`);
      stage.charge = { drill: 'group', after: 'its group became a supergroup' };
      await owner.do(step('an upgrade', { do: 'upgrade' }));
      const upgraded = await owner.in(owner.chat.name);
      for (const walker of [alone, upgraded])
        for (const move of after) {
          stage.charge = {
            drill: 'group',
            after: `its group became a supergroup, and then ${describeMove(move)}`,
          };
          const turn = await walker.do(move);
          // The refusal is of a call to the old group, whichever chat the user is in.
          for (const call of turn.wave.strayCalls)
            if (call.threadIds.includes(owner.chat.id)) turn.exchange.calls.set(call.id, call);
          await judge(stage, turn, { onError: 'warn' });
        }
    },
  };
}

export const group: Try = {
  id: 'group',
  plan({ walk: { graph, opening }, platform: { title, capabilities }, people }) {
    if (!capabilities.groups) return `${title} has no groups for bots.`;
    if (people < 2) return 'It needs 2 users, and the bot answers only 1.';
    const first = opening?.path ?? [];
    const isFirst = graph.edges.filter(
      ({ parent, turn, hasFailed }) => (!parent || parent === opening) && turn && !hasFailed,
    );
    const named = isFirst.filter(
      ({ move, isSound }) => isCommand(move) && (isSound || move.origin !== 'habit'),
    );
    const moves = (named.length > 0 ? named : graph.sound.slice(0, 1)).map(({ move }) => move);
    const commands = [...new Map(moves.map((move) => [move.label, move])).values()].slice(0, MAX_COMMANDS);
    if (commands.length === 0) return 'The bot answers no message.';
    return [
      comingsAndGoings(first),
      ...(capabilities.groupUpgrades
        ? [use(first, commands[0]!, true), upgrade(first, commands, commands)]
        : []),
      ...commands.map((command) => use(first, command, false)),
    ];
  },
  passed: () => 'It coped with being added to a group, used there and removed.',
  advice: {
    cause: 'The bot assumes that every update comes from a private chat, with a sender and a text.',
    cure: 'Check the chat’s type and the update’s kind first, and catch errors around each update.',
    topic: 'uncaught',
  },
};
