import { allowAnswer, comesAbout, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import { condemn } from '../outcome.ts';
import type { Stage } from '../stage.ts';

const LONGEST = 4096;
const ODD_CHARACTERS = '_ * [ . ! <';
const ODD_TEXT = 'a_b 2*3 [c 1.5! <d';
const ODD_NAME = 'Tester_*[x.!<y';

async function tryText(stage: Stage, what: string, text: string, name?: string): Promise<void> {
  await stage.newScene();
  const chat = await stage.chat(0, name);
  stage.lastDeed = what;
  const exchange = await stage.say(chat, text);
  await allowAnswer(stage, exchange);

  // Other refusals, such as of an edit that changes nothing, lose no message.
  const refusedSends = () => exchange.refusals.filter(({ isSend, status }) => isSend && status === 400);
  const isRecovered = () =>
    exchange.sends.some(({ id, status = 400 }) => status < 400 && id > (refusedSends().at(-1)?.id ?? 0));
  if (refusedSends().length === 0) return;
  if (await comesAbout(stage, isRecovered)) return settle(stage);
  const outcome = exchange.isAnswered ? 'the answer broke off' : `${exchange.name} got nothing`;
  condemn(
    `After ${what}, ${outcome}: a send was refused with ${quoted(refusedSends().at(-1)?.reason ?? '', 120)}.`,
    {
      do: 'expect',
      as: chat.person.key,
      atLeast: exchange.replies.length + 1,
    },
  );
}

export const oddText: Drill = {
  looksForCrashLoop: true,
  async run(stage) {
    const { probeText, cast } = stage;
    if (!cast.isListed) await tryText(stage, `a name with ${ODD_CHARACTERS} in it`, probeText, ODD_NAME);
    // With the probe for a bot that answers only that, and without for one that echoes all else.
    for (const prefix of [`${probeText} `, '']) {
      await tryText(stage, `a text with ${ODD_CHARACTERS} in it`, prefix + ODD_TEXT);
      await tryText(stage, 'a message of 4,096 characters', prefix.padEnd(LONGEST - 1, 'long text ') + 'x');
    }
    return 'No answer was lost to markup characters or to length.';
  },
  advice: () => ({
    cause: 'The bot puts users’ text into markup without escaping it, or into a message that grows too long.',
    cure: 'Escape what users wrote, split text over 4,096 characters, and send plain text when a formatted send is refused.',
  }),
};
