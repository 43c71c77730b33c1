import { plainProbe, settle } from '../answers.ts';
import type { Drill } from '../drill.ts';

export const blocked: Drill = {
  async run(stage) {
    const { client, watch, habits } = stage;
    stage.requirePeople(2);
    const chat = await stage.chat();
    const { threadId: id, person } = chat;
    await stage.fault({ kind: 'hold', method: 'deliver' });
    const probe = await stage.probe(chat);
    probe.isExcused = true;
    stage.lastDeed = `${person.name} blocked it before its reply`;
    stage.record(chat, { do: 'block', as: person.key }, `${person.name} blocks the bot`);
    await client('setBlocked', { id, blocked: true });
    try {
      await stage.clearFaults();
      await watch.until(() => probe.sends.length + probe.refusals.length > 0, habits.patienceMs);
      await settle(stage, habits.lullMs);
      await plainProbe(stage, 1);
    } finally {
      // A listed user is needed again.
      if (stage.cast.isListed) await client('setBlocked', { id, blocked: false });
    }
    return 'It went on answering others after a user blocked it.';
  },
  advice: ({ platform }) => ({
    cause: `The error from sending to someone who has blocked the bot is not caught, or is retried for ever.${platform === 'telegram' ? ' Or the my_chat_member update that tells of the block is taken for a message.' : ''}`,
    cure: 'Catch errors around each update (bot.catch in grammY and Telegraf), and treat 403 as final for that chat.',
  }),
};
