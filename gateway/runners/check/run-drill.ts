import prettyMs from 'pretty-ms';
import { catchUp, plainProbe, settle } from './answers.ts';
import type { Drill } from './drill.ts';
import { BotDeaf, BotExited, Judged, type Outcome } from './outcome.ts';
import type { Stage } from './stage.ts';

/** Longer than any platform keeps an update. */
const PURGE_AFTER = '31d';

export interface Attempt extends Outcome {
  hasExited: boolean;
  /** It is dead, deaf or flooding, or something is stuck in its queue. */
  needsReset: boolean;
}

/** Kills the bot and empties its queue, so that no drill inherits another's trouble. */
export async function clearStage({ client, bot, watch, habits, exchanges }: Stage): Promise<void> {
  for (const exchange of exchanges.keys())
    if (exchange.isSwallowed && Date.now() - exchange.sentAt < habits.patienceMs) exchange.isExcused = true;
  await client('stopBot', { name: bot.name, signal: 'SIGKILL' });
  await client('clearFaults', { held: 'drop' });
  await client('advanceClock', { by: PURGE_AFTER });
  watch.exit = undefined;
}

async function loopsOnRestart(stage: Stage): Promise<boolean> {
  stage.scene.close();
  const stepCount = stage.scene.steps.length;
  try {
    await stage.start();
    await catchUp(stage);
    return false;
  } catch (error) {
    if (error instanceof BotExited || error instanceof BotDeaf) return true;
    throw error;
  } finally {
    stage.scene.steps.length = stepCount;
  }
}

/** Every drill ends with a probe, so that a crash is charged to the drill that caused it. */
async function close(stage: Stage): Promise<void> {
  if (stage.scene.steps.length === 0 || stage.isVouchedFor) return;
  stage.candidates.push(await plainProbe(stage));
}

async function judge(stage: Stage, drill: Drill): Promise<Outcome> {
  let outcome: Outcome;
  try {
    outcome = { verdict: 'pass', reason: await drill.run(stage) };
  } catch (error) {
    if (!(error instanceof Judged)) throw error;
    ({ outcome } = error);
  }
  if (outcome.verdict === 'pass' || outcome.verdict === 'skipped') await close(stage);
  return outcome;
}

/** A bot that drops a probe now and then may have done so here, whatever the drill did to it. */
const hasSwallowed = ({ sceneExchanges, probeText }: Stage) =>
  sceneExchanges.some(({ text, isSwallowed, isExcused }) => text === probeText && isSwallowed && !isExcused);

export async function attemptDrill(stage: Stage, drill: Drill): Promise<Attempt> {
  const { bot, habits, watch } = stage;
  await stage.newScene();
  stage.candidates = [];
  stage.lastDeed = 'an ordinary message';
  try {
    const outcome = await judge(stage, drill);
    if (outcome.verdict === 'pass') habits.samples.push(...stage.candidates);
    const isStuck = outcome.verdict === 'fail' || (await stage.info()).queued > 0;
    if (outcome.verdict === 'warn') await settle(stage);
    const mayBeChance = outcome.mayBeChance || (outcome.verdict === 'fail' && hasSwallowed(stage));
    return { ...outcome, mayBeChance, hasExited: false, needsReset: isStuck };
  } catch (error) {
    const after = `After ${stage.lastDeed}`;
    if (error instanceof BotDeaf) {
      const reason = `${after}, the bot was alive but deaf: a user waited ${prettyMs(error.waitedMs)} for nothing.`;
      return {
        verdict: 'fail',
        reason,
        mayBeChance: hasSwallowed(stage),
        hasExited: false,
        needsReset: true,
      };
    }
    if (!(error instanceof BotExited)) throw error;
    // What it owed when it went down is not held against it a second time.
    stage.excuseScene();
    // A handler's host is started again by the gateway, and its core gives up on a message after two attempts.
    const loop =
      drill.looksForCrashLoop && !bot.handler
        ? (await loopsOnRestart(stage))
          ? ' Started again, it gets the same update and goes down again.'
          : ' Started again, it recovers.'
        : '';
    watch.exit = undefined;
    return {
      verdict: drill.exitIsWarning ? 'warn' : 'fail',
      reason: `${after}, ${error.problem.message.replace(/\.$/, '')}, so nobody got answers.${loop}`,
      expectation: { do: 'expect running' },
      hasExited: true,
      needsReset: true,
    };
  }
}
