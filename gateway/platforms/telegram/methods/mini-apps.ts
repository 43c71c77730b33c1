import { randomBytes } from 'node:crypto';
import type { SentWebAppMessage } from '@grammyjs/types';
import type { InlineResult } from '../../../core/inline-queries.ts';
import type { Call, Family } from '../call.ts';
import { badRequest } from '../errors.ts';
import { checkResultId, parseInlineResult } from '../inline-results.ts';
import { CHAT_TYPES, PREPARED } from '../mini-apps/prepared.ts';
import { readUserId, requireUserChat } from '../participants.ts';
import { wireDate } from '../wire/parties.ts';
import { inlineMessageIdOf } from '../wire/update.ts';

/** Telegram does not publish how long one lasts. */
const PREPARED_FOR_MS = 24 * 3_600_000;

export const miniApps = {
  answerWebAppQuery(call) {
    const message = call.miniApps.answer(call.inbox, call.params.text('web_app_query_id'), readResult(call));
    // The reference makes the id optional, and the published type wrongly requires it.
    return message.buttons?.length
      ? { inline_message_id: inlineMessageIdOf(message) }
      : ({} as SentWebAppMessage);
  },

  savePreparedInlineMessage(call) {
    const { core, params } = call;
    readUserId(params);
    const { id: resultId, draft } = readResult(call);
    const { id: threadId } = requireUserChat(call);
    const allowed = CHAT_TYPES.filter((type) => params.boolean(`allow_${type}_chats`));
    if (allowed.length === 0) badRequest('at least one chat type must be allowed');
    const [id, expiresAt] = [randomBytes(12).toString('base64url'), core.clock.now() + PREPARED_FOR_MS];
    core.ledger.commit(PREPARED.put({ id, threadId, resultId, draft, allowed, expiresAt }));
    return { id, expiration_date: wireDate(call, expiresAt, call.inbox.bot) };
  },
} satisfies Family;

function readResult(call: Call): InlineResult {
  const given =
    call.params.json('result', "can't parse JSON encoded web view query results") ??
    badRequest("result isn't specified");
  const result = parseInlineResult(call, given)();
  checkResultId(result);
  return result;
}
