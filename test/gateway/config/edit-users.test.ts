import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { addUser, removeUser, renameUser } from '../../../gateway/config/edit-users.ts';
import { parseConfig } from '../../../gateway/config/load.ts';

const namesIn = (text: string) =>
  parseConfig(text.replace('\uFEFF', '')).users.map(({ key, name }) => [key, name]);

describe('editing the config’s users', () => {
  const lines = (...users: string[]) =>
    ['\uFEFF{', '\t"users": [', ...users.map((user) => `\t\t${user}`), '\t],', '\t"bots": []', '}'].join(
      '\r\n',
    );

  it('follows the file’s layout, and leaves each comment by its entry', () => {
    const one = lines('{ "key": "ada" } // the owner');
    const two = lines('{ "key": "ada" }, // the owner', '{ "key": "lin", "name": "Lin" }');
    assert.equal(addUser(one, { key: 'lin', name: 'Lin' }), two);
    assert.equal(removeUser(two, 'lin'), one);
    assert.equal(
      renameUser(one, 'ada', 'A "L"'),
      lines('{ "key": "ada", "name": "A \\"L\\"" } // the owner'),
    );
  });

  it('keeps the default user when it starts the list', () => {
    assert.equal(
      addUser('{\n  "bots": []\n}\n', { key: 'lin' }),
      '{\n  "users": [{ "key": "ada", "name": "Ada" }, { "key": "lin" }],\n  "bots": []\n}\n',
    );
    assert.deepEqual(namesIn(renameUser('{"bots":[]}', 'ada', 'Countess')), [['ada', 'Countess']]);
  });

  it('refuses what would break the config', () => {
    const text = '{"bots":[]}';
    assert.throws(() => addUser(text, { key: 'ada' }), /already a user "ada"/);
    assert.throws(() => addUser(text, { key: '../x' }), /must be 1 to 64 letters/);
    assert.throws(() => renameUser(text, 'lin', 'Lin'), /no user "lin"/);
    assert.throws(() => renameUser(text, 'ada', ' '), /is empty/);
    assert.throws(() => removeUser(text, 'ada'), /only user/);
    assert.throws(() => addUser('{"bots":[', { key: 'lin' }), /not valid JSON/);
  });

  it('keeps every comment and line ending through any edits of any layout', () => {
    const gaps = fc.infiniteStream(fc.constantFrom('', ' ', '\n  ', ' /* a, ] */ ', ' // b, ]\n  '));
    const edits = fc.array(
      fc.tuple(fc.constantFrom('add', 'rename', 'remove'), fc.constantFrom('a', 'b', 'c')),
    );
    const property = fc.property(gaps, fc.boolean(), fc.boolean(), edits, (gap, comma, crlf, wanted) => {
      let text = `{~"users":[~{"key":"a"}~,~{"key":"b"}~${comma ? ',' : ''}~]~,"bots":[]}`
        .replace(/~/g, () => gap.next().value)
        .replace(/\n/g, crlf ? '\r\n' : '\n');
      const comments = () => text.match(/\/\*.*?\*\/|\/\/.*/g);
      const before = comments();
      const names = new Map(Object.entries({ a: 'a', b: 'b' }));
      for (const [edit, key] of wanted) {
        if (edit === 'add' && !names.has(key)) text = addUser(text, { key, name: 'New' });
        else if (edit === 'rename' && names.has(key)) text = renameUser(text, key, 'New');
        else if (edit === 'remove' && names.size > 1 && names.delete(key)) text = removeUser(text, key);
        else continue;
        if (edit !== 'remove') names.set(key, 'New');
        assert.deepEqual(namesIn(text), [...names]);
      }
      assert.deepEqual(comments(), before);
      assert.doesNotMatch(text, crlf ? /[^\r]\n/ : /\r/);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
