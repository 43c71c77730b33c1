import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeReport } from '../../gateway/runners/report/file.ts';
import { MAX_BOXES } from '../../gateway/runners/report/layout.ts';
import { newPage } from '../support/browser.ts';
import { makeFolder } from '../support/workspace.ts';
import { audit } from './audit.ts';

const HOSTILE = `</title></text></svg></pre>"'><img src=x onerror=alert(1)><script>alert(1)</script><a href="//x.example">$& &lt;`;

/** Each screen leads to `breadth` more, and back. */
function reportOf(count, breadth, text, marked) {
  const subject = { bot: text, platform: 'telegram' };
  const screens = Array.from({ length: count }, (_, id) => {
    const onward = Array.from({ length: breadth }, (__, index) => id * breadth + index + 1).filter(
      (to) => to < count,
    );
    const links = [
      ...onward.map((to) => ({ action: `${text} ${to}`, to })),
      { action: 'Back', to: Math.max(0, Math.floor((id - 1) / breadth)) },
    ];
    return { id, text: `#${id}# ${text}`, links, actions: links.map(({ action }) => action), steps: [] };
  });
  const acts = [{ kind: 'press', label: text, timestamp: 1 }];
  const conversation = {
    thread: { user: 'ada', group: { title: text } },
    messages: [{ id: 1, role: 'assistant', author: text, text, buttons: [[{ text, url: text }]], acts }],
    markers: [{ kind: 'refused', method: text, reason: text, afterMessageId: 1, timestamp: 2 }],
  };
  const finding = {
    reach: 'message',
    cause: text,
    cure: text,
    scenario: text,
    output: [text],
    screen: marked,
    location: { file: text, line: 7 },
    timeline: [{ atMs: 0, who: text, what: text }],
    conversations: [conversation],
  };
  const result = { ...subject, id: 'actions', reason: text, durationMs: 1 };
  return {
    results: [
      { ...result, verdict: 'warn', finding: { ...finding, reach: 'everyone', screen: undefined } },
      { ...result, verdict: 'fail', finding },
      { ...result, id: 'start', verdict: 'pass' },
    ],
    maps: [
      {
        ...subject,
        entries: [{ action: text, to: 0 }],
        screens,
        coverage: { actions: 1, tries: 1, leftOut: [text] },
      },
    ],
    unjudged: [{ ...subject, problem: { message: text, fix: text } }],
    notSimulated: [{ ...subject, method: text, reason: text }],
    notAllowed: [{ ...subject, hosts: [text] }],
  };
}

async function open(report) {
  const path = join(makeFolder({}), 'new', 'report.html');
  writeReport(path, report);
  const page = await newPage();
  await page.goto(pathToFileURL(path).href);
  return page;
}

describe('the check’s report', () => {
  it('keeps text as text, and allows no script', async () => {
    const page = await open(reportOf(3, 2, HOSTILE, 1));
    assert.equal(await page.locator('img, script, [onerror], [href]:not([href^="#"])').count(), 0);
    for (const place of [
      'h1',
      'h3',
      '.bubble',
      '.keys',
      '.event',
      'code',
      'pre',
      '.note',
      'td bdi',
      '.mark title',
    ])
      assert.ok((await page.locator(place).first().textContent()).includes(HOSTILE), place);
    assert.match(
      await page.locator('meta[http-equiv]').getAttribute('content'),
      /^default-src 'none'; style-src 'sha256-/,
    );
  });

  it('draws 30 screens apart, with no line back, and links the worst finding from its screen', async () => {
    const page = await open(reportOf(30, 4, 'Aisle', 29));
    const boxes = await page
      .locator('.box rect')
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
    assert.equal(boxes.length, 31);
    const overlap = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(!boxes.some((a) => boxes.some((b) => overlap(a, b))));
    assert.equal(await page.locator('.picture path').count(), 30);
    await page.locator('.box', { hasText: '#29#' }).getByRole('link', { name: 'Finding 1' }).click();
    await page.locator('article.fail:target').waitFor();
    await page.locator('.box a', { hasText: '#7#' }).click();
    await page.locator('.screens li:target', { hasText: '#7#' }).waitFor();
  });

  it('is readable in a narrow window, light and dark', async () => {
    const page = await open(reportOf(8, 2, 'Aisle'.repeat(30), 3));
    await page.setViewportSize({ width: 360, height: 700 });
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      await audit(page, colorScheme);
    }
    assert.ok((await page.locator('.box.screen rect').first().boundingBox()).width > 120);
  });

  for (const breadth of [1, 5, 499])
    it(`bounds the picture of 500 screens that branch by ${breadth}, and keeps the one with a finding`, async () => {
      const page = await open(reportOf(500, breadth, 'Aisle', 499));
      assert.equal(await page.locator('.box').count(), MAX_BOXES);
      assert.equal(await page.locator('.box.fail', { hasText: '#499#' }).count(), 1);
      assert.equal(await page.locator('.screens li').count(), 500);
      await page.getByText('leaves out 401 screens').waitFor();
    });
});
