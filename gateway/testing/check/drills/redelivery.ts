import { catchUp, plainProbe, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import { condemn, skip, warn } from '../outcome.ts';
import { timesAnsweredSince, UNCLEAR } from '../repeats.ts';

export const redelivery: Drill = {
  async run(stage) {
    const transport = await stage.transport();
    if (transport === 'polling') skip('Long polling never repeats an update that was confirmed.');
    const probe = await plainProbe(stage);
    await settle(stage, stage.habits.lullMs);
    const { chat, message } = probe;
    const earlier = probe.replies.length;
    stage.lastDeed = 'a message was delivered twice';
    stage.record(chat, { do: 'redeliver', as: chat.person.key }, 'delivers the message again');
    await stage.client('redeliver', { id: chat.threadId, messageId: message?.id ?? 0 });
    await catchUp(stage);

    const times = await timesAnsweredSince(stage, probe, earlier);
    if (times !== 'twice')
      return times === 'once' ? 'A message that came twice was answered once.' : skip(UNCLEAR);
    // WhatsApp's servers repeat the same bytes, which Baileys rejects. Only a phone's resend gets this far.
    return (transport === 'socket' ? warn : condemn)(
      `${probe.name} sent ${quoted(probe.text)} once, it was delivered twice, and both were answered.`,
      { do: 'expect silence', as: chat.person.key },
    );
  },
  advice: ({ platform }) => ({
    cause:
      platform === 'whatsapp'
        ? 'A phone can send a message again under the same id, and the bot keeps no record of ids.'
        : 'A webhook is posted again whenever its response is late or lost, and the bot keeps no record of ids.',
    cure: `Keep each handled ${platform === 'telegram' ? 'update_id' : 'message id'} in durable storage, and drop a message that has a known one.`,
  }),
};
