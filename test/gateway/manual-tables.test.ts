import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { STEPS, VERBS } from '../../gateway/actions/index.ts';
import { jsonSchemaOf } from '../../gateway/config/json-schema.ts';
import { Config } from '../../gateway/config/schema.ts';
import { HeadShape } from '../../gateway/runners/scenarios/scenario.ts';
import { ROOT } from '../support/workspace.ts';

const codeIn = (text) => Array.from(text.matchAll(/`([^`\n]+)`/g), ([, code]) => code);
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

/** A page of the manual, or with an anchor the text from that heading to the next. */
function read(link) {
  const [page, anchor] = link.split('#');
  const text = readFileSync(join(ROOT, 'docs', page || 'scenarios.md'), 'utf8');
  if (!anchor) return text;
  const section = text.split(/^#+ /m).find((each) => anchorOf(each.split(/\r?\n/)[0]) === anchor);
  return section ?? assert.fail(`${link} leads to no heading`);
}

/** The rows of the tables whose first column has this title, each as its cells by their columns' titles. */
function rowsOf(text, firstTitle) {
  return (text.match(/(^\|.*\r?\n)+/gm) ?? []).flatMap((table) => {
    const [titles, , ...rows] = table
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(/(?<!\\)\|/).map((cell) => cell.trim()));
    if (titles[1] !== firstTitle) return [];
    return rows.map((cells) => Object.fromEntries(titles.map((title, at) => [title, cells[at]])));
  });
}

const namesIn = (text, title) => rowsOf(text, title).flatMap((row) => codeIn(row[title]));
const fieldsOf = (schema) => Object.keys(jsonSchemaOf(schema).properties);

describe('the tables of steps in docs/scenarios.md', () => {
  const rows = rowsOf(read('scenarios.md'), 'Step');
  /** The page explains these once, for all steps. */
  const SHARED = ['as', 'in', 'timeout', 'quiet'];

  it('have every step once', () => {
    assert.deepEqual(rows.flatMap((row) => codeIn(row.Step)).toSorted(), VERBS.toSorted());
  });

  it('have the fields of each step, in its row or behind its link, and no others', () => {
    const mistakes = rows.flatMap(({ Step, Fields }) => {
      const real = codeIn(Step).flatMap((verb) => fieldsOf(STEPS[verb].fields));
      const link = /\]\((.+?)\)/.exec(Fields)?.[1];
      const linked = link ? read(link) : '';
      const tabled = link?.includes('#') ? [...namesIn(linked, 'Field'), ...namesIn(linked, 'Setting')] : [];
      const explained = [...SHARED, ...codeIn(Fields), ...(tabled.length > 0 ? tabled : codeIn(linked))];
      return [
        ...real.filter((name) => !explained.includes(name)).map((name) => `${Step} lacks ${name}`),
        ...[...codeIn(Fields), ...tabled]
          .filter((name) => !real.includes(name))
          .map((name) => `${Step} has no ${name}`),
      ];
    });
    assert.deepEqual(mistakes, []);
  });

  it('have the main field of each step in bold', () => {
    for (const { Step, Fields } of rows)
      for (const verb of codeIn(Step))
        assert.equal(/\*\*`(\w+)`\*\*/.exec(Fields)?.[1], STEPS[verb].main, verb);
  });

  it('follow a table with the fields of a file', () => {
    assert.deepEqual(
      namesIn(read('#the-file'), 'Field').toSorted(),
      [...fieldsOf(HeadShape), 'steps'].toSorted(),
    );
  });
});

describe('the tables of settings in docs/configuration.md', () => {
  const { bots, users, transcripts } = jsonSchemaOf(Config).properties;
  const { telegram, webhook, ...plain } = bots.items.properties;
  const within = (prefix, { properties }) =>
    Object.fromEntries(Object.entries(properties).map(([name, shape]) => [`${prefix}.${name}`, shape]));
  const tables = [
    [['bots', 'handler-bots'], { ...plain, ...within('telegram', telegram), ...within('webhook', webhook) }],
    [['users'], users.items.properties],
    [['transcripts'], transcripts.properties],
    [['a-bots-own-store'], plain.store.properties],
  ];

  for (const [anchors, settings] of tables)
    it(`have every setting under #${anchors[0]} once, with its default`, () => {
      const text = anchors.map((anchor) => read(`configuration.md#${anchor}`)).join('\n');
      assert.deepEqual(namesIn(text, 'Setting').toSorted(), Object.keys(settings).toSorted());
      for (const { Setting, Default = '' } of rowsOf(text, 'Setting'))
        for (const name of codeIn(Setting)) {
          const value = settings[name].default;
          // An empty list or object is no default worth showing.
          const shown = typeof value === 'object' ? undefined : JSON.stringify(value);
          assert.equal(codeIn(Default)[0], shown, name);
        }
    });
});
