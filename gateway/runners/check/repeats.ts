import type { Step } from '../../actions/index.ts';
import { requireAnswer } from './answers.ts';
import type { Exchange } from '../../driver/exchange.ts';
import type { Times } from '../../driver/pace.ts';
import type { Session } from './session.ts';

const SECOND_LOOK_PROBES = 6;

/** Before a bot is blamed for too many messages, makes sure that it does not send as many unprovoked. */
async function takeSecondLook(session: Session): Promise<void> {
  const { pace } = session;
  for (let count = 0; count < SECOND_LOOK_PROBES; count++) {
    const chat = await session.spareChat(0);
    if (!chat) break;
    const probe = await session.probe(chat);
    await requireAnswer(session, probe);
    pace.learn(probe);
  }
  const { patienceMs } = pace;
  await session.finished(patienceMs);
  // A late message may be the first of a schedule, which only its repeat shows.
  if (pace.patienceMs > patienceMs) await session.finished(pace.patienceMs);
}

/** `cure` undoes whatever would double the answers of the second look too. */
export async function timesAnswered(session: Session, probe: Exchange, cure?: Step): Promise<Times> {
  const { pace } = session;
  await session.finished(pace.lullMs);
  if (probe.replies.length <= pace.parts(probe.isReturning).most) return pace.timesAnswered(probe);
  const endLog = session.bookmark();
  if (cure) await session.perform(cure);
  await takeSecondLook(session);
  const times = pace.timesAnswered(probe);
  if (times === 'twice') endLog();
  return times;
}

/** For a probe that had `earlier` replies, and seemed finished, when something was done to the bot. */
export async function timesAnsweredSince(session: Session, probe: Exchange, earlier: number): Promise<Times> {
  await session.finished(session.pace.lullMs);
  const [last, next] = [probe.replies[earlier - 1], probe.replies[earlier]];
  if (!last || !next) return 'once';
  const endLog = session.bookmark();
  await takeSecondLook(session);
  const times = session.pace.timesAnswered(probe);
  // Counts cannot tell, but no answer has a pause that long in it.
  if (times === 'once' || (times === 'unclear' && next.at - last.at <= 300 + 3 * session.pace.gapMs))
    return times;
  endLog();
  return 'twice';
}

export const answeredOnce = ({ pace }: Session, { chat, isReturning }: Exchange): Step => ({
  do: 'expect',
  as: chat.user,
  atMost: pace.parts(isReturning).most,
});

export const UNCLEAR = 'The bot’s answers vary too much in length to tell one from two.';
