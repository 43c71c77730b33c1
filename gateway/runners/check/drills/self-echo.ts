import { countOf } from '../../../core/wording.ts';
import { catchUp, requireAnswer, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import type { Exchange } from '../exchange.ts';
import { condemn, skip, type Outcome } from '../outcome.ts';
import type { Stage } from '../stage.ts';

const FLOOD = 25;
/** For a slow bot, which would take minutes to send that many. */
const TRICKLE = { messages: 10, ms: 30_000 };

/** Watches a chat until the bot is quiet, and says whether it never was. */
export async function floods({ watch, habits }: Stage, { replies, sentAt }: Exchange, quietMs: number) {
  const isFlood = () =>
    replies.length >= FLOOD || (replies.length >= TRICKLE.messages && Date.now() - sentAt > TRICKLE.ms);
  const deadline = Date.now() + 4 * habits.timeoutMs;
  await watch.quiet(quietMs, () => isFlood() || Date.now() > deadline);
  return (
    isFlood() &&
    !(await watch.quiet(quietMs, () => replies.length >= 2 * FLOOD || Date.now() - sentAt > TRICKLE.ms))
  );
}

export const floodOutcome = ({ name, text, replies, chat }: Exchange): Outcome => ({
  verdict: 'fail',
  reason: `${name} sent ${quoted(text)} once, and the bot never stopped: it was killed after ${countOf(replies.length, 'message')}.`,
  expectation: { do: 'expect', as: chat.person.key, atMost: FLOOD },
});

export const selfEcho: Drill = {
  async run(stage) {
    const { platform, habits, watch } = stage;
    if (platform === 'telegram') skip('Telegram never tells a bot of its own messages.');
    if (stage.statusTrouble === 'exits')
      skip('Status webhooks, Meta’s echo, make the bot exit: see odd-updates.');
    await stage.newScene({ withStatuses: true });
    stage.lastDeed = 'its own message came back to it';
    const chat = await stage.chat();
    const probe = await stage.probe(chat);
    if (!(await watch.until(() => probe.isAnswered, habits.patienceMs))) await requireAnswer(stage, probe);
    if (platform === 'whatsapp') {
      // Baileys has echoed the answer as "append". What is typed on the bot's own phone comes as "notify".
      const text = probe.replies[0]?.message.text ?? probe.text;
      stage.record(chat, { do: 'say', as: chat.person.key, text, fromBot: true });
      await stage.client('sendMessage', { id: chat.threadId, text, fromBot: true });
    }
    if (await floods(stage, probe, habits.lullMs)) {
      const { reason, expectation } = floodOutcome(probe);
      condemn(reason, expectation);
    }
    await catchUp(stage);
    await settle(stage);
    return 'It does not keep answering itself.';
  },
  advice: ({ platform }) =>
    platform === 'whatsapp-cloud'
      ? {
          cause: 'The bot answers the status webhooks that its own messages set off.',
          cure: 'Answer only what is in value.messages, never what is in value.statuses.',
        }
      : {
          cause: 'The bot takes its own messages for a user’s, and answers them.',
          cure:
            platform === 'whatsapp'
              ? 'Skip messages with key.fromMe.'
              : 'Send one answer for each update, and confirm it.',
        },
};
