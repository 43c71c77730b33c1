import type { Platform, Thread } from '../../core/model.ts';
import type { Filing, Lease } from '../stores/store.ts';

/** What is stored of a thread besides its messages, so that a claim need not search them. */
export interface Head {
  thread: Thread;
  /** The oldest message whose turn has not ended. */
  pendingFrom?: number;
  /** What the user's latest message was resolved to. */
  userKey?: string | null;
  /** Other ids that the user's accounts would give a thread, and that are known to have none. */
  aliases?: string[];
  /** Another thread has become part of this one. */
  isMerged?: boolean;
  /** Entries that a Chat SDK adapter may not have yet. It cannot take part in a commit, so they follow it. */
  unfiled: Filing[];
}

/** A thread that has never been claimed has the head "". */
export function parseHead(stored: string, { threadId: id, platform }: Omit<Lease, 'token'>): Head {
  if (stored) return JSON.parse(stored);
  const account = id.slice(platform.length + 1);
  const names = { id, bot: '', platform: platform as Platform, user: account, account };
  return {
    thread: { ...names, pinned: true, createdAt: Date.now(), markersAfter: 0, resets: [] },
    unfiled: [],
  };
}
