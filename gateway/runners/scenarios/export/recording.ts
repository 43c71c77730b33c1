import type { Client } from '../../../api/client.ts';
import type { BotInfo, UserInfo } from '../../../api/schemas.ts';
import { Media } from '../../../core/content.ts';
import { fail } from '../../../core/errors.ts';
import type { Message } from '../../../core/message.ts';
import type { Marker, Thread } from '../../../core/model.ts';
import type { PastFault } from '../../../network/faults/history.ts';
import { comingsAndGoings, groupsAround } from './groups.ts';
import type { PastAnswer } from '../../../services/history.ts';

const MAX_MESSAGES = 10_000;
const MAX_EARLIER_THREADS = 10;
/** Of the 2 MiB that a scenario can be, in base64. */
const MAX_MEDIA_BYTES = 2 ** 20;

/** All that an export is made from. */
export interface Recording {
  thread: Thread;
  /** The user's other chats that the bot can have remembered. */
  others: Thread[];
  /** The groups and channels that the replay needs too. */
  groups: Thread[];
  bot: BotInfo;
  /** Of all those threads, by rising id. */
  messages: Message[];
  markers: Marker[];
  /** All that have hit a call, in these chats or not. */
  faults: PastFault[];
  /** How the model and the stubs answered the bot, in these chats or not. */
  answers: PastAnswer[];
  users: Map<string, UserInfo>;
  /** In base64, by id: the users' files, as many as fit. */
  files: Map<string, string>;
  now: number;
}

interface ReadOptions {
  /** The bot's secrets give way to the names of their variables. */
  masked: boolean;
  maxMediaBytes: number;
  /** The files of later messages are not read. */
  lastNeededId?: number;
}

const FOR_FILE: ReadOptions = { masked: true, maxMediaBytes: MAX_MEDIA_BYTES };

export async function readRecording(client: Client, id: string, options = FOR_FILE): Promise<Recording> {
  const { masked, maxMediaBytes, lastNeededId = Infinity } = options;
  const own = await readThread(client, { id, masked });
  const { thread } = own;
  const lastId =
    own.messages.at(-1)?.id ?? fail('invalid_request', 'The chat is empty.', 'Say something first.');
  const [{ bots }, { users }, { threads }, { now }, { faults }, { answers }] = await Promise.all([
    client('listBots', {}),
    client('listUsers', {}),
    client('listThreads', { bot: thread.bot }),
    client('getGateway', {}),
    client('listPastFaults', {}),
    client('listPastAnswers', { bot: thread.bot }),
  ]);
  const bot =
    bots.find(({ name }) => name === thread.bot) ??
    fail('unknown_bot', `${thread.bot} is no longer in the config.`, 'Add it again.');

  // A handler has the user's transcript. Any other bot knows them only by their account.
  const isRemembered = (other: Thread) =>
    bot.hasHandler
      ? bot.platforms.includes(other.platform)
      : other.platform === thread.platform && other.account === thread.account;
  const related = threads.filter(
    (other) =>
      other.id !== thread.id &&
      !other.group &&
      other.user === thread.user &&
      other.rewoundAt === thread.rewoundAt &&
      isRemembered(other),
  );
  const read = await Promise.all(
    related
      .slice(0, MAX_EARLIER_THREADS)
      .map((other) => readThread(client, { id: other.id, masked }, lastId)),
  );
  const others = read.filter(({ messages }) => messages.length > 0);

  const groups = await Promise.all(
    groupsAround(thread, own.messages, threads).map(async ({ id: groupId }) => {
      const group = await readThread(client, { id: groupId, masked }, lastId);
      return thread.group
        ? group
        : { ...group, messages: comingsAndGoings(group.messages, thread), markers: [] };
    }),
  );

  const messages = [own, ...others, ...groups]
    .flatMap((each) => each.messages)
    .toSorted((a, b) => a.id - b.id);
  const markers = new Map(
    [own, ...others, ...groups].flatMap((each) => each.markers).map((marker) => [marker.id, marker]),
  );
  return {
    thread,
    others: others.map((each) => each.thread),
    groups: groups.map((each) => each.thread),
    bot,
    messages,
    markers: [...markers.values()].toSorted((a, b) => a.id - b.id),
    faults,
    answers,
    users: new Map(users.map((user) => [user.key, user])),
    files: await readFiles(
      client,
      messages.filter((message) => message.id <= lastNeededId),
      maxMediaBytes,
    ),
    now,
  };
}

async function readThread(client: Client, query: { id: string; masked: boolean }, before?: number) {
  const pages = [await client('readMessages', { ...query, limit: 1000, offset_id: before })];
  while (pages[0]!.hasMore) {
    if (pages.length * 1000 >= MAX_MESSAGES)
      fail('request_too_large', `The chat has over ${MAX_MESSAGES} messages.`, 'Use a shorter one.');
    pages.unshift(
      await client('readMessages', { ...query, limit: 1000, offset_id: pages[0]!.messages[0]!.id }),
    );
  }
  const [messages, markers] = [pages.flatMap((page) => page.messages), pages.flatMap((page) => page.markers)];
  return { thread: pages[0]!.thread, messages, markers };
}

async function readFiles(
  client: Client,
  messages: Message[],
  maxBytes: number,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  let room = maxBytes;
  const sent = messages
    .flatMap(({ role, media, acts = [] }) => [
      role === 'user' ? media : undefined,
      ...acts.map((act) => Media.safeParse(act.media).data),
    ])
    .flatMap((media) => media?.file ?? []);
  const times = new Map<string, number>();
  for (const { id } of sent) times.set(id, (times.get(id) ?? 0) + 1);
  for (const { id, size } of sent) {
    const needed = size * times.get(id)!;
    if (files.has(id) || needed > room) continue;
    room -= needed;
    files.set(id, (await client('readFile', { id })).base64);
  }
  return files;
}
