import type { Span } from './content.ts';

// The marks that people type in a chat app. They are not Markdown: one * or _ is plain text, and there are no blocks.

const STYLES: Record<string, string> = { '**': 'bold', __: 'italic', '~~': 'strikethrough', '||': 'spoiler' };
const MARKED =
  /```(?:(?<language>[\w+#-]+)\n|\n)?(?<pre>[^]+?)\n?```|`(?<code>[^`\n]+)`|\[(?<label>[^[\]\n]+)\]\((?<url>(?:https?|tg):\/\/[^\s()]+)\)|(?<mark>\*\*|__|~~|\|\|)(?<styled>[^]+?)\k<mark>|https?:\/\/[^\s*~|]+/g;

/** A text without its marks, and the formatting that they stood for. A mark that is never closed stays. */
export function readMarks(typed: string): { text: string; spans: Span[] } {
  const spans: Span[] = [];
  let [text, end] = ['', 0];
  for (const { 0: whole, index, groups = {} } of typed.matchAll(MARKED)) {
    const { language, pre, code, label, url, mark = '', styled } = groups;
    const type = (pre && 'pre') ?? (code && 'code') ?? (label && 'text_link') ?? STYLES[mark];
    // An address is matched only so that no mark inside it counts.
    if (!type) continue;
    const literal = pre ?? code;
    const inner = literal ? { text: literal, spans: [] } : readMarks(label ?? styled ?? '');
    text += typed.slice(end, index);
    const offset = text.length;
    spans.push(
      { type, offset, length: inner.text.length, ...(url && { url }), ...(language && { language }) },
      ...inner.spans.map((span) => ({ ...span, offset: offset + span.offset })),
    );
    text += inner.text;
    end = index + whole.length;
  }
  return { text: text + typed.slice(end), spans };
}
