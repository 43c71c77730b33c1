import { hasEffect } from '../../../driver/symptoms.ts';
import { quote } from '../../check/drill.ts';
import { Judged } from '../../check/outcome.ts';
import { expectationOf } from '../graph.ts';
import { describeMove, say, textOf, type Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import { Lost, type Walker } from '../walker.ts';
import { act, openGroup } from './in-group.ts';

// In a group, a bot and its users go by other names than in private.

const CONTROLS = 4;

/** A command that is picked from a group's menu, or tapped in a message, comes with the bot's username. */
export async function byUsername(stage: Stage, command: Move, member: Walker): Promise<void> {
  const { bots } = await stage.driver.client('listBots', {});
  const [username, text] = [bots[0]?.usernames[stage.platform.id], textOf(command)!];
  if (!username || !text.startsWith('/')) return;
  const named = say('habit', text.replace(/^\S+/, `$&@${username}`));
  await act(stage, member, named, `${describeMove(named)} in a group`);
  if (member.turns.at(-1)?.move !== named || hasEffect(member.last.exchange)) return;
  const cut = stage.driver.log.bookmark();
  // The command may be answered once, or for administrators alone.
  if (!hasEffect((await member.do(command)).exchange)) return;
  if (hasEffect((await member.do(named, { isOwed: true })).exchange)) return;
  cut();
  throw new Judged({
    verdict: 'warn',
    reason: `In a group the bot answers ${describeMove(command)}, and ignored ${describeMove(named)}, which is what its menu sends there.`,
    expectation: member.own({ do: 'expect no', symptom: 'dead-end' }),
    fingerprint: 'ignores its username',
    advice: {
      cause: 'The bot compares a command’s text whole, and in a group that ends with its username.',
      cure: 'Take "@" and the username from getMe off the command before you compare it.',
    },
  });
}

/** The same command in new groups, of which some give their members the other kind of address. */
export const underOtherAddress = (first: Move[], command: Move, address: string) => ({
  family: 'group address',
  async run(stage: Stage) {
    const answerBy = async (by: 'pn' | 'lid') => {
      const { owner } = await openGroup(stage, first, {});
      stage.charge = { drill: 'group', after: `${describeMove(command)} in a group` };
      await owner.perform(owner.own({ do: 'addressing', by }));
      const turn = await owner.do(command);
      return { turn, walker: owner, key: turn.view?.keys[1].replace(/\S*\/\S*/g, '') };
    };
    const cut = stage.driver.log.bookmark();
    const usual = await answerBy('pn');
    if (!usual.turn.view || (await answerBy('lid')).key === usual.key) return;
    if (stage.mode === 'crowd') throw new Lost('It went another way.');
    for (let run = 0; run < CONTROLS; run++) if ((await answerBy('pn')).key !== usual.key) return;
    cut();
    const { turn, walker, key } = await answerBy('lid');
    if (key === usual.key) return;
    throw new Judged({
      verdict: 'warn',
      reason: `In a group that knows its members by ${address}, ${describeMove(command)} got ${turn.view ? quote(turn.view.text) : 'nothing'}. Otherwise it gets ${quote(usual.turn.view.text)}.`,
      expectation: walker.own(expectationOf(usual)),
      fingerprint: 'group address',
      advice: {
        cause: `The bot looks for a phone number among a group’s members, and finds each one’s ${address}.`,
        cure: `Compare members by both kinds of address, the bot’s own included.`,
      },
    });
  },
});
