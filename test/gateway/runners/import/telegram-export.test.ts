import assert from 'node:assert/strict';
import { importScenario } from '../../../../gateway/runners/import/import.ts';
import { outline, sample, scenarioOf, stepsOf } from '../../../support/import.ts';

const json = JSON.stringify;

describe('importing a Telegram Desktop export', () => {
  it('gives the updates that the bot got', () => {
    const {
      users: [{ name }],
      steps: [start, reply, gap, photo, sticker],
    } = scenarioOf(sample('result.json'));
    assert.deepEqual(
      [start.text, gap.by, photo.payload.message.caption, sticker.payload.message.sticker.emoji],
      ['/start', '2h', 'mine', '👍'],
    );
    const { text, entities, reply_to_message: original } = reply.payload.message;
    assert.deepEqual(
      [text, entities, original.from.username],
      [`I am ${name}`, [{ offset: 5, length: 5, type: 'bold' }], reply.botUsername],
    );
    const { yaml, notes } = importScenario(sample('result.json'));
    assert.doesNotMatch(yaml, /maria|lopez|luigi|3456789|1223344/i);
    assert.match(notes.join(), /no presses.*service messages/);
  });

  it('finds the bot’s username among those that a group names, and lists the others', () => {
    const group = (...posts) =>
      json({
        type: 'private_supergroup',
        id: 5,
        messages: posts.map(([from, text], id) => ({
          id,
          type: 'message',
          from,
          from_id: `user${from.length}00000`,
          text,
        })),
      });
    const addressed = (text, botName) => stepsOf(text, { botName }).map((step) => 'botUsername' in step);
    const [other, own] = [
      ['Ann', '/ban@guard_bot'],
      ['Ann', '@tea_bot hi'],
    ];
    const answered = group(other, own, ['Shop Bot', 'Hello']);
    assert.deepEqual(addressed(answered), [false, true]);
    assert.match(importScenario(answered).notes.join(), /name another bot.*\(1\)/);
    assert.deepEqual(addressed(group(['Tea Bot', 'Hello'], other, own)), [false, true]);
    assert.deepEqual(addressed(group(['Shop Bot', 'Hello'], other, own), '@tea_bot'), [false, true]);
  });

  it('is no webhook for having "messages", whatever stands around it', () => {
    assert.equal(
      importScenario(`// copied\n${sample('result.json')}`).yaml,
      importScenario(sample('result.json')).yaml,
    );
  });

  it('refuses a text that nests without end, or has a field named toString', () => {
    for (const text of ['['.repeat(50_000) + ']'.repeat(50_000), '{"text":{"toString":1}}'])
      assert.throws(
        () => importScenario(`{"type":"bot_chat","messages":[{"from_id":"user1","text":${text}}]}`),
        /no Telegram Desktop export has/,
      );
  });

  it('asks which of an account’s bots is meant, and refuses HTML or half a file', () => {
    const chat = JSON.parse(sample('result.json'));
    const account = json({ chats: { list: [{ ...chat, name: 'Other', messages: [] }, chat] } });
    assert.throws(() => importScenario(account), /--bot-name.*"Other", "Luigi Pizza"/);
    assert.equal(outline(account, { botName: 'luigi pizza' })[0], '/start');
    assert.throws(() => importScenario('<!DOCTYPE html>\n<title>Exported Data</title>'), /HTML.*JSON/);
    assert.throws(() => importScenario(sample('result.json').slice(0, 600)), /cut short/);
  });
});
