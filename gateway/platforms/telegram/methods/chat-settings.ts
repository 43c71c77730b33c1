import { isGroup, type GroupThread } from '../../../core/groups.ts';
import type { Thread } from '../../../core/model.ts';
import type { Family } from '../call.ts';
import { hasAdminRight, requireChat } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { announce, groupStateOf, updateGroupState } from '../group-state.ts';
import { cleanDescription, cleanName } from '../names.ts';
import { readPermissions } from '../rights.ts';

const MAX_TITLE_LENGTH = 128;
const MAX_DESCRIPTION_LENGTH = 255;

/** The right that each setting takes, and TDLib's verb for it in the refusal. */
const NEEDS = {
  title: ['change_info', 'change'],
  description: ['change_info', 'set'],
  permissions: ['restrict_members', 'change'],
} as const;

export const chatSettings = {
  setChatTitle(call) {
    const thread = requireChat(call, 'edit');
    const title = cleanName(call.params.text('title'), MAX_TITLE_LENGTH);
    if (title === '') badRequest('title must be non-empty');
    checkMayChange(thread, 'title');
    if (title === thread.group.title) return true;
    call.core.groups.amend(thread, { title });
    announce(call, thread, `renamed the group to “${title}”`, { new_chat_title: title });
    return true;
  },

  setChatDescription(call) {
    const thread = requireChat(call, 'edit');
    checkMayChange(thread, 'description');
    const description = cleanDescription(call.params.text('description'), MAX_DESCRIPTION_LENGTH);
    if (description === groupStateOf(thread).description) badRequest('chat description is not modified');
    updateGroupState(call, thread, { description });
    return true;
  },

  setChatPermissions(call) {
    const permissions = readPermissions(call.params);
    const thread = requireChat(call, 'edit');
    if (thread.group?.kind === 'channel') badRequest("can't change channel chat permissions");
    checkMayChange(thread, 'permissions');
    call.core.groups.amend(thread, { permissions });
    return true;
  },
} satisfies Family;

/** A bot needs the right as an administrator, even where ordinary members have it. */
function checkMayChange(thread: Thread, setting: keyof typeof NEEDS): asserts thread is GroupThread {
  if (!isGroup(thread)) badRequest(`can't change private chat ${setting}`);
  const [right, verb] = NEEDS[setting];
  if (!hasAdminRight(thread, right)) badRequest(`not enough rights to ${verb} chat ${setting}`);
}
