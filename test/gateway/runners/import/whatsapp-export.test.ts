import assert from 'node:assert/strict';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { STEPS } from '../../../../gateway/actions/index.ts';
import { importScenario } from '../../../../gateway/runners/import/import.ts';
import { readSource } from '../../../../gateway/runners/import/source.ts';
import { outline, sample, scenarioOf, stepsOf } from '../../../support/import.ts';
import { makeFolder } from '../../../support/workspace.ts';

describe('importing a WhatsApp export', () => {
  const chat = (first, second) => `${first}Ann: a\n${first}Shop: b\n${second}Ann: c\n${second}Shop: d`;

  it('reads Android’s', () => {
    const {
      users: [{ name }],
      steps: [first, gap, media, place, last],
    } = scenarioOf(sample('android.txt'));
    assert.equal(first.text, `Hi, ${name.split(' ')[0]} here\nsecond line: 0151 25550001\n\nlast line`);
    assert.deepEqual(
      [gap.by, 'photo' in media, place.location.latitude, last.text],
      ['30m', true, 52.52, '$${env.HOME}'],
    );
    assert.match(
      importScenario(sample('android.txt')).notes.join(),
      /itself \(1, at line 1\).*deleted.*line 9/,
    );
  });

  it('reads an iPhone’s, also in its archive', () => {
    const files = {
      '__MACOSX/._chat.txt': strToU8('x'),
      'notes.txt': strToU8('x'),
      '_chat.txt': strToU8(sample('ios.txt')),
    };
    const folder = makeFolder({
      'chat.zip': Buffer.from(zipSync(files)),
      'cut.zip': Buffer.from(zipSync(files)).subarray(0, 99),
    });
    const {
      users,
      steps: [hello, gap, sticker, document, photo],
    } = scenarioOf(readSource(join(folder, 'chat.zip')));
    assert.deepEqual(users, [{ key: 'user1', phone: '+4915125550001' }]);
    assert.deepEqual(
      [hello.text, gap.by, 'sticker' in sticker, document.name, document.text, 'photo' in photo, photo.text],
      ['Hallo', '10h', true, 'Menu.pdf', undefined, true, 'Schau'],
    );
    assert.throws(() => readSource(join(folder, 'cut.zip')), /cannot be unpacked/);
  });

  const locales =
    'en-US en-GB en-IN en-CA de fr fr-CA es es-MX pt-BR nl it ru bg pl cs hu sv fi da tr id hi mr bn ar-EG fa he th vi ja ko zh zh-TW el lt';
  for (const hour12 of [true, false])
    it(`reads the dates of many countries, with ${hour12 ? 12 : 24} hours`, () => {
      for (const locale of locales.split(' ')) {
        const format = new Intl.DateTimeFormat(locale, {
          dateStyle: 'short',
          timeStyle: 'short',
          hour12,
          timeZone: 'UTC',
        });
        const times = [Date.UTC(2026, 2, 14, 11, 5), Date.UTC(2026, 2, 15, 14, 5)].map(format.format);
        const frame = (time) => (hour12 ? `${time} - ` : `[${time}] `);
        assert.deepEqual(outline(chat(...times.map(frame))), ['a', '27h', 'c'], `${locale}: ${times}`);
      }
    });

  it('stops at dates that can be read in two ways', () => {
    const text = chat('01/02/2026, 10:00 - ', '02/02/2026, 10:00 - ');
    assert.throws(() => importScenario(text), /01\/02\/2026 on line \d is ambiguous.*--dates dmy/);
    assert.deepEqual(
      ['dmy', 'mdy'].map((dates) => outline(text, { dates })[1]),
      ['1d', '10d'],
    );
    assert.throws(
      () => importScenario(sample('android.txt'), { dates: 'dmy' }),
      /Line 1 has the date 3\/14\/26/,
    );
  });

  it('tells a year that comes first from a day, or asks', () => {
    const between = (...dates) => chat(...dates.map((date) => `${date} 10:00 - `));
    const months = `${between('26/03/14', '26/03/15')}\n${between('26/05/20', '26/05/20')}`;
    assert.equal(outline(months)[1], '1d');
    assert.match(importScenario(months).choices.join(), /read as ymd.*--dates dmy/);
    assert.equal(outline(between('25/12/30', '26/01/02'))[1], '3d');
    assert.equal(outline(between('14/03/26', '15/03/26'))[1], '1d');
    assert.throws(() => importScenario(between('23/03/14', '24/04/15')), /ambiguous.*--dates ymd/);
  });

  it('has a mention of the bot mention the running one, and lists those of other numbers', async () => {
    const group = (bot, mention) =>
      ['Bob: @4917000000001 look', `Ann: ${mention} hi`, `${bot}: Hello`]
        .map((line) => `14/03/2026, 10:00 - ${line}`)
        .join('\n');
    for (const [botName, mention] of [
      ['+49 151 87654321', '@4915187654321'],
      ['Tea Shop', '@4915187654321'],
      ['Tea Shop', '@\u2068Tea Shop\u2069'],
    ]) {
      const text = group(botName, mention);
      const sent = [];
      const context = { bot: 'shop', call: (_, input) => sent.push(input.text) };
      for (const step of stepsOf(text, { botName })) await STEPS.say.perform(step, { log: {} }, context);
      assert.deepEqual(sent, ['@4917005550001 look', '@shop hi']);
      assert.match(importScenario(text, { botName }).notes.join(), /Mentions of a number.*\(1, at line 1\)/);
    }
  });

  it('works out who the bot is, or asks', () => {
    const at = (minute, rest) => `14/03/2026, 10:${minute} - ${rest}\n`;
    assert.deepEqual(outline(at(10, 'Shop: Sale!') + at(30, 'Ann: a') + at(30, 'Shop: b')), ['a']);
    const group =
      at(10, 'Ann: a') + at(10, 'Ann changed the name to "A: B"') + at(10, 'Bob: b') + at(10, 'Shop: c');
    assert.throws(() => importScenario(group), /--bot-name, as one of: "Ann", "Bob", "Shop"\./);
    assert.deepEqual(scenarioOf(group, { botName: 'shop' }).chats, [
      { key: 'chat1', members: ['user1', 'user2'] },
    ]);
    assert.deepEqual(outline(group.replace('Shop', 'ShopBot')), ['a', 'b']);
  });
});
