import type { StepContext } from '../actions/action.ts';
import { STEPS, type Step } from '../actions/index.ts';
import type { Route } from '../actions/route.ts';
import type { Client } from '../api/client.ts';
import type { GatewayEvent } from '../api/events.ts';
import type { Debug } from '../bots/status.ts';
import type { BotConfig } from '../config/schema.ts';
import type { Emitter } from '../core/events.ts';
import type { Message } from '../core/message.ts';
import type { Platform } from '../core/model.ts';
import type { Call } from '../network/traffic/schema.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { CallLog } from './call-log.ts';
import type { Chat } from './chat-log.ts';
import { EventLog } from './event-log.ts';
import { Exchanges } from './exchanges.ts';
import { FaultWatch } from './fault-watch.ts';
import { BotMonitor } from './monitor.ts';
import { Pace } from './pace.ts';
import { Participants, type Where } from './participants.ts';
import { textTester } from './patterns.ts';
import { openThrowaway, type Throwaway, type ThrowawayOptions } from './throwaway.ts';
import { UnpromptedMessages } from './unprompted.ts';
import { Waiter, type Patience } from './waiter.ts';

export interface DriverOptions extends ThrowawayOptions, Patience {
  bot: BotConfig;
  platform: Platform;
  /** What the paths of files start from. */
  folder: string;
  /** No answer is taken to need longer than this, however long one has taken. */
  longestAnswerMs: number;
  /** The bot's messages that hold one of these are no part of any answer. */
  ignore?: string[];
  /** How a timeline names a chat, and how much of a text it shows. */
  timeline: { by: 'name' | 'userName'; maxTextLength: number };
  /** Under a debugger, no step times out. */
  debug?: Debug;
  /** The waits of its steps move the bot's clock over its sleeps. */
  skipsSleeps?: boolean;
  /** A step that needs a message gives up once the bot seems to have finished, and not at its timeout. */
  givesUpEarly?: boolean;
  /** What other copies of the bot have shown of its speed. */
  pace?: Pace;
  unprompted?: UnpromptedMessages;
  /** Ends every wait. */
  signal?: AbortSignal;
}

/**
 * A bot on a throwaway gateway, and the one way in which a scenario, a test or a drill does anything to it.
 * Whatever it performs, it records, so a scenario that is saved from its log is what was done.
 */
export class Driver {
  readonly client: Client;
  readonly events: Emitter<GatewayEvent>;
  readonly participants: Participants;
  readonly exchanges: Exchanges;
  readonly pace: Pace;
  readonly monitor: BotMonitor;
  readonly waiter: Waiter;
  readonly faults = new FaultWatch();
  readonly calls: CallLog;
  /** The calls that the simulator answered with 501, by reason, each with the step before its first. */
  readonly notSimulated = new Map<string, { method: string; after?: Step }>();
  /** What did not move when time passed, each with the step of which it first held. */
  readonly clockNotes = new Map<string, Step | undefined>();
  log: EventLog<Step>;
  /** What the last step in a chat gave. */
  answer: unknown;
  private actedAt = 0;
  private causedAt = 0;
  private lastAction?: Step;
  private readonly isIgnored: (message: Message) => boolean;

  private constructor(
    private readonly gateway: Throwaway,
    readonly options: DriverOptions,
  ) {
    const { bot, platform, config, debug, signal } = options;
    ({ client: this.client, events: this.events } = gateway);
    const tests = (options.ignore ?? []).map((text) => textTester({ text }));
    this.isIgnored = ({ text }) => tests.some((test) => test(text));
    this.participants = new Participants(
      config.users,
      async (user) => (await this.client('openThread', { bot: bot.name, platform, user })).threadId,
      this.isIgnored,
      () => this.monitor.botTime,
      (thread) => thread.bot === bot.name && thread.platform === platform,
    );
    this.exchanges = new Exchanges(
      options.unprompted ?? new UnpromptedMessages(PLATFORMS[platform].capabilities.echo !== undefined),
      (threadId) => this.participants.describe(threadId).userName,
      this.isIgnored,
    );
    this.pace = options.pace ?? new Pace(options.longestAnswerMs, debug !== undefined);
    this.monitor = new BotMonitor(gateway.inspect(bot.name), this.exchanges, !!bot.handler, signal);
    this.waiter = new Waiter(this.monitor, this.pace, bot, { ...options, isDebugging: debug !== undefined });
    this.calls = new CallLog({
      list: async (method) => (await this.client('listCalls', { method, limit: 1000 })).calls,
      read: (id) => this.client('readCall', { id }),
    });
    this.log = this.newLog();
    gateway.events.subscribe((event) => this.onEvent(event));
  }

  /** The bot is not started yet. */
  static async open(options: DriverOptions): Promise<Driver> {
    const driver = new Driver(await openThrowaway(options), options);
    // The config's chats were opened before anything listened.
    const { threads } = await driver.client('listThreads', {});
    for (const thread of threads.toReversed()) driver.onEvent({ type: 'thread', thread });
    return driver;
  }

  /** Drives a bot on a gateway that is already open. It knows only what that gateway's events tell it. */
  static attach(gateway: Throwaway, options: DriverOptions): Driver {
    return new Driver(gateway, options);
  }

  /** The folder that the bot runs in. */
  get botFolder(): string {
    return this.gateway.folderOf(this.options.bot.name);
  }

  /** Rejects with Unmet if the bot is at fault. Gives the messages that an expectation was met by. */
  async perform(step: Step): Promise<Message[]> {
    const definition = STEPS[step.do];
    if (definition.scope === 'expectation') {
      this.log.steps.push(step);
      return (
        (await definition.perform(
          step,
          this.contextFor(() => {}),
        )) ?? []
      );
    }
    const { participants, exchanges } = this;
    if (definition.scope === 'bot') {
      const begin = () => this.begin(step, definition.describe?.(step));
      await definition.perform(step, this.contextFor(begin));
    } else {
      const named = await participants.chatOf(step as Where);
      const other = await definition.chatOf?.(
        step,
        named,
        this.contextFor(() => {}),
      );
      const chat = (participants.current = other ?? named);
      await this.monitor.noteBackground();
      const begin = () => {
        const prompt = definition.prompt?.(step);
        if (prompt !== undefined) this.log.exchanges.push(exchanges.open(chat, prompt));
        this.begin(step, definition.describe?.(step, chat.userName), chat);
      };
      this.answer = await definition.perform(step, chat, this.contextFor(begin));
    }
    exchanges.activeAt = Date.now();
    return [];
  }

  readonly requestOf = async ({ id }: Call): Promise<unknown> =>
    (await this.client('readCall', { id })).request;

  /** What came before is no part of the log from here on. */
  newLog(): EventLog<Step> {
    const { by, maxTextLength } = this.options.timeline;
    return (this.log = new EventLog((threadId) => this.participants.describe(threadId)[by], maxTextLength));
  }

  /** Stops the bot, and deletes the record. It may be called more than once. */
  close(): Promise<void> {
    this.monitor.close();
    return this.gateway.close();
  }

  /** The moment at which an action is done: it is recorded, and opens a new window on what the bot says. */
  private begin(step: Step, note: string | undefined, chat?: Chat): void {
    const isAside = STEPS[step.do].timing === 'aside';
    [this.actedAt, this.lastAction] = [this.monitor.botTime, step];
    if (!isAside) this.causedAt = Date.now();
    this.log.steps.push(step);
    if (note) this.log.note(note);
    if (chat) this.log.chats.set(chat.id, chat);
    for (const log of chat ? [chat.log] : this.participants.allLogs) log.onAction(isAside);
    if (chat) chat.log.isAwaiting = true;
    this.exchanges.onAction(chat);
    this.calls.onAction(isAside);
  }

  private contextFor(begin: () => void): StepContext {
    const { client, participants, waiter, faults, actedAt, causedAt } = this;
    const { bot, platform, folder, debug, config } = this.options;
    return {
      bot: bot.name,
      platform,
      folder,
      debug,
      participants,
      waiter,
      faults,
      exchanges: this.exchanges,
      requestOf: this.requestOf,
      calls: this.calls,
      actedAt,
      causedAt,
      call({ name }: Route, input: unknown) {
        begin();
        return client(name as never, input as never);
      },
      transcriptOf: async (key, roles) =>
        (await client('readTranscript', { key, roles, masked: false, limit: config.transcripts.maxPerUser }))
          .entries,
    };
  }

  private onEvent(event: GatewayEvent): void {
    if (event.type === 'call') {
      const { direction, status, faultId, method, reason = method } = event.call;
      if (direction === 'from-bot' && status === 501 && !faultId && !this.notSimulated.has(reason))
        this.notSimulated.set(reason, { method, after: this.lastAction });
    }
    if (event.type === 'marker' && event.marker.kind === 'time-passed')
      for (const { bot, text } of event.marker.notes ?? [])
        if (bot === this.options.bot.name && !this.clockNotes.has(text)) {
          this.clockNotes.set(text, this.lastAction);
          this.log.note(text);
        }
    for (const part of [this.participants, this.exchanges, this.faults, this.calls, this.log, this.monitor])
      part.onEvent(event);
  }
}
