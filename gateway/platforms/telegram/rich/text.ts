import type { Button, Native, Span } from '../../../core/content.ts';
import { isMapping } from '../../../core/json.ts';
import { parseInlineButton } from '../buttons.ts';
import type { Call } from '../call.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { findAutomatic } from '../formatting/automatic.ts';
import { isCustomEmojiId } from '../formatting/tg-links.ts';
import { toButton } from '../reply-markup.ts';
import { findUser } from '../wording.ts';

export const MAX_LENGTH = 32_768;
/** Markup can be much longer than its text. This bounds the time that is spent on reading it. */
export const MAX_SOURCE_LENGTH = 4 * MAX_LENGTH;
const MAX_DEPTH = 16;

/** Each kind of RichText that wraps a text: the span that shows it, and the fields that it must have. */
const WRAPPERS = new Map<string, [span: string | undefined, ...fields: string[]]>([
  ['bold', ['bold']],
  ['italic', ['italic']],
  ['underline', ['underline']],
  ['strikethrough', ['strikethrough']],
  ['spoiler', ['spoiler']],
  ['code', ['code']],
  ['marked', ['bold']],
  ['subscript', [undefined]],
  ['superscript', [undefined]],
  ['date_time', [undefined, 'date_time_format']],
  ['text_mention', ['mention']],
  ['url', ['text_link', 'url']],
  ['email_address', ['email', 'email_address']],
  ['phone_number', ['phone_number', 'phone_number']],
  ['bank_card_number', [undefined, 'bank_card_number']],
  ['mention', ['mention', 'username']],
  ['hashtag', ['hashtag', 'hashtag']],
  ['cashtag', ['cashtag', 'cashtag']],
  ['bot_command', ['bot_command', 'bot_command']],
  ['anchor_link', [undefined, 'anchor_name']],
  ['reference', [undefined, 'name']],
  ['reference_link', [undefined, 'reference_name']],
]);
const STYLES = /^(bold|italic|underline|strikethrough|spoiler|marked|subscript|superscript|reference)$/;

/** Checks rich text, and gives it as it comes back. On the way it writes down the plain text that the chat shows. */
export class TextReader {
  text = '';
  readonly spans: Span[] = [];
  readonly buttons: Button[][] = [];
  endsLine = true;
  private depth = 0;

  constructor(
    private readonly call: Call,
    private readonly findsEntities: boolean,
  ) {}

  /** Does something one level further in, and shows what it wrote as a span. */
  within<Value>(span: Pick<Span, 'url' | 'language'> & { type?: string }, read: () => Value): Value {
    const offset = this.text.length;
    if (++this.depth > MAX_DEPTH) badRequest('RICH_MESSAGE_DEPTH_INVALID');
    const value = read();
    this.depth--;
    const [{ type }, length] = [span, this.text.length - Number(this.endsLine) - offset];
    if (type && length > 0) this.spans.push({ ...span, type, offset, length });
    return value;
  }

  read(value: unknown, isLiteral = false): unknown {
    if (typeof value === 'string')
      return isLiteral || !this.findsEntities ? this.write(value) : this.withEntities(value);
    if (Array.isArray(value)) {
      const parts = value.flatMap((part) => this.read(part, isLiteral)).filter((part) => part !== '');
      return parts.length > 1 ? parts : (parts[0] ?? '');
    }
    const node = new Fields(value, 'richText must be a String, an Array or an Object');
    const type = node.string('type');
    switch (type) {
      case 'anchor':
        return { type, name: node.string('name') };
      case 'mathematical_expression':
        return {
          type,
          expression: this.within({ type: 'code' }, () => this.write(node.string('expression'))),
        };
      case 'custom_emoji': {
        const id = node.string('custom_emoji_id');
        if (!isCustomEmojiId(id)) badRequest('invalid custom emoji identifier specified');
        return { type, custom_emoji_id: id, alternative_text: this.write(node.string('alternative_text')) };
      }
      case 'button':
        return { type, button: this.readButtons([node.raw('button')])[0] };
      default:
        return this.readWrapper(type, node, isLiteral);
    }
  }

  /** The chat shows them as a row under the message. */
  readButtons(values: unknown[]): Native[] {
    const buttons = values.map((value) =>
      explained("can't parse RichMessageButton", () => {
        const given = new Fields(value);
        const label = new TextReader(this.call, false);
        const [text, style] = [label.read(given.raw('text')), given.string('style', '') || undefined];
        const inline = {
          ...(isMapping(value) && value),
          text: label.text,
          style: style === 'link' ? '' : (style ?? ''),
        };
        return { text, style, parsed: parseInlineButton(inline) };
      }),
    );
    const checked = buttons.map(({ parsed }) => parsed.check(false));
    this.buttons.push(checked.map(toButton));
    return buttons.map(({ text, style }, index) => ({ ...checked[index], text, style }));
  }

  write(text: string): string {
    this.text += text;
    if (text !== '') this.endsLine = text.endsWith('\n');
    if (this.text.length > MAX_SOURCE_LENGTH) badRequest('RICH_MESSAGE_TEXT_TOO_LONG');
    return text;
  }

  private readWrapper(type: string, node: Fields, isLiteral: boolean): unknown {
    const [span, ...names] = WRAPPERS.get(type) ?? badRequest(`type "${type}" is unsupported`);
    const fields = Object.fromEntries(names.map((name) => [name, node.string(name)]));
    const text = this.within({ type: span, url: fields.url }, () =>
      this.read(node.raw('text'), isLiteral || !STYLES.test(type)),
    );
    if (type === 'date_time') return { type, text, ...fields, unix_time: node.integer('unix_time') };
    if (type !== 'text_mention') return { type, text, ...fields };
    const user = findUser(this.call, Number(node.object('user').long('id')));
    return user ? { type, text, user } : text;
  }

  private withEntities(text: string): unknown {
    const parts: unknown[] = [];
    let end = 0;
    for (const { type: found, offset, length } of findAutomatic(text)) {
      const type = found === 'email' ? 'email_address' : found;
      const piece = text.slice(offset, offset + length);
      const [, field = type] = WRAPPERS.get(type) ?? [];
      const value =
        type === 'url' && !piece.includes('://') ? `http://${piece}` : piece.replace(/^[@#$/]/, '');
      parts.push(text.slice(end, offset), { type, text: piece, [field]: value });
      end = offset + length;
    }
    return this.read([...parts, text.slice(end)], true);
  }
}
