import type { Client } from '../../api/client.ts';
import type { BotConfig } from '../../config/schema.ts';
import { ThreadlabError } from '../../core/errors.ts';
import type { Platform, StopSignal } from '../../core/model.ts';
import { describeFault } from '../../testing/faults/describe.ts';
import type { FaultInput, HeldCalls } from '../../testing/faults/schema.ts';
import type { Step } from '../scenarios/steps.ts';
import type { Throwaway } from '../../driver/throwaway.ts';
import { testerName, type Cast } from './cast.ts';
import { Exchange, type Chat, type Person } from './exchange.ts';
import type { Habits } from './habits.ts';
import { BotExited, skip } from './outcome.ts';
import { Scene } from './scene.ts';
import { Watch } from './watch.ts';

export interface StageOptions {
  gateway: Throwaway;
  bot: BotConfig;
  platform: Platform;
  cast: Cast;
  habits: Habits;
  signal: AbortSignal;
  debug?: { env: Record<string, string> };
}

/** All that a drill can do to a bot. Each deed is also written into the scene, as a scenario's step. */
export class Stage {
  readonly client: Client;
  readonly bot: BotConfig;
  readonly platform: Platform;
  readonly cast: Cast;
  readonly habits: Habits;
  readonly watch: Watch;
  /** With the scene that each was in. */
  readonly exchanges = new Map<Exchange, Scene>();
  scene: Scene;
  probeText = '';
  /** Completes "After …", for when the bot exits or goes deaf. */
  lastDeed = '';
  /** Undisturbed probes of the drill at hand. If it passes, they teach the habits. */
  candidates: Exchange[] = [];
  /** A new user was answered, and nothing has been done since. */
  isVouchedFor = false;
  /** How Meta's status webhooks upset the bot in the control. They are then kept from it in other drills. */
  statusTrouble?: 'exits' | 'floods' | 'refuses';
  private readonly seen = new Set<string>();

  constructor(private readonly options: StageOptions) {
    ({ bot: this.bot, platform: this.platform, cast: this.cast, habits: this.habits } = options);
    this.client = options.gateway.client;
    this.watch = new Watch(options.gateway.events, options.signal);
    this.scene = new Scene(options.gateway.events);
  }

  /** What came before is no part of any finding from here on. */
  async newScene({ withStatuses = false } = {}): Promise<void> {
    this.scene.close();
    this.scene = new Scene(this.options.gateway.events);
    await this.client('clearFaults', {});
    if (this.statusTrouble && !withStatuses) await this.fault({ kind: 'withhold', method: 'status' });
  }

  get sceneExchanges(): Exchange[] {
    return [...this.exchanges].flatMap(([exchange, scene]) => (scene === this.scene ? exchange : []));
  }

  /** The silence drill then holds nothing in this scene against the bot. */
  excuseScene(): void {
    for (const exchange of this.sceneExchanges) exchange.isExcused = true;
  }

  async transport() {
    return (await this.info()).transports[this.platform];
  }

  async info() {
    const { bots } = await this.client('listBots', {});
    return bots[0] as (typeof bots)[number];
  }

  /** Chats in different seats are with different people. */
  async chat(seat = 0, name = testerName(this.scene.chats.length)): Promise<Chat> {
    const chat = await this.offstageChat(this.cast.take(seat, name) ?? this.lacks(seat + 1));
    const isAgain = this.scene.chats.some((other) => other.person === chat.person);
    if (isAgain) this.scene.add({ do: 'new chat', as: chat.person.key });
    this.scene.chats.push(chat);
    return chat;
  }

  /** One that the scene's scenario does without. */
  async offstageChat(person: Person): Promise<Chat> {
    const { bot, platform } = this;
    const { threadId } = await this.client('mintThread', { bot: bot.name, platform, user: person.key });
    const chat = { person, threadId };
    this.watch.chats.set(threadId, chat);
    return chat;
  }

  requirePeople(count: number): void {
    if (this.cast.size < count) this.lacks(count);
  }

  async say(chat: Chat, text: string): Promise<Exchange> {
    await this.leaveSecondOfStart();
    const exchange = this.open(chat, text);
    this.record(chat, { do: 'say', as: chat.person.key, text });
    await this.client('sendMessage', { id: chat.threadId, text });
    return exchange;
  }

  probe(chat: Chat): Promise<Exchange> {
    return this.say(chat, this.probeText);
  }

  /** Puts what the bot does next in the chat down to a new exchange. */
  open(chat: Chat, text: string): Exchange {
    const isReturning = this.seen.has(chat.person.key);
    this.seen.add(chat.person.key);
    chat.current = new Exchange(chat, text, this.watch.run, isReturning);
    this.exchanges.set(chat.current, this.scene);
    return chat.current;
  }

  /** For a deed that the caller does itself. */
  record(chat: Chat | undefined, step: Step, note?: string): void {
    if (note) this.scene.note(note);
    if (chat && !this.scene.chats.includes(chat)) return;
    if (!step.do.startsWith('expect')) this.isVouchedFor = false;
    this.scene.add(step);
  }

  async start(): Promise<void> {
    this.watch.exit = undefined;
    this.record(undefined, { do: 'start' });
    await this.started(this.client('startBot', { name: this.bot.name, debug: this.options.debug }));
  }

  async restart(): Promise<void> {
    this.record(undefined, { do: 'restart' }, 'restarts the bot with SIGTERM');
    await this.started(this.client('restartBot', { name: this.bot.name, debug: this.options.debug }));
  }

  async stop(signal: StopSignal): Promise<void> {
    this.record(undefined, { do: 'stop', signal }, `stops the bot with ${signal}`);
    await this.client('stopBot', { name: this.bot.name, signal });
  }

  async advance(by: string): Promise<void> {
    this.record(undefined, { do: 'advance', by }, `lets ${by} pass`);
    await this.client('advanceClock', { by });
  }

  async fault(fault: FaultInput, chat?: Chat): Promise<void> {
    const scope = { bot: this.bot.name, platform: this.platform, threadId: chat?.threadId };
    this.record(undefined, { do: 'fault', as: chat?.person.key, ...fault }, `fault: ${describeFault(fault)}`);
    await this.client('addFault', { ...fault, ...scope });
  }

  async clearFaults(held: HeldCalls = 'release'): Promise<void> {
    const note = held === 'drop' ? 'drops what it held' : 'lifts the faults';
    this.record(undefined, { do: 'clear faults', held }, note);
    const { faults } = await this.client('listFaults', {});
    for (const { id, kind } of faults) if (kind !== 'withhold') await this.client('clearFault', { id, held });
  }

  /** Timestamps have whole seconds, so to a bot that skips what is older than its start, a message now looks old. */
  private async leaveSecondOfStart(): Promise<void> {
    const waitMs = Math.ceil(this.watch.connectedAt / 1000) * 1000 + 2 - Date.now();
    if (waitMs > 0) await this.watch.until(() => false, waitMs);
  }

  private async started(starting: Promise<unknown>): Promise<void> {
    await starting.catch((error: unknown) => {
      const hasFailed = error instanceof ThreadlabError && error.problem.code === 'bot_failed';
      throw hasFailed ? new BotExited(error.problem) : error;
    });
  }

  private lacks(count: number): never {
    const setting = this.bot.allow ? '"allow" lets in' : 'the config pins';
    return skip(`It needs ${count} users, and ${setting} only ${this.cast.size}.`);
  }
}
