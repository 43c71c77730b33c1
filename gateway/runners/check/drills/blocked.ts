import { plainProbe } from '../answers.ts';
import { HOLD_DELIVERIES, type Drill } from '../drill.ts';

export const blocked: Drill = {
  async run(session) {
    const { pace } = session;
    session.requirePeople(2);
    const chat = await session.chat();
    await session.fault(HOLD_DELIVERIES);
    const probe = await session.probe(chat);
    session.excused.add(probe);
    session.lastAction = `${chat.userName} blocked it before its reply`;
    await session.perform({ do: 'block', as: chat.user });
    try {
      await session.clearFaults();
      await session.until(() => probe.sends.length + probe.refusals.length > 0, pace.patienceMs);
      await session.finished(pace.lullMs);
      await plainProbe(session, 1);
    } finally {
      // A listed user is needed again.
      if (session.testers.isListed) await session.perform({ do: 'unblock', as: chat.user });
    }
    return 'It went on answering others after a user blocked it.';
  },
  advice: {
    cause: 'The error from sending to someone who has blocked the bot is not caught, or is retried for ever.',
    cure: 'Catch errors around each message, and treat a refusal for a block as final for that chat.',
    topic: 'uncaught',
  },
};
