import { Marked, type TokenizerAndRendererExtension } from 'marked';
import { badRequest } from '../errors.ts';

/** Twice the longest text, for its marks. Some texts take time that grows with the square of their length. */
const MAX_LENGTH = 65_536;
/** More quotes and lists are opened on it than a message can have. */
const DEEP_LINE = /^(?: {0,3}(?:>|(?:[-*+]|\d+[.)]) )){17}.*\w/m;

const escape = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Syntax that GitHub's Markdown lacks. `write` gets the pattern's groups, and `read` turns one into HTML. */
function extension(
  level: 'inline' | 'block',
  start: RegExp | undefined,
  pattern: RegExp,
  write: (groups: string[], read: (text: string) => string) => string,
): TokenizerAndRendererExtension {
  return {
    name: pattern.source,
    level,
    start: (source) => start?.exec(source)?.index,
    tokenizer(source) {
      const [raw, ...groups] = pattern.exec(source) ?? [];
      return raw === undefined ? undefined : { type: pattern.source, raw, groups };
    },
    renderer: ({ groups }) => write(groups, (text) => markdown.parseInline(text, { async: false })),
  };
}

const markdown: Marked = new Marked({
  extensions: [
    extension(
      'block',
      undefined,
      /^\$\$([^]+?)\$\$ *(?:\n+|$)/,
      ([tex = '']) => `<tg-math-block>${escape(tex.trim())}</tg-math-block>`,
    ),
    extension(
      'block',
      undefined,
      /^\[\^([\w-]+)\]: *(.+)\n*/,
      ([name, text = ''], read) => `<p><tg-reference name="${name}">${read(text)}</tg-reference></p>`,
    ),
    extension('inline', /\[\^/, /^\[\^([\w-]+)\]/, ([name]) => `<a href="#${name}">${name}</a>`),
    extension('inline', /==/, /^==(?=\S)(.+?)==/, ([text = ''], read) => `<mark>${read(text)}</mark>`),
    extension(
      'inline',
      /\|\|/,
      /^\|\|(.+?)\|\|/,
      ([text = ''], read) => `<tg-spoiler>${read(text)}</tg-spoiler>`,
    ),
    extension(
      'inline',
      /\$/,
      /^\$(?=\S)([^$\n]*[^$\s])\$(?!\w)/,
      ([tex = '']) => `<tg-math>${escape(tex)}</tg-math>`,
    ),
  ],
  // Telegram finds bare addresses itself, and only if it is asked to.
  tokenizer: { url: () => undefined },
});

/** Rich Markdown may hold any rich HTML, so it is read by way of that. */
export function htmlOfMarkdown(text: string): string {
  if (text.length > MAX_LENGTH) badRequest('RICH_MESSAGE_TEXT_TOO_LONG');
  if (DEEP_LINE.test(text)) badRequest('RICH_MESSAGE_DEPTH_INVALID');
  try {
    return markdown.parse(text, { async: false });
  } catch (error) {
    if (error instanceof RangeError) badRequest('RICH_MESSAGE_DEPTH_INVALID');
    throw error;
  }
}
