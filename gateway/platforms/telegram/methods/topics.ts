import type { Change } from '../../../core/changes.ts';
import type { Message } from '../../../core/message.ts';
import type { Call, Family } from '../call.ts';
import { hasAdminRight, requireChat } from '../chats.ts';
import { badRequest } from '../errors.ts';
import {
  GENERAL_TOPIC_ID,
  iconOf,
  isForum,
  messageTopicId,
  requireForum,
  requireTopic,
  saveIcon,
  saveTopic,
  type Forum,
} from '../forum.ts';
import { announce, groupStateOf, updateGroupState } from '../group-state.ts';
import { cleanName } from '../names.ts';

const MAX_NAME_LENGTH = 128;
const DEFAULT_ICON_COLOR = 0x6fb9f0;
const MAX_COLOR = 0xffffff;

export const topics = {
  createForumTopic(call) {
    const forum = requireForum(call);
    if (!hasAdminRight(forum, 'manage_topics')) badRequest('not enough rights to create a topic');
    const [name, icon] = [readName(call), readIcon(call)];
    const color = call.params.integer('icon_color') || DEFAULT_ICON_COLOR;
    if (color < 0 || color > MAX_COLOR) badRequest('invalid icon color specified');

    // A topic's id is that of the service message which opens it.
    const id = call.nextMessageId(forum);
    const created = { name, icon_color: color, ...(icon && { icon_custom_emoji_id: icon }) };
    saveTopic(call, forum, { id, name, isClosed: false });
    saveIcon(call, forum, id, icon);
    announce(call, forum, `created the topic “${name}”`, { forum_topic_created: created }, id);
    return { message_thread_id: id, ...created };
  },

  deleteForumTopic(call) {
    const [forum, id] = [requireForum(call), readTopicId(call)];
    checkMayManage(forum, id, 'delete_messages', 'delete');
    if (requireTopic(forum, id).id === GENERAL_TOPIC_ID) badRequest('TOPIC_ID_INVALID');
    amendAll(call, messagesIn(call, forum, id), { isDeleted: true });
    call.core.groups.amend(forum, { topics: forum.group.topics.filter((topic) => topic.id !== id) });
    return true;
  },

  editForumTopic(call) {
    const icon = call.params.has('icon_custom_emoji_id') ? readIcon(call) : undefined;
    return edit(call, requireForum(call), readTopicId(call), icon);
  },
  closeForumTopic: (call) => setClosed(call, requireForum(call), readTopicId(call), true),
  reopenForumTopic: (call) => setClosed(call, requireForum(call), readTopicId(call), false),
  unpinAllForumTopicMessages: (call) => unpinAll(call, readTopicId),

  editGeneralForumTopic: (call) => edit(call, requireForum(call), GENERAL_TOPIC_ID),
  closeGeneralForumTopic: (call) => setClosed(call, requireForum(call), GENERAL_TOPIC_ID, true),
  reopenGeneralForumTopic: (call) => setClosed(call, requireForum(call), GENERAL_TOPIC_ID, false),
  hideGeneralForumTopic: (call) => setHidden(call, requireForum(call), true),
  unhideGeneralForumTopic: (call) => setHidden(call, requireForum(call), false),
  unpinAllGeneralForumTopicMessages: (call) => unpinAll(call, () => GENERAL_TOPIC_ID),
} satisfies Family;

function readTopicId({ params }: Call): number {
  return params.integer('message_thread_id', 0, 0) || badRequest('invalid forum topic identifier specified');
}

function readName({ params }: Call): string {
  return cleanName(params.text('name'), MAX_NAME_LENGTH) || badRequest('name must be non-empty');
}

/** As text, since the id has 64 bits. */
function readIcon({ params }: Call): string {
  return /^[1-9]\d{0,18}/.exec(params.text('icon_custom_emoji_id'))?.[0] ?? '';
}

/** Whoever created a topic needs no right to manage it, and the bot created all but the general one. */
function checkMayManage(forum: Forum, id: number, right: string, change: string): void {
  if (id === GENERAL_TOPIC_ID && !hasAdminRight(forum, right))
    badRequest(`not enough rights to ${change} the topic`);
}

function edit(call: Call, forum: Forum, id: number, icon?: string): true {
  checkMayManage(forum, id, 'manage_topics', 'edit');
  const name = call.params.text('name') === '' ? undefined : readName(call);
  if (name === undefined && icon === undefined) return true;
  const topic = requireTopic(forum, id);
  if (id === GENERAL_TOPIC_ID && icon !== undefined) badRequest('GENERAL_MODIFY_ICON_FORBIDDEN');
  const edited = {
    ...(name !== undefined && name !== topic.name && { name }),
    ...(icon !== undefined && icon !== iconOf(forum, id) && { icon_custom_emoji_id: icon }),
  };
  if (Object.keys(edited).length === 0) badRequest('TOPIC_NOT_MODIFIED');

  saveTopic(call, forum, { ...topic, name: name ?? topic.name });
  if (icon !== undefined) saveIcon(call, forum, id, icon);
  const change = edited.name ? `renamed the topic to “${name}”` : 'changed the topic’s icon';
  announce(call, forum, change, { forum_topic_edited: edited }, messageTopicId(id));
  return true;
}

function setClosed(call: Call, forum: Forum, id: number, isClosed: boolean): true {
  checkMayManage(forum, id, 'manage_topics', 'close or open');
  const topic = requireTopic(forum, id);
  if (topic.isClosed === isClosed) badRequest('TOPIC_NOT_MODIFIED');
  saveTopic(call, forum, { ...topic, isClosed });
  // Only a closed general topic can be hidden, so reopening it shows it.
  if (id === GENERAL_TOPIC_ID) updateGroupState(call, forum, { isGeneralTopicHidden: false });
  const verb = isClosed ? 'closed' : 'reopened';
  announce(
    call,
    forum,
    `${verb} the topic “${topic.name}”`,
    { [`forum_topic_${verb}`]: {} },
    messageTopicId(id),
  );
  return true;
}

function setHidden(call: Call, forum: Forum, isHidden: boolean): true {
  checkMayManage(forum, GENERAL_TOPIC_ID, 'manage_topics', 'close or open');
  if (groupStateOf(forum).isGeneralTopicHidden === isHidden) badRequest('TOPIC_NOT_MODIFIED');
  updateGroupState(call, forum, { isGeneralTopicHidden: isHidden });
  if (isHidden) call.core.groups.amend(forum, { isGeneralTopicClosed: true });
  const field = `general_forum_topic_${isHidden ? 'hidden' : 'unhidden'}`;
  announce(call, forum, `${isHidden ? 'hid' : 'unhid'} the general topic`, { [field]: {} });
  return true;
}

/** TDLib counts it among the pinning methods, so it has their checks and not those of a topic. */
function unpinAll(call: Call, readId: (call: Call) => number): true {
  const [thread, id] = [requireChat(call, 'edit'), readId(call)];
  if (thread.group && !hasAdminRight(thread, 'pin_messages')) {
    badRequest('not enough rights to manage pinned messages in the chat');
  }
  if (!isForum(thread)) badRequest("chat doesn't have topics");
  const pinned = messagesIn(call, thread, requireTopic(thread, id).id).filter(({ isPinned }) => isPinned);
  amendAll(call, pinned, { isPinned: false });
  return true;
}

function messagesIn({ core }: Call, forum: Forum, id: number): Message[] {
  return core.ledger.state.history(forum.id).filter(({ topicId }) => topicId === messageTopicId(id));
}

function amendAll(
  { core }: Call,
  messages: Message[],
  fields: Pick<Message, 'isDeleted' | 'isPinned'>,
): void {
  core.ledger.commitAll(messages.map(({ id }): Change => ({ type: 'amend-message', id, fields })));
}
