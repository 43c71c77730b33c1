import prettyMs from 'pretty-ms';
import type { Client } from '../../api/client.ts';
import type { GatewayEvent } from '../../api/events.ts';
import { suggest } from '../../config/mistakes.ts';
import { parseDuration } from '../../core/duration.ts';
import { fail } from '../../core/errors.ts';
import type { Cast } from './cast.ts';
import { ChatLog } from './chat-log.ts';
import type { Patience, PlatformName, Step, Where } from './steps.ts';
import { Story } from './story.ts';
import { BotWatch, type Ending, type Wait } from './watch.ts';

const DEFAULT_TIMEOUT = '10s';

export interface StageOptions extends Patience {
  cast: Cast;
  platform: PlatformName;
  /** What the paths of files start from. */
  folder: string;
  /** Under a debugger, no step times out. */
  debug?: { env: Record<string, string> };
  signal?: AbortSignal;
}

export interface Chat {
  id: string;
  /** The user's key, or its title. */
  name: string;
  /** Who acts in it. */
  user: string;
  log: ChatLog;
}

/** The bot did not do what a step expected. */
export class Unmet extends Error {
  constructor(
    message: string,
    readonly expected: string,
    readonly actual: string,
  ) {
    super(message);
  }
}

/** What the steps of one run share: the gateway, the chats, and what has been seen in them. */
export class Stage {
  readonly watch: BotWatch;
  readonly story = new Story((threadId) => this.chats.get(threadId)?.name ?? 'another chat');
  readonly logs = new Map<string, ChatLog>();
  /** The step behind each fault, by the fault's id. */
  readonly faultSteps = new Map<number, Step>();
  /** The ids of the faults that were cleared before they had hit a call. */
  readonly clearedIdle: number[] = [];
  /** The chat of the last action. */
  current?: Chat;
  /** When the last action began, in real time. */
  actedAt = 0;
  private readonly chats = new Map<string, Chat>();
  private readonly privateChats = new Map<string, Chat>();
  private readonly titled = new Map<string, Chat>();

  constructor(
    readonly client: Client,
    readonly options: StageOptions,
  ) {
    this.watch = new BotWatch(client, options.cast.bot, options.signal);
  }

  get bot(): string {
    return this.options.cast.bot.name;
  }

  get users(): string[] {
    return this.options.cast.config.users.map(({ key }) => key);
  }

  onEvent(event: GatewayEvent): void {
    if ('message' in event) this.logOf(event.message.threadId).record(event.message);
    if (event.type === 'toast' && event.text) this.logOf(event.threadId).recordToast(event.text);
    if (event.type === 'thread-changed') this.logOf(event.thread.id).keyboard = event.thread.keyboard;
    this.story.onEvent(event);
    this.watch.onEvent(event);
  }

  /** The chat that an action is in. */
  async chatOf({ as, in: title }: Where): Promise<Chat> {
    if (title === undefined) return this.privateChats.get(this.user(as)) ?? this.newChat(as);
    const titles = [...this.titled.keys()];
    const fix = titles.length > 0 ? suggest(title, titles) : 'Open it first, with "new group".';
    const chat =
      this.titled.get(title) ?? fail('scenario_invalid', `There is no chat or group "${title}".`, fix);
    return as === undefined ? chat : { ...chat, user: this.user(as) };
  }

  /** The chat that an expectation is about. */
  async chatToJudge(where: Where): Promise<Chat> {
    return ((where.as ?? where.in) === undefined && this.current) || this.chatOf(where);
  }

  async newChat(as: string | undefined, platform = this.options.platform): Promise<Chat> {
    const user = this.user(as);
    const { threadId } = await this.client('mintThread', { bot: this.bot, platform, user });
    return this.addChat(this.privateChats, threadId, user, user);
  }

  giveTitle(id: string, title: string, creator: string): Chat {
    return this.addChat(this.titled, id, title, creator);
  }

  user(key = this.users[0]!): string {
    if (this.users.includes(key)) return key;
    const fix = `${suggest(key, this.users)} To bring in someone new, list them under "users".`;
    return fail('unknown_user', `There is no user "${key}".`, fix);
  }

  timeoutMs({ timeout }: Patience = {}): number {
    return this.options.debug ? Infinity : parseDuration(timeout ?? this.options.timeout ?? DEFAULT_TIMEOUT)!;
  }

  /** The quiet time, where the step or the scenario sets one. */
  quietMs({ quiet = this.options.quiet }: Patience = {}): number | undefined {
    return quiet === undefined ? undefined : parseDuration(quiet);
  }

  /** A wait until the bot has finished. A handler says when its turn ends, so it need not be quiet. */
  finishing(patience: Patience = {}): Wait {
    const isKnown = this.options.cast.bot.handler && patience.quiet === undefined;
    const quietMs = () => (isKnown ? 0 : (this.quietMs(patience) ?? this.watch.pace.quietMs));
    return { quietMs, timeoutMs: this.timeoutMs(patience) };
  }

  /** Why a wait ended without what it was for, to follow "Expected …, but". */
  explain(ending: Ending, patience: Patience = {}): string {
    if (ending === 'crashed') return this.watch.crashes[0]!.message.replace(/\.$/, '');
    if (ending === 'timed-out') return `none came within ${prettyMs(this.timeoutMs(patience))}`;
    return this.watch.isDown ? `${this.bot} is not running` : `${this.bot} finished without one`;
  }

  /** The same, for a wait until the bot has finished. */
  explainUnfinished(ending: Ending, patience: Patience): string {
    if (ending !== 'timed-out') return this.explain(ending);
    const { queued } = this.watch;
    const doing = queued > 0 ? `had ${queued} left to handle` : 'was still sending';
    return `after ${prettyMs(this.timeoutMs(patience))} ${this.bot} ${doing}`;
  }

  private addChat(byName: Map<string, Chat>, id: string, name: string, user: string): Chat {
    const chat = { id, name, user, log: this.logOf(id) };
    this.chats.set(id, chat);
    byName.set(name, chat);
    return chat;
  }

  private logOf(threadId: string): ChatLog {
    return this.logs.get(threadId) ?? this.logs.set(threadId, new ChatLog()).get(threadId)!;
  }
}
