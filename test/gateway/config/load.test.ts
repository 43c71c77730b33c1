import assert from 'node:assert/strict';
import { join } from 'node:path';
import { loadConfig } from '../../../gateway/config/load.ts';
import { thrown } from '../../support/core.ts';
import { makeFolder } from '../../support/workspace.ts';

const load = (content) => loadConfig(join(makeFolder({ 'threadlab.json': content }), 'threadlab.json'));

const CLEAN = `{
  "users": [{ "key": "zoë", "name": "Zoë" }],
  "bots": [
    {
      "name": "shop",
      "platforms": ["telegram"],
      "command": "npm start"
    }
  ]
}`;

describe('the config', () => {
  for (const [form, content] of Object.entries({
    comments: CLEAN.replace('"bots"', '// mine\n/* all */ "bots"'),
    'trailing commas': CLEAN.replace('start"\n    }', 'start",\n    },'),
    'a BOM and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    'UTF-16, as PowerShell writes it': Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'),
  })) {
    it(`reads the same with ${form}`, () => assert.deepEqual(load(content), load(CLEAN)));
  }

  for (const [mistake, from, to, line, said] of [
    ['a missing comma', '"shop",', '"shop"', 6, /Put a comma/],
    ['curly quotes', '"npm start"', '“npm start”', 7, /straight double quotes/],
    ['a Windows path', 'npm start', 'node src\\main.js', 7, /backslash twice/],
    [
      'a misspelt key',
      '"platforms"',
      '"platform"',
      6,
      /"platform" is not a setting\. Did you mean "platforms"/,
    ],
    ['a misspelt platform', 'telegram', 'Telegram', 6, /Did you mean "telegram"/],
    ['text for a list', '["telegram"]', '"telegram"', 6, /Write it as a list/],
    ['a missing name', '"name": "shop",', '', 4, /bots\[0\]\.name is missing\. Add "name"/],
    ['a name with a slash', '"shop"', '"a/b"', 5, /must be 1 to 64 letters/],
    ['a key set twice', '"command"', '"name"', 7, /"name" is set twice/],
    ['two users with one key', '"Zoë" }', '"Zoë" },\n{ "key": "zoë" }', 3, /Two users have the key/],
    [
      'a duration without a unit',
      '"command"',
      '"startTimeout": "30", "command"',
      7,
      /startTimeout: "30" is not a duration.*"90s"/,
    ],
    [
      'a number for a duration',
      '"command"',
      '"startTimeout": 30, "command"',
      7,
      /: 30 is not a duration.*"90s"/,
    ],
    ['an unknown placeholder', 'npm start', 'run ${telegram.apiroot}', 7, /Did you mean "telegram.apiRoot"/],
    ['an empty file', CLEAN, '', 1, /empty/],
  ]) {
    it(`gives the line and the fix for ${mistake}`, () => {
      const problem = thrown(() => load(CLEAN.replace(from, () => to).replaceAll('\n', '\r\n')));
      assert.ok(problem.message.startsWith(`threadlab.json:${line}:`), problem.message);
      assert.match(`${problem.message} ${problem.fix}`, said);
    });
  }

  it('does not guess at a legacy encoding', () => {
    const { line, fix } = thrown(() => load(Buffer.from(CLEAN, 'latin1')));
    assert.deepEqual([line, fix], [2, 'Save the file as UTF-8.']);
  });
});
