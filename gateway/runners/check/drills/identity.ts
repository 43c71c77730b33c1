import type { Drill } from '../drill.ts';
import type { Chat } from '../exchange.ts';
import { skip } from '../outcome.ts';
import { recallAcross } from './memory.ts';

export const identity: Drill = {
  async run(stage) {
    const { platform, client } = stage;
    if (platform === 'telegram') skip('A Telegram user has one id for good.');
    const address = platform === 'whatsapp' ? 'its LID' : 'its business-scoped id';
    let switched: Chat | undefined;
    try {
      await recallAcross(stage, `the sender’s address changed to ${address}`, async (chat) => {
        switched = chat;
        stage.record(
          chat,
          { do: 'addressing', as: chat.person.key, by: 'lid' },
          `switches ${chat.person.name} to ${address}`,
        );
        await client('setAddressing', { id: chat.threadId, addressing: 'lid' });
      });
    } finally {
      if (switched) await client('setAddressing', { id: switched.threadId, addressing: 'pn' });
    }
    return 'It knew the user under both addresses.';
  },
  advice: ({ platform }) =>
    platform === 'whatsapp'
      ? {
          cause: 'State is keyed by key.remoteJid, which is a phone number one day and a LID the next.',
          cure: 'Treat key.remoteJid and key.remoteJidAlt as one user, and store the link.',
        }
      : {
          cause: 'State is keyed by the phone number in "from", which Meta may leave out.',
          cure: 'Key it by the business-scoped id in "from_user_id", and send to that id.',
        },
};
