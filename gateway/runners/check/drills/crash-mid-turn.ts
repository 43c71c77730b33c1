import { isAnswered } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import { BotDeaf, warn } from '../outcome.ts';

export const crashMidTurn: Drill = {
  async run(stage) {
    const { watch, habits } = stage;
    const chat = await stage.chat();
    await stage.fault({ kind: 'hold', method: 'send' }, chat);
    const probe = await stage.probe(chat);
    stage.record(chat, { do: 'wait until held' });
    if (!(await watch.until(() => probe.sends.length > 0, habits.deadlineMs)))
      throw new BotDeaf(habits.deadlineMs);
    await stage.stop('SIGKILL');
    await stage.clearFaults('drop');
    stage.lastDeed = 'a crash in the middle of a turn';
    await stage.start();

    if (await isAnswered(stage, probe)) return 'A turn that a crash cut off was taken up again.';
    return warn(
      `The bot was killed while it answered ${quoted(probe.text)}, and ${probe.name} got neither an answer nor an apology.`,
    );
  },
  advice: ({ platform }) => ({
    cause:
      platform === 'whatsapp'
        ? 'Baileys confirms a message before the handler sees it, so WhatsApp never sends it again.'
        : 'The bot confirms a message to the platform before its answer is out.',
    cure: 'Store each message first, mark it done after the answer, and take up the unfinished ones on start. The price is that a crash just after an answer can repeat it.',
  }),
};
