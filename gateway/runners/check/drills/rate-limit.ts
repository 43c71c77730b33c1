import { isDeepStrictEqual } from 'node:util';
import prettyMs from 'pretty-ms';
import type { Call } from '../../../testing/traffic/schema.ts';
import { comesAbout, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import type { Exchange } from '../exchange.ts';
import { BotDeaf, condemn, skip, warn } from '../outcome.ts';
import type { Stage } from '../stage.ts';

const RETRY_AFTER_SECONDS = 2;
/** Timers fire a little early, and clocks round. */
const TOLERANCE_MS = 100;
/** WhatsApp names no wait, so a bot may pick its own. Where the finding is a failure, it is given longer. */
const WAIT_MS = { telegram: RETRY_AFTER_SECONDS * 1000, whatsapp: 3000, 'whatsapp-cloud': 9000 };

/** Another part of the answer that was already on its way is no retry. */
async function findRetry({ client }: Stage, probe: Exchange, refused: Call): Promise<Call | undefined> {
  const requestOf = async ({ id }: Call) => (await client('readCall', { id })).request;
  for (const send of probe.sends)
    if (send.id > refused.id && isDeepStrictEqual(await requestOf(send), await requestOf(refused)))
      return send;
  return undefined;
}

export const rateLimit: Drill = {
  async run(stage) {
    const { watch, habits, platform } = stage;
    const chat = await stage.chat();
    const as = chat.person.key;
    stage.lastDeed = 'a reply was refused with 429';
    await stage.fault(
      { kind: 'refuse', status: 429, retryAfter: RETRY_AFTER_SECONDS, method: 'send', count: 1 },
      chat,
    );
    const probe = await stage.probe(chat);
    const { least, most } = habits.parts(probe.isReturning);
    stage.record(chat, { do: 'expect', as, atLeast: least });
    await watch.until(() => probe.refusals.some(({ isSend }) => isSend), habits.deadlineMs);
    const refused = probe.refusals.find(({ isSend }) => isSend);
    if (!refused) throw new BotDeaf(habits.deadlineMs);

    const namesWait = platform === 'telegram';
    const waitMs = WAIT_MS[platform];
    const isEarly = ({ startedAt }: Call) =>
      namesWait && startedAt < refused.startedAt + waitMs - TOLERANCE_MS;
    const later = () => probe.sends.filter(({ id }) => id > refused.id);
    // The other parts of an answer can make up its count, but they do not wait.
    const isComplete = () => probe.replies.length >= least && later().some((send) => !isEarly(send));
    const isDelivered = await comesAbout(stage, isComplete, waitMs);
    await settle(stage);
    const retry =
      (await findRetry(stage, probe, refused)) ?? (most === 1 && !isDelivered ? later()[0] : undefined);
    if (retry && isEarly(retry)) {
      const waited = prettyMs(retry.startedAt - refused.startedAt);
      condemn(
        `Told to wait ${RETRY_AFTER_SECONDS} s, the bot sent again after ${waited}. Telegram would refuse that too, so ${probe.name} would get nothing.`,
        { do: 'expect', as, notBefore: `${waitMs - TOLERANCE_MS}ms` },
      );
    }
    if (isDelivered && !namesWait && !retry && probe.replies.length < most)
      skip('The bot’s answers vary too much in length to tell whether the refused part came.');
    if (isDelivered)
      return `It ${namesWait ? 'waited as it was told, and sent' : 'sent'} the refused reply again.`;
    // Baileys resolves a send before WhatsApp answers it, so a bot that handles every rejection still misses this.
    return (platform === 'whatsapp' ? warn : condemn)(
      `The answer to ${quoted(probe.text)} was refused once for its rate, and ${probe.name} never got ${probe.isAnswered ? 'all of it' : 'it'}.`,
    );
  },
  advice: ({ platform }) =>
    ({
      telegram: {
        cause: 'The bot does not handle 429, or ignores its retry_after.',
        cure: 'Wait for parameters.retry_after seconds, then send the same request again. In grammY, @grammyjs/auto-retry does that.',
      },
      whatsapp: {
        cause: 'WhatsApp refuses a message after sendMessage has resolved, and the bot does not look.',
        cure: 'Give each send a messageId, await socket.waitForMessage(messageId), and send again after a pause if its attrs.error is "429".',
      },
      'whatsapp-cloud': {
        cause: 'The bot does not handle Meta’s error 130429.',
        cure: 'Check each response, and send again after a pause that grows.',
      },
    })[platform],
};
