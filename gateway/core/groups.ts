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
  isForum?: boolean;
  bot: Membership;
  /** By default, a random one. */
  address?: string;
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

  /** The creator makes a group, and adds the bot. */
  create(inbox: Inbox, { bot, ...given }: NewGroup): GroupThread {
    const thread = this.mint(inbox, { ...given, bot: { status: 'left' } });
    this.setMembership(thread, undefined, bot, thread.user);
    return thread;
  }

  /** A group that was there before the bot started, so the bot is told nothing. */
  open(inbox: Inbox, given: NewGroup): GroupThread {
    const thread = this.mint(inbox, given);
    this.threads.recordService(thread, {
      text: `“${given.title}” was created`,
      service: { kind: 'created' },
    });
    return thread;
  }

  /** A basic group ends, and its members go on in a supergroup with another address. */
  upgrade(old: GroupThread, by: string): GroupThread {
    const { bot } = old.group;
    const upgradedFrom = { threadId: old.id, account: old.account };
    const group: Group = { ...old.group, kind: 'supergroup', bot: { status: 'left' }, upgradedFrom };
    const thread = this.threads.mintGroup(
      old,
      old.user,
      this.newAddress(old, group.kind),
      group,
    ) as GroupThread;
    const { native } = old;
    const events = isPresent(bot) ? [{ kind: 'membership', by, from: group.bot, to: bot } as const] : [];
    const upgradedTo = { threadId: thread.id, account: thread.account };
    this.ledger.commit(
      {
        type: 'amend-thread',
        id: thread.id,
        fields: { group: { ...group, bot }, ...(native && { native }) },
      },
      { type: 'amend-thread', id: old.id, fields: { group: { ...old.group, upgradedTo } } },
      ...this.deliveries.enqueue(thread, events),
      ...this.threads.note(old, { kind: 'upgrade', user: by }),
    );
    const line = { text: 'The group became a supergroup', service: { kind: 'upgraded' } } as const;
    for (const each of [thread, old]) this.threads.recordService(each, line, by);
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

  private mint(inbox: Inbox, { users, isForum, address, ...fields }: NewGroup): GroupThread {
    const unused = this.newAddress(inbox, fields.kind);
    const members = [...new Set(users)].map((user, index): Member => ({
      user,
      account: this.threads.accountFor(inbox, user),
      status: index === 0 ? 'creator' : 'member',
    }));
    const group: Group = { ...fields, members, ...(isForum && { topics: [] }) };
    return this.threads.mintGroup(inbox, users[0], address ?? unused, group) as GroupThread;
  }

  /** Throws where there are no groups. */
  private newAddress({ bot, platform }: Inbox, kind: Group['kind']): string {
    const { newGroupAddress } = rulesOf(this.platforms, platform);
    if (newGroupAddress && !this.directory.hasHandler(bot)) return newGroupAddress(kind);
    const able = Object.entries(this.platforms).flatMap(([id, rules]) => (rules.newGroupAddress ? id : []));
    return fail(
      'not_simulated',
      `Groups are not simulated for ${bot}.`,
      `Use a bot on ${able.join(' or ')} that has a command.`,
    );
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
