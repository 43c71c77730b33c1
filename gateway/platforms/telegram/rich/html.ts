import { Parser } from 'htmlparser2';
import mime from 'mime/lite';
import type { Native } from '../../../core/content.ts';
import { badRequest } from '../errors.ts';
import { linkedCustomEmoji, linkedTime, linkedUserId } from '../formatting/tg-links.ts';

// Turns rich HTML into the blocks that a bot could have sent in its place.

/** Well above the 16 levels that a message may have, since some tags make no level. */
const MAX_TAG_DEPTH = 64;

interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Node[];
}
type Node = Element | string;
/** Gives the InputMedia that an id in a tg:// link stands for. */
type FindMedia = (id: string) => Native;

const STYLES = new Map(
  Object.entries({
    bold: 'b strong',
    italic: 'i em',
    underline: 'u ins',
    strikethrough: 's strike del',
    code: 'code',
    marked: 'mark',
    subscript: 'sub',
    superscript: 'sup',
    spoiler: 'tg-spoiler',
  }).flatMap(([type, tags]) => tags.split(' ').map((tag) => [tag, type])),
);
const MEDIA_TAGS = new Map([
  ['img', 'photo'],
  ['video', 'video'],
  ['audio', 'audio'],
  ['tg-document', 'document'],
]);
const BLOCK_TAGS =
  /^(p|h[1-6]|pre|footer|hr|[uo]l|blockquote|aside|figure|table|details|tg-(map|collage|slideshow|math-block|button-row|thinking))$/;

function parse(html: string): Node[] {
  const root: Element = { tag: '', attributes: {}, children: [] };
  const open = [root];
  const add = (node: Node) => void open.at(-1)?.children.push(node);
  const handlers = {
    onopentag(tag: string, attributes: Element['attributes']) {
      const element = { tag, attributes, children: [] };
      add(element);
      if (open.push(element) > MAX_TAG_DEPTH) badRequest('RICH_MESSAGE_DEPTH_INVALID');
    },
    onclosetag: () => void open.pop(),
    ontext: add,
  };
  new Parser(handlers, { recognizeSelfClosing: true }).end(html);
  return root.children;
}

const isElement = (node: Node) => typeof node !== 'string';
const plain = (node: Node): string => (isElement(node) ? node.children.map(plain).join('') : node);
const all = ({ children }: Element, ...tags: string[]) =>
  children.filter(isElement).filter(({ tag }) => tags.includes(tag));
const without = ({ children }: Element, ...tags: string[]) =>
  children.filter((node) => !isElement(node) || !tags.includes(node.tag));
const has = ({ attributes }: Element, name: string) => name in attributes || undefined;
const numberIn = ({ attributes }: Element, name: string) =>
  attributes[name] ? Number(attributes[name]) : undefined;
const isInlineImage = ({ attributes: { src = '' } }: Element) => /^tg:\/\/(emoji|time)\b/.test(src);

const isBlock = (node: Node): node is Element =>
  isElement(node) && (BLOCK_TAGS.test(node.tag) || (MEDIA_TAGS.has(node.tag) && !isInlineImage(node)));

/** Runs of white space count as one space, and none at either end. */
function textOf(nodes: Node[]): unknown[] {
  const joined = nodes.reduce<Node[]>((list, node) => {
    const last = list.at(-1);
    if (typeof last === 'string' && typeof node === 'string') list[list.length - 1] = last + node;
    else list.push(node);
    return list;
  }, []);
  return joined.map((node, index) => {
    if (isElement(node)) return inlineOf(node);
    const spaced = node.replace(/[ \t\r\n]+/g, ' ');
    const started = index === 0 ? spaced.replace(/^ /, '') : spaced;
    return index === joined.length - 1 ? started.replace(/ $/, '') : started;
  });
}

const textIn = (element: Element | undefined) => element && textOf(element.children);

function inlineOf(element: Element): unknown {
  const { tag, attributes, children } = element;
  const text = children.map((node) => (isElement(node) ? inlineOf(node) : node.replace(/[ \t\r\n]+/g, ' ')));
  const { name, href, src = '', alt = '' } = attributes;
  switch (tag) {
    case 'br':
      return '\n';
    case 'a':
      return href === undefined ? { type: 'anchor', name } : { text, ...linkOf(href) };
    case 'img': {
      const meaning = linkedCustomEmoji(src) ?? linkedTime(src);
      return meaning ? { ...meaning, text: alt, alternative_text: alt } : alt;
    }
    case 'tg-emoji':
      return {
        type: 'custom_emoji',
        custom_emoji_id: attributes['emoji-id'],
        alternative_text: plain(element),
      };
    case 'tg-time':
      return {
        type: 'date_time',
        text,
        unix_time: attributes.unix,
        date_time_format: attributes.format ?? '',
      };
    case 'tg-math':
      return { type: 'mathematical_expression', expression: plain(element) };
    case 'tg-reference':
      return { type: 'reference', text, name };
    case 'tg-button':
      return { type: 'button', button: buttonOf(element) };
    default:
      return STYLES.has(tag) ? { type: STYLES.get(tag), text } : text;
  }
}

function linkOf(href: string): Native {
  const id = linkedUserId(href);
  if (id) return { type: 'text_mention', user: { id } };
  if (href.startsWith('#')) return { type: 'anchor_link', anchor_name: href.slice(1) };
  if (href.startsWith('mailto:'))
    return { type: 'email_address', email_address: href.slice('mailto:'.length) };
  if (href.startsWith('tel:')) return { type: 'phone_number', phone_number: href.slice('tel:'.length) };
  return { type: 'url', url: href };
}

function buttonOf(element: Element): Native {
  const { type = '', style, url, data, query = '', text } = element.attributes;
  const chats = ['user', 'bot', 'group', 'channel'].map((kind) => [
    `allow_${kind}_chats`,
    has(element, `allow-${kind}-chats`) ?? false,
  ]);
  const actions = new Map<string, unknown>([
    ['url', url],
    ['callback_data', data],
    ['web_app', { url }],
    ['login_url', { url }],
    ['switch_inline_query', query],
    ['switch_inline_query_current_chat', query],
    ['switch_inline_query_chosen_chat', { query, ...Object.fromEntries(chats) }],
    ['copy_text', { text }],
    ['disabled', {}],
  ]);
  return { text: textIn(element), style, ...(actions.has(type) && { [type]: actions.get(type) }) };
}

class BlockReader {
  constructor(private readonly findMedia: FindMedia) {}

  /** Whatever stands between blocks is a paragraph. */
  blocksOf(nodes: Node[]): Native[] {
    const runs: (Element | Node[])[] = [];
    for (const node of nodes) {
      const last = runs.at(-1);
      if (isBlock(node)) runs.push(node);
      else if (Array.isArray(last)) last.push(node);
      else runs.push([node]);
    }
    return runs.flatMap<Native>((run) => {
      if (!Array.isArray(run)) return this.blockOf(run);
      const [first, ...others] = run.filter((node) => isElement(node) || node.trim());
      if (!first) return [];
      const isAnchor = others.length === 0 && isElement(first) && first.tag === 'a' && !has(first, 'href');
      return isAnchor
        ? { type: 'anchor', name: first.attributes.name }
        : { type: 'paragraph', text: textOf(run) };
    });
  }

  private blockOf(element: Element): Native | Native[] {
    const { tag, attributes, children } = element;
    const credit = textIn(all(element, 'cite')[0]);
    const [figcaption] = all(element, 'figcaption');
    const caption = figcaption && {
      text: textOf(without(figcaption, 'cite')),
      credit: textIn(all(figcaption, 'cite')[0]),
    };
    switch (tag) {
      case 'p':
        return this.blocksOf(children);
      case 'pre': {
        const language = all(element, 'code')[0]?.attributes.class?.replace(/^language-/, '');
        const text = plain(element).replace(/\n$/, '');
        return language === 'math'
          ? { type: 'mathematical_expression', expression: text }
          : { type: 'pre', text, language };
      }
      case 'hr':
        return { type: 'divider' };
      case 'footer':
      case 'tg-thinking':
        return { type: tag.replace('tg-', ''), text: textOf(children) };
      case 'tg-math-block':
        return { type: 'mathematical_expression', expression: plain(element) };
      case 'ul':
      case 'ol':
        return { type: 'list', items: this.itemsOf(element) };
      case 'blockquote':
        return has(element, 'expandable')
          ? { type: 'expandable_blockquote', text: textOf(without(element, 'cite')), credit }
          : { type: 'blockquote', blocks: this.blocksOf(without(element, 'cite')), credit };
      case 'aside':
        return { type: 'pullquote', text: textOf(without(element, 'cite')), credit };
      case 'figure':
        return this.blocksOf(without(element, 'figcaption')).map((block) => ({ ...block, caption }));
      case 'tg-collage':
      case 'tg-slideshow':
        return {
          type: tag.replace('tg-', ''),
          blocks: this.blocksOf(without(element, 'figcaption')),
          caption,
        };
      case 'tg-map': {
        const location = { latitude: numberIn(element, 'lat'), longitude: numberIn(element, 'long') };
        return { type: 'map', location, zoom: numberIn(element, 'zoom') ?? 14, width: 400, height: 200 };
      }
      case 'table':
        return tableOf(element);
      case 'details': {
        const blocks = this.blocksOf(without(element, 'summary'));
        return {
          type: 'details',
          summary: textIn(all(element, 'summary')[0]) ?? '',
          blocks,
          is_open: has(element, 'open'),
        };
      }
      case 'tg-button-row':
        return { type: 'buttons', buttons: all(element, 'tg-button').map(buttonOf), align: attributes.align };
      default:
        return MEDIA_TAGS.has(tag)
          ? this.mediaOf(element)
          : { type: 'heading', text: textOf(children), size: Number(tag[1]) };
    }
  }

  private itemsOf(list: Element): Native[] {
    const items = all(list, 'li');
    const step = has(list, 'reversed') ? -1 : 1;
    let value = (numberIn(list, 'start') ?? (step < 0 ? items.length : 1)) - step;
    return items.map((item) => {
      const [box] = [item, ...all(item, 'p')].flatMap((holder) => all(holder, 'input'));
      value = numberIn(item, 'value') ?? value + step;
      const dropBox = (holder: Element): Node[] =>
        without(holder, 'input').map((node) =>
          isElement(node) && node.tag === 'p' ? { ...node, children: dropBox(node) } : node,
        );
      return {
        blocks: this.blocksOf(dropBox(item)),
        has_checkbox: box && true,
        is_checked: box && has(box, 'checked'),
        ...(list.tag === 'ol' && { value, type: item.attributes.type ?? list.attributes.type ?? '1' }),
      };
    });
  }

  /** The address decides the kind, since Markdown writes every one as an image. */
  private mediaOf(element: Element): Native {
    const { src = '', title } = element.attributes;
    const [, id] = /^tg:\/\/(?:photo|video|audio|document)\?id=(.*)/.exec(src) ?? [];
    if (id === undefined && !/^https?:\/\//i.test(src)) badRequest('RICH_MESSAGE_MEDIA_INVALID');
    const media = id === undefined ? { type: kindOf(src, element.tag), media: src } : this.findMedia(id);
    const type = String(media.type);
    return {
      type,
      [type]: { ...media, has_spoiler: has(element, 'tg-spoiler') },
      caption: title && { text: title },
    };
  }
}

function kindOf(url: string, tag: string): string | undefined {
  const type = tag === 'tg-document' ? null : mime.getType(url.replace(/[?#].*/s, ''));
  if (!type) return MEDIA_TAGS.get(tag);
  if (type === 'image/gif') return 'animation';
  if (type === 'audio/ogg') return 'voice_note';
  return /^(image|video|audio)\//.exec(type)?.[1]?.replace('image', 'photo') ?? 'document';
}

function tableOf(table: Element): Native {
  const rows = [table, ...all(table, 'thead', 'tbody', 'tfoot')].flatMap((part) => all(part, 'tr'));
  const cellOf = (cell: Element) => ({
    text: textIn(cell),
    is_header: cell.tag === 'th',
    colspan: numberIn(cell, 'colspan'),
    rowspan: numberIn(cell, 'rowspan'),
    align: cell.attributes.align,
    valign: cell.attributes.valign,
  });
  return {
    type: 'table',
    cells: rows.map((row) => all(row, 'th', 'td').map(cellOf)),
    is_bordered: has(table, 'bordered'),
    is_striped: has(table, 'striped'),
    is_compact: has(table, 'compact'),
    caption: textIn(all(table, 'caption')[0]),
  };
}

/** The round trip drops the fields that were left undefined. */
export const blocksOfHtml = (html: string, findMedia: FindMedia): unknown[] =>
  JSON.parse(JSON.stringify(new BlockReader(findMedia).blocksOf(parse(html))));
