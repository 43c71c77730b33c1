import type { GameHighScore } from '@grammyjs/types';
import type { Message } from '../../../core/message.ts';
import type { Call, Family } from '../call.ts';
import { requireChat, requireMessage } from '../chats.ts';
import { findInlineMessage, isEditable, namesInlineMessage } from '../editing.ts';
import { badRequest } from '../errors.ts';
import { readGame } from '../games.ts';
import { findAccount, readUserId } from '../participants.ts';
import { send } from '../sending.ts';
import { homeOf } from '../user-profile.ts';
import { wireMessage } from '../wire/message.ts';
import { wireUser } from '../wire/parties.ts';

const NEIGHBOURS = 2;
const LEADERS = 3;

export const games = {
  sendGame: (call) => send(call, () => readGame(call.params.required('game_short_name'))),

  setGameScore(call) {
    const { params, core } = call;
    const { message, user, account } = readPlayer(call, 'edit', 'set game score');
    if (message.media?.kind !== 'game' || !isEditable(message)) badRequest("game score can't be set");
    const score = params.integer('score', 0, -1, 2 ** 31 - 1);
    if (score < 0) badRequest('SCORE_INVALID');
    const { scores: earlier = [] } = message;
    const old = earlier.find((entry) => entry.account === account)?.score ?? 0;
    if (score === old || (score < old && !params.boolean('force'))) badRequest('BOT_SCORE_NOT_MODIFIED');
    const scores = [...earlier.filter((entry) => entry.account !== account), { user, account, score }]
      .filter((entry) => entry.score > 0)
      .toSorted((a, b) => b.score - a.score);
    if (params.boolean('disable_edit_message')) core.threads.amend(message, { scores });
    else core.threads.edit(message, { scores, showsScores: true });
    return namesInlineMessage(params) || wireMessage(call, message);
  },

  getGameHighScores(call) {
    const { message, account } = readPlayer(call, 'read', 'get game high scores');
    if (message.media?.kind !== 'game') badRequest('MESSAGE_ID_INVALID');
    const { scores = [] } = message;
    const own = scores.findIndex((entry) => entry.account === account);
    return scores.flatMap((entry, index): GameHighScore[] => {
      const home = homeOf(call.core, call.inbox, entry.account);
      const isShown = own >= 0 && (index < LEADERS || Math.abs(index - own) <= NEIGHBOURS);
      return home && isShown
        ? [{ position: index + 1, user: wireUser(call, home, entry.user), score: entry.score }]
        : [];
    });
  },
} satisfies Family;

function readPlayer(
  call: Call,
  access: 'read' | 'edit',
  purpose: string,
): { message: Message; user: string; account: string } {
  const id = readUserId(call.params);
  const message = namesInlineMessage(call.params)
    ? findInlineMessage(call)
    : requireMessage(call, requireChat(call, access), purpose);
  const { user } = findAccount(call, id) ?? badRequest('user not found');
  return { message, user: user ?? badRequest('USER_ID_INVALID'), account: String(id) };
}
