import type { Directory } from './accounts.ts';
import type { ActDetails } from './acts.ts';
import type { Clock } from './clock.ts';
import type { Deliveries } from './deliveries.ts';
import { fail } from './errors.ts';
import type { Group, Invite, Member, Membership } from './group.ts';
import type { Ledger } from './ledger.ts';
import {
  isChannel,
  isPresent,
  isSameMembership,
  memberOf,
  membershipOf,
  rejoined,
  requestOf,
  standing,
} from './membership.ts';
import type { Inbox, Thread } from './model.ts';
import { rulesOf, type Platforms } from './platform.ts';
import type { Threads } from './threads.ts';

export type GroupThread = Thread & { group: Group };

export const isGroup = (thread: Thread): thread is GroupThread => thread.group !== undefined;

export interface NewGroup extends Pick<Group, 'title' | 'kind' | 'username' | 'listing'> {
  /** The first is its creator. */
  users: [string, ...string[]];
  isForum?: boolean;
  bot: Membership;
  /** By default, a random one. */
  address?: string;
}

interface MembershipChange {
  user: string | undefined;
  to: Membership;
  by?: string;
  act?: ActDetails;
  invite?: Invite;
}

const requestsOtherThan = ({ group }: GroupThread, user: string | undefined) =>
  (group.requests ?? []).filter((request) => request.user !== user);

/** Group chats and channels, and who is in them. Whether the actor may do something is for the caller to check. */
export class Groups {
  /** It is built when first needed, and again after an erasure. */
  private known?: GroupThread[];

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly deliveries: Deliveries,
    private readonly threads: Threads,
    private readonly platforms: Platforms,
    private readonly directory: Directory,
  ) {
    ledger.events.subscribe((event) => {
      if (event.type === 'thread' && isGroup(event.thread)) this.known?.push(event.thread);
      if (event.type === 'erased') this.known = undefined;
    });
  }

  /** A bot's groups and channels, oldest first. */
  all({ bot, platform }: Inbox): GroupThread[] {
    this.known ??= [...this.ledger.state.threads.values()].filter(isGroup);
    return this.known.filter((thread) => thread.bot === bot && thread.platform === platform);
  }

  /** The newest, since a rewind gives the name to the group's replay too. */
  withUsername(inbox: Inbox, username: string): GroupThread | undefined {
    return this.all(inbox).findLast(({ group }) => group.username?.toLowerCase() === username.toLowerCase());
  }

  /** The creator makes a group, and adds the bot. */
  create(inbox: Inbox, { bot, ...given }: NewGroup): GroupThread {
    const fields = { ...given, bot: { status: 'left' } } as const;
    // A channel has no line for a new member, and an empty history could keep no act.
    const thread = given.kind === 'channel' ? this.open(inbox, fields) : this.mint(inbox, fields);
    this.change(thread, { user: undefined, to: bot, by: thread.user });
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
    // A keyboard belongs to the message that brought it, and so to the old chat.
    const members = old.group.members.map((member) => ({ ...member, keyboard: undefined }));
    const group: Group = { ...old.group, kind: 'supergroup', members, bot: { status: 'left' }, upgradedFrom };
    const thread = this.threads.mintGroup(
      old,
      old.user,
      this.newAddress(old, group.kind),
      group,
    ) as GroupThread;
    const { native, settings } = old;
    const events = isPresent(bot) ? [{ kind: 'membership', by, from: group.bot, to: bot } as const] : [];
    const upgradedTo = { threadId: thread.id, account: thread.account };
    this.ledger.commit(
      {
        type: 'amend-thread',
        id: thread.id,
        fields: { group: { ...group, bot }, native, settings },
      },
      { type: 'amend-thread', id: old.id, fields: { group: { ...old.group, upgradedTo } } },
      ...this.deliveries.enqueue(thread, events),
      ...this.threads.note(old, { kind: 'upgrade', user: by }),
    );
    const line = { text: 'The group became a supergroup', service: { kind: 'upgraded' } } as const;
    for (const each of [thread, old]) this.threads.recordService(each, line, by);
    return thread;
  }

  /** Makes a group a channel's discussion group, or without one unlinks the channel. */
  link(channel: GroupThread, discussion: GroupThread | undefined): void {
    const ids = [channel.id, discussion?.id];
    for (const other of this.all(channel))
      if (other.group.linkedTo && ids.includes(other.group.linkedTo.threadId))
        this.amend(other, { linkedTo: undefined });
    if (!discussion) return;
    this.amend(channel, { linkedTo: { threadId: discussion.id, account: discussion.account } });
    this.amend(discussion, { linkedTo: { threadId: channel.id, account: channel.account } });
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
    const act = by === undefined ? undefined : { kind: 'membership', user: by, member: user, to };
    this.change(thread, { user, to, by, act });
  }

  /** A user comes in of their own accord, or with `needsApproval` asks to. `act` is what an export gets. */
  join(thread: GroupThread, act: ActDetails, invite: Invite | undefined, needsApproval: boolean): void {
    const { user } = act;
    const from = this.membership(thread, user);
    // They come with the account that they have now.
    const others = thread.group.members.filter((member) => member.user !== user);
    const members = [...others, { ...from, user, account: this.threads.accountFor(thread, user) }];
    if (!needsApproval) {
      this.amend(thread, { members });
      const paid = invite?.subscription && { until: this.clock.now() + invite.subscription.periodMs };
      return this.change(thread, { user, to: { ...rejoined(from), ...paid }, by: user, act, invite });
    }
    const requests = [...requestsOtherThan(thread, user), { user, at: this.clock.now(), invite }];
    return this.ledger.commit(
      { type: 'amend-thread', id: thread.id, fields: { group: { ...thread.group, members, requests } } },
      ...this.deliveries.enqueue(thread, [{ kind: 'join-request', user, invite }]),
      ...this.threads.note(thread, act),
    );
  }

  /** Answers a request to join. Without `by`, the bot is doing it. */
  answerRequest(thread: GroupThread, user: string, isApproved: boolean, by?: string): void {
    if (isApproved) return this.setMembership(thread, user, rejoined(this.membership(thread, user)), by);
    const group = { ...thread.group, requests: requestsOtherThan(thread, user) };
    const act = by && { kind: 'membership', user: by, member: user, to: { status: 'left' } };
    return this.ledger.commit(
      { type: 'amend-thread', id: thread.id, fields: { group } },
      ...(act ? this.threads.note(thread, act) : []),
    );
  }

  /** A user, or without one the bot, goes of their own accord. A restriction waits for their return. */
  leave(thread: GroupThread, user: string | undefined): void {
    const from = this.membership(thread, user);
    if (!isPresent(from)) return;
    const to: Membership = from.status === 'restricted' ? { ...from, hasLeft: true } : { status: 'left' };
    this.setMembership(thread, user, to, user);
  }

  private change(thread: GroupThread, { user, to, by, act, invite: used }: MembershipChange): void {
    const from = this.membership(thread, user);
    if (isSameMembership(from, to)) return;
    const request = isPresent(to) && by !== user ? requestOf(thread, user) : undefined;
    const invite = used ?? request?.invite;
    const group = { ...thread.group };
    if (user === undefined) group.bot = to;
    else group.members = this.withMember(thread, user, to, invite);
    if (group.requests && (isPresent(to) || to.status === 'kicked'))
      group.requests = requestsOtherThan(thread, user);
    const event = { kind: 'membership', user, by, from, to, invite, wasRequested: request && true } as const;
    this.ledger.commit(
      { type: 'amend-thread', id: thread.id, fields: { group } },
      ...this.deliveries.enqueue(thread, [event]),
      ...(act ? this.threads.note(thread, act) : []),
    );
    if (isPresent(from) !== isPresent(to) && !isChannel(thread))
      this.announce(thread, isPresent(to) ? 'joined' : 'left', user, request ? user : by);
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

  private withMember(thread: GroupThread, user: string, membership: Membership, invite?: Invite): Member[] {
    const { members } = thread.group;
    const old = memberOf(thread, user);
    const account = old?.account ?? this.threads.accountFor(thread, user);
    const joinedBy = isPresent(membership) ? (invite?.url ?? old?.joinedBy) : undefined;
    const member = {
      ...membership,
      user,
      account,
      joinedBy,
      ...(old?.keyboard && { keyboard: old.keyboard }),
    };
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
