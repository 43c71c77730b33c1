import type { Directory } from './accounts.ts';
import type { Clock } from './clock.ts';
import type { Deliveries } from './deliveries.ts';
import { fail } from './errors.ts';
import type { Group, Member, Membership } from './group.ts';
import type { Ledger } from './ledger.ts';
import { isPresent, isSameMembership, memberOf, membershipOf, standing } from './membership.ts';
import type { Inbox, Thread } from './model.ts';
import { rulesOf, type Platforms } from './platform.ts';
import type { Threads } from './threads.ts';

export type GroupThread = Thread & { group: Group };

export const isGroup = (thread: Thread): thread is GroupThread => thread.group !== undefined;

export interface NewGroup extends Pick<Group, 'title' | 'kind'> {
  /** The first is its creator. */
  users: [string, ...string[]];
  isForum: boolean;
  bot: Membership;
}

/** Group chats, and who is in them. Whether the actor may do something is for the caller to check. */
export class Groups {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly deliveries: Deliveries,
    private readonly threads: Threads,
    private readonly platforms: Platforms,
    private readonly directory: Directory,
  ) {}

  create(inbox: Inbox, { title, kind, users, isForum, bot }: NewGroup): Thread {
    const { newGroupAddress } = rulesOf(this.platforms, inbox.platform);
    if (!newGroupAddress || this.directory.hasHandler(inbox.bot)) {
      const able = Object.entries(this.platforms).flatMap(([id, rules]) => (rules.newGroupAddress ? id : []));
      fail(
        'not_simulated',
        `Groups are not simulated for ${inbox.bot}.`,
        `Use a bot on ${able.join(' or ')} that has a command.`,
      );
    }
    const members = [...new Set(users)].map((user, index): Member => ({
      user,
      account: this.threads.accountFor(inbox, user),
      status: index === 0 ? 'creator' : 'member',
    }));
    const group: Group = { title, kind, members, bot: { status: 'left' }, ...(isForum && { topics: [] }) };
    const thread = this.threads.mintGroup(inbox, users[0], newGroupAddress(kind), group) as GroupThread;
    this.setMembership(thread, undefined, bot, users[0]);
    return thread;
  }

  amend(thread: GroupThread, fields: Partial<Group>): void {
    this.ledger.commit({
      type: 'amend-thread',
      id: thread.id,
      fields: { group: { ...thread.group, ...fields } },
    });
  }

  /** The membership of a user, or without one the bot's. A stranger counts as having left. */
  membership(thread: GroupThread, user: string | undefined): Membership {
    const stored = user === undefined ? thread.group.bot : memberOf(thread, user);
    return membershipOf(standing<Membership>(stored ?? { status: 'left' }, this.clock.now()));
  }

  /** Changes the membership of a user, or without one the bot's. Without `by`, the bot is doing it. */
  setMembership(thread: GroupThread, user: string | undefined, to: Membership, by?: string): void {
    const from = this.membership(thread, user);
    if (isSameMembership(from, to)) return;
    const group =
      user === undefined
        ? { ...thread.group, bot: to }
        : { ...thread.group, members: this.withMember(thread, user, to) };
    this.ledger.commit(
      { type: 'amend-thread', id: thread.id, fields: { group } },
      ...this.deliveries.enqueue(thread, [{ kind: 'membership', user, by, from, to }]),
      ...(by === undefined
        ? []
        : this.threads.note(thread, { kind: 'membership', user: by, member: user, to })),
    );
    if (isPresent(from) !== isPresent(to)) this.announce(thread, isPresent(to) ? 'joined' : 'left', user, by);
  }

  /** A user, or without one the bot, goes of their own accord. A restriction waits for their return. */
  leave(thread: GroupThread, user: string | undefined): void {
    const from = this.membership(thread, user);
    if (!isPresent(from)) return;
    const to: Membership = from.status === 'restricted' ? { ...from, hasLeft: true } : { status: 'left' };
    this.setMembership(thread, user, to, user);
  }

  private withMember(thread: GroupThread, user: string, membership: Membership): Member[] {
    const { members } = thread.group;
    const old = memberOf(thread, user);
    const account = old?.account ?? this.threads.accountFor(thread, user);
    const member = { ...membership, user, account, ...(old?.keyboard && { keyboard: old.keyboard }) };
    return old ? members.map((other) => (other === old ? member : other)) : [...members, member];
  }

  private announce(
    thread: Thread,
    kind: 'joined' | 'left',
    user: string | undefined,
    by: string | undefined,
  ): void {
    const nameOf = (who: string | undefined) => (who === undefined ? thread.bot : this.directory.nameOf(who));
    const text =
      by === user
        ? `${nameOf(user)} ${kind}`
        : `${nameOf(by)} ${kind === 'joined' ? 'added' : 'removed'} ${nameOf(user)}`;
    this.threads.recordService(thread, { text, service: { kind, user } }, by);
  }
}
