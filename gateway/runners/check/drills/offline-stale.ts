import { countOf } from '../../../core/wording.ts';
import { catchUp } from '../answers.ts';
import type { Drill } from '../drill.ts';
import { skip, warn } from '../outcome.ts';
import type { Session } from '../session.ts';

const BACKLOG = 5;

/** Gives the last of the probes, which gathers all the replies. */
async function backlogOf(session: Session, age?: string) {
  await session.perform({ do: 'stop', signal: 'SIGKILL' });
  const chat = await session.chat();
  for (let count = 1; count < BACKLOG; count++) session.excused.add(await session.probe(chat));
  const last = await session.probe(chat);
  session.excused.add(last);
  if (age) await session.perform({ do: 'advance', by: age });
  session.lastAction = age ? 'an outage of 8 hours' : 'a short outage';
  await session.perform({ do: 'start' });
  await catchUp(session);
  await session.finished(session.pace.lullMs);
  return last;
}

export const offlineStale: Drill = {
  async run(session) {
    const { pace } = session;
    if (!pace.answersAgain) skip('The bot answers a user’s probe only once, so a backlog shows nothing.');
    const last = await backlogOf(session, '8h');
    const { chat } = last;

    // One answer and a word of apology are fine.
    const atMost = Math.max(pace.parts(false).most + 1, (BACKLOG - 1) * pace.parts(true).least - 1);
    const replies = countOf(last.replies.length, 'message');
    if (last.replies.length <= atMost) {
      const fresh = await backlogOf(session);
      if (fresh.replies.length <= Math.min(atMost, last.replies.length))
        skip(
          `A backlog of ${BACKLOG} drew ${replies} when 8 hours old, and no more when fresh, so its age was not the cause.`,
        );
      return `A backlog of ${BACKLOG} messages, 8 hours old, drew ${replies}.`;
    }
    return warn(
      `${last.name} wrote ${BACKLOG} times during an outage, and 8 hours later got an answer to each: ${replies}.`,
      { do: 'expect', as: chat.user, atMost },
    );
  },
  advice: {
    cause: 'The bot treats an old backlog like live messages.',
    cure: 'Compare each message’s timestamp with a freshness window. Record the older ones, and answer them once or not at all. Dropping the whole backlog fails offline-fresh.',
  },
};
