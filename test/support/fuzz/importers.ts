import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { zipSync } from 'fflate';
import { importScenario } from '../../../gateway/runners/import/import.ts';
import { readSource } from '../../../gateway/runners/import/source.ts';
import { parseScenario } from '../../../gateway/runners/scenarios/parse.ts';
import { sample } from '../import.ts';
import { makeFolder } from '../workspace.ts';
import { byteDamage, textDamage, valueDamage } from './mutations.ts';

const HANG_MS = 30_000;
const WORDS = [
  ...`{ } [ ] ( ) " ' \` \\ \\u : , . / - + = < > @ # * 0 99 13/13/13 00:00 PM ٣ ३ 𝟙 é İ ß 🙂 \u200e \u202f \u0301 \ufeff \0 \x1b[ $\{env.A} __proto__
    None [Object] Update( update_id: "message_id": wamid. @a_bot /a@ t.me/+ <attached: POLL: OPTION: location: .vcf`.split(
    /[ \n]+/,
  ),
  ' ',
  '\n',
  '\r',
];
const PYTHON_OBJECTS = `INFO Update(message=Message(chat=Chat(id=55512, type=<ChatType.PRIVATE>), date=datetime.datetime(2026, 1, 1, 0, 0, tzinfo=<UTC>), entities=(MessageEntity(length=2, offset=0, type=<MessageEntityType.BOLD>),), from_user=User(first_name='Lu', id=55512, is_bot=False), message_id=9, text='hi \\U0001f642'), update_id=1)
INFO {'update_id': 2, 'callback_query': {'id': '1', 'from': {'id': 55512, 'is_bot': False, 'first_name': 'Lu'}, 'data': '{"a": 1}'}}
INFO b'{"update_id": 3, "inline_query": {"id": "1", "query": "t\\xc3\\xa9"}}'`;

const some = (damage) => fc.array(damage, { minLength: 1, maxLength: 3 });
const damaged = (damage, intact) =>
  some(damage).map((harms) => harms.reduce((value, harm) => harm(value), intact));
const asLines = (write) => (values) => values.map((value) => write(value)).join('\n');

/** For each format, files that are made from an intact one. */
function damagedFiles() {
  const ofText = (text) => fc.oneof(damaged(textDamage(WORDS), text), damaged(byteDamage, Buffer.from(text)));
  const ofValue = (value, write) => fc.oneof(damaged(valueDamage, value).map(write), ofText(write(value)));
  const payloadsIn = (name) =>
    sample(name)
      .match(/\{.*\}/g)
      .map((line) => JSON.parse(line));
  const [updates, chat] = [payloadsIn('telegram.jsonl'), JSON.parse(sample('result.json'))];
  const archive = zipSync({ '_chat.txt': Buffer.from(sample('ios.txt')) }, { mtime: '2026-01-01' });
  return {
    'Telegram updates': ofValue(updates, asLines(JSON.stringify)),
    'console.log': ofValue(
      updates,
      asLines((update) => `got ${inspect(update, { depth: null })}`),
    ),
    'Python’s objects': ofText(PYTHON_OBJECTS),
    'Cloud API webhooks': fc.oneof(
      ofValue(payloadsIn('cloud.log'), asLines(JSON.stringify)),
      ofText(sample('cloud.log')),
    ),
    'Telegram Desktop': fc.oneof(
      ...[chat, { ...chat, type: 'private_supergroup' }, { chats: { list: [chat] } }].map((root) =>
        ofValue(root, (value) => JSON.stringify(value)),
      ),
    ),
    'WhatsApp on Android': ofText(sample('android.txt')),
    'WhatsApp on an iPhone': ofText(sample('ios.txt')),
    'an archive': damaged(byteDamage, Buffer.from(archive)),
  };
}

const OPTIONS = [{}, {}, {}, { botName: '@luigi_bot' }, { user: 'Maria' }, { last: 2 }, { dates: 'mdy' }];

function outcomeOf(path, options) {
  try {
    const { yaml } = importScenario(readSource(path), options);
    assert.deepEqual(parseScenario(yaml).mistakes, []);
    return 'imported';
  } catch (error) {
    if (!error.problem?.fix) throw error;
    return 'refused';
  }
}

/** A damaged file of any format gives a scenario that loads, or a refusal with its fix. The runs are shared among the formats. */
export function fuzzImporters({ seed, numRuns }) {
  const path = join(makeFolder(), 'given');
  const formats = Object.entries(damagedFiles());
  // Unlike a timer, a script's time limit can end a parser that never returns.
  const withinLimit = (work) => runInNewContext('work()', { work }, { timeout: HANG_MS });
  for (const [format, files] of formats) {
    const outcomes = new Set();
    const property = fc.property(files, fc.constantFrom(...OPTIONS), (content, options) => {
      writeFileSync(path, content);
      outcomes.add(withinLimit(() => outcomeOf(path, options)));
    });
    fc.assert(property, { seed, numRuns: numRuns / formats.length, unbiased: true, endOnFailure: true });
    assert.deepEqual([...outcomes].toSorted(), ['imported', 'refused'], format);
  }
}
