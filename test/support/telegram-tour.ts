import { InputFile } from 'grammy';
import { picture } from './telegram-world.ts';
import { makePng } from './workspace.ts';

// Calls each simulated method with success, and brings about each kind of update. A new one belongs here.

const clip = (name = 'clip.mp4') => new InputFile(Buffer.from(name), name);
const png = { name: 'a.png', base64: makePng(2, 2).toString('base64') };
const keys = (...row) => ({ reply_markup: { inline_keyboard: [row] } });
const OK = keys({ text: 'OK', callback_data: 'ok' });
const article = {
  type: 'article',
  id: '1',
  title: 'T',
  input_message_content: { message_text: 'Tea' },
  ...OK,
};
const PARTIES = { bot: 'shop', platform: 'telegram' };

const RICH = `# Title

**a** *b* ~~c~~ \`d\` ==e== ||f|| $g$ <u>h</u><sub>i</sub><sup>j</sup> [k](https://example.com) [l](mailto:a@example.com)
[m](tel:+15550100) ![👍](tg://emoji?id=5) ![now](tg://time?unix=1647531900&format=t) #tag $USD /go @someone[^1]

[^1]: A note

<a name="top"></a>

1. one

- [x] two

> quoted

---

$$x$$

| a |
|---|
| b |

![](https://example.com/a.jpg "Photo") ![](https://example.com/a.mp4) ![](https://example.com/a.mp3)
![](https://example.com/a.ogg) ![](https://example.com/a.gif) ![](https://example.com/a.zip)

<details open><summary>More</summary><footer>End</footer><pre>code</pre></details>
<aside>Pull<cite>Bo</cite></aside><blockquote expandable>Long</blockquote><tg-map lat="1" long="2" zoom="14"/>
<tg-collage><img src="https://example.com/a.jpg"/></tg-collage><tg-slideshow><img src="https://example.com/a.jpg"/></tg-slideshow>
<p><tg-button type="disabled">Off</tg-button></p>
<tg-button-row><tg-button type="callback_data" data="a" style="link">On</tg-button></tg-button-row>`;

/** Makes calls that share parameters, and gives each one's result. */
const caller =
  ({ api }, shared) =>
  (method, params) =>
    api.raw[method]((shared ?? params) && { ...shared, ...params });

export const TOUR = {
  async 'the bot’s own settings'(world) {
    const call = caller(world);
    await call('setMyCommands', { commands: [{ command: 'mine', description: 'Mine', is_ephemeral: true }] });
    await call('setMyName', { name: 'Shop' });
    await call('setMyDescription', { description: 'Tea' });
    await call('setMyShortDescription', { short_description: 'Tea' });
    await call('setChatMenuButton', { menu_button: { type: 'commands' } });
    await call('setMyDefaultAdministratorRights', { rights: { can_change_info: true } });
    await call('setMyProfilePhoto', { photo: { type: 'static', photo: picture(200) } });
    await call('setWebhook', { url: 'https://shop.example/hook' });
    const plain = `getMe getMyCommands getMyName getMyDescription getMyShortDescription getChatMenuButton
      getMyDefaultAdministratorRights getWebhookInfo deleteWebhook deleteMyCommands removeMyProfilePhoto`;
    for (const method of plain.split(/\s+/)) await call(method);
    await world.call('advanceClock', { by: '11m' });
    await call('close');
    await call('logOut');
  },

  async 'the bot’s messages'(world) {
    const { id, userId } = world.ada;
    const call = caller(world, { chat_id: userId });
    const { message_id } = await call('sendMessage', {
      text: '<b>a</b> example.com',
      parse_mode: 'HTML',
      ...OK,
    });
    for (const kind of ['Video', 'Animation', 'Audio', 'Voice', 'Document'])
      await call(`send${kind}`, { [kind.toLowerCase()]: clip() });
    await call('sendVideoNote', { video_note: clip() });
    await call('sendSticker', { sticker: picture(512) });
    await call('sendLivePhoto', { photo: picture(4), live_photo: clip() });
    await call('sendMediaGroup', { media: [1, 2].map((side) => ({ type: 'photo', media: picture(side) })) });
    const photo = await call('sendPhoto', {
      photo: picture(200),
      reply_parameters: { message_id, quote: 'a' },
    });
    await call('getFile', { file_id: photo.photo[0].file_id });
    await call('editMessageCaption', { message_id: photo.message_id, caption: 'A cat' });
    await call('editMessageMedia', { message_id: photo.message_id, media: { type: 'video', media: clip() } });
    const point = { latitude: 1, longitude: 2 };
    const live = { message_id: (await call('sendLocation', { ...point, live_period: 60 })).message_id };
    await call('editMessageLiveLocation', { ...live, latitude: 3, longitude: 4 });
    await call('stopMessageLiveLocation', live);
    await call('sendVenue', { ...point, title: 'Inn', address: 'Road' });
    await call('sendContact', { phone_number: '+15550100', first_name: 'Bo' });
    await call('sendDice');
    await call('sendChatAction', { action: 'typing' });
    await call('sendRichMessage', { rich_message: { markdown: `${RICH}\n\n[Ada](tg://user?id=${userId})` } });
    await call('sendMessageDraft', { draft_id: 1, text: 'Hm' });
    await call('sendRichMessageDraft', { draft_id: 1, rich_message: { html: 'Hm' }, can_stop: true });
    await world.call('stopDraft', { id, draftId: 1 });

    const { callback_query: press } = await world.after('pressButton', {
      id,
      messageId: message_id,
      button: 'OK',
    });
    await call('answerCallbackQuery', { callback_query_id: press.id });
    await call('editMessageReplyMarkup', { message_id });
    await call('editMessageText', { message_id, text: 'b' });
    await call('setMessageReaction', { message_id, reaction: [{ type: 'emoji', emoji: '👍' }] });
    const from = { from_chat_id: userId, message_id, message_ids: [message_id] };
    const rest = `forwardMessage forwardMessages copyMessage copyMessages pinChatMessage getChat unpinChatMessage
      unpinAllChatMessages deleteMessage deleteMessages`;
    for (const method of rest.split(/\s+/)) await call(method, from);

    const quiz = {
      question: 'Tea?',
      options: [{ text: 'a' }, { text: 'b' }],
      type: 'quiz',
      correct_option_ids: [0],
    };
    const poll = await call('sendPoll', {
      ...quiz,
      is_anonymous: false,
      explanation: 'Yes',
      open_period: 60,
    });
    await world.call('vote', { id, messageId: poll.message_id, options: [0] });
    await call('stopPoll', { message_id: poll.message_id });
    const game = {
      message_id: (await call('sendGame', { game_short_name: 'snake' })).message_id,
      user_id: userId,
    };
    await world.call('pressButton', { id, messageId: game.message_id, button: 'Play snake' });
    await call('setGameScore', { ...game, score: 3 });
    await call('getGameHighScores', game);
  },

  async 'what users send'(world) {
    const { id, userId } = world.ada;
    const act = (operation, input) => world.call(operation, { id, ...input });
    const { id: messageId } = await act('sendMessage', {
      text: '**a** [b](https://example.com)',
      formatted: true,
    });
    await act('editMessage', { messageId, text: 'b' });
    await act('react', { messageId, emoji: '👍' });
    await act('forwardMessage', { messageId });
    for (const kind of ['photo', 'video', 'animation', 'audio', 'voice', 'video_note', 'sticker', 'document'])
      await act('sendFile', { ...png, kind });
    await act('sendAlbum', { files: [png, png] });
    await act('sendMessage', { text: 'a', forwardedFrom: 'Bo', replyTo: messageId });
    await act('sendMessage', { location: { latitude: 1, longitude: 2 } });
    await act('sendMessage', { contact: { name: 'Ada', phone: '+15550100' } });
    await act('sendMessage', { poll: { question: 'Tea?', options: ['a', 'b'] } });
    await act('sendMessage', { dice: '🎲' });
    for (const blocked of [true, false]) await act('setBlocked', { blocked });
    const { inline_query: query } = await world.after('askInline', { id, query: 'tea' });
    await world.api.answerInlineQuery(query.id, [article]);
    await act('chooseInline', { queryId: query.id, resultId: '1' });
    for (const kind of ['photo', 'audio']) await act('setProfile', { bio: 'Hi', file: { ...png, kind } });
    const call = caller(world, { user_id: userId, chat_id: userId });
    const rest = `getChat getUserProfilePhotos getUserProfileAudios verifyUser removeUserVerification verifyChat
      removeChatVerification`;
    for (const method of rest.split(/\s+/)) await call(method);
  },

  async groups(world) {
    const { id, chatId } = await world.group();
    const call = caller(world, { chat_id: chatId, user_id: world.lin.userId });
    const act = (operation, input) => world.call(operation, { id, user: 'lin', ...input });
    await call('setChatTitle', { title: 'Tea club' });
    await call('setChatDescription', { description: 'Tea' });
    await call('setChatPhoto', { photo: picture(200) });
    await call('setChatMemberTag', { tag: 'regular' });
    const { id: message_id } = await act('sendMessage', { text: 'hello' });
    await act('setBoost');
    const plain = `getChat getChatMember getChatMemberCount getUserChatBoosts deleteChatPhoto deleteMessageReaction
      deleteAllMessageReactions exportChatInviteLink`;
    for (const method of plain.split(/\s+/)) await call(method, { message_id });
    await act('setBoost', { isBoosted: false });

    const receiver = { receiver_user_id: world.lin.userId };
    const psst = await call('sendMessage', { text: 'psst', ephemeral_message_parameters: receiver });
    const own = { ...receiver, ephemeral_message_id: psst.ephemeral_message_id };
    await act('sendMessage', { text: 'yes?', replyTo: psst.ephemeral_message_id });
    await call('editEphemeralMessageText', { ...own, text: 'hush' });
    await call('editEphemeralMessageMedia', { ...own, media: { type: 'photo', media: picture(2) } });
    await call('editEphemeralMessageCaption', { ...own, caption: 'Look' });
    await call('editEphemeralMessageReplyMarkup', { ...own, ...OK });
    await call('deleteEphemeralMessage', own);

    await call('promoteChatMember', { can_pin_messages: true, is_anonymous: true });
    await call('setChatAdministratorCustomTitle', { custom_title: 'Host' });
    await call('getChatAdministrators');
    await act('sendMessage', { text: 'as the group' });
    await call('restrictChatMember', { permissions: { can_send_messages: true } });
    await call('setChatPermissions', { permissions: { can_send_messages: true } });
    await call('banChatMember');
    await call('unbanChatMember');
    const { invite_link } = await call('createChatInviteLink', { creates_join_request: true });
    await call('editChatInviteLink', { invite_link, name: 'Ask', creates_join_request: true });
    const ask = async () =>
      (await world.after('joinChat', { id, user: 'lin', link: invite_link })).chat_join_request;
    await ask();
    await call('declineChatJoinRequest');
    await call('answerChatJoinRequestQuery', {
      chat_join_request_query_id: (await ask()).query_id,
      result: 'queue',
    });
    await call('approveChatJoinRequest');
    await call('revokeChatInviteLink', { invite_link });
    await call('leaveChat');
    const { guest_message: guest } = await world.after('sendMessage', { id, text: '@shop_bot hi' });
    await call('answerGuestQuery', { guest_query_id: guest.guest_query_id, result: article });

    const basic = await world.group({ kind: 'group' });
    for (const method of ['getChat', 'getChatAdministrators']) await call(method, { chat_id: basic.chatId });
    await world.call('upgradeGroup', { id: basic.id });
  },

  async forums(world) {
    const call = caller(world, { chat_id: (await world.group({ isForum: true })).chatId });
    const [{ custom_emoji_id: icon }] = await world.api.getForumTopicIconStickers();
    const { message_thread_id } = await call('createForumTopic', { name: 'Tea', icon_custom_emoji_id: icon });
    await call('sendMessage', { message_thread_id, text: 'a' });
    const rest = `editForumTopic closeForumTopic reopenForumTopic unpinAllForumTopicMessages editGeneralForumTopic
      closeGeneralForumTopic reopenGeneralForumTopic hideGeneralForumTopic unhideGeneralForumTopic
      unpinAllGeneralForumTopicMessages getUpdates deleteForumTopic`;
    for (const method of rest.split(/\s+/)) await call(method, { message_thread_id, name: 'Coffee' });
  },

  async channels(world) {
    const comments = await world.group();
    const { id, chatId } = await world.group({
      kind: 'channel',
      username: 'tea_news',
      discussion: comments.id,
    });
    const call = caller(world, { chat_id: chatId });
    const { id: messageId } = await world.gateway.say(id, 'News');
    await world.call('editMessage', { id, messageId, text: 'Old news' });
    await world.call('react', { id, user: 'lin', messageId, emoji: '👍' });
    await world.call('forwardMessage', { id: world.ada.id, messageId });
    await call('sendMessage', {
      chat_id: world.ada.userId,
      text: 'a',
      reply_parameters: { chat_id: chatId, message_id: messageId },
    });
    for (const method of ['getChat', 'getChatAdministrators', 'getChatGifts']) await call(method);
    const terms = { subscription_period: 2_592_000, subscription_price: 5 };
    const { invite_link } = await call('createChatSubscriptionInviteLink', terms);
    await call('editChatSubscriptionInviteLink', { invite_link, name: 'Gold' });
    for (const method of ['banChatSenderChat', 'unbanChatSenderChat'])
      await call(method, { chat_id: comments.chatId, sender_chat_id: chatId });
  },

  async stickers(world) {
    const call = caller(world, { user_id: world.ada.userId, name: 'masks_by_shop_bot', title: 'Masks' });
    const sticker = (width, height) => ({
      sticker: picture(width, height),
      format: 'static',
      emoji_list: ['🐱'],
    });
    await call('uploadStickerFile', { sticker: picture(512), sticker_format: 'static' });
    await call('createNewStickerSet', { stickers: [sticker(512, 1)], sticker_type: 'mask' });
    await call('addStickerToSet', { sticker: sticker(512, 2) });
    const [first, second] = (await call('getStickerSet')).stickers.map((each) => each.file_id);
    await call('replaceStickerInSet', { old_sticker: second, sticker: sticker(512, 3) });
    await call('setStickerPositionInSet', { sticker: first, position: 1 });
    await call('setStickerEmojiList', { sticker: first, emoji_list: ['🐶'] });
    await call('setStickerKeywords', { sticker: first, keywords: ['dog'] });
    await call('setStickerMaskPosition', {
      sticker: first,
      mask_position: { point: 'eyes', x_shift: 0, y_shift: 0, scale: 1 },
    });
    await call('setStickerSetThumbnail', { thumbnail: picture(100), format: 'static' });
    const chat = {
      chat_id: (await world.group()).chatId,
      sticker_set_name: 'masks_by_shop_bot',
      sticker: first,
    };
    const rest = `setStickerSetTitle getStickerSet setChatStickerSet getChat deleteChatStickerSet deleteStickerFromSet
      deleteStickerSet`;
    for (const method of rest.split(/\s+/)) await call(method, chat);
    await call('createNewStickerSet', {
      stickers: [sticker(100)],
      sticker_type: 'custom_emoji',
      needs_repainting: true,
    });
    const [{ custom_emoji_id }] = (await call('getStickerSet')).stickers;
    await call('setCustomEmojiStickerSetThumbnail', { custom_emoji_id });
    await call('getCustomEmojiStickers', { custom_emoji_ids: [custom_emoji_id] });
  },

  async 'a business account'(world) {
    const { threadId: id } = await world.call('openBusinessChat', {
      ...PARTIES,
      owner: 'ada',
      customer: 'lin',
    });
    const { business_message: asked } = await world.after('sendMessage', { id, text: 'Open?' });
    const { business_connection_id, message_id: messageId } = asked;
    const call = caller(world, { business_connection_id, chat_id: world.lin.userId });
    await call('readBusinessMessage', { message_id: messageId });
    const checklist = {
      title: 'Order',
      tasks: [{ id: 1, text: 'Pay' }],
      others_can_mark_tasks_as_done: true,
    };
    const { message_id } = await call('sendChecklist', { checklist });
    await world.call('tickTask', { id, messageId: message_id, taskId: 1 });
    await call('editMessageChecklist', { message_id, checklist: { ...checklist, title: 'Paid' } });
    await world.after('editMessage', { id, messageId, text: 'Closed?' });
    await world.call('deleteMessage', { id, messageId });
    await call('deleteBusinessMessages', { message_ids: [message_id] });
    await call('getBusinessConnection');
    await call('setBusinessAccountName', { first_name: 'Shop' });
    await call('setBusinessAccountUsername', { username: 'tea_shop' });
    await call('setBusinessAccountBio', { bio: 'Tea' });
    await call('setBusinessAccountProfilePhoto', { photo: { type: 'static', photo: picture(200) } });
    await call('removeBusinessAccountProfilePhoto');
    const types = {
      unlimited_gifts: true,
      limited_gifts: true,
      unique_gifts: true,
      premium_subscription: false,
    };
    await call('setBusinessAccountGiftSettings', { show_gift_button: true, accepted_gift_types: types });
    const story = () => ({
      content: { type: 'photo', photo: picture(9, 16) },
      active_period: 86_400,
      story_id: 1,
    });
    for (const method of ['postStory', 'editStory']) await call(method, story());
    await call('repostStory', { from_chat_id: world.ada.userId, from_story_id: 1, active_period: 86_400 });
    await call('deleteStory', { story_id: 1 });
    await world.call('connectBusiness', { id: world.ada.id, isEnabled: false });
  },

  async 'payments and Mini Apps'(world) {
    const { id, userId } = world.ada;
    const call = caller(world, { chat_id: userId, user_id: userId });
    const goods = {
      title: 'Tea',
      description: 'Green',
      payload: 'tea',
      prices: [{ label: 'Tea', amount: 500 }],
    };
    async function checkOut(query) {
      await call('answerPreCheckoutQuery', { pre_checkout_query_id: query.id, ok: true });
      return (await world.updates()).at(-1).message.successful_payment;
    }
    const shipped = {
      currency: 'USD',
      provider_token: 'a:TEST:b',
      need_shipping_address: true,
      need_name: true,
      is_flexible: true,
    };
    const invoice = await call('sendInvoice', { ...goods, ...shipped });
    const { shipping_query: shipping } = await world.after('pay', { id, messageId: invoice.message_id });
    const shipping_options = [{ id: 'post', title: 'Post', prices: goods.prices }];
    await call('answerShippingQuery', { shipping_query_id: shipping.id, ok: true, shipping_options });
    await checkOut((await world.updates()).at(-1).pre_checkout_query);

    const link = await call('createInvoiceLink', {
      ...goods,
      currency: 'XTR',
      subscription_period: 2_592_000,
    });
    const { telegram_payment_charge_id } = await checkOut(
      (await world.after('pay', { id, link })).pre_checkout_query,
    );
    await world.call('changeSubscription', { id, change: 'cancel' });
    await call('editUserStarSubscription', { telegram_payment_charge_id, is_canceled: true });
    await call('refundStarPayment', { telegram_payment_charge_id });
    const media = [
      { type: 'photo', media: picture(4) },
      { type: 'video', media: clip() },
    ];
    const paid = await call('sendPaidMedia', { star_count: 7, media, payload: 'album' });
    await world.call('pay', { id, messageId: paid.message_id });
    const { gifts } = await world.api.getAvailableGifts();
    await call('sendGift', { gift_id: gifts.at(-1).id, text: 'For you', pay_for_upgrade: true });
    await call('giftPremiumSubscription', { month_count: 3, star_count: 1000 });
    for (const method of ['getUserGifts', 'getStarTransactions']) await call(method);
    await world.api.getMyStarBalance();

    const app = { text: 'Open', web_app: { url: 'https://shop.example/' } };
    const { message_id: messageId } = await call('sendMessage', { text: 'Shop', ...keys(app) });
    const { queryId } = await world.call('openApp', { id, messageId });
    await call('answerWebAppQuery', { web_app_query_id: queryId, result: article });
    await call('savePreparedInlineMessage', { result: article, allow_user_chats: true });
    await call('sendMessage', { text: 'Form', reply_markup: { keyboard: [[app]] } });
    await world.call('sendAppData', { id, data: 'tea' });
  },
};
