import { randomInt } from 'node:crypto';
import { isFromBot } from '../../../driver/chat-log.ts';
import { hasEffect } from '../../../driver/symptoms.ts';
import { Judged } from '../../check/outcome.ts';
import { describeMove, isCommand, say, type Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import { Walker } from '../walker.ts';
import { byUsername, underOtherAddress } from './group-addresses.ts';
import { upgrade } from './group-upgrade.ts';
import { act, openGroup } from './in-group.ts';
import { asFarAsItGoes, type Try } from './try.ts';

const MAX_COMMANDS = 12;

const step = (label: string, given: Move['step']): Move => ({ origin: 'habit', label, step: given });

/** A member's first message in a group can come with more than its text, such as the key for their later ones. */
async function requireFirstHeard(stage: Stage, owner: Walker, command: Move): Promise<void> {
  const cut = stage.driver.log.bookmark();
  const { exchange } = await owner.do(command);
  cut();
  if (!hasEffect(exchange) || exchange.replies.length > 1 || stage.tempo.thinkMs > 0) return;
  throw new Judged({
    verdict: 'warn',
    reason: `In a group the bot ignored ${describeMove(command)} as a member’s first message, and answered it as their second.`,
    expectation: owner.own({ do: 'expect no', symptom: 'dead-end' }),
    fingerprint: 'ignores a first message',
    advice: {
      cause:
        'The bot takes a message’s first field for its content, and a first message in a group has another before it.',
      cure: 'Unwrap each message before reading it, and look for its text in every field that can hold it.',
      topic: 'unwrapping',
    },
  });
}

/** A command, and what another member does with its answer. */
const use = (first: Move[], command: Move, isForum: boolean, isAnsweredAlone = false) => ({
  family: `group ${isForum}`,
  async run(stage: Stage) {
    const { owner, member } = await openGroup(stage, first, { isForum });
    const place = isForum ? 'in a forum’s General topic' : 'in a group';
    await act(stage, owner, command, `${describeMove(command)} ${place}`);
    const answers = [...owner.chat.log.messages.values()].filter(isFromBot).length;
    const isIgnored = owner.turns.some(({ exchange }) => !hasEffect(exchange));
    if (isIgnored && isAnsweredAlone && !isForum) return requireFirstHeard(stage, owner, command);
    if (answers === 0) return;
    const replyTo = { from: 'bot', nth: answers } as const;
    await act(
      stage,
      member,
      step('a reply', { do: 'say', text: 'Thank you', replyTo }),
      `a reply to its message ${place}`,
    );
    const button = owner.turns.at(-1)?.view?.controls.find((move) => move.step.do === 'press');
    if (button) await act(stage, member, button, `${describeMove(button)} by another member`);
    if (!isForum && isCommand(command)) await byUsername(stage, command, member);
  },
});

/** A bot is no administrator until someone makes it one. It may rightly refuse to work so, but not exit. */
const withoutRights = (first: Move[], commands: Move[]) => ({
  async run(stage: Stage) {
    const { owner, member } = await openGroup(stage, first, { botIsAdmin: false });
    const user = member.user.key;
    const moves = [
      ...commands,
      step('the removal of a member', { do: 'member', status: 'left', user }),
      step('a new member', { do: 'member', status: 'member', user }),
    ];
    for (const move of moves) {
      stage.charge = {
        drill: 'group',
        after: `${describeMove(move)} in a group where it is no administrator`,
      };
      await asFarAsItGoes(owner.do(move));
    }
  },
});

const inChannel = {
  async run(stage: Stage) {
    const owner = await Walker.open(stage);
    const title = `News ${randomInt(1e6)}`;
    stage.charge = { drill: 'group', after: 'it was added to a channel' };
    await owner.perform({ do: 'new group', title, users: [owner.user.key], kind: 'channel' });
    await stage.rest();
    await act(stage, await owner.in(title), say('habit', 'Good morning, all'), 'a post in its channel');
  },
};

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

export const group: Try = {
  id: 'group',
  plan({ walk: { graph, opening }, platform: { title, capabilities }, people }) {
    if (!capabilities.groups) return `${title} has no groups for bots.`;
    if (people < 2) return 'It needs 2 users, and the bot answers only 1.';
    const answered = new Set(graph.sound.map(({ move }) => move));
    const { secondAddress } = capabilities;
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
      ...commands.map((command) => use(first, command, false, answered.has(command))),
      withoutRights(first, commands),
      ...(capabilities.channels === 'administrator' ? [inChannel] : []),
      ...(secondAddress ? commands.map((command) => underOtherAddress(first, command, secondAddress)) : []),
    ];
  },
  passed: () => 'It coped with being added to a group, used there and removed.',
  advice: {
    cause: 'The bot assumes that every update comes from a private chat, with a sender and a text.',
    cure: 'Check the chat’s type and the update’s kind first, and catch errors around each update.',
    topic: 'uncaught',
  },
};
