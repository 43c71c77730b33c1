import { randomInt } from 'node:crypto';
import { allowAnswer, settle } from '../answers.ts';
import type { Drill } from '../drill.ts';
import type { Exchange } from '../exchange.ts';
import { condemn } from '../outcome.ts';
import { timesAnswered } from '../repeats.ts';
import type { Stage } from '../stage.ts';
import { sayTogether, SHARED_STATE } from './burst.ts';
import { anyCase } from './memory.ts';

/** Letters alone, which no escaping changes. */
const newMarker = () =>
  `marker${Array.from({ length: 10 }, () => String.fromCharCode(randomInt(97, 123))).join('')}`;

/** Where it can, it puts the marker in the place of the fact that the bot is known to keep. */
function confide({ bot: { memory } }: Stage, marker: string): string {
  if (!memory) return marker;
  const text = memory.tell.replace(anyCase(memory.expect), marker);
  return text.includes(marker) ? text : `${text} ${marker}`;
}

function requireUnleaked(stage: Stage, marker: string, { chat }: Exchange): void {
  const leak = [...stage.exchanges.keys()].find(
    (other) => other.chat.person !== chat.person && other.mentions(marker),
  );
  if (!leak) return;
  const expectation = { do: 'expect', as: leak.chat.person.key, not: marker } as const;
  condemn(`What ${chat.person.name} wrote in private was shown to ${leak.name}.`, expectation);
}

async function requireOwnAnswers(stage: Stage): Promise<void> {
  const { watch, habits, probeText } = stage;
  const probes = await sayTogether(stage, [probeText, probeText]);
  const total = () => probes.reduce((sum, { replies }) => sum + replies.length, 0);
  const { least } = habits.parts(probes.some(({ isReturning }) => isReturning));
  await watch.until(() => total() >= 2 * least, habits.patienceMs);
  await settle(stage);
  const [poor, rich] = probes.toSorted((a, b) => a.replies.length - b.replies.length) as [Exchange, Exchange];
  // A message that was merely lost is the business of the burst drill.
  if (
    poor.replies.length >= least ||
    (await timesAnswered(stage, rich)) !== 'twice' ||
    poor.replies.length >= least
  )
    return;
  condemn(`${poor.name} and ${rich.name} wrote at the same moment, and ${rich.name} got both answers.`, {
    do: 'expect',
    as: poor.chat.person.key,
    atLeast: least,
  });
}

export const isolation: Drill = {
  async run(stage) {
    const { probeText } = stage;
    stage.lastDeed = 'two users wrote at once';
    await requireOwnAnswers(stage);

    await stage.newScene();
    const marker = newMarker();
    const [secret, other] = (await sayTogether(stage, [`${probeText} ${marker}`, probeText])) as [
      Exchange,
      Exchange,
    ];
    await allowAnswer(stage, other);
    requireUnleaked(stage, marker, secret);
    // One after the other too, for a history or a "last message" that all chats share.
    const turns = [
      [secret, confide(stage, marker)],
      [other, stage.bot.memory?.ask ?? 'What did I just say?'],
      [other, probeText],
    ] as const;
    for (const [{ chat }, text] of turns) {
      await allowAnswer(stage, await stage.say(chat, text));
      requireUnleaked(stage, marker, secret);
    }
    return 'Nothing from one chat reached the other.';
  },
  advice: () => SHARED_STATE,
};
