import type { FileKind, Native } from '../../../core/content.ts';
import { isMapping } from '../../../core/json.ts';
import { labelOf } from '../../../core/message-text.ts';
import type { Call, Content } from '../call.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { FILE_KINDS, readFileContent } from '../input-files.ts';
import { requireMedia } from '../input-media.ts';
import { nativeOf } from '../wire/message.ts';
import { blocksOfHtml } from './html.ts';
import { htmlOfMarkdown } from './markdown.ts';
import { MAX_LENGTH, MAX_SOURCE_LENGTH, TextReader } from './text.ts';

const MAX_BLOCKS = 500;
const MAX_FILES = 50;
const MAX_COLUMNS = 20;

const FILE_BLOCKS = new Map<string, FileKind>([
  ['photo', 'photo'],
  ['video', 'video'],
  ['animation', 'animation'],
  ['audio', 'audio'],
  ['document', 'document'],
  ['voice_note', 'voice'],
]);
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

/** https://core.telegram.org/bots/api#inputrichmessage. Only a draft may say that the bot is thinking. */
export function readRichMessage(call: Call, value: unknown, isDraft = false): Content {
  const given = new Fields(value, 'object expected as rich message');
  const reader = new BlockReader(call, new TextReader(call, !given.flag('skip_entity_detection')), isDraft);
  const blocks = reader.readAll(blocksIn(given));
  const { out, files } = reader;
  if (blocks.length === 0) badRequest('rich message must be non-empty');
  if (reader.ownLength > MAX_LENGTH) badRequest('RICH_MESSAGE_TEXT_TOO_LONG');
  const text = out.text.trimEnd();
  return {
    text: text.trim() === '' ? '[rich message]' : text,
    spans: out.spans
      .map((span) => ({ ...span, length: Math.min(span.length, text.length - span.offset) }))
      .filter(({ length }) => length > 0)
      .toSorted((a, b) => a.offset - b.offset || b.length - a.length),
    isRich: true,
    buttons: out.buttons,
    attachments: files.flatMap(({ media }) => media ?? []),
    uploads: files.map(({ upload }) => upload),
    originUser: files.find(({ originUser }) => originUser)?.originUser,
    native: { rich: { blocks, is_rtl: given.flag('is_rtl') || undefined }, richButtons: out.buttons },
  };
}

function blocksIn(given: Fields): unknown[] {
  const [form, second] = ['blocks', 'html', 'markdown'].filter((name) => given.has(name));
  if (!form || second)
    badRequest('rich message must have exactly one of the fields html, markdown and blocks');
  if (form === 'blocks') return given.array(form);
  const source = given.string(form);
  if (source.length > MAX_SOURCE_LENGTH) badRequest('RICH_MESSAGE_TEXT_TOO_LONG');
  const media = new Map(
    given.array('media', []).map((value) => {
      const item = new Fields(value);
      if (!/^[\w-]{1,64}$/.test(item.string('id')))
        badRequest('invalid rich message file identifier specified');
      return [item.string('id'), item.raw('media')];
    }),
  );
  return blocksOfHtml(form === 'html' ? source : htmlOfMarkdown(source), (id) => {
    const found = media.get(id);
    return isMapping(found) ? found : badRequest('RICH_MESSAGE_MEDIA_INVALID');
  });
}

class BlockReader {
  readonly files: Content[] = [];
  private count = 0;
  /** How much of the text is line breaks and labels, which the chat adds. */
  private addedLength = 0;

  constructor(
    private readonly call: Call,
    readonly out: TextReader,
    private readonly isDraft: boolean,
  ) {}

  get ownLength(): number {
    return [...this.out.text].length - this.addedLength;
  }

  readAll(values: unknown[]): Native[] {
    return values.map((value) => {
      const block = new Fields(value, 'block must be non-empty');
      const type = block.string('type');
      this.countBlock();
      const fields = this.fieldsOf(type, block);
      this.endLine();
      return { type, ...fields };
    });
  }

  private fieldsOf(type: string, block: Fields): Native {
    const { out } = this;
    const text = (span?: string) => out.within({ type: span }, () => out.read(block.raw('text')));
    const inner = (span?: string) => out.within({ type: span }, () => this.readAll(block.array('blocks')));
    const flag = (name: string) => ({ [name]: block.flag(name) || undefined });
    switch (type) {
      case 'paragraph':
      case 'footer':
        return { text: text() };
      case 'thinking':
        return this.isDraft ? { text: text('italic') } : badRequest('block is not allowed');
      case 'heading': {
        const size = block.integer('size');
        return size >= 1 && size <= 6
          ? { text: text('bold'), size }
          : badRequest('invalid section heading size specified');
      }
      case 'pre': {
        const language = block.string('language', '') || undefined;
        return { text: out.within({ type, language }, () => out.read(block.raw('text'), true)), language };
      }
      case 'divider':
        this.add('———');
        return {};
      case 'mathematical_expression':
        return { expression: out.within({ type: 'pre' }, () => out.write(block.string('expression'))) };
      case 'anchor':
        return { name: block.string('name') };
      case 'list':
        return { items: this.readItems(block.array('items')) };
      case 'blockquote':
        return { blocks: inner(type), credit: this.readLine(block, 'credit') };
      case 'expandable_blockquote':
      case 'pullquote':
        return { text: text('blockquote'), credit: this.readLine(block, 'credit') };
      case 'collage':
      case 'slideshow':
        return { blocks: inner(), caption: this.readCaption(block) };
      case 'table': {
        const looks = { ...flag('is_bordered'), ...flag('is_striped'), ...flag('is_compact') };
        return {
          caption: this.readLine(block, 'caption'),
          cells: block.array('cells').map((row) => this.readRow(row)),
          ...looks,
        };
      }
      case 'details': {
        const summary = out.within({ type: 'bold' }, () => out.read(block.raw('summary')));
        this.endLine();
        return { summary, blocks: inner(), ...flag('is_open') };
      }
      case 'map':
        return { ...this.readMap(block), caption: this.readCaption(block) };
      case 'buttons':
        return {
          buttons: out.readButtons(block.array('buttons')),
          align: oneOf(block, 'align', ['', 'left', 'center', 'right']) || undefined,
        };
      default:
        return { ...this.readFile(type, block), caption: this.readCaption(block) };
    }
  }

  private readItems(values: unknown[]): Native[] {
    if (values.length === 0) badRequest('list must be non-empty');
    const items = values.map((value) => new Fields(value, 'list item must be non-empty'));
    if (new Set(items.map((item) => item.string('type', '') === '')).size > 1)
      badRequest('list must be either ordered or unordered');
    return items.map((item, index) => {
      this.countBlock();
      const type = item.string('type', '') || undefined;
      if (!/^[aAiI1]$/.test(type ?? '1')) badRequest('invalid list item type specified');
      const value = type && item.integer('value', index + 1);
      const label = type ? `${numeral(Number(value), type)}.` : '•';
      const [hasBox, isChecked] = [item.flag('has_checkbox'), item.flag('is_checked')];
      this.add(`${hasBox ? (isChecked ? '☑' : '☐') : label} `);
      const blocks = this.out.within({}, () => this.readAll(item.array('blocks')));
      return {
        label,
        blocks,
        has_checkbox: hasBox || undefined,
        is_checked: isChecked || undefined,
        value,
        type,
      };
    });
  }

  private readRow(row: unknown): Native[] {
    if (!Array.isArray(row)) badRequest('field "cells" must be an Array of Arrays');
    if (row.length > MAX_COLUMNS) badRequest('RICH_MESSAGE_TABLE_COLS_TOO_MANY');
    this.countBlock();
    this.endLine();
    return row.map((value, index) => {
      const cell = new Fields(value, 'table cell must be non-empty');
      const [colspan, rowspan] = ['colspan', 'rowspan'].map((name) => {
        const span = cell.integer(name, 1);
        return span < 0 ? badRequest(`invalid table cell ${name} specified`) : span > 1 ? span : undefined;
      });
      const isHeader = cell.flag('is_header') || undefined;
      if (index > 0) this.add(' | ');
      const text = cell.has('text')
        ? this.out.within({ type: isHeader && 'bold' }, () => this.out.read(cell.raw('text')))
        : undefined;
      const [align, valign] = [
        oneOf(cell, 'align', ['left', 'center', 'right']),
        oneOf(cell, 'valign', ['top', 'middle', 'bottom']),
      ];
      return { text, is_header: isHeader, colspan, rowspan, align, valign };
    });
  }

  private readMap(block: Fields): Native {
    const point = block.object('location');
    const [latitude, longitude] = [point.number('latitude'), point.number('longitude')];
    if (Math.abs(latitude) > 90 || Math.abs(longitude) > 180) badRequest('invalid location specified');
    const [zoom = 0, width = 0, height = 0] = ['zoom', 'width', 'height'].map((name) =>
      block.integer(name, 0),
    );
    if (Math.min(zoom, width, height) < 0 || zoom > 24) badRequest('invalid map properties specified');
    this.add(labelOf({ kind: 'location', name: `${latitude}, ${longitude}` }));
    return { location: { latitude, longitude }, zoom, width, height };
  }

  /** The file's own object needs the id of the message, so the block keeps its place among the attachments. */
  private readFile(type: string, block: Fields): Native {
    const kind = FILE_BLOCKS.get(type) ?? badRequest(`type "${type}" is unsupported`);
    const item = block.object(type);
    const content = explained("can't parse InputMedia", () => {
      const params = item.check({
        integers: FILE_KINDS[kind].numbers,
        texts: FILE_KINDS[kind].texts,
        flags: ['has_spoiler'],
      });
      return readFileContent(this.call, params, kind, requireMedia(this.call, item, 'media'));
    });
    if (this.files.push({ ...content, media: { ...content.media, kind } }) > MAX_FILES)
      badRequest('RICH_MESSAGE_MEDIA_TOO_MANY');
    this.add(labelOf({ kind }));
    const { file, fields } = nativeOf(content);
    return { attachment: { index: this.files.length - 1, file }, has_spoiler: fields?.has_media_spoiler };
  }

  private readCaption(block: Fields): Native | undefined {
    const caption = block.has('caption') ? block.object('caption') : undefined;
    return (
      caption && { text: this.readLine(caption, 'text') ?? '', credit: this.readLine(caption, 'credit') }
    );
  }

  /** An optional text, on a line of its own. */
  private readLine(owner: Fields, name: string): unknown {
    if (!owner.has(name)) return undefined;
    this.endLine();
    return this.out.read(owner.raw(name));
  }

  private countBlock(): void {
    if (++this.count > MAX_BLOCKS) badRequest('RICH_MESSAGE_BLOCKS_TOO_MANY');
  }

  private endLine(): void {
    if (!this.out.endsLine) this.add('\n');
  }

  private add(text: string): void {
    this.addedLength += this.out.write(text).length;
  }
}

/** The first value is the default. */
function oneOf(owner: Fields, name: string, values: string[]): string {
  const value = owner.string(name, values[0]);
  return values.includes(value) ? value : badRequest(`invalid ${name} specified`);
}

/** A number as a list of this type writes it. */
function numeral(value: number, type: string): string {
  if (type === '1' || value <= 0 || value >= 4000) return String(value);
  let [rest, text] = [value, ''];
  if (type.toLowerCase() === 'i') {
    for (const [letters, worth] of ROMAN) for (; rest >= worth; rest -= worth) text += letters;
  } else {
    for (; rest > 0; rest = Math.floor((rest - 1) / 26))
      text = String.fromCharCode(97 + ((rest - 1) % 26)) + text;
  }
  return /[AI]/.test(type) ? text.toUpperCase() : text;
}
