import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { z } from 'zod';
import { readScenario } from '../../../../gateway/runners/scenarios/files.ts';
import { scenarioJsonSchema } from '../../../../gateway/runners/scenarios/json-schema.ts';
import { parseScenario } from '../../../../gateway/runners/scenarios/parse.ts';
import { textTester } from '../../../../gateway/driver/patterns.ts';
import { renderScenario } from '../../../../gateway/runners/scenarios/render.ts';
import { VERBS } from '../../../../gateway/actions/index.ts';
import { exampleFile, makeFolder } from '../../../support/workspace.ts';

const SPELLINGS = [
  ['say: yes', { do: 'say', text: 'yes' }],
  ['say: 007', { do: 'say', text: '007' }],
  ['say: 1.10 # a comment', { do: 'say', text: '1.10' }],
  ['say: true', { do: 'say', text: 'true' }],
  ['say: |\n    a\n    b', { do: 'say', text: 'a\nb' }],
  ['send: {text: hi, user: lin}', { do: 'say', text: 'hi', as: 'lin' }],
  ['say: hi\n  from: lin', { do: 'say', text: 'hi', as: 'lin' }],
  ['photo: cat.png\n  caption: Look', { do: 'say', photo: 'cat.png', text: 'Look' }],
  ['restart', { do: 'restart' }],
  ['restart:', { do: 'restart' }],
  ['reset: true', { do: 'reset' }],
  ['stop: SIGKILL', { do: 'stop', signal: 'SIGKILL' }],
  ['advance time: 8h', { do: 'advance', by: '8h' }],
  ['expect: {buttons: [Yes, 007]}', { do: 'expect', buttons: ['Yes', '007'] }],
  ['expect: {button: No, count: 2}', { do: 'expect', buttons: ['No'], count: 2 }],
  ['expect: {pattern: \\d+}', { do: 'expect', matches: '\\d+' }],
  ['expect: silence', { do: 'expect silence' }],
  ['expect: "silence"', { do: 'expect', text: 'silence' }],
  ['fault: refuse\n  status: 429', { do: 'fault', kind: 'refuse', status: 429 }],
];

const MISTAKES = [
  ['sya: hi', /"sya" is not a step. Did you mean "say"/],
  ['restrat', /Did you mean "restart"/],
  ['say hi', /Put a colon and a space after it: "say: hi"/],
  ['wait: 2s', /Steps wait by themselves/],
  ['expect: {txet: a}', /"txet" is not a field of expect. Did you mean "text"/],
  ['{say: a, expect: b}', /"expect" is a step of its own/],
  ['{say: a, text: b}', /"text" is set twice/],
  ['expect:', /expects nothing/],
  ['expect: ""', /is empty/],
  ['expect: {count: two}', /Write it as a number/],
  ['expect: {count: 1, atMost: 3}', /counts that disagree/],
  ['expect: {matches: "("}', /Invalid regular expression/],
  ['expect: {toast: a, text: b}', /both a notice and a message/],
  ['expect: [a, b]', /reads this as a list/],
  ['say: #1', /nothing to send/],
  ['say: order #1', /cut this text off/],
  ['say: !help me', /reads ! as a tag/],
  ['say: *bold*', /reads \* as an alias/],
  ['say: Note: this', /not valid YAML.* in quotes/],
  ['say: &loop {text: *loop}', /reads this as a mapping/],
  ['advance: 8', /"advance": "8" is not a duration.*"8h"/],
  ['fault: {kind: delay, by: soon}', /"fault": "soon" is not a duration.*"8h"/],
  ['model: {reply: hi, delay: 1h30m}', /"delay": "1h30m" is not a duration.*one unit/],
  ['expect: {text: hi, timeout: 5}', /"timeout": "5" is not a duration/],
  ['expect: {formatting: [{type: blod}]}', /Did you mean "bold"/],
  ['expect: {buttons: [{text: Docs, link: x}]}', /"link" is not a field/],
  ['stop: SIGKIL', /Did you mean "SIGKILL"/],
  ['start: now', /takes no value/],
  ['fault: refuse', /needs "status"/],
  ['fault: {kind: refuse, status: 200}', /Use 403, 429, or 500 to 599/],
  ['fault: {kind: hold, status: 429}', /"status" is not for hold/],
  ['', /not a step/],
];

const around = (step) => `steps:\n- expect: a\n- ${step}\n`;
const complaint = ({ mistakes }) =>
  mistakes.map(({ line, message, fix }) => `${line}: ${message} ${fix}`).join('\n');

describe('reading a scenario', () => {
  it('takes the spellings that people try, and so does the JSON schema', () => {
    const schema = z.fromJSONSchema(scenarioJsonSchema());
    for (const [text, step] of SPELLINGS) {
      assert.deepEqual(parseScenario(around(text)).scenario?.steps[1], step, text);
      assert.ok(schema.safeParse(parse(around(text))).success, text);
    }
    for (const text of ['sya: hi', 'expect: {txet: a}', 'stop: SIGKIL'])
      assert.ok(!schema.safeParse(parse(around(text))).success, text);
    assert.equal(parseScenario(around('expect: {count: "2"}')).scenario.steps[1].count, 2);
    for (const name of ['new-chat', 'new_chat', 'newChat', 'New Chat'])
      assert.deepEqual(parseScenario(around(name)).scenario.steps[1], { do: 'new chat' });
  });

  it('names each mistake with its line and a fix', () => {
    for (const [text, pattern] of MISTAKES) {
      const parsed = parseScenario(around(text));
      assert.equal(parsed.scenario, undefined, text);
      assert.match(complaint(parsed), pattern, text);
      assert.equal(parsed.mistakes[0].line, 3, text);
    }
    assert.match(complaint(parseScenario('steps:\n- say: a\n- restart')), /^1: The scenario expects nothing/);
    assert.match(complaint(parseScenario(`\`\`\`yaml\n${around('stop')}`)), /^1: .*Markdown fence/);
    assert.match(complaint(parseScenario(`title:\u00A0a\n${around('stop')}`)), /^1: A special space/);
    assert.match(complaint(parseScenario('')), /^1: The scenario has no steps/);
    assert.match(complaint(parseScenario(`bot: a\nplatfrom: x\n${around('sya')}`)), /^2: .*platforms.*\n5: /);
    assert.match(
      complaint(parseScenario(`${around('stop')}---\n${around('stop')}`)),
      /one scenario in a file/,
    );
  });

  it('reads users and a bot of its own', () => {
    const head = 'name: 007\nplatform: telegram\nusers: [lin, {key: bo, name: No}]\n';
    const bot = 'bot: {platforms: telegram, command: node bot.js, env: {PIN: 0123}}\n';
    assert.deepEqual(parseScenario(`${head}${bot}${around('stop')}`), {
      title: '007',
      lines: [6, 7],
      mistakes: [],
      scenario: {
        title: '007',
        platforms: ['telegram'],
        users: [{ key: 'lin' }, { key: 'bo', name: 'No' }],
        bot: { platforms: ['telegram'], command: 'node bot.js', env: { PIN: '0123' } },
        steps: [{ do: 'expect', text: 'a' }, { do: 'stop' }],
      },
    });
  });

  it('reads a file as Windows saves it, or says why not', () => {
    const text = `${exampleFile('grammy/list.chat.yaml')}  - say: |\n      café\n      noir\n`;
    const windows = `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    const files = { windows, wide: Buffer.from(windows, 'utf16le'), latin: Buffer.from(text, 'latin1') };
    const folder = makeFolder(files);
    assert.equal(parseScenario(text).scenario.steps.at(-1).text, 'café\nnoir');
    for (const name of ['windows', 'wide'])
      assert.deepEqual(readScenario(join(folder, name)), parseScenario(text));
    assert.match(complaint(readScenario(join(folder, 'latin'))), /not UTF-8/);
  });

  it('refuses what would never end', () => {
    assert.match(complaint(parseScenario(around(`say: ${'a'.repeat(2 ** 21)}`))), /over 2 MiB/);
    assert.match(complaint(parseScenario('['.repeat(2 ** 20))), /nested too deeply/);
    const labels = `expect: {buttons: &all [${'a,'.repeat(2000)}]}`;
    assert.match(
      complaint(parseScenario(around(labels) + '- expect: {buttons: *all}\n'.repeat(60))),
      /too big/,
    );
    assert.match(
      complaint(parseScenario(around('say: &a a') + '- say: *a\n'.repeat(101))),
      /over 100 aliases/,
    );
    assert.throws(() => textTester({ matches: '^(a+)+$' })(`${'a'.repeat(60)}!`), /took over a second/);
  });

  it('gives a scenario or a mistake with its line, whatever was done to the file', () => {
    const whole = `bot: {platforms: [telegram], command: x, env: {A: b}}\nusers: [lin, {key: bo}]\n${around(
      SPELLINGS.map(([text]) => text).join('\n- '),
    )}`;
    const words = [...VERBS, 'steps', 'bot', 'users', 'message', 'constructor', '__proto__', '1e999', '~'];
    const signs = [
      '\n',
      '\n- ',
      '\n  ',
      ': ',
      '? ',
      '&a ',
      '*a',
      '!!str ',
      '!!set ',
      '<<: ',
      '---',
      '%YAML 1.1',
    ];
    const piece = fc.constantFrom(...words, ...signs, '{}', '[]', ...' \t#:-"\'\\|>[]{},/\0\uD800');
    const edit = fc.tuple(fc.nat(whole.length), fc.nat(12), fc.string({ unit: piece, maxLength: 3 }));
    const splice = (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut);
    const scrap = fc.string({ unit: piece, maxLength: 10 });
    const file = fc.oneof(
      fc.array(edit, { maxLength: 3 }).map((edits) => edits.reduce(splice, whole)),
      scrap,
      scrap.map(around),
      fc.tuple(fc.constantFrom(...VERBS), scrap).map(([verb, text]) => around(`${verb}: ${text}`)),
    );
    const property = fc.property(file, (text) => {
      const { scenario, mistakes, lines } = parseScenario(text);
      assert.equal(scenario === undefined, mistakes.length > 0);
      for (const { line, message, fix } of mistakes) {
        assert.ok(line >= 1 && line <= text.split('\n').length);
        assert.match(`${message}\n${fix}`, /\S\n\S/);
      }
      if (!scenario) return;
      assert.equal(scenario.steps.length, lines.length);
      assert.deepEqual(parseScenario(renderScenario(scenario)).scenario, scenario);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('gives back whatever was rendered', () => {
    const pieces = [
      'yes',
      '007',
      'null',
      'silence',
      'true',
      ...' \n\r\t#:-"\'\\*&!|>[{,%\0\x1b\x85\xa0\u2028\uFEFF\uFFFDé🎉',
    ];
    const text = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 6 });
    const step = fc.oneof(
      fc.record({ do: fc.constant('say'), text, as: text }),
      fc.record({ do: fc.constant('expect'), text }),
      fc.record({ do: fc.constant('expect'), equals: text, buttons: fc.array(text) }),
      fc.record({ do: fc.constant('vote'), options: fc.array(text) }),
      fc.record({ do: fc.constant('block'), as: text }),
      fc.constant({ do: 'restart' }),
    );
    const property = fc.property(text, text, fc.array(step), (title, comment, steps) => {
      const scenario = structuredClone({ title, steps: [...steps, { do: 'expect silence' }] });
      const rendered = renderScenario(scenario, comment);
      assert.deepEqual(parseScenario(rendered).scenario, scenario, rendered);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
