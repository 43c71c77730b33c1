import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Command } from 'commander';
import { addFields } from '../../../gateway/cli/shell/flags.ts';
import { SHELL_ACTIONS } from '../../../gateway/cli/shell/requests.ts';
import { findScenarios } from '../../../gateway/runners/scenarios/files.ts';
import { makeFolder } from '../../support/workspace.ts';

function stepOf(name, ...words) {
  const { fields, main, requestOf } = SHELL_ACTIONS.find((action) => action.name === name);
  const command = new Command().exitOverride();
  const read = addFields(command, fields, main);
  command.parse(words, { from: 'user' });
  return requestOf(read()).step;
}

describe('the command line', () => {
  it('keeps text as it was typed, wherever text is meant', () => {
    for (const text of ['007', 'true', 'null', '{"a": 1}', '[x]', 'a: b', '# c', ' padded ', '-5', '"q'])
      assert.deepEqual(stepOf('say', text), { do: 'say', text });
    assert.deepEqual(stepOf('say', 'two', 'words', '--as', '1'), { do: 'say', text: 'two words', as: '1' });
  });

  it('reads numbers, switches, lists and mappings as each field wants them', () => {
    assert.deepEqual(
      stepOf('http', 'https://rates.example/*', '--json-value', '{usd: 1.1}', '--times', '2'),
      {
        do: 'http',
        url: 'https://rates.example/*',
        json: { usd: 1.1 },
        times: 2,
      },
    );
    assert.deepEqual(stepOf('advance', '2h', '--no-bot-clock'), { do: 'advance', by: '2h', botClock: false });
    assert.deepEqual(stepOf('vote', 'Dark red', '7').options, ['Dark red', '7']);
    assert.deepEqual(stepOf('new-group', 'Club', '--users', 'a', '--users', 'b').users, ['a', 'b']);
    assert.deepEqual(stepOf('new-group', 'Club', '--users', '[a, b]').users, ['a', 'b']);
    assert.deepEqual(stepOf('delete', '{from: user, nth: 2}').message, { from: 'user', nth: 2 });
    assert.deepEqual(stepOf('stop-bot', 'SIGKILL'), { do: 'stop', signal: 'SIGKILL' });
  });

  it('names the field that has a mistake', () => {
    assert.throws(() => stepOf('press'), /"press" needs "button"/);
    assert.throws(() => stepOf('advance', 'soon'), /is not a duration/);
    assert.throws(() => stepOf('say', '--location', '{latitude: 1}'), /needs "location.longitude"/);
  });

  it('finds scenarios by a pattern with backslashes, which no shell has expanded', async () => {
    const names = ['tests/a.chat.yaml', 'tests/deep/b.chat.yaml', 'old (x86)/c.chat.yaml'];
    const folder = makeFolder(Object.fromEntries(names.map((name) => [name, ''])));
    const [a, b, c] = names.map((name) => join(folder, name));
    for (const [pattern, files] of [
      ['tests\\*.chat.yaml', [a]],
      ['.\\tests\\**\\*.chat.yaml', [a, b]],
      ['tests\\deep\\', [b]],
      ['tests\\a.chat.yaml', [a]],
      [`${folder.replaceAll('/', '\\')}\\old (x86)\\*.yaml`, [c]],
      ['tests/*.chat.yaml', [a]],
    ])
      assert.deepEqual(await findScenarios([pattern], folder), files, pattern);
    await assert.rejects(findScenarios(['none\\*.yaml'], folder), /names no scenario/);
  });
});
