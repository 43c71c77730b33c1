import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { marked } from 'marked';
import { ROOT } from '../support/workspace.ts';

const pagesIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

/** A page's links to files of this repository, and its anchors as GitHub makes them. */
function read(page) {
  const [links, anchors] = [[], []];
  marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), ({ type, text, href }) => {
    if (type === 'heading')
      anchors.push(
        text
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    if (href && !/^\w+:/.test(href)) links.push(href);
  });
  return { links, anchors };
}

describe('the links in the manual', () => {
  it('lead to a file, and to a heading in it', () => {
    const pages = new Map([ROOT, join(ROOT, 'docs')].flatMap(pagesIn).map((page) => [page, read(page)]));
    function leadsSomewhere(page, link) {
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(page), path) : page;
      return anchor ? pages.get(target)?.anchors.includes(anchor) : existsSync(target);
    }
    const broken = [...pages].flatMap(([page, { links }]) =>
      links.filter((link) => !leadsSomewhere(page, link)).map((link) => `${relative(ROOT, page)}: ${link}`),
    );
    assert.deepEqual(broken, []);
  });
});
