import type { Span } from '../../core/content.ts';

// WhatsApp keeps the marks in the text, and each app draws them. "markup" spans tell the chat to hide them.

const STYLES: Record<string, string> = { '*': 'bold', _: 'italic', '~': 'strikethrough', '`': 'code' };
const WORD = /[\p{L}\p{N}]/u;
const OPAQUE = /```([^]+?)```|https?:\/\/[^\s<>]*[^\s<>.,;:!?)*_~`]/g;

/** The formatting that WhatsApp's apps see in a text. */
export function findWhatsAppSpans(text: string): Span[] {
  const spans: Span[] = [];
  const wrap = (type: string, start: number, end: number, mark: number) =>
    spans.push(
      { type: 'markup', offset: start, length: mark },
      { type, offset: start + mark, length: end - start - 2 * mark },
      { type: 'markup', offset: end - mark, length: mark },
    );

  // Code blocks and links are blanked, so that no mark inside them counts.
  const rest = text.replace(OPAQUE, (whole: string, code: string | undefined, offset: number) => {
    if (code === undefined) spans.push({ type: 'url', offset, length: whole.length });
    else wrap('code', offset, offset + whole.length, 3);
    return 'x'.repeat(whole.length);
  });

  const open = new Map<string, number>();
  for (const { 0: mark, index } of rest.matchAll(/[*_~`\n]/g)) {
    const [before = ' ', after = ' '] = [rest[index - 1], rest[index + 1]];
    const [type, start] = [STYLES[mark], open.get(mark)];
    if (!type) open.clear();
    else if (open.has('`') && mark !== '`') continue;
    else if (start !== undefined && index > start + 1 && before.trim() && !WORD.test(after)) {
      wrap(type, start, index + 1, 1);
      for (const [other, at] of open) if (at >= start) open.delete(other);
    } else if (start === undefined && after.trim() && !WORD.test(before)) open.set(mark, index);
  }
  return spans.toSorted((a, b) => a.offset - b.offset || b.length - a.length);
}

const MARKS: Record<string, string> = { bold: '*', italic: '_', strikethrough: '~', code: '`', pre: '```' };

/** WhatsApp has no spoilers, and a link's address follows its label. The spans are nested, outermost first. */
export function writeWhatsAppSpans(text: string, spans: Span[]): string {
  const [before, after] = [new Map<number, string>(), new Map<number, string>()];
  for (const { type, offset, length, url } of spans) {
    const mark = MARKS[type] ?? '';
    before.set(offset, (before.get(offset) ?? '') + mark);
    after.set(offset + length, (url ? ` (${url})` : mark) + (after.get(offset + length) ?? ''));
  }
  return text.replace(
    /[^]/g,
    (unit, at: number) => (before.get(at) ?? '') + unit + (after.get(at + 1) ?? ''),
  );
}
