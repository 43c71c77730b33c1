import { countOf } from '../../../core/wording.ts';
import { catchUp, settle } from '../answers.ts';
import type { Drill } from '../drill.ts';
import { skip, warn } from '../outcome.ts';

const BACKLOG = 5;

export const offlineStale: Drill = {
  async run(stage) {
    const { habits } = stage;
    if (!habits.answersAgain) skip('The bot answers a user’s probe only once, so a backlog shows nothing.');
    await stage.stop('SIGKILL');
    const chat = await stage.chat();
    for (let count = 1; count < BACKLOG; count++) (await stage.probe(chat)).isExcused = true;
    // It is the chat's last message, so it is the one that gathers all the replies.
    const last = await stage.probe(chat);
    last.isExcused = true;
    await stage.advance('8h');
    stage.lastDeed = 'an outage of 8 hours';
    await stage.start();
    await catchUp(stage);
    await settle(stage, habits.lullMs);

    // One answer and a word of apology are fine.
    const atMost = Math.max(habits.parts(false).most + 1, (BACKLOG - 1) * habits.parts(true).least - 1);
    const replies = countOf(last.replies.length, 'message');
    if (last.replies.length <= atMost)
      return `A backlog of ${BACKLOG} messages, 8 hours old, drew ${replies}.`;
    return warn(
      `${last.name} wrote ${BACKLOG} times during an outage, and 8 hours later got an answer to each: ${replies}.`,
      { do: 'expect', as: chat.person.key, atMost },
    );
  },
  advice: () => ({
    cause: 'The bot treats an old backlog like live messages.',
    cure: 'Compare each message’s timestamp with a freshness window. Record the older ones, and answer them once or not at all. Dropping the whole backlog fails offline-fresh.',
  }),
};
