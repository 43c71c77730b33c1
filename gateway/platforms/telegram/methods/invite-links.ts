import { randomBytes } from 'node:crypto';
import type { Invite } from '../../../core/group.ts';
import { isChannel } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import { hasAdminRight, requireChat } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { groupStateOf, primaryLinkOf, updateGroupState } from '../group-state.ts';
import { cleanName } from '../names.ts';
import { SUBSCRIPTION_SECONDS } from '../payments/invoices.ts';
import { wireInvite } from '../wire/members.ts';
import { fromWireDate } from '../wire/parties.ts';

const MAX_NAME_LENGTH = 32;
const MAX_MEMBER_LIMIT = 99_999;
const MAX_SUBSCRIPTION_STARS = 2500;
const MAX_DATE = 2 ** 31 - 1;

type Terms = Pick<Invite, 'name' | 'expiresAt' | 'memberLimit' | 'needsApproval'>;

export const inviteLinks = {
  exportChatInviteLink: (call) => replacePrimary(call, requireManagedChat(call)).url,

  createChatInviteLink(call) {
    const thread = requireChat(call, 'edit');
    const terms = readTerms(call);
    checkMayInvite(thread);
    checkLimits(call, terms);
    return wireInvite(call, thread, save(call, thread, { url: newUrl(), ...terms }));
  },

  editChatInviteLink(call) {
    const thread = requireManagedChat(call);
    const terms = readTerms(call);
    const { url, isPrimary, subscription } = requireLink(call, thread);
    if (isPrimary) badRequest('CHAT_INVITE_PERMANENT');
    checkLimits(call, terms);
    return wireInvite(call, thread, save(call, thread, { url, ...terms, subscription }));
  },

  createChatSubscriptionInviteLink(call) {
    const thread = requireChat(call, 'edit');
    const [period = 0, price = 0] = ['subscription_period', 'subscription_price'].map((name) =>
      call.params.integer(name),
    );
    if (period <= 0 || price <= 0) badRequest('invalid subscription pricing specified');
    checkMayInvite(thread);
    if (!isChannel(thread)) badRequest('PRICING_CHAT_INVALID');
    if (period !== SUBSCRIPTION_SECONDS) badRequest('SUBSCRIPTION_PERIOD_INVALID');
    if (price > MAX_SUBSCRIPTION_STARS) badRequest('SUBSCRIPTION_AMOUNT_INVALID');
    const link = { url: newUrl(), name: readName(call), subscription: { price, periodMs: period * 1000 } };
    return wireInvite(call, thread, save(call, thread, link));
  },

  editChatSubscriptionInviteLink(call) {
    const thread = requireManagedChat(call);
    const link = requireLink(call, thread);
    if (link.isPrimary) badRequest('CHAT_INVITE_PERMANENT');
    return wireInvite(call, thread, save(call, thread, { ...link, name: readName(call) }));
  },

  revokeChatInviteLink(call) {
    const thread = requireManagedChat(call);
    const link = requireLink(call, thread);
    if (link.isPrimary) replacePrimary(call, thread);
    else updateGroupState(call, thread, { inviteLinks: linksOtherThan(thread, link) });
    return { ...wireInvite(call, thread, link), is_revoked: true };
  },
} satisfies Family;

const newUrl = () => `https://t.me/+${randomBytes(12).toString('base64url')}`;

const readName = ({ params }: Call) => cleanName(params.text('name'), MAX_NAME_LENGTH);

function requireManagedChat(call: Call): Thread {
  const thread = requireChat(call, 'edit');
  checkMayInvite(thread);
  return thread;
}

function checkMayInvite(thread: Thread): void {
  if (!thread.group) badRequest("can't invite members to a private chat");
  if (!hasAdminRight(thread, 'invite_users')) badRequest('not enough rights to manage chat invite link');
}

function requireLink({ params }: Call, thread: Thread): Invite {
  const url = params.text('invite_link');
  if (url === '') badRequest('invite link must be non-empty');
  return (
    groupStateOf(thread).inviteLinks.find((link) => link.url === url) ?? badRequest('INVITE_HASH_EXPIRED')
  );
}

function readTerms(call: Call): Terms {
  const { params } = call;
  const expireDate = params.integer('expire_date', 0, 0, MAX_DATE);
  const memberLimit = params.integer('member_limit', 0, 0) || undefined;
  const needsApproval = params.boolean('creates_join_request');
  if (needsApproval && memberLimit) {
    badRequest("member limit can't be specified for links requiring administrator approval");
  }
  return {
    name: readName(call),
    expiresAt: expireDate > 0 ? fromWireDate(call, expireDate) : undefined,
    memberLimit,
    needsApproval,
  };
}

function checkLimits({ core }: Call, { expiresAt = Infinity, memberLimit = 0 }: Terms): void {
  if (expiresAt <= core.clock.now()) badRequest('EXPIRE_DATE_INVALID');
  if (memberLimit > MAX_MEMBER_LIMIT) badRequest('USAGE_LIMIT_INVALID');
}

function replacePrimary(call: Call, thread: Thread): Invite {
  return save(call, thread, { url: newUrl(), isPrimary: true }, primaryLinkOf(thread));
}

function save(call: Call, thread: Thread, link: Invite, replaced = link): Invite {
  updateGroupState(call, thread, { inviteLinks: [...linksOtherThan(thread, replaced), link] });
  return link;
}

function linksOtherThan(thread: Thread, { url }: Invite): Invite[] {
  return groupStateOf(thread).inviteLinks.filter((link) => link.url !== url);
}
