import { isDeepStrictEqual } from 'node:util';
import { Username } from '../../../config/names.ts';
import type { Native } from '../../../core/content.ts';
import { isSameName } from '../../shared/import/find-bot.ts';
import type {
  Conversation,
  ImportContext,
  ImportedEvent,
  ImportedStep,
  Logged,
} from '../../shared/import/importer.ts';
import { learnPeople, SERVICE_IDS, withAliases } from '../../shared/import/personal-fields.ts';
import { fieldsOf, hasOnly, isMapping } from '../../../core/json.ts';
import { findEntities } from '../formatting/index.ts';
import { rawTypeOf } from '../raw-updates.ts';

/** Updates that name something which a replay does not have. */
const UNANSWERABLE: [test: (type: string, content: Native) => unknown, what: string][] = [
  [
    (type) => type.includes('business'),
    'Business updates name a connection that the replay lacks, so answers to them are refused',
  ],
  [(type) => type.startsWith('poll'), 'Votes name a poll that the replay lacks'],
  [
    (type) => type === 'chat_join_request',
    'Requests to join are delivered, but cannot be approved or declined',
  ],
  [(type) => type === 'guest_message', 'Guest messages are delivered, but cannot be answered'],
  [
    (_, content) => content.inline_message_id,
    'Inline messages are not in the replay, so edits of them are refused',
  ],
  [(_, content) => content.successful_payment, 'Payments are delivered, but cannot be refunded'],
  [
    (_, content) => content.media_group_id,
    'The parts of an album come one by one, each once the bot has finished',
  ],
];
const FILE_FIELDS = ['photo', 'video', 'audio', 'voice', 'document', 'sticker', 'video_note'];

const contentOf = (update: Native) => fieldsOf(update[rawTypeOf(update)]);
const chatOf = (content: Native) => fieldsOf(content.chat ?? fieldsOf(content.message).chat);
const senderOf = (content: Native) => fieldsOf(content.from ?? content.user);
const placeOf = (chat: Native, messageId: unknown) => `${chat.id}/${messageId}`;

/** The usernames of the bots that a text names, in lower case. */
export const botsNamedIn = (text: string) =>
  Array.from(text.toLowerCase().matchAll(/(?<=^\/\w+@)[a-z]\w{4,31}\b|(?<=@)[a-z]\w{1,28}bot\b/g), String);

const wordsIn = ({ text, caption }: Native) => String(text ?? caption ?? '');

/** The surest sign first: only the bot's own buttons and standing are reported to it. */
function findBotUsername(updates: Native[], { botName }: ImportContext): string | undefined {
  const usernamesBy = (find: (update: Native) => unknown) =>
    updates
      .map((update) => fieldsOf(find(update)))
      .filter(({ is_bot, username }) => is_bot && Username.safeParse(username).success);
  const bots = [
    ...usernamesBy(({ callback_query: query }) => fieldsOf(fieldsOf(query).message).from),
    ...usernamesBy(({ my_chat_member: change }) => fieldsOf(fieldsOf(change).new_chat_member).user),
    ...usernamesBy(({ message }) => fieldsOf(fieldsOf(message).reply_to_message).from),
  ];
  if (botName !== undefined) {
    const named = bots.find(({ first_name: name }) => isSameName(String(name), botName));
    return (named?.username as string | undefined) ?? /^@?([a-z]\w*)$/i.exec(botName)?.[1];
  }
  if (bots[0]) return bots[0].username as string;
  const counts = new Map<string, number>();
  for (const update of updates)
    for (const name of botsNamedIn(wordsIn(contentOf(update)))) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].toSorted((a, b) => b[1] - a[1])[0]?.[0];
}

const settingsOf = ({ id, first_name, last_name, username, language_code = 'none', is_premium }: Native) => ({
  name: first_name,
  lastName: last_name,
  username,
  language: language_code,
  premium: is_premium || undefined,
  telegramId: id,
});

/** Whether `say` gives the bot all that the message has, and nothing else. */
function isPlainText(message: Native, user: Native): boolean {
  const { text, entities, from } = message;
  return (
    typeof text === 'string' &&
    text !== '' &&
    text === text.trim() &&
    hasOnly(message, 'message_id from chat date text entities') &&
    (entities === undefined || isDeepStrictEqual(entities, findEntities(text))) &&
    hasOnly(fieldsOf(from), 'id is_bot first_name last_name username language_code is_premium') &&
    Object.entries(settingsOf(fieldsOf(from))).every(([name, value]) => user[name] === value)
  );
}

/** `source` says what the updates came from. */
export function readUpdates(log: Logged[], context: ImportContext, source: string): Conversation {
  const { aliases, roster, notes } = context;
  const bot = findBotUsername(
    log.map(({ payload }) => payload),
    context,
  );
  aliases.learnPhrase(bot ?? '');
  /** The messages that an update refers to. Only as an `update` do they keep their ids. */
  const referred = new Set<string>();
  for (const { payload } of log) {
    learnPeople(aliases, payload);
    const content = contentOf(payload);
    for (const other of [
      content.reply_to_message,
      content.pinned_message,
      payload.message ? undefined : content,
    ])
      if (isMapping(other)) referred.add(placeOf(chatOf(content), other.message_id));
  }

  function stepOf({ payload: real, line }: Logged): ImportedStep {
    const type = rawTypeOf(real);
    const content = withAliases(aliases, contentOf(real));
    const [from, chat] = [senderOf(content), chatOf(content)];
    const isPerson = typeof from.id === 'number' && !from.is_bot && !SERVICE_IDS.includes(from.id);
    const user = isPerson ? roster.user(from.id, settingsOf(from)) : undefined;
    const { id, type: kind, title, username, is_forum: isForum } = chat;
    const isGroup = typeof id === 'number' && id < 0;
    const where = {
      as: user?.key,
      in: isGroup ? roster.chat(id, { kind, id, title, username, isForum }, user?.key) : undefined,
    };
    if (botsNamedIn(wordsIn(contentOf(real))).some((name) => name !== bot?.toLowerCase()))
      notes.add(
        'Messages that name another bot do not address this one. If it is this one, give --bot-name @username',
        line,
      );
    const alias = bot && aliases.name(bot);
    const botUsername =
      alias && JSON.stringify(content).toLowerCase().includes(alias.toLowerCase()) ? alias : undefined;
    const isReferred = referred.has(placeOf(chatOf(contentOf(real)), content.message_id));
    if (
      type === 'message' &&
      user &&
      (isGroup || id === from.id) &&
      !botUsername &&
      !isReferred &&
      isPlainText(content, user)
    )
      return { do: 'say', text: content.text, ...where };
    for (const [test, what] of UNANSWERABLE) if (test(type, content)) notes.add(what, line);
    if (FILE_FIELDS.some((field) => field in content)) notes.add('Files download as blank stand-ins', line);
    return { do: 'update', payload: { [type]: content }, live: true, botUsername, ...where };
  }

  const events = log.map((logged): ImportedEvent => {
    const content = contentOf(logged.payload);
    const { id, username, first_name: first, last_name: last } = senderOf(content);
    const seconds = content.edit_date ?? content.date;
    return {
      at: typeof seconds === 'number' && seconds > 0 ? seconds * 1000 : undefined,
      sender: [id, username, first, last && `${first} ${last}`],
      toStep: () => stepOf(logged),
    };
  });
  return { source, platforms: ['telegram'], events };
}
