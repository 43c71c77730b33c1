import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Api, InlineKeyboard, InputFile } from 'grammy';
import { keepForSuite } from '../../../support/cleanup.ts';
import { refusal, serve } from '../../../support/gateway.ts';
import { refusalOf } from '../../../support/telegram-chat.ts';
import { makeFolder, makePng, readAll, USERS } from '../../../support/workspace.ts';

const [BEAR, HAT] = ['5170233102089322756', '9000000000000000001'];
const TOO_OLD = 'query is too old and response timeout expired or query ID is invalid';
const PROVIDER_TOKEN = '284685063:LIVE:notToBeKept';
const price = (amount) => [{ label: 'Price', amount }];

describe('payments on Telegram', () => {
  let folder, gateway, api, other, id, userId;
  async function start() {
    gateway = await serve(folder);
    const apiOf = ({ telegram: { token, apiRoot } }) => new Api(token, { apiRoot });
    [api, other] = [apiOf(await gateway.bot()), apiOf(await gateway.bot('other'))];
  }
  keepForSuite(async () => {
    const bots = [
      { name: 'shop', platforms: ['telegram'], telegram: { stars: 2000 } },
      { name: 'other', platforms: ['telegram'] },
    ];
    folder = makeFolder({ 'threadlab.json': { users: USERS, bots } });
    await start();
  });
  beforeEach(async () => {
    id = await gateway.mint();
    await gateway.say(id, 'hi');
    userId = (await updates()).at(-1).message.from.id;
  });

  async function updates() {
    const all = await api.getUpdates();
    if (all.length > 0) await api.getUpdates({ offset: all.at(-1).update_id + 1 });
    return all;
  }
  const next = async (type) => (await updates()).at(-1)?.[type];
  const act = (operation, input) => gateway.call(operation, { id, ...input });
  const advance = (by) => gateway.call('advanceClock', { by });
  const balance = async () => (await api.getMyStarBalance()).amount;
  const lastTransaction = async () => (await api.getStarTransactions()).transactions.at(-1);
  const lastPayment = async () => (await act('listPayments')).payments.at(-1);
  const sendTea = async (chat = userId, more = {}) =>
    (await api.sendInvoice(chat, 'Tea', 'A pot', 'tea', 'XTR', price(5), more)).message_id;
  const clubLink = () =>
    api.createInvoiceLink('Club', 'A month', 'club', '', 'XTR', price(50), {
      subscription_period: 2_592_000,
    });
  async function pay(input) {
    await act('pay', input);
    await api.answerPreCheckoutQuery((await next('pre_checkout_query')).id, true);
    return next('message');
  }

  it('goes from shipping through pre-checkout to a receipt, and keeps no provider token', async () => {
    const invoice = await api.sendInvoice(userId, 'Kettle', 'Red', 'k1', 'usd', price(2000), {
      provider_token: PROVIDER_TOKEN,
      need_phone_number: true,
      is_flexible: true,
      max_tip_amount: 200,
    });
    assert.deepEqual(invoice.reply_markup.inline_keyboard, [[{ text: 'Pay $20.00', pay: true }]]);
    const messageId = invoice.message_id;
    assert.match((await refusal(act('pay', { messageId, tip: 201 }))).message, /at most 200/);
    const begun = await act('pay', { messageId, tip: 200, address: { city: 'Bath' }, choosesShipping: true });
    const shipping = await next('shipping_query');
    assert.deepEqual([shipping.invoice_payload, shipping.shipping_address.city], ['k1', 'Bath']);
    assert.equal(await refusalOf(api.answerPreCheckoutQuery(shipping.id, true)), TOO_OLD);
    await api.answerShippingQuery(shipping.id, true, {
      shipping_options: [{ id: 'post', title: 'Post', prices: price(500) }],
    });
    assert.deepEqual(await updates(), []);
    await act('chooseShipping', { paymentId: begun.id, option: 'Post' });

    const { id: queryId, from, ...asked } = await next('pre_checkout_query');
    const order = {
      currency: 'USD',
      total_amount: 2700,
      invoice_payload: 'k1',
      shipping_option_id: 'post',
      order_info: { phone_number: '15550100000', shipping_address: shipping.shipping_address },
    };
    assert.deepEqual([from.id, asked], [userId, order]);
    assert.equal(await refusalOf(other.answerPreCheckoutQuery(queryId, true)), TOO_OLD);
    const stars = await balance();
    await api.answerPreCheckoutQuery(queryId, true);
    assert.equal(await refusalOf(api.answerPreCheckoutQuery(queryId, true)), TOO_OLD);
    const {
      telegram_payment_charge_id: charge,
      provider_payment_charge_id: provider,
      ...paid
    } = (await next('message')).successful_payment;
    assert.deepEqual([paid, Boolean(provider), await balance()], [order, true, stars]);
    assert.equal(await refusalOf(api.refundStarPayment(userId, charge)), 'CHARGE_NOT_FOUND');
    assert.match((await refusal(act('pay', { messageId }))).message, /has been paid/);
    assert.doesNotMatch(JSON.stringify(readAll(join(folder, '.threadlab'))), /notToBeKept/);
  });

  it('records a refusal with its reason, and an answer that is 10 s late as none', async () => {
    const messageId = await sendTea();
    await act('pay', { messageId });
    const { id: first } = await next('pre_checkout_query');
    assert.equal(
      await refusalOf(api.answerPreCheckoutQuery(first, false)),
      'parameter "error_message" is required',
    );
    await api.answerPreCheckoutQuery(first, false, { error_message: 'Sold out' });
    await act('pay', { messageId });
    const { id: second } = await next('pre_checkout_query');
    await advance('5s');
    assert.equal((await lastPayment()).status, 'checkout');
    await advance('5s');
    assert.equal(await refusalOf(api.answerPreCheckoutQuery(second, true)), TOO_OLD);
    const failures = (await gateway.page(id)).markers.filter(({ kind }) => kind === 'payment-failed');
    assert.deepEqual(
      failures.map(({ status, reason }) => `${status}: ${reason}`),
      ['refused: Sold out', 'unanswered: the bot did not answer its pre_checkout_query within 10 s.'],
    );
    assert.deepEqual(await updates(), []);
  });

  it('refuses the invoices that Telegram refuses', async () => {
    const card = { currency: 'USD', provider_token: 'x', prices: price(100) };
    const base = {
      chat_id: userId,
      title: 't',
      description: 'd',
      payload: 'p',
      currency: 'XTR',
      prices: price(1),
    };
    for (const [method, params, reason] of [
      ['sendInvoice', { ...card, prices: price(99) }, 'CURRENCY_TOTAL_AMOUNT_INVALID'],
      ['sendInvoice', { ...card, currency: 'ABC' }, 'CURRENCY_INVALID'],
      ['sendInvoice', { payload: 'é'.repeat(65) }, 'INVOICE_PAYLOAD_INVALID'],
      ['sendInvoice', { max_tip_amount: 5 }, 'STARS_INVOICE_INVALID'],
      ['sendInvoice', { prices: price('99999999999999999') }, 'too big amount of the currency specified'],
      ['sendInvoice', { reply_markup: new InlineKeyboard().text('No').pay('Pay') }, 'REPLY_MARKUP_BUY_EMPTY'],
      ['sendInvoice', { subscription_period: 2_592_000 }, 'SUBSCRIPTION_EXPORT_MISSING'],
      ['createInvoiceLink', { subscription_period: 60 }, 'SUBSCRIPTION_PERIOD_INVALID'],
    ])
      assert.equal(await refusalOf(api.raw[method]({ ...base, ...params })), reason);
    const link = await other.raw.createInvoiceLink(base);
    assert.match((await refusal(act('pay', { link }))).message, /shop has made no invoice/);
  });

  it('counts Stars, and refunds a charge once, to the user who paid it', async () => {
    const before = await balance();
    const { telegram_payment_charge_id: charge } = (await pay({ messageId: await sendTea() }))
      .successful_payment;
    const { id: earned, amount, source } = await lastTransaction();
    assert.deepEqual(
      [earned, amount, source.user.id, source.invoice_payload, await balance()],
      [charge, 5, userId, 'tea', before + 5],
    );
    assert.equal(await refusalOf(api.refundStarPayment(userId + 1, charge)), 'CHARGE_NOT_FOUND');
    assert.equal(await refusalOf(other.refundStarPayment(userId, charge)), 'CHARGE_NOT_FOUND');
    await api.refundStarPayment(userId, charge);
    assert.equal((await next('message')).refunded_payment.telegram_payment_charge_id, charge);
    const { id: spent, receiver } = await lastTransaction();
    assert.deepEqual([spent, receiver.user.id, await balance()], [charge, userId, before]);
    assert.equal(await refusalOf(api.refundStarPayment(userId, charge)), 'CHARGE_ALREADY_REFUNDED');
  });

  it('lets each member pay an invoice in a group, with the receipt in their private chat', async () => {
    const group = { bot: 'shop', platform: 'telegram', title: 'Club', users: ['ada', 'lin'] };
    ({ threadId: id } = await gateway.call('createGroup', group));
    const chatId = Number((await gateway.page(id)).thread.account);
    const { message_id: messageId } = await api.forwardMessage(chatId, userId, await sendTea());
    for (const { key, name } of USERS) {
      const { chat, from } = await pay({ messageId, user: key });
      assert.deepEqual([chat.type, chat.id, from.first_name], ['private', from.id, name]);
    }
    const single = await api.forwardMessage(
      chatId,
      userId,
      await sendTea(userId, { start_parameter: 'tea' }),
    );
    assert.match((await refusal(act('pay', { messageId: single.message_id }))).message, /neither an invoice/);
  });

  it('lets an invoice that was chosen from inline results be paid more than once', async () => {
    const { queryId } = await act('askInline', { query: 'tea' });
    const content = {
      title: 'Tea',
      description: 'A pot',
      payload: 'inline',
      currency: 'XTR',
      prices: price(5),
    };
    await api.answerInlineQuery((await next('inline_query')).id, [
      { type: 'article', id: '1', title: 'Tea', input_message_content: content },
    ]);
    const { id: messageId } = await act('chooseInline', { queryId, resultId: '1' });
    for (const _ of [1, 2])
      assert.equal((await pay({ messageId })).successful_payment.invoice_payload, 'inline');
  });

  it('renews a subscription for each period, until the user, the bot or a failed charge ends it', async () => {
    const first = (await pay({ link: await clubLink() })).successful_payment;
    assert.deepEqual([first.is_recurring, first.is_first_recurring], [true, true]);
    assert.ok(Math.abs(first.subscription_expiration_date - Date.now() / 1000 - 2_592_000) < 60);
    const before = await balance();
    await advance('60d');
    assert.equal(await balance(), before + 100);
    const renewal = (await next('message')).successful_payment;
    assert.deepEqual([renewal.is_recurring, renewal.is_first_recurring], [true, undefined]);
    assert.notEqual(renewal.telegram_payment_charge_id, first.telegram_payment_charge_id);

    for (const change of ['cancel', 'resume']) await act('changeSubscription', { change });
    assert.deepEqual(
      (await updates()).map(({ subscription }) => subscription.state),
      ['canceled', 'active'],
    );
    await act('changeSubscription', { change: 'fail' });
    await advance('30d');
    assert.equal((await next('subscription')).state, 'failed');

    const { telegram_payment_charge_id: charge } = (await pay({ link: await clubLink() })).successful_payment;
    await api.editUserStarSubscription(userId, charge, true);
    assert.match(
      (await refusal(act('changeSubscription', { change: 'resume' }))).message,
      /The bot has canceled/,
    );
    await advance('90d');
    assert.deepEqual([await updates(), await balance()], [[], before + 150]);
  });

  it('sells paid media once to each user', async () => {
    const media = [{ type: 'photo', media: new InputFile(makePng(4, 3), 'a.png') }];
    const sent = await api.sendPaidMedia(userId, 7, media, { payload: 'album' });
    const { file_id: fileId } = sent.paid_media.paid_media[0].photo.at(-1);
    assert.equal((await api.getFile(fileId)).file_size, makePng(4, 3).length);
    assert.equal((await act('pay', { messageId: sent.message_id })).status, 'paid');
    const { from, paid_media_payload: payload } = await next('purchased_paid_media');
    const { amount, source } = await lastTransaction();
    assert.deepEqual(
      [from.id, payload, amount, source.paid_media],
      [userId, 'album', 7, sent.paid_media.paid_media],
    );
    assert.match((await refusal(act('pay', { messageId: sent.message_id }))).message, /unlocked it already/);
  });

  it('tells the bot neither of its gift to a channel, nor of media that is sold there', async () => {
    const channel = {
      bot: 'shop',
      platform: 'telegram',
      title: 'News',
      users: ['ada'],
      kind: 'channel',
      botIsAdmin: true,
    };
    ({ threadId: id } = await gateway.call('createGroup', channel));
    const [chatId, before] = [Number((await gateway.page(id)).thread.account), await balance()];
    await updates();
    const media = [{ type: 'photo', media: 'https://example.com/a.png' }];
    await act('pay', { messageId: (await api.sendPaidMedia(chatId, 7, media, { payload: 'p' })).message_id });
    await api.sendGiftToChannel(chatId, BEAR);
    assert.deepEqual([await updates(), await balance()], [[], before - 15]);
    assert.equal((await lastTransaction()).receiver.chat.id, chatId);
    assert.equal((await api.getChatGifts(chatId)).total_count, 1);
  });

  it('refuses a gift of a type that its receiver does not accept', async () => {
    await act('connectBusiness');
    const types = {
      unlimited_gifts: false,
      limited_gifts: true,
      unique_gifts: true,
      premium_subscription: true,
    };
    await api.setBusinessAccountGiftSettings((await next('business_connection')).id, true, types);
    assert.equal(await refusalOf(api.sendGift(userId, BEAR)), 'USER_DISALLOWED_STARGIFTS');
  });

  it('spends the balance on gifts and on Premium', async () => {
    const before = await balance();
    await api.sendGift(userId, BEAR, { text: '<b>Thanks</b> <code>x</code>', text_parse_mode: 'HTML' });
    for (const upgrade of [true, false, false]) await api.sendGift(userId, HAT, { pay_for_upgrade: upgrade });
    assert.equal(await balance(), before - 15 - 625);
    assert.equal((await api.getAvailableGifts()).gifts.length, 11);
    for (const [call, reason] of [
      [() => api.sendGift(userId, HAT), 'STARGIFT_USAGE_LIMITED'],
      [() => api.sendGift(userId, '1'), 'STARGIFT_INVALID'],
      [() => api.sendGift(userId, BEAR, { pay_for_upgrade: true }), 'STARGIFT_UPGRADE_UNAVAILABLE'],
      [() => api.giftPremiumSubscription(userId, 3, 999), 'wrong Premium subscription price specified'],
      [() => api.giftPremiumSubscription(userId, 12, 2500), 'BALANCE_TOO_LOW'],
    ])
      assert.equal(await refusalOf(call()), reason);
    const page = await api.getUserGifts(userId, { limit: 3 });
    const [bear] = (await api.getChatGifts(userId, { offset: page.next_offset })).gifts;
    assert.deepEqual(
      [page.total_count, page.gifts[2].prepaid_upgrade_star_count, bear.gift.id, bear.entities.length],
      [4, 25, BEAR, 1],
    );
    assert.equal((await api.getUserGifts(userId, { exclude_limited_upgradable: true })).total_count, 1);

    await api.giftPremiumSubscription(userId, 3, 1000);
    assert.deepEqual(await updates(), []);
    assert.equal((await gateway.texts(id))[1], 'shop sent a gift, 🧸: Thanks x');
    const isPremium = async () => (await api.getChatMember(userId, userId)).user.is_premium;
    assert.equal(await isPremium(), true);
    await advance('91d');
    assert.equal(await isPremium(), undefined);
  });

  it('keeps payments across a kill, and erases them with their user', async () => {
    await pay({ link: await clubLink() });
    const kettle = await api.sendInvoice(userId, 'Kettle', 'Red', 'k', 'EUR', price(900), {
      provider_token: 'x',
      need_email: true,
    });
    await act('pay', { messageId: kettle.message_id, email: 'ada@private.example' });
    await gateway.kill();
    await start();
    await advance('30d');
    assert.equal((await next('message')).successful_payment.invoice_payload, 'club');
    assert.equal((await lastPayment()).status, 'unanswered');

    const isOnDisk = () =>
      JSON.stringify(readAll(join(folder, '.threadlab'))).includes('ada@private.example');
    assert.ok(isOnDisk());
    await gateway.call('eraseUser', { key: 'ada' });
    assert.ok(!isOnDisk());
    await advance('30d');
    const { transactions } = await api.getStarTransactions();
    assert.deepEqual(
      transactions.map(({ source }) => source.user?.first_name ?? source.type),
      ['fragment', 'Lin'],
    );
    assert.deepEqual(await updates(), []);
  });
});
