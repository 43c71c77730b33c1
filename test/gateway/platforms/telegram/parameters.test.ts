import assert from 'node:assert/strict';
import { useChat } from '../../../support/telegram-chat.ts';

// Model-written from the server's Client.cpp and from TDLib.

const URL = 'https://a.invalid/f';
const INLINE = "can't parse inline keyboard button";
const POINT = { latitude: 1, longitude: 2 };
const POLL = { question: 'q', options: ['a', 'b'] };
const INVOICE = {
  title: 't',
  description: 'd',
  payload: 'p',
  currency: 'XTR',
  prices: [{ label: 'l', amount: 1 }],
};
const button = (fields) => ({ reply_markup: { inline_keyboard: [[{ text: 'b', ...fields }]] } });
const key = (fields) => ({ reply_markup: { keyboard: [[{ text: 'k', ...fields }]] } });
const item = (fields) => ({ media: [{ type: 'photo', media: URL, ...fields }] });
const article = (fields) => ({ results: [{ type: 'article', id: '1', title: 't', ...fields }] });

// prettier-ignore
const REFUSALS = [
  ['sendMessage', { reply_parameters: { message_id: null } }, 'field "message_id" must be a Number'],
  ['sendMessage', { reply_parameters: { message_id: 1.5 } }, 'field "message_id" must be a valid Number'],
  ['sendDice', { reply_parameters: { message_id: 1, allow_sending_without_reply: 'true' } }, 'field "allow_sending_without_reply" must be of type Boolean'],
  ['sendMessage', { reply_parameters: { message_id: 1, chat_id: 5, allow_sending_without_reply: true } }, 'chat not found'],
  ['sendMessage', { link_preview_options: null }, 'object expected as link preview options'],
  ['editMessageText', { link_preview_options: { is_disabled: 1 } }, 'field "is_disabled" must be of type Boolean'],
  ['sendMessage', { reply_markup: { inline_keyboard: null } }, 'field "inline_keyboard" must be of type Array'],
  ['sendMessage', { reply_markup: { remove_keyboard: 'true' } }, 'field "remove_keyboard" must be of type Boolean'],
  ['sendMessage', button({ style: 'red', pay: true }), `${INLINE}: invalid button style specified`],
  ['sendMessage', button({ url: null, callback_data: 'x' }), `${INLINE}: Field "url" must be of type String`],
  ['sendMessage', button({ web_app: URL }), `${INLINE}: Field "web_app" must be of type Object`],
  ['sendMessage', button({ copy_text: {} }), `${INLINE}: Can't find field "text"`],
  ['sendMessage', button({ login_url: { url: URL, bot_username: '@' } }), `${INLINE}: LoginUrl bot username is invalid`],
  ['sendMessage', button({ login_url: { url: 'http://a.b' } }), "inline keyboard button login URL 'http://a.b' is invalid: Only HTTPS links are allowed"],
  ['sendMessage', button({ switch_inline_query_chosen_chat: {} }), 'at least one chat type must be allowed'],
  ['sendMessage', key({ request_users: {} }), 'can\'t parse keyboard button: Can\'t find field "request_id"'],
  ['sendMessage', key({ web_app: { url: 'http://a.b' } }), "keyboard button Web App URL 'http://a.b' is invalid: Only HTTPS links are allowed"],
  ['sendMessage', { chat_id: 5, text: ' ', ...button({ url: 'x' }) }, 'chat not found'],
  ['sendPhoto', { chat_id: 5, photo: 'nonsense' }, 'chat not found'],
  ['sendLocation', { chat_id: '', latitude: 91, longitude: 0 }, 'chat_id is empty'],
  ['editMessageText', { text: 'x'.repeat(4097), message_id: 999_999 }, 'message to edit not found'],
  ['editMessageCaption', { caption: '<', parse_mode: 'x', message_id: 999_999 }, 'unsupported parse_mode'],
  ['sendVideoNote', { video_note: URL, length: 641 }, 'wrong video note length'],
  ['sendMediaGroup', item({ has_spoiler: 1 }), 'can\'t parse InputMedia: Field "has_spoiler" must be of type Boolean'],
  ['sendMediaGroup', item({ caption: 'x', parse_mode: 'x' }), "can't parse InputMedia: Unsupported parse_mode"],
  ['sendMediaGroup', item({ type: 'live_photo' }), "can't parse InputMedia: photo not found"],
  ['sendMediaGroup', item({ caption: 'x'.repeat(1025) }), 'message caption is too long'],
  ['sendPaidMedia', { star_count: 1, ...item({ type: 'audio' }) }, 'can\'t parse InputPaidMedia: type "audio" is unsupported'],
  ['sendPaidMedia', { star_count: 1, media: [] }, 'invalid number of paid media specified'],
  ['sendInvoice', { ...INVOICE, prices: [{ label: '', amount: 1 }] }, "can't parse labeled price: LabeledPrice label must be non-empty"],
  ['sendInvoice', { ...INVOICE, suggested_tip_amounts: [1] }, "suggested tip amount can't be bigger than max_tip_amount"],
  ['sendPoll', { ...POLL, members_only: true }, 'poll voters can be restricted only in channel chats'],
  ['sendPoll', { ...POLL, type: 'quiz', correct_option_ids: [0.5] }, 'invalid correct option identifier specified'],
  ['sendPoll', { ...POLL, media: { type: 'sticker' } }, 'failed to parse InputPollMedia: invalid type specified'],
  ['sendChecklist', {}, 'parameter "checklist" is required'],
  ['sendChecklist', { checklist: { title: 't', tasks: [1] } }, "can't parse InputChecklist: Can't parse InputChecklistTask: expected an Object"],
  ['editMessageChecklist', { checklist: { title: 't', tasks: [] }, message_id: 999_999 }, 'message to edit not found'],
  ['editStory', { content: { type: 'photo', photo: URL } }, 'story photo must be uploaded as a file'],
  ...['sendChatAction', 'editMessageText', 'stopPoll', 'pinChatMessage', 'unpinChatMessage'].map((method) =>
    [method, { action: 'typing', business_connection_id: 'x' }, 'business connection not found']),
  ['deleteMessages', { message_ids: null }, 'expected an Array of message identifiers'],
  ['deleteMessages', { message_ids: [2 ** 31] }, "can't parse message identifier as a Number"],
  ['setMessageReaction', { reaction: null }, 'expected an Array of ReactionType'],
  ['answerInlineQuery', { button: { text: 'x', start_parameter: 'a b' } }, 'unallowed characters in start_parameter are used'],
  ['answerInlineQuery', article({ input_message_content: {} }), "can't parse inline query result: Input message content is not specified"],
  ['answerInlineQuery', article({ message_text: 'x', ...button({}) }), "can't parse inline query result: Can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard"],
];

// prettier-ignore
const SHAPES = [
  ['sendMessage', { text: URL, disable_web_page_preview: true }, { link_preview_options: { is_disabled: true } }],
  ['sendMessage', { link_preview_options: { is_disabled: true, prefer_small_media: true } }, { link_preview_options: undefined }],
  ['sendMessage', { link_preview_options: { url: URL, prefer_large_media: true } }, { link_preview_options: { url: URL, prefer_large_media: true } }],
  ['sendMessage', button({ login_url: { url: URL }, style: 'Danger' }), button({ url: URL, style: 'danger' })],
  ['sendMessage', button({ switch_inline_query: 1, style: 'default' }), button({ switch_inline_query: '1' })],
  ['sendMessage', { message_effect_id: '5104841245755180586', message_thread_id: -1 }, { effect_id: '5104841245755180586' }],
  ['sendLocation', { ...POINT, horizontal_accuracy: 1.2 }, { location: { ...POINT, horizontal_accuracy: 2 } }],
  ['sendVenue', { ...POINT, title: 't', address: 'a', foursquare_id: 'f', google_place_id: 'g' }, { venue: { location: POINT, title: 't', address: 'a', foursquare_id: 'f' } }],
  ['sendPhoto', { photo: URL, show_caption_above_media: true }, { show_caption_above_media: undefined }],
];

describe('Telegram’s parameters', () => {
  const chat = useChat();
  let telegram;
  before(async () => void (telegram = await chat.gateway.telegram()));
  const call = (method, params) =>
    telegram(method, { chat_id: chat.id, from_chat_id: chat.id, message_id: chat.hi, text: 'x', ...params });
  const sent = async (method, params) => {
    const { result, description } = await call(method, params);
    return result ?? assert.fail(`${method}: ${description}`);
  };
  const refusal = async (method, params) =>
    (await call(method, params)).description?.replace('Bad Request: ', '');

  it('are refused in the server’s words and order', async () => {
    for (const [method, params, expected] of REFUSALS)
      assert.equal(await refusal(method, params), expected, `${method}: ${expected}`);
  });

  it('come back on the message as TDLib keeps them', async () => {
    for (const [method, params, expected] of SHAPES) {
      const message = await sent(method, params);
      for (const [name, value] of Object.entries(expected)) assert.deepEqual(message[name], value);
    }
    const { poll } = await sent('sendPoll', {
      ...POLL,
      description: '*d*',
      description_parse_mode: 'Markdown',
    });
    assert.deepEqual([poll.description, poll.description_entities.length], ['d', 1]);
    const live = await sent('sendLivePhoto', { photo: URL, live_photo: `${URL}.mp4` });
    assert.deepEqual(live.live_photo.photo, live.photo);
    assert.equal((await call('getFile', { file_id: live.live_photo.file_id })).status, 501);
  });

  it('of a link preview go when an edit leaves them out', async () => {
    const { message_id } = await sent('sendMessage', { text: URL, disable_web_page_preview: true });
    assert.equal((await sent('editMessageText', { message_id, text: URL })).link_preview_options, undefined);
  });

  it('are taken from the query before the body, and an upload may share a name with one', async () => {
    const body = new FormData();
    body.set('caption', 'body');
    body.set('document', new File(['x'], 'a.txt'));
    const query = `chat_id=${chat.id}&caption=query&caption=again&document=attach://document`;
    const { result } = await telegram(`sendDocument?${query}`, {}, { body, headers: {} });
    assert.deepEqual([result.caption, result.document.file_name], ['query', 'a.txt']);
  });

  it('may hold raw line breaks and odd escapes in JSON', async () => {
    const body = `{"chat_id":${chat.id},\n"text":"a\nb\\.\\n\\"c"}`;
    assert.equal((await telegram('sendMessage', {}, { body })).result.text, 'a\nb.\n"c');
  });

  it('keep every digit of a 64-bit id that is sent as a number', async () => {
    const ID = '5368324170671202286';
    const entities = `[{"type":"custom_emoji","offset":0,"length":2,"custom_emoji_id": ${ID}}]`;
    const text = `😀 "id":${ID}`;
    const json = `{"chat_id":${chat.id},"text":${JSON.stringify(text)},"entities":${entities},"message_effect_id":${ID}}`;
    const form = new URLSearchParams({ chat_id: chat.id, text, entities, message_effect_id: ID });
    for (const init of [{ body: json }, { body: form, headers: {} }]) {
      const { result } = await telegram('sendMessage', {}, init);
      assert.deepEqual([result.text, result.entities[0].custom_emoji_id, result.effect_id], [text, ID, ID]);
    }
    const { description } = await telegram(
      'getCustomEmojiStickers',
      {},
      { body: `{"custom_emoji_ids":[${ID}]}` },
    );
    assert.match(description, /must be of type String/);
  });

  it('offer no stop for a draft whose id the update could not give back', async () => {
    await sent('sendMessageDraft', { draft_id: '9007199254740993', can_stop: true, text: 'long id' });
    const draft = await chat.gateway.waitFor(({ type, text }) => type === 'draft' && text === 'long id');
    assert.equal(draft.draftId, undefined);
  });

  it('quote the match nearest to the position, with its styles', async () => {
    const { message_id } = await sent('sendMessage', { text: 'ab *ab*', parse_mode: 'Markdown' });
    const reply = (quote) => ({
      reply_parameters: { message_id, quote, quote_parse_mode: 'Markdown', quote_position: 2 },
    });
    const entities = [{ type: 'bold', offset: 0, length: 2 }];
    assert.deepEqual((await sent('sendMessage', reply('*ab*'))).quote, {
      text: 'ab',
      entities,
      position: 3,
      is_manual: true,
    });
    assert.equal(await refusal('sendMessage', reply('*c*')), 'QUOTE_TEXT_INVALID');
  });

  it('keep a quote after the user has edited the original', async () => {
    const { message_id } = await sent('sendMessage', {
      reply_parameters: { message_id: chat.hi, quote: 'hi' },
    });
    await chat.act('editMessage', { messageId: chat.hi, text: 'bye' });
    assert.equal((await sent('editMessageText', { message_id, text: 'y' })).quote?.text, 'hi');
  });

  it('reply across chats, and keep nothing of an erased original', async () => {
    const threadId = await chat.gateway.mint();
    await chat.gateway.say(threadId, 'my secret');
    const {
      message_id,
      chat: { id },
    } = (await chat.updates()).at(-1).message;
    const reply = await sent('sendMessage', {
      reply_parameters: { chat_id: id, message_id, quote: 'secret' },
    });
    assert.deepEqual(
      [reply.external_reply.origin.sender_user.id, reply.quote.position, reply.reply_to_message],
      [id, 3, undefined],
    );
    assert.doesNotMatch(JSON.stringify(await chat.stored(reply.message_id)), /secret/);
  });

  it('are passed over by a forward, which keeps only link buttons', async () => {
    for (const [fields, isKept] of [
      [{ url: URL }, true],
      [{ callback_data: 'x' }, false],
    ]) {
      const { message_id, reply_markup } = await sent('sendMessage', button(fields));
      const forward = await sent('forwardMessage', {
        message_id,
        reply_to_message_id: chat.hi,
        ...button({ pay: true }),
      });
      assert.deepEqual(
        [forward.reply_markup, forward.reply_to_message],
        [isKept ? reply_markup : undefined, undefined],
      );
    }
  });

  it('forward a live location as a plain one', async () => {
    const { message_id } = await sent('sendLocation', { ...POINT, live_period: 60 });
    assert.deepEqual((await sent('forwardMessage', { message_id })).location, POINT);
  });

  it('remember whose file a file_id names, for an erasure to find', async () => {
    await chat.act('sendFile', { name: 'a.txt', base64: btoa('mine') });
    const { document } = (await chat.updates()).at(-1).message;
    const { message_id } = await sent('sendDocument', { document: document.file_id });
    assert.equal((await chat.stored(message_id)).originUser, 'ada');
  });

  it('edit what can be edited, and leave its protection', async () => {
    const { message_id } = await sent('sendPhoto', { photo: URL, caption: 'c', protect_content: true });
    const moved = await sent('editMessageCaption', {
      message_id,
      caption: 'c',
      show_caption_above_media: true,
    });
    assert.equal(moved.show_caption_above_media, true);
    const replaced = await sent('editMessageMedia', {
      message_id,
      media: { type: 'video', media: URL, start_timestamp: 3 },
    });
    assert.deepEqual([replaced.has_protected_content, replaced.video.start_timestamp], [true, 3]);
    const place = await sent('sendLocation', POINT);
    for (const method of ['editMessageText', 'editMessageCaption', 'stopMessageLiveLocation'])
      assert.equal(await refusal(method, { message_id: place.message_id }), "message can't be edited");
  });
});
