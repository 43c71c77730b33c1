import type { Call } from '../../../network/traffic/schema.ts';
import { causeOfRefusal } from '../advice.ts';
import { allowAnswer, comesAbout } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import { fail, skip } from '../outcome.ts';
import type { Session } from '../session.ts';
import { anyCase } from './memory.ts';

const LONGEST = 4096;
const ODD_CHARACTERS = '_ * [ . ! <';
const ODD_TEXT = 'a_b 2*3 [c 1.5! <d';
const ODD_NAME = 'Tester_*[x.!<y';

/** An edit that is refused loses nothing if it changes nothing, or if the user's words already show to their end. */
const isLostEdit = (exchange: Exchange, { method, reason = '' }: Call, ending: string) =>
  method === 'editMessageText' && /parse entities|too.long/i.test(reason) && !exchange.mentions(ending);

/** Says whether the text got an answer. */
async function tryText(session: Session, what: string, text: string, name?: string): Promise<boolean> {
  await session.newLog();
  const chat = await session.chat(0, name);
  session.lastAction = what;
  const exchange = await session.say(chat, text);
  await allowAnswer(session, exchange);

  const ending = (name ?? text).slice(-4);
  const lastRefused = () =>
    exchange.refusals.findLast(
      (call) => call.status === 400 && (call.isSend || isLostEdit(exchange, call, ending)),
    );
  const isRecovered = () => {
    const refused = lastRefused();
    const isRemedy = ({ isSend, method }: Call) => isSend || method === 'editMessageText';
    const accepted = [...exchange.calls.values()].filter(({ status = 400 }) => status < 400);
    return !refused || accepted.some((call) => call.id > refused.id && isRemedy(call));
  };
  if (!lastRefused()) return exchange.isAnswered;
  if (await comesAbout(session, isRecovered)) {
    await session.finished();
    return exchange.isAnswered;
  }
  const refused = lastRefused()!;
  const { isSend, reason = '' } = refused;
  const outcome = exchange.isAnswered ? 'the answer broke off' : `${exchange.name} got nothing`;
  return fail(
    `After ${what}, ${outcome}: ${isSend ? 'a send' : 'an edit'} was refused with ${quote(reason, 120)}.`,
    isSend
      ? { do: 'expect', as: chat.user, atLeast: exchange.replies.length + 1 }
      : { do: 'expect', as: chat.user, matches: anyCase(ending) },
    { fingerprint: causeOfRefusal(refused).fingerprint },
  );
}

export const oddText: Drill = {
  looksForCrashLoop: true,
  plainText: (text, probe) =>
    text === probe ? text : `${text.startsWith(`${probe} `) ? `${probe} ` : ''}plain text`,
  async run(session) {
    const { probeText, testers } = session;
    const answered: boolean[] = [];
    if (!testers.isListed)
      answered.push(await tryText(session, `a name with ${ODD_CHARACTERS} in it`, probeText, ODD_NAME));
    // Without the probe for a bot that echoes all else, and with it for one that answers only that.
    for (const prefix of ['', `${probeText} `]) {
      answered.push(
        await tryText(session, `a text with ${ODD_CHARACTERS} in it`, prefix + ODD_TEXT),
        await tryText(
          session,
          'a message of 4,096 characters',
          `${prefix.padEnd(LONGEST - 1, 'long text ')}x`,
        ),
      );
    }
    if (!answered.includes(true)) skip('The bot answered none of the odd texts.');
    return 'No answer was lost to markup characters or to length.';
  },
  advice: {
    cause: 'The bot puts users’ text into markup without escaping it, or into a message that grows too long.',
    cure: 'Escape what users wrote, split text over 4,096 characters, and send plain text when a formatted send is refused.',
    topic: 'markup',
  },
};
