import { isDeepStrictEqual } from 'node:util';
import prettyMs from 'pretty-ms';
import type { Call } from '../../../network/traffic/schema.ts';
import { comesAbout } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import { fail, MessageDropped, skip, warn } from '../outcome.ts';
import type { Session } from '../session.ts';

const RETRY_AFTER_SECONDS = 2;
/** Timers fire a little early, and clocks round. */
const TOLERANCE_MS = 100;
/** Where a refusal names no wait, a bot may pick its own. It is given longer where the finding is a failure. */
const OWN_WAIT_MS = { warn: 3000, fail: 9000 };

/** Another part of the answer that was already on its way is no retry. */
async function findRetry({ driver }: Session, probe: Exchange, refused: Call): Promise<Call | undefined> {
  const { requestOf } = driver;
  for (const send of probe.sends)
    if (send.id > refused.id && isDeepStrictEqual(await requestOf(send), await requestOf(refused)))
      return send;
  return undefined;
}

export const rateLimit: Drill = {
  async run(session) {
    const { pace, platform } = session;
    const chat = await session.chat();
    const as = chat.user;
    session.afterRefusal = 'a reply was refused with 429';
    await session.fault(
      { kind: 'refuse', status: 429, retryAfter: RETRY_AFTER_SECONDS, method: 'send', count: 1 },
      chat,
    );
    const probe = await session.probe(chat);
    const { least, most } = pace.parts(probe.isReturning);
    session.expect({ do: 'expect', as, atLeast: least });
    const findRefused = () => probe.refusals.find(({ isSend }) => isSend);
    if (!(await comesAbout(session, () => findRefused() !== undefined))) throw new MessageDropped(probe);
    const refused = findRefused()!;

    const { retryAfter: namesWait, lateRefusals } = platform.capabilities;
    const waitMs = namesWait ? RETRY_AFTER_SECONDS * 1000 : OWN_WAIT_MS[lateRefusals ? 'warn' : 'fail'];
    const isEarly = ({ startedAt }: Call) =>
      namesWait && startedAt < refused.startedAt + waitMs - TOLERANCE_MS;
    const later = () => probe.sends.filter(({ id }) => id > refused.id);
    // The other parts of an answer can make up its count, but they do not wait.
    const isComplete = () => probe.replies.length >= least && later().some((send) => !isEarly(send));
    const isDelivered = await comesAbout(session, isComplete, waitMs);
    await session.finished();
    const retry =
      (await findRetry(session, probe, refused)) ?? (most === 1 && !isDelivered ? later()[0] : undefined);
    if (retry && isEarly(retry)) {
      const waited = prettyMs(retry.startedAt - refused.startedAt);
      fail(
        `Told to wait ${RETRY_AFTER_SECONDS} s, the bot sent again after ${waited}. ${platform.title} would refuse that too, so ${probe.name} would get nothing.`,
        { do: 'expect', as, notBefore: `${waitMs - TOLERANCE_MS}ms` },
      );
    }
    if (isDelivered && !namesWait && !retry && probe.replies.length < most)
      skip('The bot’s answers vary too much in length to tell whether the refused part came.');
    if (isDelivered)
      return `It ${namesWait ? 'waited as it was told, and sent' : 'sent'} the refused reply again.`;
    // Where a send resolves before it is refused, a bot that handles every rejection still misses this.
    return (lateRefusals ? warn : fail)(
      `The answer to ${quote(probe.text)} was refused once for its rate, and ${probe.name} never got ${probe.isAnswered ? 'all of it' : 'it'}.`,
    );
  },
  advice: {
    cause: 'The bot does not handle a refusal for its rate.',
    cure: 'Check each response, and send again after a pause that grows.',
    topic: 'rate-limit',
  },
};
