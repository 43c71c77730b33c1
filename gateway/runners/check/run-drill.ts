import prettyMs from 'pretty-ms';
import type { Chat } from '../../driver/chat-log.ts';
import { ADVICE } from './advice.ts';
import { allowAnswer, catchUp, plainProbe } from './answers.ts';
import { quote, type Drill } from './drill.ts';
import { BotDeaf, BotExited, exitOutcome, Judged, MessageDropped, type Outcome } from './outcome.ts';
import type { Session } from './session.ts';

export interface Attempt extends Outcome {
  isDeaf?: boolean;
  /** It let a probe go unanswered, which may have had nothing to do with the drill. */
  hasDropped?: boolean;
  /** It is dead, deaf or flooding, or something is stuck in its queue. */
  needsReset: boolean;
}

/** Kills the bot and empties its queue, so that no drill inherits another's trouble. */
export async function clearBot(session: Session): Promise<void> {
  const { pace, excused, exchanges, driver } = session;
  for (const exchange of exchanges)
    if (exchange.isSwallowed && Date.now() - exchange.sentAt < pace.patienceMs) excused.add(exchange);
  driver.newLog();
  await session.perform({ do: 'stop', signal: 'SIGKILL' });
  await session.perform({ do: 'clear faults', held: 'drop' });
  await session.perform({ do: 'purge' });
  driver.monitor.crashes.length = 0;
}

async function loopsOnRestart(session: Session): Promise<boolean> {
  session.driver.newLog();
  try {
    await session.perform({ do: 'start' });
    await catchUp(session);
    return false;
  } catch (error) {
    if (error instanceof MessageDropped) return false;
    if (error instanceof BotExited || error instanceof BotDeaf) return true;
    throw error;
  }
}

/** Every drill ends with a probe, so that a crash is charged to the drill that caused it. */
async function close(session: Session): Promise<void> {
  if (session.log.steps.length === 0 || session.isVouchedFor) return;
  session.candidates.push(await plainProbe(session));
}

async function judge(session: Session, drill: Drill): Promise<Outcome> {
  let outcome: Outcome;
  try {
    outcome = { verdict: 'pass', reason: await drill.run(session) };
  } catch (error) {
    if (!(error instanceof Judged)) throw error;
    ({ outcome } = error);
  }
  if (outcome.verdict === 'pass' || outcome.verdict === 'skipped') await close(session);
  return outcome;
}

/** A bot that drops a probe now and then may have done so here, whatever the drill did to it. */
const hasSwallowed = ({ log, probeText, excused }: Session) =>
  log.exchanges.some(
    (exchange) =>
      exchange.text === probeText &&
      !exchange.isAnswered &&
      exchange.sends.length === 0 &&
      !excused.has(exchange) &&
      /delivered|read/.test(exchange.message?.delivery ?? ''),
  );

/** The log's messages again, one by one and with nothing done to the bot. It fails if they alone bring the bot down. */
export function withoutFault({ log: { steps }, probeText }: Session, { plainText }: Drill): Drill {
  const said = steps.flatMap((step) =>
    step.do === 'say' && step.text !== undefined && !step.fromBot ? step : [],
  );
  return {
    advice: ADVICE.exit,
    async run(session) {
      const chats = new Map<string | undefined, Chat>();
      for (const { as, text } of said) {
        const chat = chats.get(as) ?? (await session.chat(session.testers.isListed ? 0 : chats.size));
        chats.set(as, chat);
        const plain = plainText?.(text!, probeText) ?? text!;
        session.lastAction = quote(plain);
        await allowAnswer(session, await session.say(chat, plain));
      }
      return 'The same messages do no harm by themselves.';
    },
  };
}

export async function attemptDrill(session: Session, drill: Drill): Promise<Attempt> {
  const { bot, pace, driver } = session;
  await session.newLog();
  session.candidates = [];
  [session.lastAction, session.afterRefusal] = ['an ordinary message', undefined];
  try {
    const outcome = await judge(session, drill);
    if (outcome.verdict === 'pass') pace.learn(...session.candidates);
    const isStuck = outcome.verdict === 'fail' || driver.monitor.queued > 0;
    if (outcome.verdict === 'warn') await session.finished();
    const mayBeChance = outcome.mayBeChance || (outcome.verdict === 'fail' && hasSwallowed(session));
    return { ...outcome, mayBeChance, needsReset: isStuck };
  } catch (error) {
    const { lastAction } = session;
    if (error instanceof MessageDropped) {
      const { name, text } = error.exchange;
      const reason = `After ${lastAction}, ${name} sent ${quote(text)} and got nothing, though the next user was answered.`;
      return { verdict: 'fail', reason, mayBeChance: true, hasDropped: true, needsReset: false };
    }
    if (error instanceof BotDeaf) {
      const reason = `After ${lastAction}, the bot was alive but deaf: a user waited ${prettyMs(error.waitedMs)} for nothing.`;
      return { verdict: 'fail', reason, reach: 'everyone', isDeaf: true, needsReset: true };
    }
    if (!(error instanceof BotExited)) throw error;
    // What it owed when it went down is not held against it a second time.
    session.excuseAll();
    // A handler's host is started again by the gateway, and its core gives up on a message after two attempts.
    const loop =
      drill.looksForCrashLoop && !bot.handler
        ? (await loopsOnRestart(session))
          ? ' Started again, it gets the same update and goes down again.'
          : ' Started again, it recovers.'
        : '';
    driver.monitor.crashes.length = 0;
    const exit = exitOutcome(lastAction, error);
    return {
      ...exit,
      verdict: drill.exitIsWarning ? 'warn' : 'fail',
      reason: exit.reason + loop,
      needsReset: true,
    };
  }
}
