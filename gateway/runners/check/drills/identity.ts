import type { Drill } from '../drill.ts';
import type { Chat } from '../../../driver/chat-log.ts';
import { skip } from '../outcome.ts';
import { recallAcross } from './memory.ts';

export const identity: Drill = {
  async run(session) {
    const { title, capabilities } = session.platform;
    const address = capabilities.secondAddress ?? skip(`A ${title} user has one id for good.`);
    let switched: Chat | undefined;
    try {
      await recallAcross(session, `the sender’s address changed to its ${address}`, (chat) => {
        switched = chat;
        return session.perform({ do: 'addressing', as: chat.user, by: 'lid' });
      });
    } finally {
      // A listed user is needed again.
      if (switched && session.testers.isListed)
        await session.perform({ do: 'addressing', as: switched.user, by: 'pn' });
    }
    return 'It knew the user under both addresses.';
  },
  reach: 'user',
  advice: {
    cause: 'State is keyed by an address that the platform can change.',
    cure: 'Treat both of a user’s addresses as one, and store the link.',
  },
};
