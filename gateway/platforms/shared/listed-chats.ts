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

function apply({ ledger, threads }: Core, thread: GroupThread, chat: ChatConfig, bot: Membership): void {
  const { key, kind, username, owner, title = key, needsApproval = false } = chat;
  const statuses = new Map<string, Membership['status']>([
    ...thread.group.members.map(({ user }) => [user, 'left'] as const),
    ...chat.members.map((user) => [user, 'member'] as const),
    ...chat.admins.map((user) => [user, 'administrator'] as const),
    [owner, 'creator'],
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
