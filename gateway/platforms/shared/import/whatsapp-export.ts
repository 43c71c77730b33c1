import { escapePattern } from '../../../core/wording.ts';
import { standInUrl } from '../stand-ins.ts';
import { digitsOf } from './digits.ts';
import { findAnsweredName, findBot, type Said } from './find-bot.ts';
import type { Conversation, ImportContext, ImportedEvent } from './importer.ts';
import { learnBotName } from './personal-fields.ts';
import { contentOf, withoutEditMark, type Content } from './whatsapp-content.ts';
import { MARKS, readStamp, timesOf, type Stamp } from './whatsapp-dates.ts';

/** An export starts with a message, but someone may have put a few words above it. */
const MAX_LEADING_LINES = 10;
const AUTHOR = /^([^\n]{1,100}?)(?::(?: |$|(?=\n))|：)/;
const PHONE = /^\+[\p{Nd}\s().\p{Pd}]{7,}$/u;
const NUMBER_MENTION = /(?<=(?<!\S)@)\d{7,}/g;
const STAND_IN_PHONE = '+15550100142';

interface Entry {
  stamp: Stamp;
  isMarked: boolean;
  lines: string[];
}

/** A line with no time at its start, in the style of the first, goes on with the message before. */
function entriesIn(text: string): Entry[] {
  const entries: Entry[] = [];
  let number = 0;
  for (const [, line = ''] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const stamp = readStamp(line, ++number);
    if (stamp && stamp.style === (entries[0]?.stamp ?? stamp).style)
      entries.push({ stamp, isMarked: line.startsWith('\u200E'), lines: [line.slice(stamp.length)] });
    else if (entries.length > 0) entries.at(-1)!.lines.push(line);
    else if (number > MAX_LEADING_LINES) break;
  }
  return entries;
}

/** A line of Android's own has no author, though it may quote a title that has a colon. */
function split(text: string): { author: string; body: string } | undefined {
  const [start, name = ''] = AUTHOR.exec(text) ?? [];
  const author = name.replace(MARKS, '').replace(/\s/g, ' ').replace(/^~ ?/, '').trim();
  const isQuoting = (author.match(/["“”„«»]/g)?.length ?? 0) % 2 === 1 || author.split(' ').length > 8;
  return start && author && !isQuoting ? { author, body: text.slice(start.length) } : undefined;
}

/** What mentions the bot: its name or its number, which the export lacks if the bot is a saved contact. */
function mentionOf(messages: Said[], bot: string | undefined): RegExp | undefined {
  if (bot === undefined) return undefined;
  const known = new Set(messages.map(({ author }) => digitsOf(author)));
  const answered = findAnsweredName(messages, bot, (text) =>
    (text.match(NUMBER_MENTION) ?? []).filter((number) => !known.has(number)),
  );
  const names = [bot, PHONE.test(bot) && digitsOf(bot), answered]
    .filter((name) => typeof name === 'string')
    .map((name) => escapePattern(name).replaceAll(' ', '\\s'));
  return new RegExp(`(?<!\\S)@(?:${names.join('|')})(?![\\p{L}\\p{N}_])`, 'u');
}

function fieldsOf(content: Content, line: number, { aliases, notes }: ImportContext) {
  switch (content.kind) {
    case 'file': {
      const { file, text, name, isGuess } = content;
      notes.add(
        isGuess
          ? 'Media of a kind that the export does not tell is sent as a blank photo'
          : 'Files are sent as blank stand-ins',
        line,
      );
      return {
        text: aliases.text(text) || undefined,
        [file]: standInUrl(file),
        name: name && aliases.text(name),
      };
    }
    case 'contact':
      notes.add('Contacts are sent with a made-up number', line);
      return { contact: { name: aliases.name(content.name ?? 'Contact'), phone: STAND_IN_PHONE } };
    case 'location':
      return { location: { latitude: content.latitude, longitude: content.longitude } };
    case 'poll':
      return {
        poll: {
          question: aliases.text(content.question),
          options: content.options.map((option) => aliases.text(option)),
        },
      };
    default:
      return { text: aliases.text('text' in content ? content.text : '') };
  }
}

/** The text that "Export chat" writes, on Android and on an iPhone. */
export function readWhatsAppExport(text: string, context: ImportContext): Conversation | undefined {
  const { aliases, roster, notes } = context;
  const entries = entriesIn(text);
  const parts = entries.map(({ lines }) => split(lines.join('\n').trimEnd()));
  // A log can have such times too, but it has a level where a chat has an author.
  if (parts.every((part) => !part || /^(trace|debug|info|warn(ing)?|error)\b/i.test(part.author)))
    return undefined;
  const times = timesOf(
    entries.map(({ stamp }) => stamp),
    context,
  );
  const messages = entries.flatMap(({ stamp: { line }, isMarked }, index) => {
    const { author = '', body = '' } = parts[index] ?? {};
    const unedited = withoutEditMark(body);
    const content: Content = author ? contentOf(unedited, isMarked) : { kind: 'system' };
    if (content.kind === 'system') notes.add('Left out: lines that WhatsApp wrote itself', line);
    if (content.kind === 'gone')
      notes.add('Left out: calls, and messages that were deleted or are not in the export', line);
    if (content.kind === 'system' || content.kind === 'gone') return [];
    return {
      author,
      line,
      content,
      at: times[index],
      isEdited: unedited !== body,
      text: 'text' in content ? content.text : '',
    };
  });

  const bot = findBot(messages, context);
  const said = messages.filter(({ author }) => author !== bot);
  const authors = new Set(said.map(({ author }) => author));
  for (const author of authors) aliases.learnName(author);
  for (const author of [...authors, bot ?? '']) if (PHONE.test(author)) aliases.learnNumber(author);
  for (const { content } of said) if (content.kind === 'contact') aliases.learnName(content.name ?? '');
  learnBotName(aliases, bot ?? '');

  const mention = mentionOf(messages, bot);
  // Only a group has mentions, though just one person may have written in it.
  const isGroup = authors.size > 1 || said.some((each) => mention?.test(each.text));
  const events = said.map(({ author, at, line, content, isEdited, text: words }): ImportedEvent => ({
    at,
    sender: [author],
    toStep() {
      const { key } = roster.user(
        author,
        PHONE.test(author)
          ? { phone: `+${aliases.number(digitsOf(author))}` }
          : { name: aliases.name(author) },
      );
      if (isEdited) notes.add('Edited messages are sent as they read in the end', line);
      const pieces = mention ? words.split(mention) : [words];
      if (isGroup && pieces.some((piece) => piece.match(NUMBER_MENTION)))
        notes.add('Mentions of a number that is not known for the bot’s are sent as plain text', line);
      return {
        do: 'say',
        ...fieldsOf(content, line, context),
        ...(pieces.length > 1 && {
          text: pieces.map((piece) => aliases.text(piece)).join('@bot'),
          mentionsBot: true,
        }),
        as: key,
        in: isGroup ? roster.chat('', {}, key) : undefined,
      };
    },
  }));
  // A private chat can have been with a bot on either platform.
  return { source: 'a WhatsApp chat', platforms: isGroup ? ['whatsapp'] : undefined, events };
}
