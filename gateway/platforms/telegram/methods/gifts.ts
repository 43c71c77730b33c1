import type { Gift, OwnedGift, OwnedGifts } from '@grammyjs/types';
import type { Change } from '../../../core/changes.ts';
import type { Core } from '../../../core/core.ts';
import { isMapping } from '../../../core/json.ts';
import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import { requireChat } from '../chats.ts';
import { badRequest, postponed } from '../errors.ts';
import { requireUserChat } from '../participants.ts';
import { TRANSACTIONS, type Transaction } from '../payments/records.ts';
import { balanceOf, transact } from '../payments/stars.ts';
import { homeOf, userProfileOf } from '../user-profile.ts';
import { botUser, premiumUntilOf, wireDate } from '../wire/parties.ts';
import { readFormatted } from '../wording.ts';

const MAX_TEXT_LENGTH = 128;
const KEPT_ENTITIES = /^(bold|italic|underline|strikethrough|spoiler|custom_emoji|date_time)$/;
const MONTH_MS = 30 * 24 * 3_600_000;
const PREMIUM_STARS = new Map([
  [3, 1000],
  [6, 1500],
  [12, 2500],
]);

interface Offer {
  id: string;
  emoji: string;
  stars: number;
  upgradeStars?: number;
  supply?: number;
}

/** Telegram's standing gifts under their real ids, which bots hard-code, and a limited one that is made up. */
const OFFERS: Offer[] = [
  { id: '5170145012310081615', emoji: '💝', stars: 15 },
  { id: '5170233102089322756', emoji: '🧸', stars: 15 },
  { id: '5170250947678437525', emoji: '🎁', stars: 25 },
  { id: '5168103777563050263', emoji: '🌹', stars: 25 },
  { id: '5170144170496491616', emoji: '🎂', stars: 50 },
  { id: '5170314324215857265', emoji: '💐', stars: 50 },
  { id: '5170564780938756245', emoji: '🚀', stars: 50 },
  { id: '6028601630662853006', emoji: '🍾', stars: 50 },
  { id: '5168043875654172773', emoji: '🏆', stars: 100 },
  { id: '5170690322832818290', emoji: '💍', stars: 100 },
  { id: '5170521118301225164', emoji: '💎', stars: 100 },
  { id: '9000000000000000001', emoji: '🎩', stars: 200, upgradeStars: 25, supply: 3 },
];

export const gifts = {
  getAvailableGifts: ({ core }) => ({
    gifts: OFFERS.map((offer) => wireGift(core, offer)).filter((gift) => gift.remaining_count !== 0),
  }),

  sendGift(call) {
    const { core, params } = call;
    const readNote = postponed(() => readGiftText(call));
    const thread = params.text('chat_id') ? requireChat(call, 'read') : requireUserChat(call);
    const note = readNote();
    if (thread.group && thread.group.kind !== 'channel') badRequest('PEER_ID_INVALID');
    const offer = OFFERS.find(({ id }) => id === params.text('gift_id')) ?? badRequest('STARGIFT_INVALID');
    requireAccepted(call, thread, offer.supply ? 'limited_gifts' : 'unlimited_gifts');
    const gift = wireGift(core, offer);
    if (gift.remaining_count === 0) badRequest('STARGIFT_USAGE_LIMITED');
    const prepaid = params.boolean('pay_for_upgrade')
      ? (offer.upgradeStars ?? badRequest('STARGIFT_UPGRADE_UNAVAILABLE'))
      : undefined;
    give(call, thread, `a gift, ${offer.emoji}`, note.text, {
      amount: -offer.stars - (prepaid ?? 0),
      partner: { transaction_type: thread.group ? undefined : 'gift_purchase', gift },
      owned: { ...note, prepaid_upgrade_star_count: prepaid },
    });
    return true;
  },

  giftPremiumSubscription(call) {
    const { core, params } = call;
    const readNote = postponed(() => readGiftText(call));
    const thread = requireUserChat(call);
    const [months, { text }] = [params.integer('month_count'), readNote()];
    const stars = PREMIUM_STARS.get(months) ?? badRequest('MONTH_INVALID');
    if (params.integer('star_count') !== stars) badRequest('wrong Premium subscription price specified');
    requireAccepted(call, thread, 'premium_subscription');
    const premiumUntil = Math.max(core.clock.now(), premiumUntilOf(thread)) + months * MONTH_MS;
    const partner = { transaction_type: 'premium_purchase', premium_subscription_duration: months };
    const changes = core.threads.sharingAccount(thread).map(({ id, native }): Change => ({
      type: 'amend-thread',
      id,
      fields: { native: { ...native, premiumUntil } },
    }));
    give(call, thread, `${months} months of Telegram Premium`, text, { amount: -stars, partner }, changes);
    return true;
  },

  getUserGifts: (call) => listGifts(call, requireUserChat(call)),

  getChatGifts: (call) => listGifts(call, requireChat(call, 'read'), call.params.boolean('exclude_saved')),
} satisfies Family;

function requireAccepted({ core, inbox }: Call, { account }: Thread, type: string): void {
  if (userProfileOf(homeOf(core, inbox, account)).refusedGifts.includes(type))
    badRequest('USER_DISALLOWED_STARGIFTS');
}

function readGiftText(call: Call) {
  const { text, spans } = readFormatted(
    call,
    call.params,
    ['text', 'text_parse_mode', 'text_entities'],
    true,
  );
  if ([...text].length > MAX_TEXT_LENGTH) badRequest('MESSAGE_TOO_LONG');
  const entities = spans.filter(({ type }) => KEPT_ENTITIES.test(type));
  return { text: text || undefined, entities: entities.length > 0 ? entities : undefined };
}

/** Spends the bot's Stars, and shows the gift in the chat. The server sends a bot no update for its own gift. */
function give(
  call: Call,
  thread: Thread,
  what: string,
  note: string | undefined,
  purchase: Pick<Transaction, 'amount' | 'partner' | 'owned'>,
  along: Change[] = [],
): void {
  const { core, inbox } = call;
  if (balanceOf(call, inbox.bot) + purchase.amount < 0) badRequest('BALANCE_TOO_LOW');
  const text = `${inbox.bot} sent ${what}${note ? `: ${note}` : ''}`;
  core.threads.recordService(
    thread,
    { text, service: { kind: 'other' }, native: { isUntold: true } },
    undefined,
    [transact(core, thread, purchase), ...along],
  );
}

const giftIn = ({ partner }: Transaction) =>
  OFFERS.find(({ id }) => isMapping(partner.gift) && id === partner.gift.id);

function wireGift(core: Core, offer: Offer): Gift {
  const { id, emoji, stars, upgradeStars, supply } = offer;
  const soldCount = () => TRANSACTIONS.all(core).filter((sale) => giftIn(sale) === offer).length;
  return {
    id,
    sticker: {
      file_id: `gift${id}`,
      file_unique_id: `gift${id}`,
      type: 'custom_emoji',
      custom_emoji_id: id,
      emoji,
      width: 512,
      height: 512,
      is_animated: true,
      is_video: false,
    },
    star_count: stars,
    upgrade_star_count: upgradeStars,
    total_count: supply,
    remaining_count: supply && supply - soldCount(),
  };
}

/** Newest first. Each gift is on its owner's profile, and none has been upgraded to a unique one. */
function listGifts(call: Call, owner: Thread, excludesAll = false): OwnedGifts {
  const { core, params } = call;
  const isExcluded = ({ supply, upgradeStars }: Offer) =>
    excludesAll ||
    params.boolean(supply ? `exclude_limited_${upgradeStars ? '' : 'non_'}upgradable` : 'exclude_unlimited');
  const all = TRANSACTIONS.all(core)
    .toReversed()
    .flatMap((sale) => {
      const offer = giftIn(sale);
      return offer && !isExcluded(offer) && core.threads.get(sale.threadId).account === owner.account
        ? [{ sale, offer }]
        : [];
    });
  if (params.boolean('sort_by_price')) all.sort((a, b) => b.offer.stars - a.offer.stars);
  const start = params.integer('offset', 0, 0);
  const end = start + params.integer('limit', 100, 1, 100);
  return {
    total_count: all.length,
    gifts: all.slice(start, end).map(({ sale, offer }): OwnedGift => ({
      type: 'regular',
      gift: wireGift(core, offer),
      sender_user: botUser(call, sale.bot),
      send_date: wireDate(call, sale.at, call.inbox.bot),
      is_saved: true,
      ...sale.owned,
    })),
    next_offset: end < all.length ? String(end) : undefined,
  };
}
