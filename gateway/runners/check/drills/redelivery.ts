import { catchUp, plainProbe, requireAnswer, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import { condemn, skip, warn } from '../outcome.ts';
import { answeredOnce, timesAnswered, timesAnsweredSince, UNCLEAR } from '../repeats.ts';
import type { Stage } from '../stage.ts';

/** For a bot that responds to the webhook at once, and notes the id only when its answer is out. */
async function redeliverMidTurn(stage: Stage): Promise<void> {
  await stage.newScene();
  const chat = await stage.chat();
  await stage.fault({ kind: 'deliver-twice', count: 1 }, chat);
  const probe = await stage.probe(chat);
  await requireAnswer(stage, probe);
  if ((await timesAnswered(stage, probe)) !== 'twice') return;
  condemn(
    `${probe.name} sent ${quoted(probe.text)} once, it came again while the bot was at work on it, and both were answered.`,
    answeredOnce(stage, probe),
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
    if (times === 'unclear') skip(UNCLEAR);
    if (times === 'twice') {
      const reason = `${probe.name} sent ${quoted(probe.text)} once, it was delivered twice, and both were answered.`;
      const silence = { do: 'expect silence', as: chat.person.key } as const;
      // WhatsApp's servers repeat the same bytes, which Baileys rejects. Only a phone's resend gets this far.
      if (transport === 'socket') warn(reason, silence);
      condemn(reason, silence, { mayBeChance: true });
    }
    if (transport === 'webhook') await redeliverMidTurn(stage);
    return 'A message that came twice was answered once.';
  },
  advice: ({ platform }) => ({
    cause:
      platform === 'whatsapp'
        ? 'A phone can send a message again under the same id, and the bot keeps no record of ids.'
        : 'A webhook is posted again whenever its response is late or lost, and the bot keeps no record of ids.',
    cure: `Keep each handled ${platform === 'telegram' ? 'update_id' : 'message id'} in durable storage, and drop a message that has a known one.`,
  }),
};
