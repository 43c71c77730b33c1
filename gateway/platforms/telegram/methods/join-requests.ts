import { isGroup } from '../../../core/groups.ts';
import { isPresent, requestOf } from '../../../core/membership.ts';
import type { Call, Family } from '../call.ts';
import { hasAdminRight, requireChat } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { tooOld } from '../open-queries.ts';
import { findParticipant, readUserId } from '../participants.ts';

const ANSWER_QUERY_WITHIN_MS = 10_000;

export const joinRequests = {
  approveChatJoinRequest: (call) => answerRequest(call, true),
  declineChatJoinRequest: (call) => answerRequest(call, false),

  answerChatJoinRequestQuery({ core, inbox, params, queries }) {
    const result = params.text('result');
    if (!['approve', 'decline', 'queue'].includes(result)) badRequest('invalid result specified');
    const id = params.text('chat_join_request_query_id');
    const { threadId, event } = queries.require(inbox, id, 'join-request', ANSWER_QUERY_WITHIN_MS);
    const thread = core.threads.get(threadId);
    if (event.kind !== 'join-request' || !isGroup(thread) || !requestOf(thread, event.user)) return tooOld();
    if (result !== 'queue') core.groups.answerRequest(thread, event.user, result === 'approve');
    return true;
  },
} satisfies Family;

function answerRequest(call: Call, isApproved: boolean): true {
  const id = readUserId(call.params);
  const thread = requireChat(call, 'edit');
  if (!isGroup(thread)) badRequest("the chat can't have join requests");
  if (!hasAdminRight(thread, 'invite_users')) badRequest('not enough rights to manage chat join requests');
  const { user, membership } = findParticipant(call, thread, id) ?? badRequest('USER_ID_INVALID');
  if (isPresent(membership) && isApproved) badRequest('USER_ALREADY_PARTICIPANT');
  if (!user || !requestOf(thread, user)) badRequest('HIDE_REQUESTER_MISSING');
  call.core.groups.answerRequest(thread, user, isApproved);
  return true;
}
