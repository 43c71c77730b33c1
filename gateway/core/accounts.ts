import type { Ledger } from './ledger.ts';
import type { Inbox, Platform, Thread } from './model.ts';
import type { State } from './state.ts';

/** Who is who, as the core's owner sees it. */
export interface Directory {
  /** The default resolver: a simulated user's key, or null for a stranger. */
  userKeyOf(user: string): string | null;
  nameOf(user: string): string;
  pinnedAccountOf(user: string, platform: Platform): string | undefined;
  /** A handler's messages are resolved when it takes them, since it may bring a resolver of its own. */
  hasHandler(bot: string): boolean;
  /** The bot in whose process a bot runs, if that can be another. */
  hostOf?(bot: string): string;
}

/** Finds the account that a user has on a platform, from their private threads. */
export class Accounts {
  private readonly state: State;
  /** Oldest first. It is built when first needed, and again after an erasure. */
  private byUser?: Map<string, Thread[]>;

  constructor({ state, events }: Ledger) {
    this.state = state;
    events.subscribe((event) => {
      if (event.type === 'thread') this.add(event.thread);
      if (event.type === 'erased') this.byUser = undefined;
    });
  }

  /** The thread with a bot that the user began or wrote in last. With `account`, only those on it count. */
  presentThread({ bot, platform }: Inbox, user: string, account?: string): Thread | undefined {
    const usedAt = ({ id, createdAt }: Thread) =>
      this.state.history(id).findLast(({ role }) => role === 'user')?.timestamp ?? createdAt;
    return this.threadsOf(platform, user)
      .filter((thread) => thread.bot === bot && thread.account === (account ?? thread.account))
      .toSorted((a, b) => usedAt(a) - usedAt(b))
      .at(-1);
  }

  /** The thread that a group gave the user, as long as they have done nothing in it. */
  unopenedThread({ bot, platform }: Inbox, user: string): Thread | undefined {
    const thread = this.threadsOf(platform, user).findLast((other) => other.bot === bot);
    if (!thread?.isUnopened || thread.isBlocked || thread.resets.length > 0) return undefined;
    return this.state.history(thread.id).some(({ role }) => role === 'user') ? undefined : thread;
  }

  /** The user's newest account on the platform, if only other bots know it. */
  accountNewTo(inbox: Inbox, user: string): string | undefined {
    const newest = this.threadsOf(inbox.platform, user).at(-1);
    if (!newest || newest.pinned || this.state.currentThread(inbox, newest.account)) return undefined;
    return newest.account;
  }

  private threadsOf(platform: Platform, user: string): Thread[] {
    if (!this.byUser) {
      this.byUser = new Map();
      for (const thread of this.state.threads.values()) this.add(thread);
    }
    return this.byUser.get(keyOf(platform, user)) ?? [];
  }

  private add(thread: Thread): void {
    if (thread.group || !this.byUser) return;
    const key = keyOf(thread.platform, thread.user);
    if (!this.byUser.get(key)?.push(thread)) this.byUser.set(key, [thread]);
  }
}

const keyOf = (platform: Platform, user: string) => `${platform} ${user}`;
