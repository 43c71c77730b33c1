import type { Platform, Thread } from '../gateway/core/model.ts';

/** Whose conversation a chat shows. */
export interface ChatTarget {
  bot: string;
  platform: Platform;
  user: string;
  /** A group's thread. `user` is then its creator. */
  groupId?: string;
}

export const targetOf = ({ id, bot, platform, user, group }: Thread): ChatTarget => ({
  bot,
  platform,
  user,
  ...(group && { groupId: id }),
});

export const targetKey = ({ bot, platform, user, groupId }: ChatTarget) =>
  groupId ?? JSON.stringify([bot, platform, user]);
