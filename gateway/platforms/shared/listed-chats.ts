import { createHash } from 'node:crypto';
import type { ChatConfig } from '../../config/chats.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { Core } from '../../core/core.ts';
import type { Member, Membership } from '../../core/group.ts';
import type { GroupThread } from '../../core/groups.ts';
import { memberOf } from '../../core/membership.ts';
import type { Thread } from '../../core/model.ts';
import type { PlatformDefinition } from '../definition.ts';

/**
 * Gives a bot a thread for each of the config's chats that its platform can have. What has happened in one since
 * stands until its entry is edited. The bot is told nothing: it was there before it started.
 */
export function openListedChats(
  core: Core,
  workspace: Workspace,
  bot: string,
  platform: PlatformDefinition,
): void {
  const { groups } = core;
  const { groupAddressOf, capabilities } = platform;
  const inbox = { bot, platform: platform.id };
  const chats = workspace.config.chats.filter(
    ({ id, kind }) =>
      groupAddressOf &&
      (id === undefined || groupAddressOf(id)) &&
      (kind !== 'channel' || capabilities.channels),
  );
  const addressOf = ({ id }: ChatConfig) => id && groupAddressOf?.(id);
  const isAt = ({ account, group }: GroupThread, address = account) =>
    address === account || address === group.upgradedFrom?.account;
  const threadOf = (key: string) => groups.all(inbox).findLast(({ group }) => group.listing?.key === key);

  for (const thread of groups.all(inbox)) {
    const { listing } = thread.group;
    const isListed = chats.some((chat) => chat.key === listing?.key && isAt(thread, addressOf(chat)));
    if (listing && !isListed) groups.amend(thread, { listing: undefined, username: undefined });
  }
  const edited = chats.filter((chat) => threadOf(chat.key)?.group.listing?.digest !== digestOf(chat));
  for (const chat of edited) {
    const { key, kind, owner, title = key } = chat;
    const address = addressOf(chat);
    const status = chat.bots[bot] ?? 'administrator';
    const mayBe = kind !== 'channel' || status !== 'member' || capabilities.channels === 'any';
    const thread =
      threadOf(key) ??
      groups.all(inbox).findLast((other) => address && isAt(other, address)) ??
      groups.open(inbox, { title, kind, address, users: [owner], bot: { status: 'left' } });
    apply(core, thread, chat, { status: mayBe ? status : 'left' });
  }
  if (edited.length === 0 || !capabilities.senderChats) return;
  for (const { key, kind, discussion } of chats)
    if (kind === 'channel') groups.link(threadOf(key)!, discussion ? threadOf(discussion) : undefined);
}

/** Opens a new thread for each of these chats, as the config has it and with its id. The old threads stay. */
export function reopenListedChats(
  core: Core,
  workspace: Workspace,
  bot: string,
  platform: PlatformDefinition,
  keys: string[],
): void {
  for (const { key, kind, id, owner, title = key } of workspace.config.chats.filter((chat) =>
    keys.includes(chat.key),
  )) {
    const address = id && platform.groupAddressOf?.(id);
    // With no digest it counts as edited, so the rest of its entry is applied below.
    const listing = { key, digest: '' };
    core.groups.open(
      { bot, platform: platform.id },
      { title, kind, address, users: [owner], bot: { status: 'left' }, listing },
    );
  }
  openListedChats(core, workspace, bot, platform);
}

/** Gives the user of a private thread the standing that the config gives them, in each of its chats. */
export function resetListedMember({ groups }: Core, workspace: Workspace, own: Thread): void {
  const { user, account } = own;
  for (const chat of workspace.config.chats) {
    const thread = groups.all(own).findLast(({ group }) => group.listing?.key === chat.key);
    const status = new Map(statusesIn(chat)).get(user) ?? 'left';
    if (!thread) continue;
    const { members, requests } = thread.group;
    groups.amend(thread, {
      members: members.map((member) => (member.user === user ? { user, account, status } : member)),
      requests: requests?.filter((request) => request.user !== user),
    });
  }
}

/** A member of a listed chat stays one on the account that New Chat gives them. */
export function followAccount({ groups }: Core, { bot, platform, user, account }: Thread): void {
  for (const thread of groups.all({ bot, platform })) {
    const old = memberOf(thread, user);
    if (!thread.group.listing || !old || old.account === account) continue;
    groups.amend(thread, {
      members: thread.group.members.map((each) => (each === old ? { ...old, account } : each)),
    });
  }
}

const digestOf = (chat: ChatConfig) => createHash('sha256').update(JSON.stringify(chat)).digest('base64url');

/** A later entry for a user overrules an earlier one. */
const statusesIn = ({ members, admins, owner }: ChatConfig): (readonly [string, Membership['status']])[] => [
  ...members.map((user) => [user, 'member'] as const),
  ...admins.map((user) => [user, 'administrator'] as const),
  [owner, 'creator'],
];

function apply({ ledger, threads }: Core, thread: GroupThread, chat: ChatConfig, bot: Membership): void {
  const { key, kind, username, owner, title = key, needsApproval = false } = chat;
  const statuses = new Map<string, Membership['status']>([
    ...thread.group.members.map(({ user }) => [user, 'left'] as const),
    ...statusesIn(chat),
  ]);
  const members = Array.from(statuses, ([user, status]): Member => ({
    user,
    status,
    account: threads.accountFor(thread, user),
  }));
  const group = {
    ...thread.group,
    kind: thread.group.upgradedFrom ? thread.group.kind : kind,
    title,
    username,
    members,
    bot,
    topics: chat.isForum ? (thread.group.topics ?? []) : undefined,
    listing: { key, digest: digestOf(chat) },
  };
  const settings = { ...thread.settings, needsApproval };
  ledger.commit({ type: 'amend-thread', id: thread.id, fields: { user: owner, group, settings } });
}
