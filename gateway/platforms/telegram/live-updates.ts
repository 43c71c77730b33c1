import { FileKind, type Native } from '../../core/content.ts';
import type { Message } from '../../core/message.ts';
import { newQueryId } from '../../core/speakers.ts';
import type { Draft } from '../../core/threads.ts';
import { fieldsOf, isMapping, itemsOf, mapMappings } from '../../core/json.ts';
import { findUnnamed, hasButton, liveIdsOf, wordingFrom, type LivePayload } from '../shared/live-payloads.ts';
import { storeStandIn } from '../shared/stand-ins.ts';
import type { Telegram } from './call.ts';
import { MAX_DOWNLOAD_BYTES } from './definition.ts';
import { isForum } from './forum.ts';
import { rawTypeOf } from './raw-updates.ts';
import { toButton } from './reply-markup.ts';
import { fileFields } from './wire/media.ts';
import { botUser, wireDate } from './wire/parties.ts';

const DATES = ['date', 'edit_date', 'forward_date'];
const TEXTS = { text: 'entities', caption: 'caption_entities' };

/** Puts another username in the place of each mention, and moves the entities along. */
function renameIn(message: Native, from: string, to: string): void {
  for (const [field, listName] of Object.entries(TEXTS)) {
    const text = message[field];
    if (typeof text !== 'string') continue;
    const mention = new RegExp(`@${from}\\b`, 'gi');
    const starts = Array.from(text.matchAll(mention), ({ index }) => index);
    const moved = (at: number) =>
      at + starts.filter((start) => start < at).length * (to.length - from.length);
    for (const entity of itemsOf(message[listName])) {
      const [start, end] = [
        moved(Number(entity.offset)),
        moved(Number(entity.offset) + Number(entity.length)),
      ];
      Object.assign(entity, { offset: start, length: end - start });
    }
    message[field] = text.replace(mention, `@${to}`);
  }
}

/** Gives an update the bot, the messages, the files, the queries and the time of this run. All else stays. */
export function makeLive(telegram: Telegram, live: LivePayload): Native {
  const { core, workspace, queries } = telegram;
  const { thread, user, payload, botUsername } = live;
  const [type, ids, bot] = [rawTypeOf(payload), liveIdsOf(thread), botUser(telegram, thread.bot)];
  const logged = fieldsOf(payload[type]);
  // A press has no time, so its message is taken to be new.
  const then = Number(
    logged.edit_date ?? logged.date ?? fieldsOf(logged.message).edit_date ?? fieldsOf(logged.message).date,
  );
  const now = wireDate(telegram, core.clock.now(), thread.bot);
  const content = mapMappings(logged, (part) => {
    if (botUsername && part.is_bot && String(part.username).toLowerCase() === botUsername.toLowerCase())
      return { ...bot };
    if (botUsername) renameIn(part, botUsername, bot.username);
    // The date 0 means that a message is no longer there.
    for (const name of DATES)
      if (part[name] && typeof part[name] === 'number') part[name] += then ? now - then : 0;
    return part;
  });

  function draftOf(message: Native): Draft {
    const kind = FileKind.options.find((each) => each in message);
    const { file_name: name, file_size: size } = fieldsOf(kind && message[kind]);
    const media = kind && storeStandIn(core.ledger, kind, typeof name === 'string' ? name : undefined);
    if (media && Number(size) > MAX_DOWNLOAD_BYTES) media.file.size = Number(size);
    const { inline_keyboard: rows } = fieldsOf(message.reply_markup);
    const text = message.text ?? message.caption;
    return {
      author: workspace.userName(user),
      user: thread.group && user,
      ...(media ? { media, text: typeof text === 'string' ? text : '' } : wordingFrom(text)),
      ...(Array.isArray(rows) && {
        buttons: rows.map((row) => itemsOf(row).map(toButton)),
        native: { fields: { reply_markup: message.reply_markup } },
      }),
    };
  }

  /** A message that the update refers to: the one that this run has in its place, or else a stand-in. */
  function earlier(message: Native, isBots = fieldsOf(message.from).id === bot.id): Message {
    const isSame = (sent: Message) =>
      hasButton(sent, content.data) || sent.text === (message.text ?? message.caption);
    const known = core.ledger.state.findMessage(ids.get(message.message_id) ?? 0);
    if (known || !isBots) return known ?? core.threads.recordStandIn(thread, 'user', draftOf(message));
    return (
      findUnnamed(core, thread, isSame) ??
      core.threads.recordStandIn(thread, 'assistant', {
        ...draftOf(message),
        author: thread.bot,
        user: undefined,
      })
    );
  }

  /** The id of a topic is that of the message which opened it. */
  function topicFor(message: Native): number {
    const { id } = earlier({ message_id: message.message_thread_id }, false);
    ids.set(message.message_thread_id, id);
    if (message.is_topic_message && isForum(thread) && !thread.group.topics.some((topic) => topic.id === id))
      core.groups.amend(thread, {
        topics: [...thread.group.topics, { id, name: `Topic ${id}`, isClosed: false }],
      });
    return id;
  }

  function link(message: Native, own: Message): void {
    if (message.message_id !== undefined) ids.set(message.message_id, own.id);
    message.message_id = own.id;
    if (message.message_thread_id !== undefined) message.message_thread_id = topicFor(message);
    const kind = FileKind.safeParse(own.media?.kind).data;
    if (!kind || !own.media) return;
    const { file_id } = fileFields(telegram, thread.bot, own.id, { ...own.media, kind });
    for (const field of [kind, 'document'])
      if (field in message)
        message[field] = mapMappings(message[field], (part) =>
          'file_id' in part ? { ...part, file_id } : part,
        );
  }

  for (const field of ['reply_to_message', 'pinned_message', 'message']) {
    const message = content[field];
    if (isMapping(message)) link(message, earlier(message, field === 'message' || undefined));
  }
  if (type.startsWith('edited_')) link(content, earlier(content));
  else if (/(message|post)$/.test(type)) link(content, live.receive(thread, draftOf(content)));
  else if (type.startsWith('message_reaction')) link(content, earlier(content));
  if (type.endsWith('_query')) {
    const id = (content.id = newQueryId());
    const { message_id: messageId = 0 } = fieldsOf(content.message);
    const press = {
      kind: 'press',
      id,
      user,
      messageId: Number(messageId),
      data: String(content.data ?? ''),
    } as const;
    if (type === 'callback_query')
      queries.add(thread.bot, id, { seq: 0, threadId: thread.id, at: core.clock.now(), event: press });
    else queries.unheeded.add(id);
  }
  return { [type]: content };
}
