import { allowAnswer } from '../answers.ts';
import type { Drill } from '../drill.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import { compilePattern } from '../../../driver/patterns.ts';
import { fail } from '../outcome.ts';
import { timesAnswered } from '../repeats.ts';
import type { Session } from '../session.ts';
import { newMarker } from '../testers.ts';
import { sayTogether, SHARED_STATE } from './burst.ts';
import { anyCase } from './memory.ts';

/** Where it can, it puts the marker in the place of the fact that the bot is known to keep. */
function confide({ bot: { memory } }: Session, marker: string): string {
  if (!memory) return marker;
  const text = memory.tell.replace(compilePattern(anyCase(memory.expect)), marker);
  return text.includes(marker) ? text : `${text} ${marker}`;
}

function requireUnleaked(session: Session, marker: string, { chat }: Exchange): void {
  const leak = session.exchanges.find((other) => other.chat.user !== chat.user && other.mentions(marker));
  if (!leak) return;
  const expectation = { do: 'expect', as: leak.chat.user, not: marker, optional: true } as const;
  fail(`What ${chat.userName} wrote in private was shown to ${leak.name}.`, expectation);
}

async function requireOwnAnswers(session: Session): Promise<void> {
  const { pace, probeText } = session;
  const probes = await sayTogether(session, [probeText, probeText]);
  const total = () => probes.reduce((sum, { replies }) => sum + replies.length, 0);
  const { least } = pace.parts(probes.some(({ isReturning }) => isReturning));
  await session.until(() => total() >= 2 * least, pace.patienceMs);
  await session.finished();
  const [poor, rich] = probes.toSorted((a, b) => a.replies.length - b.replies.length) as [Exchange, Exchange];
  // A message that was merely lost is the business of the burst drill.
  if (
    poor.replies.length >= least ||
    (await timesAnswered(session, rich)) !== 'twice' ||
    poor.replies.length >= least
  )
    return;
  fail(`${poor.name} and ${rich.name} wrote at the same moment, and ${rich.name} got both answers.`, {
    do: 'expect',
    as: poor.chat.user,
    atLeast: least,
  });
}

export const isolation: Drill = {
  async run(session) {
    const { probeText } = session;
    session.lastAction = 'two users wrote at once';
    await requireOwnAnswers(session);

    await session.newLog();
    const marker = newMarker();
    const [secret, other] = (await sayTogether(session, [`${probeText} ${marker}`, probeText])) as [
      Exchange,
      Exchange,
    ];
    await allowAnswer(session, other);
    requireUnleaked(session, marker, secret);
    // One after the other too, for a history or a "last message" that all chats share.
    const turns = [
      [secret, confide(session, marker)],
      [other, session.bot.memory?.ask ?? 'What did I just say?'],
      [other, probeText],
    ] as const;
    for (const [{ chat }, text] of turns) {
      await allowAnswer(session, await session.say(chat, text));
      requireUnleaked(session, marker, secret);
    }
    return 'Nothing from one chat reached the other.';
  },
  advice: SHARED_STATE,
  reach: 'everyone',
};
