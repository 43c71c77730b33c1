import assert from 'node:assert/strict';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { Aliases } from '../../../../gateway/platforms/shared/import/aliases.ts';
import { importScenario } from '../../../../gateway/runners/import/import.ts';
import { readSource } from '../../../../gateway/runners/import/source.ts';
import { outline, sample, scenarioOf, stepsOf } from '../../../support/import.ts';
import { BOT_SECRET, BOT_TOKEN, makeFolder } from '../../../support/workspace.ts';

const UPDATES = sample('telegram.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const lines = (write) => UPDATES.map(write).join('\n');
const json = JSON.stringify;
const said = (text, more = {}) => ({
  update_id: 1,
  message: { ...UPDATES[0].message, entities: undefined, text, ...more },
});

describe('importing a log', () => {
  const { yaml } = importScenario(sample('telegram.jsonl'));

  const python = (update) =>
    inspect(update, { depth: null, breakLength: Infinity, compact: true })
      .replace(/(?<=[{,] )(\w+):/g, "'$1':")
      .replaceAll(': false', ': False')
      .replaceAll(': true', ': True')
      .replace(/`(.*?)`/g, (_, text) => `'${text.replaceAll("'", "\\'")}'`);
  const forms = {
    'a list': json(UPDATES, undefined, 2),
    'a getUpdates response': json({ ok: true, result: UPDATES }),
    'objects one after another': lines((update) => json(update, undefined, 4)).replaceAll('\n', '\r\n'),
    'lines with a prefix': lines(
      (update) => `[2026-01-01 10:00:00] \x1b[32mbot\x1b[0m: it's {here: ${json(update)} (took 3 ms)`,
    ),
    'a prefix on every line': lines((update) => json(update, undefined, 2)).replace(/^/gm, 'bot-1  | '),
    'a logger’s JSON': lines((update) => json({ level: 30, msg: 'in', req: { body: update } })),
    'a text in a logger’s JSON': lines((update) => json({ log: json({ msg: `got ${json(update)}` }) })),
    logfmt: lines((update) => `level=info msg=${json(`got ${json(update)}`)} took=3`),
    'a record that names the id too': lines((update) =>
      json({ update_id: update.update_id, process: {}, update }),
    ),
    'aiogram’s model, with ids as text': lines((update) =>
      json(update, (name, value) =>
        name === 'date' ? new Date(value * 1000).toISOString() : name === 'id' ? String(value) : value,
      ).replaceAll('"from":', '"via_bot":null,"from_user":'),
    ),
    'quotes with no escapes': lines((update) => `body="${json(update)}"`),
    'console.log': lines((update) => `update ${inspect(update, { depth: null, breakLength: 30 })}`),
    'Python’s dict': lines((update) => `INFO:root:${python(update)}`),
    'Python’s bytes': lines(
      (update) =>
        `b'${Buffer.from(json(update))
          .toString('latin1')
          .replace(/[\\'\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`)}'`,
    ),
    'the newest first': UPDATES.toReversed()
      .map((update) => json(update))
      .join('\n'),
  };
  const withoutNotes = (text) => text.replace(/^#.*\n/gm, '');
  for (const [name, text] of Object.entries(forms))
    it(`reads ${name}`, () => assert.equal(withoutNotes(importScenario(text).yaml), withoutNotes(yaml)));

  it('gives a member’s status the name that Telegram has for it', () => {
    const user = "User(first_name='Tea', id=77712, is_bot=True)";
    const [{ payload }] = stepsOf(
      `Update(my_chat_member=ChatMemberUpdated(chat=Chat(id=-55512, title='Club', type=<ChatType.GROUP>), date=1767225600, from_user=User(first_name='Lu', id=55512, is_bot=False), new_chat_member=ChatMemberBanned(status=<ChatMemberStatus.BANNED>, user=${user}), old_chat_member=ChatMemberOwner(status=<ChatMemberStatus.OWNER>, user=${user})), update_id=1)`,
    );
    const { old_chat_member: before, new_chat_member: after } = payload.my_chat_member;
    assert.deepEqual([before.status, after.status], ['creator', 'kicked']);
  });

  it('takes a logger’s record that only names an update for no damage', () => {
    const log = [said('hi'), { level: 30, update_id: 1, msg: 'handled' }];
    const { notes, eventCount } = importScenario(log.map((line) => json(line)).join('\n'));
    assert.deepEqual([eventCount, notes], [1, []]);
  });

  it('reads the objects of python-telegram-bot', () => {
    const [{ payload }] = stepsOf(
      `INFO Update(message=Message(channel_chat_created=False, chat=Chat(id=55512, type=<ChatType.PRIVATE>), date=datetime.datetime(2026, 1, 1, 0, 0, tzinfo=<UTC>), entities=(MessageEntity(length=2, offset=0, type=<MessageEntityType.BOLD>),), from_user=User(first_name='Lu', id=55512, is_bot=False), message_id=9, reply_markup=InlineKeyboardMarkup(inline_keyboard=((InlineKeyboardButton(text='A'),),)), text='(a\\U000e0041'\n '\\xa0<b>'), update_id=1)`,
    );
    const { chat, from, ...message } = payload.message;
    assert.deepEqual([chat, from.is_bot], [{ id: from.id, type: 'private' }, false]);
    assert.deepEqual(message, {
      date: 1767225600,
      entities: [{ length: 2, offset: 0, type: 'bold' }],
      message_id: 9,
      reply_markup: { inline_keyboard: [[{ text: 'A' }]] },
      text: '(a\u{e0041}\xa0<b>',
    });
  });

  it('restores the empty fields that its repr leaves out', () => {
    const [{ payload }] = stepsOf(`Update(inline_query=InlineQuery(id='1', query='tea'), update_id=1)`);
    assert.deepEqual(payload.inline_query, { id: '1', query: 'tea', offset: '' });
  });

  it('says what it can, and keeps the shape of the rest', () => {
    const { steps, platforms } = scenarioOf(sample('telegram.jsonl'));
    assert.deepEqual(
      outline(sample('telegram.jsonl')).join(),
      '/start,update,update,update,3h,update,update,update,update,update',
    );
    assert.deepEqual(
      [platforms, ...steps.slice(-2)],
      [['telegram'], { do: 'expect no', symptom: 'thrown-error', early: true }, { do: 'expect running' }],
    );
  });

  it('leaves no name, id or number, and gives each one alias', () => {
    assert.doesNotMatch(
      yaml,
      /maria|müller|lopez|иван|jonas|becker|luigi|3456789|2345678|7654321|1223344|1234567|AgAC|AQAD/i,
    );
    const {
      users: [user],
      steps: [, press, bold, card],
    } = scenarioOf(sample('telegram.jsonl'));
    const { text, entities } = bold.payload.message;
    const [name, phone] = entities.map(({ offset, length }) => text.slice(offset, offset + length));
    assert.deepEqual(
      [name, phone.replace(/\D/g, '')],
      [user.name, card.payload.message.contact.phone_number],
    );
    assert.equal(press.payload.callback_query.data, `size:large:${user.telegramId}`);
    assert.match(user.lastName, /^[A-Z][^\x20-\x7e][a-z]{4}_[A-Z][a-z]{4}$/);
    assert.ok(user.telegramId > 2 ** 32);
  });

  it('does the same for webhooks, whose message ids hold the number', () => {
    const imported = importScenario(sample('cloud.log'));
    assert.doesNotMatch(
      imported.yaml,
      /jo[aã]o|pereira|priya|zoë|\brao|765-?4321|6501234|5238886|2242922|9340398|9650973|wamid\.(?!id\d)/i,
    );
    assert.match(imported.yaml, /id: order_yes/);
    assert.deepEqual(imported.notes[0], 'Left out: statuses like an earlier one (1, at line 5).');
    const {
      users: [{ name, phone }],
      steps: [{ text }],
    } = scenarioOf(sample('cloud.log'));
    assert.equal(text.replace(/[()-]/g, ''), `Oi, sou o ${name.split(' ')[0]}, 11 ${phone.slice(5)}`);
  });

  it('replaces what is personal in a text, and nothing else', () => {
    const aliases = new Aliases();
    for (const name of ['Start', 'Al', 'Maria', '王小明']) aliases.learnName(name);
    const kept = [
      '/start',
      'al also Mariachi',
      '2026-01-15 10:30',
      '15.01.2026',
      '15/01/2026 10:30',
      '05/01/26 - 09/01/26',
      '٢٠٢٦/٠١/١٥ ١٠:٣٠',
      '1500/2000/2500',
      '10000 - 20000',
      '1 000 000 000',
      '52.5200066',
      'order 12345678',
      '1 2 3 4 5 6 7 8 9',
    ];
    for (const text of kept) assert.equal(aliases.text(text), text);
    const replaced = {
      'Al!': 'Al',
      MARIA: 'MARIA',
      'Marias cat': 'Maria',
      ban_maria_1: 'maria',
      我是王小明啊: '小明',
      'a.smith@example.com': 'smith',
      '@someone': 'someone',
      't.me/+AbCdEf12': 'AbCd',
      '(415) 867-5309': '867',
      '9876543210': '6543210',
      '0171/1234567': '1234567',
      '(0171) / 123 45 67': '45 67',
      '0171 - 1234567': '1234567',
      '415/867-5309': '5309',
      '15.01.2026 0171 1234567': '1234567',
      '۰۹۱۲ ۳۴۵ ۶۷۸۹': '۶۷۸۹',
      '０９０-１２３４-５６７８': '５６７８',
      't.me/+1AbC-dEfGh_iJk': 'dEfGh',
      't.me/joinchat/9x-QrStUv': 'QrStUv',
      'tg://join?invite=1AbCdEf': 'AbCdEf',
      'https://chat.whatsapp.com/5KxYzAbCd': 'KxYz',
      'chat.whatsapp.com/invite/5KxYzAbCd': 'KxYz',
      [BOT_TOKEN]: BOT_SECRET,
      'https://a.example/?token=hush-hush': 'hush',
    };
    for (const [text, part] of Object.entries(replaced)) {
      const alias = aliases.text(text);
      assert.ok(!alias.includes(part) && alias.length === text.length, alias);
    }
  });

  it('gives a number one alias in every script', () => {
    const aliases = new Aliases();
    aliases.learnNumber('989123456789');
    assert.deepEqual(
      ['0912/3456789', '۰۹۱۲۳۴۵۶۷۸۹'].map((text) => aliases.text(text)),
      ['0912/5550001', '۰۹۱۲۵۵۵۰۰۰۱'],
    );
  });

  it('replaces values within a text of JSON, and leaves the rest as it was written', () => {
    const { from } = UPDATES[0].message;
    const data = (id, phone) =>
      `{"action": "buy",  "u": ${id}, "to":[${phone}], "${id}": 1.50, "ts": 1767225600, "s": "\\u00e9\\/", "n": 7}`;
    const real = data(from.id, 4915187654321);
    const message = { reply_markup: { inline_keyboard: [[{ text: 'Buy', callback_data: real }]] } };
    const [press, app] = [
      { update_id: 1, callback_query: { from, data: real, message } },
      said(undefined, { web_app_data: { data: `[ ${real} ]` } }),
    ].map((update) => stepsOf(json(update))[0].payload);
    const { callback_query: query } = press;
    const alias = data(query.from.id, 4915185550002);
    assert.deepEqual(
      [
        query.data,
        query.message.reply_markup.inline_keyboard[0][0].callback_data,
        app.message.web_app_data.data,
      ],
      [alias, alias, `[ ${alias} ]`],
    );
  });

  it('replaces a street address, also where a text repeats it', () => {
    const venue = { title: 'Home', address: 'Lindenweg 12' };
    const log = json([said(undefined, { venue }), said('to Lindenweg 12 please')]);
    const [{ payload }, { text }] = stepsOf(log);
    assert.doesNotMatch(text, /Linden|12/);
    assert.equal(text, `to ${payload.message.venue.address} please`);
  });

  it('reads times in milliseconds', () => {
    const times = [1767225600123, 1767229200123];
    const webhook = (timestamp, id) => ({
      messages: [{ from: '4915187654321', id, type: 'x', timestamp }],
      messaging_product: 'whatsapp',
    });
    for (const log of [times.map((date) => said('a', { date })), times.map(String).map(webhook)])
      assert.equal(outline(json(log))[1], '1h');
  });

  it('refuses a file in a code page, and reads UTF-16', () => {
    const log = `started\n${json(said('Grüße'))}`;
    const folder = makeFolder({
      'a.log': Buffer.from(log, 'latin1'),
      'b.log': Buffer.from(`\uFEFF${log}`, 'utf16le'),
    });
    assert.throws(() => readSource(join(folder, 'a.log')), /Line 2 .* code page.*Save it as UTF-8/);
    assert.equal(readSource(join(folder, 'b.log')), log);
  });

  it('keeps what a user wrote as text', () => {
    for (const text of [
      '/a+/i',
      '*x*',
      '#1',
      'a: b',
      '007',
      'true',
      '- x\n  y',
      '{a}',
      '!b',
      'silence',
      '"',
      '\u2028x\u202e.',
    ])
      for (const [step] of [
        stepsOf(json(said(text))),
        stepsOf(json(said('', { text: undefined, venue: { title: text } }))),
      ])
        assert.equal(step.text ?? step.payload.message.text ?? step.payload.message.venue.title, text);
    assert.deepEqual(outline(json(said('${env.A}'))), ['$${env.A}']);
  });

  it('lists what is cut, damaged or repeated, and reads on', () => {
    const log = [
      json(UPDATES[2]).slice(0, 90),
      inspect(UPDATES[4], { breakLength: Infinity, compact: true }),
      inspect(UPDATES[0], { breakLength: Infinity, compact: true }),
      json(UPDATES[0]),
    ];
    assert.deepEqual(outline(log.join('\n')), ['/start']);
    assert.match(
      importScenario(log.join('\n')).notes.join('\n'),
      /damaged \(1, at line 1\)[^]*\[Object\].*line 2\)[^]*again.*line 4\)/,
    );
    assert.throws(() => importScenario(log[0]), /line 1 is cut short/);
    assert.throws(() => importScenario(log[1]), /console\.log .*JSON\.stringify/);
    assert.throws(() => importScenario('[2026-01-01 10:00:00] INFO: started'), /no Telegram update/);
  });

  it('reads on past a field named toString, and a bot with an impossible username', () => {
    const from = { id: 9, is_bot: true, first_name: 'Tea', username: 'tea bot' };
    const log = [said({ toString: 1 }), said('hi', { reply_to_message: { from } })];
    const { notes, eventCount } = importScenario(log.map((update) => json(update)).join('\n'));
    assert.deepEqual(
      [eventCount, notes],
      [1, ['Left out: payloads that are cut short or damaged (1, at line 1).']],
    );
  });

  it('keeps one person or the end, and refuses more than a scenario takes', () => {
    assert.equal(stepsOf(sample('telegram.jsonl'), { user: 'иван' }).length, 3);
    const many = Array.from({ length: 10_001 }, (_, id) => json({ update_id: id, poll: { id } })).join('\n');
    assert.throws(() => importScenario(many), /at most 10000.*--last/);
    assert.deepEqual(stepsOf(many, { last: 1 })[0].payload, { poll: { id: 10_000 } });
  });
});
