import assert from 'node:assert/strict';
import { refusal } from '../../../../support/gateway.ts';
import { useStage } from './stage.ts';

const why = async (call) => (await refusal(call)).message;

describe('channels, sender chats and joining', () => {
  const stage = useStage();
  const channel = (options) => stage.group({ kind: 'channel', title: 'News', ...options });

  it('tells of posts, edits and reactions as the channel’s, and of subscribers with no line', async () => {
    const news = await channel({ username: 'TheNews' });
    const post = await news.say('ada', 'First');
    await news.act('editMessage', { messageId: post.id, text: 'Second' });
    await news.act('react', { user: 'lin', messageId: post.id, emoji: '🔥' });
    await news.act('joinChat', { user: 'max' });
    const [{ channel_post: first }, edit, count, joined, ...rest] = await news.updates();
    const chat = { id: news.chatId, title: 'News', username: 'TheNews', type: 'channel' };
    assert.deepEqual(first, {
      message_id: post.id,
      sender_chat: chat,
      chat,
      date: first.date,
      text: 'First',
    });
    assert.equal(edit.edited_channel_post.text, 'Second');
    assert.deepEqual(count.message_reaction_count.reactions, [
      { type: { type: 'emoji', emoji: '🔥' }, total_count: 1 },
    ]);
    assert.deepEqual([joined.chat_member.from.username, rest], ['max_m', []]);
    assert.match(await why(news.say('lin', 'Me too')), /may not post/);

    const own = await news.ok('sendMessage', { chat_id: '@thenews', text: 'From the bot' });
    assert.deepEqual([own.from, own.sender_chat], [undefined, chat]);
    await news.ok('editMessageText', { message_id: post.id, text: 'Third' });
    const { forward_origin: origin } = await (
      await stage.privateChat()
    ).ok('forwardMessage', { from_chat_id: '@TheNews', message_id: post.id });
    assert.deepEqual(origin, { type: 'channel', chat, message_id: post.id, date: first.date });
  });

  it('says that a limit on a poll’s voters is not simulated, since Telegram takes one in a channel', async () => {
    const poll = { question: 'Q', options: ['a', 'b'], members_only: true };
    assert.equal((await (await channel()).bot('sendPoll', poll)).status, 501);
  });

  it('refuses in a channel what Telegram refuses', async () => {
    const news = await channel({ username: 'strict' });
    const user_id = news.ids.lin;
    await news.refuses([
      ['sendMessage', { text: 'x', reply_markup: { keyboard: [['A']] } }, 'inline keyboard expected'],
      [
        'sendPoll',
        { question: 'Q', options: ['a', 'b'], is_anonymous: false },
        "non-anonymous polls can't be sent to channel chats",
      ],
      ['restrictChatMember', { user_id }, 'method is available only for supergroups'],
      ['setChatPermissions', {}, "can't change channel chat permissions"],
    ]);
    await news.act('setMember', { status: 'administrator', rights: ['invite_users'] });
    await news.refuses([['sendMessage', { text: 'x' }, 'need administrator rights in the channel chat']]);
    assert.match(await why(news.act('setMember', { status: 'member' })), /only as an administrator/);
    await news.act('setMember', { status: 'left' });
    await news.refuses([['getChatMember', { user_id }, 'member list is inaccessible']]);
    assert.equal((await news.ok('getChat')).permissions, undefined);
    assert.equal(
      (await news.bot('sendMessage', { text: 'x' })).description,
      'Forbidden: bot is not a member of the channel chat',
    );
  });

  it('forwards posts to the discussion group, where comments form their thread', async () => {
    const club = await stage.group();
    const news = await channel({ discussion: club.id });
    assert.deepEqual(
      [(await club.ok('getChat')).linked_chat_id, (await news.ok('getChat')).linked_chat_id],
      [news.chatId, club.chatId],
    );
    const { message_id } = await news.ok('sendMessage', { text: 'Out now' });
    const [{ message: copy }] = await club.updates();
    assert.deepEqual(
      [
        copy.from.id,
        copy.sender_chat.id,
        copy.chat.id,
        copy.is_automatic_forward,
        copy.forward_origin.message_id,
      ],
      [777000, news.chatId, club.chatId, true, message_id],
    );
    await club.say('lin', 'Nice', { replyTo: copy.message_id });
    await news.ok('editMessageText', { message_id, text: 'Sold out' });
    const [{ message: comment }, { edited_message: edited }] = await club.updates();
    assert.deepEqual(
      [comment.message_thread_id, edited.message_id, edited.text],
      [copy.message_id, copy.message_id, 'Sold out'],
    );
    await news.ok('deleteMessage', { message_id });
    await club.refuses([['pinChatMessage', { message_id: copy.message_id }, 'message to pin not found']]);
  });

  it('lets a member post as their channel until that, and not its stand-in, is banned', async () => {
    const club = await stage.group();
    const [coins, other] = [
      await channel({ users: ['lin'], botIsAdmin: false }),
      await channel({ users: ['lin'] }),
    ];
    assert.match(await why(club.say('ada', 'x', { senderChat: coins.id })), /cannot send as/);
    await club.say('lin', 'Free coins', { senderChat: coins.id });
    const [{ message }] = await club.updates();
    assert.deepEqual([message.from.username, message.sender_chat.id], ['Channel_Bot', coins.chatId]);
    await club.ok('banChatMember', { user_id: message.from.id });
    await club.say('lin', 'More coins', { senderChat: coins.id });

    await club.ok('banChatSenderChat', { sender_chat_id: coins.chatId });
    for (const { id } of [coins, other])
      assert.match(await why(club.say('lin', 'x', { senderChat: id })), /is banned/);
    await club.say('lin', 'As myself');
    await club.ok('unbanChatSenderChat', { sender_chat_id: coins.chatId });
    await club.say('lin', 'Back', { senderChat: coins.id });
    assert.deepEqual(await club.heard(), ['More coins', 'As myself', 'Back']);
    await club.refuses([
      ['banChatSenderChat', {}, 'sender_chat_id is empty'],
      ['banChatSenderChat', { sender_chat_id: '@coins' }, 'sender_chat_id is not a valid Integer'],
      ['banChatSenderChat', { sender_chat_id: -1001 }, 'member not found'],
    ]);
  });

  it('hides an anonymous administrator behind the group', async () => {
    const club = await stage.group();
    assert.match(await why(club.say('lin', 'x', { senderChat: club.id })), /cannot send as/);
    await club.ok('promoteChatMember', { user_id: club.ids.lin, is_anonymous: true });
    await club.ok('setChatAdministratorCustomTitle', { user_id: club.ids.lin, custom_title: 'Boss' });
    await club.say('lin', 'Quiet');
    const { from, sender_chat: chat, author_signature: signature } = (await club.updates()).at(-1).message;
    assert.deepEqual([from.username, chat.id, signature], ['GroupAnonymousBot', club.chatId, 'Boss']);
    assert.equal((await club.ok('getChatMember', { user_id: from.id })).status, 'left');
  });

  it('lets users in by a link within its limit, its term and until it is revoked', async () => {
    const club = await stage.group({ users: ['ada'] });
    const link = await club.ok('createChatInviteLink', { name: 'One', member_limit: 1 });
    await club.act('joinChat', { user: 'lin', link: 'One' });
    assert.deepEqual((await club.updates())[0].chat_member.invite_link, link);
    const join = (url) => why(club.act('joinChat', { user: 'max', link: url }));
    assert.match(await join(link.invite_link), /limit of members/);
    await club.ok('revokeChatInviteLink', { invite_link: link.invite_link });
    assert.match(await join(link.invite_link), /revoked/);
    await club.ok('createChatInviteLink', { expire_date: Math.floor(Date.now() / 1000) + 60 });
    await stage.gateway.call('advanceClock', { by: '2m' });
    assert.match(await join('newest'), /expired/);

    const paid = await channel({ users: ['ada'] });
    await paid.refuses([
      [
        'createChatSubscriptionInviteLink',
        { subscription_period: 5, subscription_price: 9 },
        'SUBSCRIPTION_PERIOD_INVALID',
      ],
    ]);
    const { invite_link } = await paid.ok('createChatSubscriptionInviteLink', {
      subscription_period: 2_592_000,
      subscription_price: 9,
    });
    assert.equal(
      (await paid.ok('editChatSubscriptionInviteLink', { invite_link, name: 'Gold' })).subscription_price,
      9,
    );
    await paid.act('joinChat', { user: 'lin', link: 'Gold' });
    const { date, new_chat_member: member } = (await paid.updates())[0].chat_member;
    assert.ok(Math.abs(member.until_date - date - 2_592_000) <= 1);
  });

  it('passes on a request to join, and lets the bot write to its sender until it is answered', async () => {
    await stage.gateway.call('createUser', { key: 'new' });
    const club = await stage.group({ needsApproval: true });
    assert.deepEqual(await club.act('joinChat', { user: 'new' }), { isWaiting: true });
    const [{ chat_join_request: request }] = await club.updates();
    const [user_id, hello] = [request.from.id, { chat_id: request.user_chat_id, text: 'Hello' }];
    await club.ok('sendMessage', hello);
    await club.ok('declineChatJoinRequest', { user_id });
    assert.equal((await club.bot('sendMessage', hello)).status, 403);
    await club.refuses([['approveChatJoinRequest', { user_id }, 'HIDE_REQUESTER_MISSING']]);

    await club.act('joinChat', { user: 'new' });
    await club.ok('approveChatJoinRequest', { user_id });
    const [, { chat_member: change }, { message: line }] = await club.updates();
    assert.deepEqual([change.via_join_request, change.from.id, line.from.id], [true, club.botId, user_id]);
    await club.refuses([['approveChatJoinRequest', { user_id }, 'USER_ALREADY_PARTICIPANT']]);
  });

  it('gives a guard a query for each request', async () => {
    const club = await stage.group({ bot: 'open' });
    await club.ok('createChatInviteLink', { creates_join_request: true });
    await club.act('joinChat', { user: 'max', link: 'newest' });
    const [{ chat_join_request: request }] = await club.updates();
    assert.equal(request.invite_link.pending_join_request_count, 1);
    await club.ok('answerChatJoinRequestQuery', {
      chat_join_request_query_id: request.query_id,
      result: 'approve',
    });
    assert.equal((await club.act('readMember', { member: 'max' })).status, 'member');
  });

  it('erases a user’s requests, their posts with the forwards of them, and what they said as a channel', async () => {
    const { gateway } = stage;
    await gateway.call('createUser', { key: 'gone' });
    const [club, closed] = [
      await stage.group({ users: ['ada', 'gone'] }),
      await stage.group({ needsApproval: true }),
    ];
    const news = await channel({ users: ['gone', 'lin'], discussion: club.id });
    await news.say('gone', 'Secret post');
    await club.say('gone', 'Secret words', { senderChat: news.id });
    await closed.act('joinChat', { user: 'gone' });
    await gateway.call('eraseUser', { key: 'gone' });
    const left = await Promise.all([club, closed, news].map(({ id }) => gateway.page(id)));
    assert.doesNotMatch(JSON.stringify([left, await club.updates()]), /Secret|gone/);
  });
});
