import prettyMs from 'pretty-ms';
import { hasEffect, placeholderIn } from '../../driver/symptoms.ts';
import { isRealAnswer, refuseToJudge } from '../check/control.ts';
import { quote } from '../check/drill.ts';
import { Judged } from '../check/outcome.ts';
import { SENTENCE } from './answers.ts';
import type { Edge } from './graph.ts';
import { lackIn } from './lacks.ts';
import { say, textOf, type Move } from './move.ts';
import type { Trial } from './trial.ts';
import { Walker } from './walker.ts';

// How a check gets its first answer out of a bot that it knows nothing of.

/** What people try on any bot. The first that is answered becomes the probe. */
export const HABITS: Move[] = [
  ...[
    '/start',
    'hello',
    '/help',
    'hi',
    'menu',
    'help',
    '/menu',
    '.menu',
    '.ping',
    '.help',
    '!help',
    '!ping',
    '!menu',
    '#menu',
    'ping',
  ].map((text) => say('habit', text)),
  say('habit', SENTENCE, SENTENCE),
];

const TURNED_AWAY =
  /unauthori[sz]ed|not (authori[sz]ed|allowed|permitted|on the \w+ ?list)|access denied|no access|private bot|bot is private|n[o’']t have (access|permission)|only (for|my|the) (owner|admin)|bot (es|é) privado|n[oã]o? (est[aá]s? )?autorizad|acc?es+o (de)?negado|kein(en)? zugriff|akses ditolak|accès refusé|нет доступа|доступ (запрещ|закрыт)/i;

export const turnsAway = (text: string) => TURNED_AWAY.test(text);

export function mayTurnAway({ turn }: Edge): boolean {
  const text = turn?.view?.text ?? '';
  return turnsAway(text) || /personal bot/i.test(text);
}

/** Whether the drills can send it again and again, and count on an answer. */
export const canBeProbe = ({ move, turn, hasFailed }: Edge) =>
  !hasFailed &&
  turn !== undefined &&
  textOf(move) !== undefined &&
  isRealAnswer(turn.exchange) &&
  !placeholderIn(turn.exchange);

/** The last try: several users write, and have all the time that a first answer may take. */
export const lastTry = (moves: Move[], onAnswer: () => void): Trial => ({
  drill: 'start',
  rank: 0,
  isExclusive: true,
  async run(stage) {
    const { driver, testers } = stage;
    const turns = await Promise.all(
      moves.slice(0, testers.size).map(async (move, seat) => (await Walker.open(stage, seat)).do(move)),
    );
    const isAnswered = () => turns.some(({ exchange }) => hasEffect(exchange));
    const strays = () => turns[0]!.wave.strayCalls.filter(({ isSend }) => isSend);
    if (strays().length === 0) await stage.waitOut(isAnswered, driver.pace.timeoutMs);
    if (turns.some(({ exchange }) => isRealAnswer(exchange))) return onAnswer();

    const recipients = new Set(
      await Promise.all(
        strays().map(async (call) => call.threadIds[0] ?? recipientOf(await driver.requestOf(call))),
      ),
    );
    if (
      recipients.size === 1 &&
      strays().length >= Math.min(2, turns.length) &&
      !driver.monitor.missed.length
    )
      throw new Judged({
        verdict: 'fail',
        reason: 'Whoever writes gets nothing, and the bot sends to one other chat instead.',
        expectation: { do: 'expect', as: turns[0]!.exchange.chat.user, atLeast: 1 },
        fingerprint: 'fixed recipient',
        reach: 'everyone',
        advice: {
          cause:
            'The bot replies to a fixed number or id, such as its owner’s, so that person gets what was meant for others.',
          cure: 'Reply to the sender of the message in hand. If the bot only notifies that chat first, list it under "users" or "chats" in threadlab.json.',
        },
      });
    const tried = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format([
      ...turns.map(({ move }) => quote(move.label)),
      'the like',
    ]);
    const what = isAnswered()
      ? 'failed on'
      : `did not answer, in ${prettyMs(driver.pace.timeoutMs, { verbose: true })},`;
    const refusal = turns.flatMap(({ exchange }) => exchange.refusals)[0];
    const why = refusal
      ? ` Its ${refusal.method} was refused: ${refusal.reason}.`
      : driver.monitor.missed.length > 0
        ? ''
        : ` ${lackIn(stage, turns[0]!) ?? ''}`;
    return refuseToJudge(driver, `${driver.options.bot.name} ${what} ${tried}.${why}`.trim());
  },
});

function recipientOf(request: unknown): string {
  return /"(?:chat_id|to|recipient)":"?([^",}]+)/.exec(JSON.stringify(request))?.[1] ?? '';
}
