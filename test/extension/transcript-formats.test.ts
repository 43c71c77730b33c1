import assert from 'node:assert/strict';
import { parseMarkdown } from 'chat';
import { asJson, asMarkdown, asText } from '../../webview/transcript-formats.ts';

const HOSTILE = '```\n# Title\n<script>alert(1)</script> [x](command:quit)\n````\nend';
const transcript = {
  key: 'ada',
  name: '<b>[Ada](command:quit)</b>',
  entries: [{ role: 'user', bot: 'shop', platform: 'whatsapp', timestamp: 0, text: HOSTILE }],
};

describe('transcript exports', () => {
  it('keep text as text in Markdown', () => {
    const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];
    const nodes = flatten(parseMarkdown(asMarkdown(transcript)));
    assert.deepEqual(
      nodes.map(({ type }) => type),
      ['root', 'heading', 'text', 'paragraph', 'text', 'paragraph', 'strong', 'text', 'code'],
    );
    assert.deepEqual([nodes[2].value, nodes[8].value], [`Transcript of ${transcript.name}`, HOSTILE]);
  });

  it('keep every entry whole in JSON, and apart from the headings in a document', () => {
    assert.deepEqual(JSON.parse(asJson(transcript)), { userKey: 'ada', entries: transcript.entries });
    assert.match(asText(transcript, ''), /^1970-01-01 00:00:00 UTC · WhatsApp · .*\n( {4}.*\n){5}$/m);
  });

  it('say what is filtered out, cut, expired or deleted', () => {
    const gaps = { filter: { roles: ['user'] }, count: 5, isCut: true, expiredAt: 0 };
    const entries = [{ ...transcript.entries[0], isDeleted: true }];
    const partial = { ...transcript, ...gaps, entries };
    assert.deepEqual(JSON.parse(asJson(partial)), { userKey: 'ada', ...gaps, entries });
    assert.match(asMarkdown(partial), /1 of 5 \(only user\)[^]*were dropped[^]*1970.*expired[^]*· deleted/);
  });
});
