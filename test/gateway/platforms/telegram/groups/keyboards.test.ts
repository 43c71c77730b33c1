import assert from 'node:assert/strict';
import { keyboardOf } from '../../../../../gateway/core/keyboards.ts';
import { useStage } from './stage.ts';

const USERS = ['ada', 'lin', 'max'];

/** What each user has: the label of a key, "?" for a prompt, or "-" for neither. */
async function offered({ gateway, id }, users = USERS) {
  const { thread } = await gateway.page(id);
  const keyboards = users.map((user) => keyboardOf(thread, user));
  return keyboards.map((keyboard) => keyboard?.rows[0]?.[0].text ?? (keyboard?.replyTo ? '?' : '-')).join('');
}

const send = (chat, markup, more) => chat.ok('sendMessage', { text: 'x', reply_markup: markup, ...more });
const mention = ({ ids }, user) => ({ text: `[you](tg://user?id=${ids[user]})`, parse_mode: 'MarkdownV2' });
const replyTo = ({ id }) => ({ reply_parameters: { message_id: id } });

describe('keyboards and prompts in a group', () => {
  const stage = useStage();

  it('gives and removes a selective keyboard only for those mentioned or replied to', async () => {
    const chat = await stage.group({ users: USERS });
    const asked = await chat.say('lin', '/menu');
    await send(chat, { keyboard: [['A']] });
    await send(chat, { keyboard: [['B']], selective: true }, replyTo(asked));
    await chat.act('setMember', { member: 'lin', status: 'administrator' });
    assert.equal(await offered(chat), 'ABA');
    await send(chat, { remove_keyboard: true, selective: true }, mention(chat, 'max'));
    await send(chat, { keyboard: [['C']], selective: true }, { text: '@somebody' });
    assert.equal(await offered(chat), 'AB-');
    await send(chat, { force_reply: true, selective: true }, { ...replyTo(asked), ...mention(chat, 'ada') });
    assert.equal(await offered(chat), '??-');
    await send(chat, { keyboard: [['E']], selective: true }, { text: 'For @MAX_m' });
    assert.equal(await offered(chat), '??E');
    await send(chat, { keyboard: [['D']] });
    assert.equal(await offered(chat), 'DDD');
  });

  it('lets a member use up only their own prompt, and only in its topic', async () => {
    const chat = await stage.group({ users: USERS, isForum: true });
    const { message_thread_id: topicId } = await chat.ok('createForumTopic', { name: 'Tea' });
    await send(chat, { force_reply: true }, { message_thread_id: topicId });
    await chat.say('max', 'chatter', { topicId });
    await chat.say('lin', 'elsewhere');
    assert.equal(await offered(chat), '??-');
  });

  it('passes over `selective` in a private chat', async () => {
    const chat = await stage.privateChat();
    await send(chat, { keyboard: [['A']], selective: true });
    assert.equal(await offered(chat, ['ada']), 'A');
  });
});
