import { imageDimensionsFromData } from 'image-dimensions';
import { z } from 'zod';
import { StoredFile } from '../../../core/content.ts';
import { mayChange } from '../../../core/change-settings.ts';
import { withoutTokens } from '../../../core/secrets.ts';
import { TIMERS_MS } from '../../shared/controls.ts';
import { storeFile } from '../../shared/media.ts';
import { openChat, requireGroup, threadsOf } from '../chats.ts';
import { refuse } from '../errors.ts';
import { wireSeconds, type Link } from '../link.ts';
import { pictureKey, pictureUrl } from '../media-host.ts';
import { isBlockedByBot } from '../rules.ts';
import { accountOfJid, jidOf } from '../wire/addresses.ts';
import { bytesOf, childrenOf, node, type BinaryNode } from '../wire/nodes.ts';

const MAX_ABOUT_LENGTH = 139;
const AUDIENCES = ['all', 'contacts', 'contact_blacklist', 'none'];

/** The values of each privacy setting. The first is that of a new account. */
const PRIVACY: Record<string, string[]> = {
  last: AUDIENCES,
  profile: AUDIENCES,
  status: AUDIENCES,
  groupadd: AUDIENCES,
  online: ['all', 'match_last_seen'],
  readreceipts: ['all', 'none'],
  calladd: ['all', 'known'],
  messages: ['all', 'contacts'],
};

const Dated = z.object({ value: z.string(), at: z.int() }).optional();
const Profile = z.object({
  about: Dated,
  timer: Dated,
  privacy: z.record(z.string(), z.string()).optional(),
});
type Profile = z.infer<typeof Profile>;

const keyOf = ({ inbox }: Link) => `whatsapp/profile/${inbox.bot}`;
const profileOf = (link: Link) => Profile.parse(link.core.ledger.state.settings.get(keyOf(link)) ?? {});

function amendProfile(link: Link, fields: Profile): void {
  const value = withoutTokens({ ...profileOf(link), ...fields });
  link.core.ledger.commit({ type: 'setting', key: keyOf(link), value });
}

export const PROFILE_QUERIES = {
  'privacy get privacy': listPrivacy,
  'privacy set privacy': setPrivacy,
  'status set status'(link: Link, request: BinaryNode): void {
    const value = String(bytesOf(request));
    if ([...value].length > MAX_ABOUT_LENGTH)
      refuse(406, `An "about" holds at most ${MAX_ABOUT_LENGTH} characters`);
    amendProfile(link, { about: { value, at: link.core.clock.now() } });
  },
  'disappearing_mode set disappearing_mode'(link: Link, { attrs }: BinaryNode): void {
    amendProfile(link, {
      timer: { value: String(timerOf(attrs.duration) / 1000), at: link.core.clock.now() },
    });
  },
  'blocklist get': listBlocked,
  'blocklist set item': setBlocked,
  'w:profile:picture get picture': getPicture,
  'w:profile:picture set picture': setPicture,
  'w:profile:picture set': setPicture,
  // Nobody has a business account.
  'w:biz get business_profile': () => [node('business_profile')],
};

export function timerOf(seconds: string | undefined): number {
  const timers = Object.values(TIMERS_MS);
  const offered = timers.map((ms) => ms / 1000).join(', ');
  return (
    timers.find((ms) => ms === Number(seconds) * 1000) ?? refuse(400, `A timer is one of ${offered} seconds`)
  );
}

/** An account's "about" or its default timer. Only the bot's own account has either. */
export function wireProfileFact(
  link: Link,
  number: string,
  fact: 'status' | 'disappearing_mode',
): BinaryNode {
  const { about, timer } = number === link.ownNumber ? profileOf(link) : {};
  return fact === 'status'
    ? node(fact, { t: about && wireSeconds(link, about.at) }, about && Buffer.from(about.value))
    : node(fact, { duration: timer?.value ?? 0, t: timer && wireSeconds(link, timer.at) });
}

function listPrivacy(link: Link): BinaryNode[] {
  const { privacy } = profileOf(link);
  const categories = Object.entries(PRIVACY).map(([name, [usual]]) =>
    node('category', { name, value: privacy?.[name] ?? usual }),
  );
  return [node('privacy', {}, categories)];
}

function setPrivacy(link: Link, request: BinaryNode): BinaryNode[] {
  const privacy = { ...profileOf(link).privacy };
  for (const { attrs } of childrenOf(request)) {
    const { name = '', value = '' } = attrs;
    if (!Object.hasOwn(PRIVACY, name) || !PRIVACY[name]?.includes(value))
      refuse(400, `The privacy setting "${name}" cannot be "${value}"`);
    privacy[name] = value;
  }
  amendProfile(link, { privacy });
  return [request];
}

function listBlocked(link: Link): BinaryNode[] {
  const blocked = threadsOf(link).filter(isBlockedByBot);
  const items = Array.from(new Set(blocked.map(({ account }) => account)), (number) =>
    node('item', { jid: jidOf(number, 'pn') }),
  );
  return [node('list', {}, items)];
}

/** It is kept in the user's threads, so that it is erased with them. */
function setBlocked(link: Link, { attrs: { jid = '', action } }: BinaryNode): BinaryNode[] {
  const { ledger, threads } = link.core;
  if (action !== 'block' && action !== 'unblock') refuse(400, `"${action}" is neither block nor unblock`);
  const thread = openChat(link, jid);
  if (thread.group) refuse(400, 'Only a user can be blocked');
  if (isBlockedByBot(thread) !== (action === 'block')) {
    ledger.commitAll(
      threads.sharingAccount(thread).map(({ id, native }) => ({
        type: 'amend-thread',
        id,
        fields: { native: { ...native, isBlockedByBot: action === 'block' } },
      })),
    );
    const text = `${thread.bot} ${action}ed this chat`;
    threads.recordService(thread, { text, service: { kind: 'other' } });
  }
  return listBlocked(link);
}

const pictureOwner = (link: Link, target: string | undefined) =>
  target === undefined || accountOfJid(target) === link.ownNumber ? 'own' : accountOfJid(target);

function getPicture(link: Link, _: BinaryNode, __?: string, target?: string): BinaryNode[] {
  const owner = pictureOwner(link, target);
  const stored = link.core.ledger.state.settings.get(pictureKey(link.inbox.bot, owner));
  const file = z.object({ file: StoredFile }).safeParse(stored).data?.file;
  // This is how WhatsApp says that there is none, so it is no mistake of the bot's.
  if (!file) return [node('error', { code: 404, text: 'item-not-found' })];
  return [node('picture', { id: file.id, type: 'image', url: pictureUrl(owner) })];
}

/** The bot's own picture, or a group's. A request without one removes it. */
function setPicture(link: Link, request: BinaryNode, _?: string, target?: string): void {
  const { ledger } = link.core;
  const owner = pictureOwner(link, target);
  const thread = owner === 'own' ? undefined : requireGroup(link, target);
  if (thread && !mayChange(thread, thread.group.bot, 'title'))
    refuse(403, 'The bot is not an administrator of the group');
  const [key, bytes] = [pictureKey(link.inbox.bot, owner), bytesOf(request)];
  if (request.tag !== 'picture') return ledger.commit({ type: 'unset', key });
  if (imageDimensionsFromData(bytes)?.type !== 'jpeg') refuse(406, 'A picture must be a JPEG');
  ledger.commit({
    type: 'setting',
    key,
    value: { threadId: thread?.id, file: storeFile(ledger, bytes) },
  });
}
