import type { Call, Content, Family } from '../call.ts';
import { requireChat, requireTarget } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { readRichMessage } from '../rich/blocks.ts';
import { send } from '../sending.ts';
import { readFormatted, readText } from '../wording.ts';

const CHAT_ACTION_MS = 5000;
const CHAT_ACTIONS = new Set(
  `cancel typing upload_photo upload_document choose_sticker find_location pick_up_location record_video
   upload_video record_audio upload_audio record_voice upload_voice record_video_note upload_video_note`.split(
    /\s+/,
  ),
);

export const messages = {
  sendMessage: (call) => send(call, () => readText(call)),

  sendRichMessage: (call) => send(call, () => readRich(call)),

  sendMessageDraft: (call) =>
    showDraft(call, readFormatted(call, call.params, ['text', 'parse_mode', 'entities'], true)),

  sendRichMessageDraft(call) {
    const draft = readRich(call, true);
    if (draft.uploads?.some(Boolean) || draft.attachments?.some(({ url }) => url))
      badRequest('RICH_MESSAGE_MEDIA_INVALID');
    if (call.params.integer('draft_id') === 0) badRequest('RANDOM_ID_INVALID');
    return showDraft(call, draft);
  },

  sendChatAction(call) {
    const action = call.params.text('action').toLowerCase();
    if (!CHAT_ACTIONS.has(action)) badRequest('wrong parameter action in request');
    const thread = requireTarget(call, 'write');
    // Unlike a send, it is not checked against the forum's topics.
    call.core.ledger.events.emit({
      type: 'typing',
      threadId: thread.id,
      action,
      durationMs: action === 'cancel' ? 0 : CHAT_ACTION_MS,
    });
    return true;
  },
} satisfies Family;

function readRich(call: Call, isDraft = false): Content {
  call.params.required('rich_message');
  return readRichMessage(
    call,
    call.params.json('rich_message', "can't parse rich message JSON object"),
    isDraft,
  );
}

function showDraft(call: Call, { text }: { text: string }): true {
  const { params, core } = call;
  const thread = requireChat(call, 'write');
  if (thread.group) badRequest('TEXTDRAFT_PEER_INVALID');
  const id = params.integer('draft_id');
  // The update for a stop would round a longer id, and so name another draft.
  const draftId = params.boolean('can_stop') && Number.isSafeInteger(id) ? id : undefined;
  core.ledger.events.emit({ type: 'draft', threadId: thread.id, text, draftId });
  return true;
}
