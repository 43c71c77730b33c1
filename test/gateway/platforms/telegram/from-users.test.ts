import assert from 'node:assert/strict';
import { readMarks } from '../../../../gateway/core/typed-marks.ts';
import { writeWhatsAppSpans } from '../../../../gateway/platforms/shared/whatsapp-text.ts';
import { exportThread } from '../../../../gateway/runners/scenarios/export.ts';
import { parseScenario } from '../../../../gateway/runners/scenarios/parse.ts';
import { refusal } from '../../../support/gateway.ts';
import { useChat } from '../../../support/telegram-chat.ts';
import { makePng } from '../../../support/workspace.ts';

const photo = { name: 'a.png', base64: makePng(2, 2).toString('base64') };
const clip = { name: 'a.mp4', base64: 'AAAA' };
const poll = { question: 'Tea?', options: ['yes', 'no'], correct: 'no', isAnonymous: false };

describe('what users send on Telegram', () => {
  const chat = useChat();
  const heard = async () => (await chat.updates()).map(({ message }) => message);
  const reason = async (...call) => (await refusal(chat.act(...call))).message;
  async function sent(...call) {
    await chat.act(...call);
    return (await heard()).at(-1);
  }
  async function group() {
    const made = {
      bot: 'shop',
      platform: 'telegram',
      title: 'Club',
      users: ['ada', 'lin'],
      botIsAdmin: true,
    };
    return (await chat.gateway.call('createGroup', made)).threadId;
  }

  it('turns typed marks into entities', async () => {
    const text = '😀 **a __b__** `**c**` [d](https://e.example) https://f.example/__x__ 2**3 /go';
    const message = await sent('sendMessage', { text, formatted: true });
    assert.deepEqual(
      message.entities.map(({ type, offset, length }) => [type, message.text.slice(offset, offset + length)]),
      [
        ['bold', 'a b'],
        ['italic', 'b'],
        ['code', '**c**'],
        ['text_link', 'd'],
        ['url', 'https://f.example/__x__'],
        ['bot_command', '/go'],
      ],
    );
  });

  it('writes the same marks as WhatsApp has them', () => {
    const { text, spans } = readMarks('😀 **__a__** ||b|| [c](https://d.example)');
    assert.equal(writeWhatsAppSpans(text, spans), '😀 *_a_* b c (https://d.example)');
  });

  it('delivers an album as messages with one id, or not at all', async () => {
    await chat.act('sendAlbum', { text: 'Trip', files: [photo, { ...clip, text: 'Sea' }] });
    const [first, second] = await heard();
    assert.deepEqual([first.caption, second.caption], ['Trip', 'Sea']);
    assert.ok(first.photo && second.video && first.media_group_id);
    assert.equal(first.media_group_id, second.media_group_id);
    assert.match(await reason('sendAlbum', { files: [photo, { ...clip, kind: 'audio' }] }), /only audio/);
    assert.match(await reason('sendAlbum', { files: [photo, { ...photo, text: 'x'.repeat(1025) }] }), /1024/);
    assert.deepEqual(await heard(), []);
  });

  it('delivers a photo as a file, audio and a GIF', async () => {
    const file = await sent('sendFile', { ...photo, kind: 'document' });
    assert.deepEqual([file.photo, file.document.mime_type], [undefined, 'image/png']);
    const { audio } = await sent('sendFile', { ...clip, name: 'a.mp3', kind: 'audio' });
    assert.equal(audio.mime_type, 'audio/mpeg');
    const gif = await sent('sendFile', { ...clip, kind: 'animation' });
    assert.equal(gif.animation.file_id, gif.document.file_id);
  });

  it('delivers dice, and a poll whose votes the bot does not hear of', async () => {
    assert.deepEqual((await sent('sendMessage', { dice: { emoji: '🎰', value: 64 } })).dice, {
      emoji: '🎰',
      value: 64,
    });
    assert.match(await reason('sendMessage', { dice: { value: 7 } }), /no such throw/);
    const quiz = await sent('sendMessage', { poll });
    assert.deepEqual([quiz.poll.type, quiz.poll.correct_option_ids], ['quiz', [1]]);
    await chat.act('vote', { messageId: quiz.message_id, options: [0] });
    assert.deepEqual(await heard(), []);
    assert.equal((await sent('sendMessage', { id: await group(), poll })).poll.correct_option_ids, undefined);
  });

  it('names the origin of a forward', async () => {
    const own = await chat.api.sendMessage(chat.id, 'See /help');
    const forward = await sent('forwardMessage', { messageId: own.message_id });
    assert.deepEqual([forward.forward_origin.sender_user.id, forward.entities], [own.from.id, own.entities]);
    const hidden = await sent('sendMessage', { text: 'psst', forwardedFrom: 'A stranger' });
    const again = await chat.api.forwardMessage(chat.id, chat.id, hidden.message_id);
    for (const { forward_origin: origin } of [hidden, again])
      assert.deepEqual([origin.type, origin.sender_user_name], ['hidden_user', 'A stranger']);
    const secret = await chat.api.sendMessage(chat.id, 'secret', { protect_content: true });
    assert.match(await reason('forwardMessage', { messageId: secret.message_id }), /cannot be forwarded/);
    const theirs = await chat.gateway.say(await chat.gateway.mint('lin'), 'private');
    assert.match(await reason('forwardMessage', { messageId: theirs.id }), /not in this chat/);
  });

  it('erases a forward with the user whose words it holds', async () => {
    const { id: messageId } = await chat.act('sendMessage', { id: await group(), user: 'lin', text: 'mine' });
    await chat.act('forwardMessage', { messageId });
    const { forward_origin: origin } = await sent('sendMessage', { text: 'also', forwardedFrom: 'lin' });
    assert.equal(origin.sender_user.first_name, 'Lin');
    await chat.gateway.call('eraseUser', { key: 'lin' });
    assert.deepEqual(await chat.gateway.texts(chat.threadId), ['hi']);
  });

  it('opens a deep link', async () => {
    await chat.act('setBlocked', {});
    assert.equal((await sent('openLink', { url: 't.me/Shop_bot?start=ref_1' })).text, '/start ref_1');
    assert.equal((await sent('openLink', { url: 'tg://resolve?domain=shop_bot&start' })).text, '/start');
    assert.match(await reason('openLink', { url: 'https://t.me/else_bot?start=1' }), /is @shop_bot/);
    assert.match(await reason('openLink', { url: 'https://t.me/shop_bot?start=a:b' }), /would not pass/);
    assert.match(await reason('openLink', { url: 'https://example.com' }), /not a deep link/);
    const id = await group();
    await chat.act('setMember', { id, status: 'left' });
    const added = await sent('openLink', { id, url: 'https://t.me/shop_bot?startgroup=x' });
    assert.equal(added.text, '/start@shop_bot x');
  });

  it('exports them as steps', async () => {
    await chat.act('sendMessage', { text: '**a**', formatted: true, forwardedFrom: 'Bo' });
    await chat.act('sendAlbum', { text: 'Trip', files: [photo, photo] });
    await chat.act('forwardMessage', { messageId: chat.hi });
    await chat.act('sendMessage', { poll });
    await chat.act('sendMessage', { dice: { value: 3 } });
    const { steps } = parseScenario(await exportThread(chat.gateway.call, chat.threadId)).scenario;
    const item = { photo: `data:image/png;base64,${photo.base64}`, name: 'a.png' };
    assert.deepEqual(steps.filter((step) => /say|forward/.test(step.do)).slice(-5), [
      { do: 'say', text: 'a', spans: [{ type: 'bold', offset: 0, length: 1 }], forwardedFrom: 'Bo' },
      { do: 'say', text: 'Trip', album: [item, item] },
      { do: 'forward', message: { from: 'user', nth: 1 } },
      { do: 'say', poll },
      { do: 'say', dice: { emoji: '🎲', value: 3 } },
    ]);
  });
});
