import { countOf } from '../../../core/wording.ts';
import { catchUp, requireAnswer } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import { fail, skip, type Outcome } from '../outcome.ts';
import type { Session } from '../session.ts';

const FLOOD = 25;
/** For a slow bot, which would take minutes to send that many. */
const TRICKLE = { messages: 10, ms: 30_000 };

/** Watches a chat until the bot is quiet, and says whether it never was. */
export async function floods(session: Session, probe: Exchange, quietMs: number): Promise<boolean> {
  const count = () => probe.replies.length;
  const isLong = () => Date.now() - probe.sentAt > TRICKLE.ms;
  const isFlood = () => count() >= FLOOD || (count() >= TRICKLE.messages && isLong());
  await session.finished(quietMs, isFlood, 4 * session.pace.timeoutMs);
  const soFar = count();
  const goesOn = () => count() >= 2 * FLOOD || (count() > soFar && isLong());
  return isFlood() && !(await session.finished(quietMs, goesOn, TRICKLE.ms));
}

export const floodOutcome = ({ name, text, replies, chat }: Exchange): Outcome => ({
  verdict: 'fail',
  reason: `${name} sent ${quote(text)} once, and the bot never stopped: it was killed after ${countOf(replies.length, 'message')}.`,
  expectation: { do: 'expect', as: chat.user, atMost: FLOOD },
});

export const selfEcho: Drill = {
  async run(session) {
    const { platform, pace } = session;
    const { echo } = platform.capabilities;
    if (!echo) skip(`${platform.title} never tells a bot of its own messages.`);
    if (session.statusTrouble === 'exits')
      skip('Status webhooks, Meta’s echo, make the bot exit: see odd-updates.');
    await session.newLog({ withStatuses: true });
    session.lastAction = 'its own message came back to it';
    const chat = await session.chat();
    const probe = await session.probe(chat);
    if (!(await session.until(() => probe.isAnswered, pace.patienceMs))) await requireAnswer(session, probe);
    if (echo === 'messages') {
      // Baileys has echoed the answer as "append". What is typed on the bot's own phone comes as "notify".
      const text = probe.replies[0]?.message.text ?? probe.text;
      await session.perform({ do: 'say', as: chat.user, text, fromBot: true });
    }
    if (await floods(session, probe, pace.lullMs)) {
      const { reason, expectation } = floodOutcome(probe);
      fail(reason, expectation);
    }
    await catchUp(session);
    await session.finished();
    if (session.driver.exchanges.unprompted.isOnSchedule)
      skip('The bot sends messages of its own accord, which cannot be told from slow answers to itself.');
    return 'It does not keep answering itself.';
  },
  reach: 'everyone',
  advice: {
    cause: 'The bot takes its own messages for a user’s, and answers them.',
    cure: 'Skip the messages that the bot itself has sent.',
  },
};
