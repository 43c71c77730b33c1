import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { PLATFORM_IDS } from '../../../gateway/core/platform-ids.ts';
import { ALL_PLATFORMS } from '../../../gateway/platforms/registry.ts';
import { ROOT } from '../../support/workspace.ts';

const COMMENT_OR_TEXT = /\/\*[^]*?\*\/|\/\/.*|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[^])*`/g;

/** Leaves out comments and sentences, but not the expressions or the lower-case ids inside a sentence. */
const codeOf = (source) =>
  source.replace(COMMENT_OR_TEXT, (part) => {
    if (part.startsWith('/')) return '';
    return part.includes(' ') ? (part.match(/\$\{.*?\}|(?<![\w-])[a-z][\w-]*/g) ?? []).join(' ') : part;
  });

describe('the platforms’ boundaries', () => {
  const sources = globSync('{gateway,extension,webview}/**/*.{ts,tsx,css}', {
    cwd: ROOT,
    ignore: '**/*.generated.ts',
  }).map((path) => ({ path, text: readFileSync(join(ROOT, path), 'utf8') }));

  for (const { id, detection } of ALL_PLATFORMS) {
    it(`let at most three files outside platforms/ and the library name ${id}`, () => {
      const name = new RegExp([id.replaceAll('-', '.?'), ...detection.packages].join('|'), 'i');
      const naming = sources
        .filter(({ path, text }) => !/^gateway\/(platforms|library)\//.test(path) && name.test(codeOf(text)))
        .map(({ path }) => path);
      assert.ok(naming.includes('gateway/core/platform-ids.ts'));
      assert.ok(naming.length <= 3, naming.join('\n'));
    });
  }

  it('let only the lists in platforms/ import from a platform’s folder', () => {
    const folderOf = (path) => PLATFORM_IDS.find((id) => path.startsWith(`gateway/platforms/${id}/`));
    const importers = sources
      .filter(({ path, text }) =>
        Array.from(text.matchAll(/(?:from |import\(?\s?)'(\.[^']+)'/g), ([, target]) =>
          folderOf(posix.join(path, '..', target)),
        ).some((folder) => folder && folder !== folderOf(path)),
      )
      .map(({ path }) => path);
    assert.deepEqual(
      importers.toSorted(),
      ['bot-libraries.ts', 'importers.ts', 'looks.css', 'preloads.ts', 'registry.ts', 'servers.ts'].map(
        (name) => `gateway/platforms/${name}`,
      ),
    );
  });
});
