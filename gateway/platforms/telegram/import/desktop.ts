import type { Native } from '../../../core/content.ts';
import { refuse } from '../../../core/errors.ts';
import { askForBot, findAnsweredName, findBot, isSameName, type Said } from '../../shared/import/find-bot.ts';
import type { Conversation, ImportContext, Logged } from '../../shared/import/importer.ts';
import { learnBotName } from '../../shared/import/personal-fields.ts';
import { fieldsOf, isMapping, isReadable, itemsOf, parseJson } from '../../../core/json.ts';
import { botsNamedIn, readUpdates } from './updates.ts';

// Telegram Desktop's result.json, as its export_output_json.cpp writes it. Each message becomes the update that the bot got.

const ENTITY_TYPES: Record<string, string> = {
  link: 'url',
  phone: 'phone_number',
  mention_name: 'text_mention',
};
/** Parts of a text for which a bot gets no entity. */
const NO_ENTITY = /^(plain|unknown|bank_card|ton_address)$/;
const FILE_TYPES: Record<string, string> = {
  sticker: 'sticker',
  video_message: 'video_note',
  voice_message: 'voice',
  animation: 'animation',
  video_file: 'video',
  audio_file: 'audio',
};
const EXPORT_SIGNS = [
  /"messages"\s*:\s*\[/,
  /"(from_id|actor_id|text_entities|date_unixtime)"|"type": ?"\w+_(chat|\w*group)"/,
];
const USUAL_SIDE = 512;
/** An export does not have the bot's username. */
const BOT_USERNAME = 'this_bot';

/** A text is a string, or a list of strings and formatted parts. */
function wordingOf(given: unknown): { text: string; entities?: Native[] } {
  let text = '';
  const entities: Native[] = [];
  for (const part of [given ?? []].flat()) {
    const {
      type = 'plain',
      text: words = '',
      href,
      language,
      user_id: id,
      collapsed,
    } = isMapping(part) ? part : ({ text: part } as Native);
    const place = { offset: text.length, length: String(words).length };
    text += words;
    if (NO_ENTITY.test(String(type)) || place.length === 0) continue;
    entities.push({
      ...place,
      type: collapsed ? 'expandable_blockquote' : (ENTITY_TYPES[String(type)] ?? type),
      url: href,
      language: language || undefined,
      user: id && { id, is_bot: false, first_name: words },
      custom_emoji_id: type === 'custom_emoji' ? '1' : undefined,
    });
  }
  return { text, entities: entities.length > 0 ? entities : undefined };
}

function fileOf(message: Native): Native | undefined {
  const {
    id,
    width = USUAL_SIDE,
    height = USUAL_SIDE,
    duration_seconds: duration = 0,
    mime_type,
    file_name,
  } = message;
  const file = {
    file_id: `file${id}`,
    file_unique_id: `unique${id}`,
    file_size: message.file_size ?? message.photo_file_size,
  };
  if (message.photo) return { photo: [{ ...file, width, height }] };
  if (!message.file) return undefined;
  const named = { file_name, mime_type, ...file };
  const kind = FILE_TYPES[String(message.media_type)];
  switch (kind) {
    case 'sticker': {
      const [is_animated, is_video] = [mime_type === 'application/x-tgsticker', mime_type === 'video/webm'];
      return {
        sticker: {
          width,
          height,
          emoji: message.sticker_emoji,
          type: 'regular',
          is_animated,
          is_video,
          ...file,
        },
      };
    }
    case 'video_note':
      return { video_note: { duration, length: width, ...file } };
    case 'voice':
      return { voice: { duration, mime_type, ...file } };
    case 'audio':
      return { audio: { duration, title: message.title, performer: message.performer, ...named } };
    case 'video':
      return { video: { duration, width, height, ...named } };
    case 'animation':
      return { animation: { duration, width, height, ...named }, document: named };
    default:
      return { document: named };
  }
}

function cardOf(message: Native, from: Native): Native | undefined {
  const {
    contact_information: contact,
    location_information: location,
    place_name: title,
    address,
    poll,
  } = message;
  if (isMapping(contact)) {
    const { first_name, last_name, phone_number: phone } = contact;
    const isOwn = first_name === from.first_name && (last_name || undefined) === from.last_name;
    const phone_number = String(phone)
      .replace(/^00/, '+')
      .replace(/[^\d+]/g, '');
    return {
      contact: {
        phone_number,
        first_name,
        last_name: last_name || undefined,
        user_id: isOwn ? from.id : undefined,
      },
    };
  }
  if (isMapping(location))
    return {
      location: { ...location, live_period: message.live_location_period_seconds },
      venue: title && { location, title, address: address ?? '' },
    };
  if (!isMapping(poll)) return undefined;
  const options = itemsOf(poll.answers).map(({ text }, index) => ({
    persistent_id: String(index),
    text: wordingOf(text).text,
    voter_count: 0,
  }));
  const usual = {
    total_voter_count: 0,
    is_closed: false,
    is_anonymous: true,
    type: 'regular',
    allows_multiple_answers: false,
    allows_revoting: true,
  };
  return { poll: { id: String(message.id), question: wordingOf(poll.question).text, options, ...usual } };
}

/** Such as "user123" or "channel123". Older exports have the bare number. */
const peerOf = ({ from_id, actor_id }: Native) => String(from_id ?? actor_id).replace(/^\d/, 'user$&');
const nameOf = ({ from, actor }: Native) => String(from ?? actor ?? 'Deleted Account');
const secondsOf = ({ date_unixtime: seconds, date }: Native) =>
  Number(seconds ?? Date.parse(`${date}Z`) / 1000) || 0;

function userOf(message: Native): Native {
  const [first_name, ...others] = nameOf(message).split(' ');
  return {
    id: Number(peerOf(message).replace(/\D/g, '')) || 1,
    is_bot: false,
    first_name,
    last_name: others.join(' ') || undefined,
  };
}

/** A whole account's export has many chats, and one of them is meant. */
function chooseChat(chats: Native[], { botName }: ImportContext): Native {
  const withBots = chats.filter(({ type }) => type === 'bot_chat');
  const names = withBots.map(({ name }) => String(name));
  const [chat, other] = withBots.filter(
    ({ name }) => botName === undefined || isSameName(String(name), botName),
  );
  if (names.length === 0)
    refuse(
      'The export has no chat with a bot.',
      'Export the one chat, with "Export chat history" in its menu.',
    );
  if (!chat || other)
    askForBot(
      chat ? 'The export has chats with several bots.' : `The export has no chat with "${botName}".`,
      names,
    );
  return chat;
}

const saidIn = (messages: Native[], authorOf: (message: Native) => string): Said[] =>
  messages
    .filter(({ type }) => type === 'message')
    .map((each) => ({
      author: authorOf(each),
      text: wordingOf(each.text).text,
      at: secondsOf(each) * 1000,
      isBotLike: 'inline_bot_buttons' in each && !each.via_bot,
    }));

/** Of the bots that people name, the one that is called like this one, or else the one that it answers for. */
function botUsernameIn(
  messages: Native[],
  botPeer: string | undefined,
  botName: string,
  isPrivate: boolean,
): string | undefined {
  const said = saidIn(messages, peerOf);
  const named = said.flatMap(({ text }) => botsNamedIn(text));
  // Silence shows that another bot was meant only in a group in which this one speaks.
  const isSilenceTelling = !isPrivate && said.some(({ author }) => author === botPeer);
  if (!isSilenceTelling && new Set(named).size === 1) return named[0];
  return (
    named.find((name) => isSameName(name, botName) || isSameName(name, `${botName}bot`)) ??
    findAnsweredName(said, botPeer, botsNamedIn)
  );
}

function botPeerOf(chat: Native, messages: Native[], context: ImportContext): string | undefined {
  const own = `user${chat.id}`;
  if (chat.type === 'bot_chat')
    return (
      messages.map(peerOf).find((peer) => peer === own) ??
      peerOf(messages.find((each) => nameOf(each) === chat.name) ?? { from_id: own })
    );
  if (String(chat.type).endsWith('channel')) return undefined;
  const name = findBot(saidIn(messages, nameOf), context);
  return messages.filter((each) => nameOf(each) === name).map(peerOf)[0];
}

/** The chat as the Bot API has it. A private one is its user's. */
function chatOf({ id, type, name: title }: Native, user: Native = {}): Native {
  if (type === 'private_group') return { id: -Number(id), title, type: 'group' };
  const kind = /supergroup|channel/.exec(String(type))?.[0];
  return kind
    ? { id: -1e12 - Number(id), title, type: kind }
    : { ...user, is_bot: undefined, type: 'private' };
}

export function readDesktopExport(text: string, context: ImportContext): Conversation | undefined {
  const start = text.slice(0, 2000);
  if (/^\s*<(!doctype )?html/i.test(start) && /Exported Data|page_wrap|class="message/.test(start))
    refuse(
      'This is the HTML form of a Telegram Desktop export.',
      'Export the chat again with the format "Machine-readable JSON", and import its result.json.',
    );
  if (!EXPORT_SIGNS.every((sign) => sign.test(text)) || text.includes('update_id"')) return undefined;
  const root = fieldsOf(
    parseJson(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)) ??
      refuse(
        'This Telegram Desktop export is not valid JSON: it may have been cut short.',
        'Export the chat again, and wait until that has finished.',
      ),
  );
  if (!isReadable(root))
    refuse('This file has data that no Telegram Desktop export has.', 'Export the chat again.');
  const chats = itemsOf(fieldsOf(root.chats).list);
  if (!Array.isArray(root.messages) && chats.length === 0) return undefined;

  const { aliases, notes } = context;
  // An export knows its authors by their names alone.
  const givenUsername = /^@([a-z]\w+)$/i.exec(context.botName ?? '')?.[1];
  const byName = givenUsername ? { ...context, botName: undefined } : context;
  const exported = root.messages ? root : chooseChat(chats, byName);
  const messages = itemsOf(exported.messages);
  const botPeer = botPeerOf(exported, messages, byName);
  const byId = new Map(messages.map((message) => [message.id, message]));
  const botName = nameOf(messages.find((message) => peerOf(message) === botPeer) ?? {});
  const username = givenUsername ?? botUsernameIn(messages, botPeer, botName, exported.type === 'bot_chat');
  if (username && !givenUsername)
    notes.choices.push(
      `@${username} is taken for the bot’s username. If it is not, give --bot-name @username.`,
    );
  const botUser = { id: 1, is_bot: true, first_name: 'Bot', username: username ?? BOT_USERNAME };
  learnBotName(aliases, botName);
  aliases.learnNumber(botPeer ?? '');

  function messageOf(message: Native, chat: Native): Native | undefined {
    const peer = peerOf(message);
    const user = peer === botPeer ? botUser : userOf(message);
    const [date, { text: words, entities }] = [secondsOf(message), wordingOf(message.text)];
    const file = fileOf(message);
    const isJoin = String(message.action).startsWith('join_group');
    const content = isJoin
      ? { new_chat_members: [user] }
      : file
        ? { ...file, caption: words || undefined, caption_entities: entities }
        : (cardOf(message, user) ?? (words && { text: words, entities }));
    if (!content || (message.type === 'service' && !isJoin)) return undefined;
    const origin = 'forwarded_from' in message && String(message.forwarded_from ?? 'Deleted Account');
    return {
      message_id: message.id,
      ...(peer.startsWith('channel')
        ? { sender_chat: chatOf({ id: user.id, type: 'channel', name: nameOf(message) }) }
        : { from: user }),
      chat,
      date,
      ...(origin && {
        forward_origin: { type: 'hidden_user', sender_user_name: origin, date },
        forward_sender_name: origin,
        forward_date: date,
      }),
      ...content,
    };
  }

  const log = messages.flatMap((given): Logged[] => {
    if (peerOf(given) === botPeer) {
      if (given.inline_bot_buttons)
        notes.add('An export has no presses, so none is replayed under the bot’s messages with buttons');
      return [];
    }
    const chat = chatOf(exported, userOf(given));
    const message = messageOf(given, chat);
    if (!message) {
      notes.add(
        given.type === 'service'
          ? 'Left out: service messages, such as payments, pins and calls'
          : 'Left out: messages whose content the export lacks, such as dice and games',
      );
      return [];
    }
    if (given.edited) notes.add('Edited messages are sent as they read in the end');
    const original = byId.get(given.reply_to_message_id ?? NaN);
    const update = {
      [chat.type === 'channel' ? 'channel_post' : 'message']: {
        ...message,
        reply_to_message: original && messageOf(original, chat),
      },
    };
    // The fields that are undefined go.
    return [{ payload: JSON.parse(JSON.stringify(update)) }];
  });
  return readUpdates(log, { ...context, botName: botUser.username }, 'a Telegram chat');
}
