import type { Step, StepFields } from '../../actions/index.ts';
import { isSealed, type BotConfig } from '../../config/schema.ts';
import type { Chat } from '../../driver/chat-log.ts';
import type { Driver } from '../../driver/driver.ts';
import type { Exchange } from '../../driver/exchange.ts';
import type { Pace } from '../../driver/pace.ts';
import type { PlatformDefinition } from '../../platforms/definition.ts';
import { PLATFORMS } from '../../platforms/registry.ts';
import { addExpectation, type Log, type Scene } from './finding.ts';
import { untilFresh, type Lab } from './lab.ts';
import { performing, skip, waiting } from './outcome.ts';
import { testerName, type Testers } from './testers.ts';

/** A copy of the bot that the probe's drills run on in turn, and what they have learnt so far. */
export class Session {
  readonly driver: Driver;
  readonly testers: Testers;
  readonly bot: BotConfig;
  readonly platform: PlatformDefinition;
  readonly pace: Pace;
  /** Every drill's log, oldest first. */
  readonly logs: Log[] = [];
  /** They grew old in a backlog, or the bot was kept from answering them, so no silence is held against it. */
  readonly excused = new WeakSet<Exchange>();
  /** What a finding would be made from. */
  log: Log;
  probeText = '';
  /** Completes "After …", for when the bot exits or goes deaf. */
  lastAction = '';
  /** The same, once a fault that refuses has hit a call. */
  afterRefusal?: string;
  /** Undisturbed probes of the drill at hand. If it passes, they teach the pace. */
  candidates: Exchange[] = [];
  /** A new user was answered, and nothing has been done since. */
  isVouchedFor = false;
  /** How status webhooks upset the bot in the control. They are then kept from it in other drills. */
  statusTrouble?: 'exits' | 'floods' | 'refuses';
  hasRefusedStatus = false;
  /** The chats that the drill at hand has asked for. */
  private seats: Chat[] = [];

  constructor({ driver, testers }: Lab) {
    [this.driver, this.testers] = [driver, testers];
    ({ pace: this.pace, log: this.log } = driver);
    this.bot = driver.options.bot;
    this.platform = PLATFORMS[driver.options.platform];
    driver.events.subscribe((event) => {
      if (event.type === 'call' && event.call.method === 'status')
        this.hasRefusedStatus ||= (event.call.status ?? 0) >= 400;
      if (event.type === 'call' && event.call.faultId && (event.call.status ?? 0) >= 400)
        this.lastAction = this.afterRefusal ?? this.lastAction;
    });
  }

  get scene(): Scene {
    const { driver, testers, log, pace } = this;
    return { driver, testers, log, timeoutMs: pace.deadlineMs, quietMs: pace.lullMs };
  }

  get exchanges(): Exchange[] {
    return this.driver.exchanges.all;
  }

  /** What came before is no part of any finding from here on. */
  async newLog({ withStatuses = false } = {}): Promise<void> {
    if (this.driver.monitor.faults.length > 0) await this.driver.client('clearFaults', {});
    this.logs.push((this.log = this.driver.newLog()));
    this.seats = [];
    if (this.statusTrouble && !withStatuses)
      await this.fault({ kind: 'withhold', method: 'status', optional: true });
  }

  /** Gives what ends the log at this point, for when all that follows is only to make sure. */
  bookmark(): () => void {
    const cut = this.log.bookmark();
    return () => {
      this.driver.newLog();
      cut();
    };
  }

  excuseAll(): void {
    for (const exchange of this.log.exchanges) this.excused.add(exchange);
  }

  async transport() {
    const { bots } = await this.driver.client('listBots', {});
    return bots[0]?.transports[this.platform.id];
  }

  /** Rejects if the bot has exited, or does not do what the step waits for. */
  async perform(step: Step): Promise<void> {
    this.isVouchedFor = false;
    if (step.do === 'start') this.driver.monitor.crashes.length = 0;
    const isHarmful = step.do === 'advance' && !isSealed(this.bot);
    await performing(this.driver, isHarmful ? { ...step, botClock: false } : step);
  }

  /** Writes down what the drill is about to require, so that a saved finding requires it too. */
  expect(step: Step): void {
    addExpectation(this.driver.log, step);
  }

  /** Says whether the test came true in time. Rejects if the bot exits. */
  async until(test: () => boolean, timeoutMs: number): Promise<boolean> {
    return (await waiting(this.driver, { until: test, timeoutMs })) === 'met';
  }

  /** Says whether the bot finished, in time and before `giveUp` came true. Rejects if it exits. */
  async finished(quietMs = this.pace.pauseMs, giveUp?: () => boolean, timeoutMs = this.pace.deadlineMs) {
    return (
      (await waiting(this.driver, { until: giveUp, finishing: { quietMs: () => quietMs }, timeoutMs })) ===
      'finished'
    );
  }

  /** A new chat. Those in different seats are with different people. */
  async chat(seat = 0, name = testerName(this.seats.length)): Promise<Chat> {
    const chat = (await this.spareChat(seat, name)) ?? this.lacks(seat + 1);
    this.seats.push(chat);
    return chat;
  }

  /** The same with someone who takes no part in the drill, by default in the first seat that is free. */
  async spareChat(seat = new Set(this.seats.map(({ user }) => user)).size, name = 'Bystander') {
    const as = this.testers.take(seat, { name })?.key;
    if (as === undefined) return undefined;
    if (this.testers.isListed) await this.perform({ do: 'new chat', as });
    return this.driver.participants.chatOf({ as });
  }

  requirePeople(count: number): void {
    if (this.testers.size < count) this.lacks(count);
  }

  async say(chat: Chat, text: string): Promise<Exchange> {
    await untilFresh(this.driver);
    await this.perform({ do: 'say', as: chat.user, text });
    return this.driver.exchanges.latestIn(chat)!;
  }

  probe(chat: Chat): Promise<Exchange> {
    return this.say(chat, this.probeText);
  }

  fault(fault: StepFields['fault'], chat?: Chat): Promise<void> {
    return this.perform({ do: 'fault', ...fault, as: chat?.user });
  }

  /** Statuses that are withheld stay so. */
  async clearFaults(held?: 'drop'): Promise<void> {
    const kinds = new Set(this.driver.monitor.faults.map(({ kind }) => kind));
    for (const kind of kinds.delete('withhold') ? kinds : [undefined])
      await this.perform({ do: 'clear faults', held, kind });
  }

  private lacks(count: number): never {
    return skip(`It needs ${count} users, and the bot answers only ${this.testers.size}.`);
  }
}
