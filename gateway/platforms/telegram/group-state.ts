import { z } from 'zod';
import type { Native } from '../../core/content.ts';
import { Invite } from '../../core/group.ts';
import type { Thread } from '../../core/model.ts';
import type { Telegram } from './call.ts';

/** What only Telegram knows about a group. The bot wrote all of it, so erasing a user need not look here. */
const GroupState = z.object({
  description: z.string().default(''),
  /** Nothing more can be done with a revoked link, so it is not kept. */
  inviteLinks: z.array(Invite).default([]),
  /** Custom emoji ids, by topic id. */
  topicIcons: z.record(z.string(), z.string()).default({}),
  /** The id of a kept file. */
  photo: z.string().optional(),
  stickerSet: z.string().optional(),
  generalTopicName: z.string().default('General'),
  isGeneralTopicHidden: z.boolean().default(false),
});
type GroupState = z.infer<typeof GroupState>;

export const groupStateOf = ({ native }: Thread): GroupState => GroupState.parse(native ?? {});

export function updateGroupState({ core }: Telegram, thread: Thread, changed: Partial<GroupState>): void {
  const native = { ...thread.native, ...changed };
  core.ledger.commit({ type: 'amend-thread', id: thread.id, fields: { native } });
}

export const primaryLinkOf = (thread: Thread) =>
  groupStateOf(thread).inviteLinks.find(({ isPrimary }) => isPrimary);

/** A service message about what the bot did to a group. `fields` go into the wire message. */
export function announce(
  { core }: Telegram,
  thread: Thread,
  change: string,
  fields: Native,
  topicId?: number,
): void {
  core.threads.recordService(thread, {
    text: `${thread.bot} ${change}`,
    service: { kind: 'other' },
    native: { fields },
    topicId,
  });
}
