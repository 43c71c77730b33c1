import type { Button, Span } from '../core/content.ts';
import type { Message } from '../core/message.ts';
import { fold, readingsOf, wholeTextTester } from './patterns.ts';
import { quote } from './wording.ts';

// Tests of what a message has besides its words: where its buttons lead, and how it is formatted.

/** What an author chooses. The platform finds the other kinds of span by itself. */
export const STYLES = [
  'bold',
  'italic',
  'underline',
  'strikethrough',
  'spoiler',
  'code',
  'pre',
  'blockquote',
  'expandable_blockquote',
  'text_link',
  'text_mention',
  'custom_emoji',
] as const;
export const FOUND_SPANS = ['url', 'email', 'mention', 'hashtag', 'cashtag', 'bot_command'] as const;

export type WantedButton = string | Partial<Pick<Button, 'text' | 'url' | 'data'>>;
export type WantedStyle = { type: string; text?: string; url?: string; language?: string };

type Texts = Partial<Record<string, string>>;

/** Whether some item has all the fields that are named. */
function someTester(wanted: Texts): (items: Texts[]) => boolean {
  const tests = Object.entries(wanted).flatMap(([name, text]) =>
    text === undefined ? [] : { name, passes: wholeTextTester(text) },
  );
  return (items) =>
    items.some((item) => tests.every(({ name, passes }) => item[name] !== undefined && passes(item[name])));
}

const buttonsOf = ({ buttons = [] }: Message) =>
  buttons.flat().map(({ text, url, data }) => ({ text, url, data }));

/** A label alone can also be one of the keyboard's `keys`. */
export function buttonsTester(wanted: WantedButton[], keys: () => string[]): (message: Message) => boolean {
  const labels = wanted.filter((each) => typeof each === 'string').map(fold);
  const tests = wanted.filter((each) => typeof each !== 'string').map(someTester);
  return (message) => {
    const buttons = buttonsOf(message);
    if (wanted.length === 0) return buttons.length === 0;
    const shown = new Set([...buttons.map(({ text }) => text), ...keys()].map(fold));
    return labels.every((label) => shown.has(label)) && tests.every((passes) => passes(buttons));
  };
}

/** Each formatted stretch with the words that it shows. A platform may cut one in pieces around another. */
function stylesOf(message: Message): WantedStyle[] {
  const { text, spans = [] } = message;
  const joined: Span[] = [];
  for (const span of spans.filter(({ type }) => type !== 'markup')) {
    const piece = joined.findLast(({ type, url }) => type === span.type && url === span.url);
    if (piece && piece.offset + piece.length === span.offset) piece.length += span.length;
    else joined.push({ ...span });
  }
  return joined.map(({ type, offset, length, url, language }) => {
    const within = spans
      .filter((span) => span.offset >= offset && span.offset < offset + length)
      .map((span) => ({ ...span, offset: span.offset - offset }));
    const shown = readingsOf({ ...message, text: text.slice(offset, offset + length), spans: within });
    return { type, text: shown.at(-1), url, language };
  });
}

export function formattingTester(wanted: WantedStyle[]): (message: Message) => boolean {
  const tests = wanted.map(someTester);
  return (message) => {
    const styles = stylesOf(message);
    return wanted.length === 0
      ? !styles.some(({ type }) => STYLES.some((style) => style === type))
      : tests.every((passes) => passes(styles));
  };
}

/** As a scenario would write it, such as `{text: "Docs", url: "https://example.com"}`. */
export function showWanted(wanted: WantedButton | WantedStyle): string {
  if (typeof wanted === 'string') return quote(wanted);
  const given = Object.entries(wanted).filter(([, text]) => text !== undefined);
  return `{${given.map(([name, text]) => `${name}: ${quote(text)}`).join(', ')}}`;
}

/** The details of a message that a step asks about, to follow its text. */
export function showDetails(
  { buttons, formatting }: { buttons?: WantedButton[]; formatting?: WantedStyle[] },
  message: Message,
): string {
  const list = (noun: string, items: (WantedButton | WantedStyle)[]) =>
    items.length > 0 ? `the ${noun} ${items.map(showWanted).join(', ')}` : `no ${noun}`;
  const details = [
    buttons?.some((each) => typeof each !== 'string') && list('buttons', buttonsOf(message)),
    formatting && list('formatting', stylesOf(message)),
  ].filter(Boolean);
  return details.length > 0 ? ` with ${details.join(' and ')}` : '';
}
