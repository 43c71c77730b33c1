import { catchUp, plainProbe, requireAnswer } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import { fail, skip, warn } from '../outcome.ts';
import { answeredOnce, timesAnswered, timesAnsweredSince, UNCLEAR } from '../repeats.ts';
import type { Session } from '../session.ts';

/** For a bot that responds to the webhook at once, and notes the id only when its answer is out. */
async function redeliverMidTurn(session: Session): Promise<void> {
  await session.newLog();
  const chat = await session.chat();
  await session.fault({ kind: 'deliver-twice', count: 1 }, chat);
  const probe = await session.probe(chat);
  await requireAnswer(session, probe);
  if ((await timesAnswered(session, probe)) !== 'twice') return;
  fail(
    `${probe.name} sent ${quote(probe.text)} once, it came again while the bot was at work on it, and both were answered.`,
    answeredOnce(session, probe),
    {
      mayBeChance: true,
      advice: {
        cause: 'The bot notes a message’s id only after its answer.',
        cure: 'Store the id before responding to the webhook, and drop a message that has a known one.',
      },
    },
  );
}

export const redelivery: Drill = {
  async run(session) {
    const transport = await session.transport();
    if (transport === 'polling') skip('Long polling never repeats an update that was confirmed.');
    const probe = await plainProbe(session);
    await session.finished(session.pace.lullMs);
    const [as, earlier] = [probe.chat.user, probe.replies.length];
    session.lastAction = 'a message was delivered twice';
    await session.perform({ do: 'redeliver', as });
    await catchUp(session);

    const times = await timesAnsweredSince(session, probe, earlier);
    if (times === 'unclear') skip(UNCLEAR);
    if (times === 'twice') {
      const reason = `${probe.name} sent ${quote(probe.text)} once, it was delivered twice, and both were answered.`;
      const silence = { do: 'expect silence', as } as const;
      // A socket's server repeats the same bytes, which the library rejects. Only a phone's resend gets this far.
      if (transport === 'socket') warn(reason, silence);
      fail(reason, silence, { mayBeChance: true });
    }
    if (transport === 'webhook') await redeliverMidTurn(session);
    return 'A message that came twice was answered once.';
  },
  advice: {
    cause:
      'A webhook is posted again whenever its response is late or lost, and the bot keeps no record of ids.',
    cure: 'Keep each handled message id in durable storage, and drop a message that has a known one.',
  },
};
