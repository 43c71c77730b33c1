import type { GatewayEvent } from '../api/events.ts';
import { suggest } from '../config/mistakes.ts';
import type { UserConfig } from '../config/schema.ts';
import { fail } from '../core/errors.ts';
import type { Message } from '../core/message.ts';
import type { Thread } from '../core/model.ts';
import { isSameChat } from '../core/threads.ts';
import { ChatLog, isFromBot, isFromUser, type Chat } from './chat-log.ts';

/** Which chat a step is about. */
export interface Where {
  as?: string;
  in?: string;
}

/** The users of a run, their chats, and what has been said in each. */
export class Participants {
  /** The chat of the last action. */
  current?: Chat;
  private readonly logs = new Map<string, ChatLog>();
  private readonly byId = new Map<string, Chat>();
  private readonly privateChats = new Map<string, Chat>();
  private readonly titled = new Map<string, Chat>();
  /** The threads, in the order in which their users last wrote in them. */
  private readonly written = new Set<ChatLog>();

  constructor(
    /** The gateway's own list, so that someone who is added here can chat. */
    private readonly users: UserConfig[],
    private readonly openThread: (user: string) => Promise<string>,
    private readonly isIgnored: (message: Message) => boolean,
    private readonly botTime: () => number,
    /** Whether a thread is of the bot and on the platform that are being run. */
    private readonly isInRun: (thread: Thread) => boolean,
  ) {}

  get keys(): string[] {
    return this.users.map(({ key }) => key);
  }

  get allLogs(): ChatLog[] {
    return [...this.logs.values()];
  }

  user(key = this.users[0]!.key): UserConfig {
    const known = this.users.find((user) => user.key === key);
    if (known) return known;
    const fix = `${suggest(key, this.keys)} To bring in someone new, list them under "users".`;
    return fail('unknown_user', `There is no user "${key}".`, fix);
  }

  /** The chat that an action is in. */
  async chatOf({ as, in: title }: Where): Promise<Chat> {
    if (title === undefined) {
      const { key } = this.user(as);
      return this.privateChats.get(key) ?? this.addPrivate(await this.openThread(key), key);
    }
    const titles = [...this.titled.keys()];
    const fix =
      titles.length > 0 ? suggest(title, titles) : 'Open it first with "new group", or list it in "chats".';
    const chat =
      this.titled.get(title) ?? fail('scenario_invalid', `There is no chat or group "${title}".`, fix);
    return as === undefined || as === chat.user ? chat : { ...chat, user: as, userName: this.user(as).name };
  }

  /** The chat that an expectation is about. Threads on a pinned account are one chat to the bot. */
  async observe(where: Where): Promise<Chat> {
    const chat = ((where.as ?? where.in) === undefined && this.current) || (await this.chatOf(where));
    const { thread } = chat.log;
    if (!thread?.pinned || this.written.has(chat.log)) return chat;
    const isShared = (log: ChatLog) => log.thread !== undefined && isSameChat(log.thread, thread);
    return { ...chat, log: [...this.written].findLast(isShared) ?? this.allLogs.find(isShared)! };
  }

  addPrivate(id: string, user: string): Chat {
    return this.add(this.privateChats, id, user, user);
  }

  addTitled(id: string, title: string, creator: string): Chat {
    return this.add(this.titled, id, title, creator);
  }

  /** A chat that the gateway has opened, whether or not a step has named it. */
  chatWithId(id: string): Chat {
    const { group, account, user } = this.logOf(id).thread!;
    return this.byId.get(id) ?? this.addTitled(id, group?.title ?? account, user);
  }

  /** What a thread is called, whether or not a step has used it. */
  describe(threadId: string): Pick<Chat, 'name' | 'userName'> {
    const key = this.logs.get(threadId)?.thread?.user;
    const user = this.users.find((each) => each.key === key);
    return this.byId.get(threadId) ?? { name: key ?? 'another chat', userName: user?.name ?? 'another chat' };
  }

  onEvent(event: GatewayEvent): void {
    if (event.type === 'thread' || event.type === 'thread-changed') this.onThread(event.thread);
    if (event.type === 'toast' && event.text) this.logOf(event.threadId).recordToast(event.text);
    if (event.type === 'payment') this.logOf(event.threadId).payments.set(event.payment.id, event.payment);
    if (event.type === 'draft') this.logOf(event.threadId).draftId = event.draftId;
    if (event.type === 'typing' && event.durationMs > 0) this.logOf(event.threadId).typing.push(event.action);
    if (!('message' in event)) return;
    const { message } = event;
    const log = this.logOf(message.threadId);
    const group = log.thread?.group;
    // No step has named a group that the bot made.
    if (group?.bot.status === 'creator' && !this.byId.has(message.threadId)) {
      const member = group.members.find(({ user }) => this.keys.includes(user));
      this.addTitled(message.threadId, group.title, this.user(member?.user).key);
    }
    if (!isFromBot(message) || !this.isIgnored(message)) log.record(message);
    if (event.type !== 'message' || !isFromUser(message)) return;
    this.written.delete(log);
    this.written.add(log);
  }

  /** A chat of the config goes by its key, and by its title unless another chat has that name. */
  private onThread(thread: Thread): void {
    const { id, user, group } = thread;
    this.logOf(id).thread = thread;
    if (!group?.listing || this.byId.has(id) || !this.isInRun(thread)) return;
    const isTitleFree = [undefined, group.listing.key].includes(this.titled.get(group.title)?.name);
    const chat = this.addTitled(id, group.listing.key, user);
    if (isTitleFree) this.titled.set(group.title, chat);
  }

  private add(byName: Map<string, Chat>, id: string, name: string, user: string): Chat {
    // The creator of a chat in the config need not be one of the users.
    const userName = this.users.find(({ key }) => key === user)?.name ?? user;
    const chat = { id, name, user, userName, log: this.logOf(id) };
    this.byId.set(id, chat);
    byName.set(name, chat);
    return chat;
  }

  private logOf(threadId: string): ChatLog {
    return this.logs.get(threadId) ?? this.logs.set(threadId, new ChatLog(this.botTime)).get(threadId)!;
  }
}
