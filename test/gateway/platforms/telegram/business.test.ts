import assert from 'node:assert/strict';
import { exportThread } from '../../../../gateway/runners/scenarios/export.ts';
import { parseScenario } from '../../../../gateway/runners/scenarios/parse.ts';
import { refusal } from '../../../support/gateway.ts';
import { picture, refuses, useWorld } from '../../../support/telegram-world.ts';
import { readAll } from '../../../support/workspace.ts';

describe('a Telegram business account', () => {
  const world = useWorld();
  let api, id, connection, via, question;
  const setRights = (...rights) => world.after('connectBusiness', { id: world.ada.id, rights });
  const send = (chatId = world.lin.userId) => api.sendMessage(chatId, 'Open until six', via);
  beforeEach(async () => {
    api = world.api;
    const parties = { bot: 'shop', platform: 'telegram', owner: 'ada', customer: 'lin' };
    id = (await world.call('openBusinessChat', parties)).threadId;
    await world.gateway.say(id, 'Are you open?');
    [{ business_connection: connection }, { business_message: question }] = await world.updates();
    via = { business_connection_id: connection.id };
  });

  it('tells of the connection, and of both people’s messages, edits and deletions', async () => {
    assert.deepEqual(await api.getBusinessConnection(connection.id), connection);
    assert.deepEqual([connection.user_chat_id, connection.rights.can_reply], [world.ada.userId, true]);
    assert.deepEqual([question.chat.type, question.chat.id], ['private', world.lin.userId]);
    const { business_message: own } = await world.after('sendMessage', { id, user: 'ada', text: 'Yes' });
    assert.deepEqual([own.from.id, own.chat.id], [world.ada.userId, world.lin.userId]);
    const subject = { id, messageId: question.message_id };
    assert.equal(
      (await world.after('editMessage', { ...subject, text: 'Hm' })).edited_business_message.text,
      'Hm',
    );
    assert.deepEqual((await world.after('deleteMessage', subject)).deleted_business_messages, {
      ...via,
      chat: question.chat,
      message_ids: [question.message_id],
    });
    const { id: messageId } = await world.newest(world.lin.id);
    assert.equal(await world.after('deleteMessage', { id: world.lin.id, messageId }), undefined);
  });

  it('lets the bot answer in the owner’s name, apart from its own chat with the customer', async () => {
    const sent = await send();
    assert.deepEqual([sent.from.id, sent.sender_business_bot.username], [world.ada.userId, 'shop_bot']);
    await api.editMessageText(world.lin.userId, sent.message_id, 'Open until five', via);
    await api.readBusinessMessage(connection.id, world.lin.userId, question.message_id);
    const { messages } = await world.gateway.page(id);
    assert.deepEqual([messages[0].delivery, messages[1].text], ['read', 'Open until five']);
    assert.deepEqual(await world.gateway.texts(world.lin.id), ['hi']);
    await setRights('delete_sent_messages');
    await api.deleteBusinessMessages(connection.id, [sent.message_id]);
    assert.equal((await world.newest(id)).isDeleted, true);
    await refuses(
      [() => api.editMessageText(world.lin.userId, sent.message_id, 'x'), 'message to edit not found'],
      [() => api.deleteBusinessMessages(connection.id, [question.message_id]), 'BOT_ACCESS_FORBIDDEN'],
      [send, 'BUSINESS_PEER_INVALID'],
    );
  });

  it('refuses a stranger, another bot, a late answer and a connection that is off', async () => {
    const other = await world.connect('other');
    await refuses(
      [() => send(12_345), 'BUSINESS_PEER_USAGE_MISSING'],
      [() => send(world.ada.userId), 'messages must not be sent to self'],
      [() => other.getBusinessConnection(connection.id), 'business connection not found'],
    );
    await world.call('advanceClock', { by: '25h' });
    await refuses([send, 'BUSINESS_PEER_USAGE_MISSING']);
    const ended = await world.after('connectBusiness', { id: world.ada.id, isEnabled: false });
    assert.equal(ended.business_connection.is_enabled, false);
    assert.equal(await world.after('sendMessage', { id, text: 'Hello?' }), undefined);
    await refuses([send, 'BUSINESS_PEER_INVALID']);
  });

  it('changes the owner’s profile, as far as its rights go', async () => {
    const photo = { type: 'static', photo: picture(200) };
    const gifts = {
      unlimited_gifts: true,
      limited_gifts: false,
      unique_gifts: true,
      premium_subscription: true,
    };
    await api.setBusinessAccountName(connection.id, 'Ada’s', { last_name: 'Shop' });
    await api.setBusinessAccountUsername(connection.id, 'adas_shop');
    await api.setBusinessAccountBio(connection.id, 'Tea');
    await api.setBusinessAccountProfilePhoto(connection.id, photo);
    await api.setBusinessAccountGiftSettings(connection.id, true, gifts);
    const chat = await api.getChat(world.ada.userId);
    assert.deepEqual([chat.last_name, chat.username, chat.bio], ['Shop', 'adas_shop', 'Tea']);
    assert.deepEqual([chat.accepted_gift_types.limited_gifts, Boolean(chat.photo)], [false, true]);
    assert.equal((await send()).from.first_name, 'Ada’s');
    await api.removeBusinessAccountProfilePhoto(connection.id);
    assert.equal((await api.getUserProfilePhotos(world.ada.userId)).total_count, 0);
    await refuses([() => api.setBusinessAccountUsername(connection.id, 'a b'), 'USERNAME_INVALID']);
    const limited = (await api.getAvailableGifts()).gifts.find((gift) => gift.total_count);
    await refuses([() => api.sendGift(world.ada.userId, limited.id), 'USER_DISALLOWED_STARGIFTS']);
    await setRights('reply');
    await refuses([() => api.setBusinessAccountBio(connection.id, 'x'), 'BOT_ACCESS_FORBIDDEN']);
  });

  it('posts, edits, reposts and deletes stories', async () => {
    const content = () => ({ type: 'photo', photo: picture(90, 160) });
    const story = await api.postStory(connection.id, content(), 86_400);
    assert.deepEqual([story.id, story.chat.id], [1, world.ada.userId]);
    await api.editStory(connection.id, 1, content(), { caption: 'New' });
    const { business_connection: lins } = await world.after('connectBusiness', { id: world.lin.id });
    await api.repostStory(lins.id, world.ada.userId, 1, 21_600);
    assert.equal((await world.gateway.page(world.lin.id)).thread.native.profile.stories[0].caption, 'New');
    await api.deleteStory(connection.id, 1);
    await refuses(
      [() => api.deleteStory(connection.id, 1), 'story not found'],
      [() => api.postStory(connection.id, content(), 60), 'invalid story active period specified'],
    );
  });

  it('sends a checklist, hears of a mark, and keeps the mark through an edit', async () => {
    const list = { title: 'To do', tasks: [{ id: 4, text: 'Pay' }] };
    const { message_id: messageId } = await api.sendChecklist(connection.id, world.lin.userId, list);
    const mark = { id, messageId, taskId: 4 };
    assert.match((await refusal(world.call('tickTask', mark))).message, /Only the account’s owner/);
    const { business_message: told } = await world.after('tickTask', { ...mark, user: 'ada' });
    assert.deepEqual(told.checklist_tasks_done.marked_as_done_task_ids, [4]);
    const longer = { ...list, tasks: [...list.tasks, { id: 5, text: 'Ship' }] };
    const { checklist } = await api.editMessageChecklist(connection.id, world.lin.userId, messageId, longer);
    assert.deepEqual(
      checklist.tasks.map((task) => task.completed_by_user?.id),
      [world.ada.userId, undefined],
    );
    await refuses([() => api.sendChecklist('', world.lin.userId, list), 'PREMIUM_ACCOUNT_REQUIRED']);

    const { steps } = parseScenario(await exportThread(world.call, id)).scenario;
    assert.deepEqual(steps[0], { do: 'business chat', title: 'Lin with Ada', owner: 'ada', customer: 'lin' });
    assert.ok(steps.some((step) => step.do === 'tick' && step.as === 'ada' && step.task === 'Pay'));
  });

  for (const key of ['lin', 'ada']) {
    it(`is erased with ${key}`, async () => {
      await api.setBusinessAccountBio(connection.id, 'A secret bio');
      await send();
      await world.call('eraseUser', { key });
      assert.equal((await refusal(world.gateway.page(id))).code, 'unknown_thread');
      assert.doesNotMatch(
        JSON.stringify(readAll(`${world.gateway.folder}/.threadlab`)),
        key === 'ada' ? /secret bio|until six/ : /until six/,
      );
    });
  }
});
