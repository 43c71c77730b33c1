import assert from 'node:assert/strict';
import { InputFile } from 'grammy';
import { serve } from '../../../support/gateway.ts';
import { picture, refuses, useWorld } from '../../../support/telegram-world.ts';
import { makePng } from '../../../support/workspace.ts';

const sticker = (height, emoji = '🐱') => ({
  sticker: picture(512, height),
  format: 'static',
  emoji_list: [emoji],
});

describe('Telegram’s stickers, pictures, games and marks', () => {
  const world = useWorld({ verifier: true });

  it('keeps a sticker set through each change', async () => {
    const [{ api }, owner, name] = [world, world.ada.userId, 'Cats_by_shop_bot'];
    const read = async () => (await api.getStickerSet(name.toLowerCase())).stickers;
    const heights = async () => (await read()).map(({ height }) => height);
    const { file_id: uploaded } = await api.uploadStickerFile(owner, 'static', picture(512, 1));
    await api.createNewStickerSet(owner, name, 'Cats', [{ ...sticker(1), sticker: uploaded }, sticker(2)]);
    for (const height of [3, 3]) await api.addStickerToSet(owner, name, sticker(height));
    const [first, second, third] = await read();
    await api.setStickerPositionInSet(third.file_id, 0);
    await api.replaceStickerInSet(owner, name, second.file_id, sticker(4));
    await api.setStickerEmojiList(first.file_id, ['🐶']);
    assert.deepEqual(await heights(), [3, 1, 4]);
    const { sticker: sent } = await api.sendSticker(owner, first.file_id);
    assert.deepEqual([sent.set_name, sent.emoji], [name, '🐶']);
    await api.deleteStickerFromSet(sent.file_id);
    assert.deepEqual(await heights(), [3, 4]);
    await api.setStickerSetTitle(name, 'Pets');
    await api.setStickerSetThumbnail(name, owner, picture(100), 'static');
    const { title, thumbnail } = await api.getStickerSet(name);
    assert.deepEqual([title, thumbnail.width], ['Pets', 100]);

    const other = await world.connect('other');
    const create = (setName, item) => () => api.createNewStickerSet(owner, setName, 'T', [item]);
    const notTgs = { ...sticker(1), format: 'animated', sticker: new InputFile(Buffer.from('{}')) };
    await refuses(
      [create('cats', sticker(1)), 'invalid sticker set name is specified'],
      [create(name, sticker(1)), 'sticker set name is already occupied'],
      [create('a_by_shop_bot', sticker(513)), 'STICKER_PNG_DIMENSIONS'],
      [create('a_by_shop_bot', notTgs), 'STICKER_TGS_NOTGS'],
      [() => api.addStickerToSet(world.lin.userId, name, sticker(9)), 'STICKERSET_INVALID'],
      [() => other.deleteStickerSet(name), 'STICKERSET_INVALID'],
      [() => api.setStickerMaskPosition(third.file_id), 'STICKER_INVALID'],
    );
    const { chatId } = await world.group();
    await api.setChatStickerSet(chatId, name);
    assert.equal((await api.getChat(chatId)).sticker_set_name, name);
    await api.deleteStickerSet(name);
    await refuses([read, 'STICKERSET_INVALID']);
  });

  it('finds custom emoji by their ids', async () => {
    const { api, ada } = world;
    const emoji = { ...sticker(1), sticker: picture(100) };
    await api.createNewStickerSet(ada.userId, 'e_by_shop_bot', 'E', [emoji], {
      sticker_type: 'custom_emoji',
    });
    const all = [
      (await api.getStickerSet('e_by_shop_bot')).stickers[0],
      (await api.getForumTopicIconStickers())[0],
    ];
    assert.deepEqual(
      await api.getCustomEmojiStickers([...all.map((each) => each.custom_emoji_id), '1']),
      all,
    );
  });

  it('sets and removes the photos of a chat, of the bot and of a user', async () => {
    const { api, ada } = world;
    const [{ chatId }, powerless] = [await world.group(), await world.group({ botIsAdmin: false })];
    await api.setChatPhoto(chatId, picture(200));
    assert.equal((await world.updates())[0].message.new_chat_photo.at(-1).width, 200);
    assert.deepEqual(await world.download((await api.getChat(chatId)).photo.big_file_id), makePng(200, 200));
    await api.deleteChatPhoto(chatId);
    await refuses(
      [() => api.deleteChatPhoto(chatId), 'CHAT_NOT_MODIFIED'],
      [() => api.setChatPhoto(chatId, picture(20)), 'PHOTO_CROP_SIZE_SMALL'],
      [() => api.setChatPhoto(powerless.chatId, picture(200)), 'not enough rights to change chat photo'],
      [() => api.setChatPhoto(ada.userId, picture(200)), "can't change private chat photo"],
    );
    const { id: botId } = await api.getMe();
    for (const side of [161, 162]) await api.setMyProfilePhoto({ type: 'static', photo: picture(side) });
    await api.removeMyProfilePhoto();
    assert.equal((await api.getUserProfilePhotos(botId)).photos[0].at(-1).width, 161);

    const base64 = makePng(3, 3).toString('base64');
    await world.call('setProfile', {
      id: ada.id,
      bio: 'Hi',
      file: { kind: 'photo', name: 'me.png', base64 },
    });
    await world.call('setProfile', { id: ada.id, file: { kind: 'audio', name: 'song.mp3', base64: 'AAAA' } });
    const { photos } = await api.getUserProfilePhotos(ada.userId);
    assert.equal((await api.sendPhoto(ada.userId, photos[0][0].file_id)).photo[0].width, 3);
    assert.equal((await api.getUserProfileAudios(ada.userId)).audios[0].file_name, 'song.mp3');
    assert.equal((await api.getChat(ada.userId)).bio, 'Hi');
  });

  it('starts a game, and keeps its scores', async () => {
    const { api, ada, lin } = world;
    const { id, chatId } = await world.group();
    const { message_id: messageId } = await api.sendGame(chatId, 'snake');
    const { callback_query: press } = await world.after('pressButton', {
      id,
      messageId,
      button: 'Play snake',
    });
    assert.deepEqual([press.game_short_name, press.data], ['snake', undefined]);
    await api.answerCallbackQuery(press.id, { url: 'https://games.example/snake' });
    await api.setGameScore(chatId, messageId, ada.userId, 5);
    const { game } = await api.setGameScore(chatId, messageId, lin.userId, 9);
    assert.match(game.text, /1\. Lin – 9\n2\. Ada – 5/);
    await refuses(
      [() => api.setGameScore(chatId, messageId, lin.userId, 8), 'BOT_SCORE_NOT_MODIFIED'],
      [
        () =>
          api.sendGame(chatId, 'snake', {
            reply_markup: { inline_keyboard: [[{ text: 'a', callback_data: 'a' }]] },
          }),
        'REPLY_MARKUP_GAME_EMPTY',
      ],
    );
    await api.setGameScore(chatId, messageId, lin.userId, 1, { force: true });
    const table = await api.getGameHighScores(chatId, messageId, lin.userId);
    assert.deepEqual(
      table.map(({ user, score }) => `${user.first_name} ${score}`),
      ['Ada 5', 'Lin 1'],
    );
  });

  it('tags members, takes their reactions away, and counts their boosts', async () => {
    const { api, ada, lin } = world;
    const { id, chatId } = await world.group();
    await api.setChatMemberTag(chatId, lin.userId, 'regular');
    const { message } = await world.after('sendMessage', { id, user: 'lin', text: 'hello' });
    assert.deepEqual(
      [message.sender_tag, (await api.getChatMember(chatId, lin.userId)).tag],
      ['regular', 'regular'],
    );
    for (const user of ['ada', 'lin'])
      await world.call('react', { id, user, messageId: message.message_id, emoji: '👍' });
    await api.raw.deleteMessageReaction({
      chat_id: chatId,
      message_id: message.message_id,
      user_id: lin.userId,
    });
    assert.deepEqual((await world.newest(id)).reactions, [{ emoji: '👍', user: 'ada' }]);
    await api.raw.deleteAllMessageReactions({ chat_id: chatId, user_id: ada.userId });
    assert.deepEqual((await world.newest(id)).reactions, []);

    const { chat_boost: added } = await world.after('setBoost', { id, user: 'lin' });
    assert.deepEqual((await api.getUserChatBoosts(chatId, lin.userId)).boosts, [added.boost]);
    const { removed_chat_boost: removed } = await world.after('setBoost', {
      id,
      user: 'lin',
      isBoosted: false,
    });
    assert.equal(removed.boost_id, added.boost.boost_id);
    const powerless = await world.group({ botIsAdmin: false });
    await refuses(
      [() => api.setChatMemberTag(chatId, lin.userId, '🔥'), 'TAG_EMOJI_NOT_ALLOWED'],
      [() => api.setChatMemberTag(chatId, ada.userId, 'x'), 'TAG_CHANGE_FORBIDDEN'],
      [() => api.getUserChatBoosts(powerless.chatId, lin.userId), 'CHAT_ADMIN_REQUIRED'],
      [
        () => api.raw.deleteAllMessageReactions({ chat_id: powerless.chatId, user_id: ada.userId }),
        'CHAT_ADMIN_REQUIRED',
      ],
    );
  });

  it('verifies only as a verifier', async () => {
    const { api, ada } = world;
    const badge = async () => (await world.gateway.page(ada.id)).thread.badge;
    await api.verifyUser(ada.userId, { custom_description: 'A doctor' });
    assert.equal(await badge(), 'A doctor');
    await api.removeUserVerification(ada.userId);
    assert.equal(await badge(), '');
    const id = await world.gateway.mint('ada', 'other');
    const [other, { thread }] = [await world.connect('other'), await world.gateway.page(id)];
    await refuses([() => other.verifyUser(Number(thread.account)), 'BOT_VERIFIER_FORBIDDEN']);
  });

  it('drops the queue on logOut, and closes only after ten minutes', async () => {
    await world.gateway.say(world.ada.id, 'lost');
    await world.api.logOut();
    assert.deepEqual(await world.updates(), []);
    await assert.rejects(world.api.close(), { error_code: 429 });
    await world.call('advanceClock', { by: '10m' });
    assert.equal(await world.api.close(), true);
  });

  // The gateway that this starts ends with it, so it comes last.
  it('keeps a set through a restart and a cleared chat, and erases it with its owner', async () => {
    const { ada } = world;
    await world.api.createNewStickerSet(ada.userId, 'kept_by_shop_bot', 'Kept', [sticker(7)]);
    const [{ file_id: fileId }] = (await world.api.getStickerSet('kept_by_shop_bot')).stickers;
    await world.api.sendSticker(ada.userId, fileId);
    await world.call('resetThread', { id: ada.id, keepHistory: false });
    await world.gateway.kill();
    world.gateway = await serve(world.gateway.folder);
    world.api = await world.connect();
    assert.deepEqual(await world.download(fileId), makePng(512, 7));
    await world.call('eraseUser', { key: 'ada' });
    await refuses(
      [() => world.api.getStickerSet('kept_by_shop_bot'), 'STICKERSET_INVALID'],
      [() => world.api.getFile(fileId), 'invalid file_id'],
    );
  });
});
