import PQueue from 'p-queue';
import type { Step } from '../../actions/index.ts';
import type { GatewayEvent } from '../../api/events.ts';
import type { DrillId } from '../../config/drill-ids.ts';
import { isSealed } from '../../config/schema.ts';
import { isFromBot } from '../../driver/chat-log.ts';
import type { Driver } from '../../driver/driver.ts';
import type { Exchange } from '../../driver/exchange.ts';
import type { Ending, Wait } from '../../driver/monitor.ts';
import { hasEffect } from '../../driver/symptoms.ts';
import type { Call } from '../../network/traffic/schema.ts';
import type { PlatformDefinition } from '../../platforms/definition.ts';
import { PLATFORMS } from '../../platforms/registry.ts';
import type { Scene } from '../check/finding.ts';
import type { Lab } from '../check/lab.ts';
import { BotExited, performing, waiting } from '../check/outcome.ts';
import type { Testers } from '../check/testers.ts';
import { shapeOf } from './screen.ts';
import type { Tempo } from './tempo.ts';

/** What a bot has sent takes a moment to be heard, even when it has nothing left to do. */
const IDLE_QUIET_MS = 20;
const SECOND_LOOK_MS = 10;
/** One action that draws this many messages will draw them for ever. */
const FLOOD = 300;
/** A bot that writes to all whom it has met gets slower with each of them. */
const MAX_UNASKED = 300;

/** How a trial is run: among others, alone to see whose doing something was, or alone on a new copy as a proof. */
export type Mode = 'crowd' | 'alone' | 'proof';

export interface Charge {
  drill: DrillId;
  /** Completes "After …". */
  after: string;
  screen?: number;
  /** The label of the action, if it is one that the bot offers. */
  action?: string;
}

/** What happened between one lot of actions and the bot's next rest. Not all of it can be put down to a chat. */
export class Wave {
  readonly startedAt = Date.now();
  readonly output: string[] = [];
  /** Calls that were refused and concern no chat, and sends to chats in which nobody acted. */
  readonly strayCalls: Call[] = [];
  /** The bot came to rest in time. */
  hasEnded = false;
  /** The wait for it is over, so the next action opens another. */
  isClosed = false;
  private readonly first: number;
  private end?: number;

  constructor(private readonly all: Exchange[]) {
    this.first = all.length;
  }

  get exchanges(): Exchange[] {
    return this.all.slice(this.first, this.end);
  }

  next(): Wave {
    this.end = this.all.length;
    return new Wave(this.all);
  }
}

/** A running copy of the bot, on which users act in step: each does one thing, and then all wait for the bot together. */
export class Stage {
  readonly platform: PlatformDefinition;
  readonly driver: Driver;
  readonly testers: Testers;
  /** What an exit would be put down to. */
  charge: Charge = { drill: 'start', after: 'its start' };
  wave: Wave;
  /** How long the last wave took. */
  waveMs = 0;
  hasMovableClock = false;
  private unasked = 0;
  private readonly unaskedTexts = new Set<string>();
  private resting?: Promise<void>;
  private readonly actions = new PQueue({ concurrency: 1 });

  constructor(
    { driver, testers }: Lab,
    readonly tempo: Tempo,
    public mode: Mode,
  ) {
    [this.driver, this.testers] = [driver, testers];
    this.wave = new Wave(driver.exchanges.all);
    this.platform = PLATFORMS[driver.options.platform];
    driver.events.subscribe((event) => this.onEvent(event));
  }

  get scene(): Scene {
    const { driver, testers, tempo } = this;
    const quietMs = Math.max(tempo.lullMs, tempo.thinkMs);
    return {
      driver,
      testers,
      log: driver.log,
      timeoutMs: Math.max(driver.pace.timeoutMs / 3, tempo.patienceMs),
      quietMs,
    };
  }

  get isWorn(): boolean {
    const { monitor, exchanges } = this.driver;
    // An answer that goes to the wrong chats as well would from then on be taken for an unprompted message.
    const isMisled = exchanges.unprompted.patterns.length > 0;
    return this.unasked > MAX_UNASKED || isMisled || monitor.queued > 0 || monitor.crashes.length > 0;
  }

  /** The exchange has a message that has also come to users who did nothing, so it may be another user's doing. */
  mayBeOverheard({ replies }: Exchange): boolean {
    return replies.some(({ message }) => this.unaskedTexts.has(shapeOf(message.text)));
  }

  get isSealed(): boolean {
    return isSealed(this.driver.options.bot);
  }

  get mayMoveClock(): boolean {
    return this.isSealed && this.hasMovableClock;
  }

  async start(): Promise<void> {
    await this.forget();
    await this.perform({ do: 'start' });
    this.wave.isClosed = true;
    this.hasMovableClock = this.driver.monitor.canMoveClock;
  }

  /** What came before is no part of a proof. */
  async forget(): Promise<void> {
    const { driver, mode, platform } = this;
    if (mode === 'proof') driver.newLog();
    // What they do to a bot is the business of odd-updates and self-echo.
    const getsStatuses = platform.capabilities.echo === 'statuses' && !driver.options.bot.handler;
    if (getsStatuses && driver.log.steps.length === 0)
      await this.perform({ do: 'fault', kind: 'withhold', method: 'status', optional: true });
  }

  /** Performs the steps with no other user's between them. Rejects if the bot has exited. */
  async perform(...steps: Step[]): Promise<void> {
    const { driver } = this;
    await this.actions.add(async () => {
      if (this.wave.isClosed) this.wave = this.wave.next();
      for (const step of steps) {
        if (driver.monitor.crashes[0]) throw new BotExited(driver.monitor.crashes[0]);
        await performing(driver, step);
      }
    });
  }

  /** Waits until the bot has done with all that anyone has sent it. */
  rest(): Promise<void> {
    return (this.resting ??= this.waitForRest().finally(() => (this.resting = undefined)));
  }

  /** Waits for something that may come late. A bot that is seen to have nothing in hand is not waited for. */
  async waitOut(test: () => unknown, patienceMs = this.tempo.patienceMs): Promise<void> {
    const { monitor } = this.driver;
    const quietMs = () => (monitor.isIdle ? 6 * IDLE_QUIET_MS : patienceMs);
    const finishing = { quietMs, isProof: true, isQuietSet: true };
    await this.wait({ until: test, finishing, timeoutMs: patienceMs });
  }

  async pause(ms: number, until?: () => unknown): Promise<void> {
    await this.wait({ until, timeoutMs: ms });
  }

  private async waitForRest(): Promise<void> {
    await this.actions.onIdle();
    const { driver, wave, tempo } = this;
    const [pauseMs, lullMs] = [tempo.pauseMs, tempo.lullMs];
    const quietMs = () =>
      driver.monitor.isIdle ? IDLE_QUIET_MS : wave.exchanges.every(hasEffect) ? pauseMs : lullMs;
    const isFlooded = () =>
      wave.exchanges.some(({ heard }) => heard.filter(({ isNew }) => isNew).length >= FLOOD);
    const timeoutMs = driver.pace.timeoutMs / 3 + wave.exchanges.length * lullMs;
    let ending;
    // On a busy machine, a bot that is between two sends looks idle for a moment. So it is looked at twice.
    for (let seenAt = -1; seenAt !== driver.exchanges.activeAt || this.actions.pending > 0;) {
      await this.actions.onIdle();
      if (ending) await this.pause(SECOND_LOOK_MS);
      seenAt = ending ? driver.exchanges.activeAt : -1;
      ending = await this.wait({ until: isFlooded, finishing: { quietMs }, timeoutMs });
      if (ending !== 'finished') break;
    }
    [wave.isClosed, wave.hasEnded] = [true, ending === 'finished'];
    this.waveMs = Date.now() - (wave.exchanges[0]?.sentAt ?? Date.now());
    for (const exchange of wave.exchanges) tempo.learn(exchange);
  }

  private wait(wait: Wait): Promise<Ending> {
    return waiting(this.driver, { ...wait, skipsSleeps: wait.finishing && this.mayMoveClock });
  }

  private onEvent(event: GatewayEvent): void {
    const { wave } = this;
    if (
      event.type === 'message' &&
      isFromBot(event.message) &&
      !wave.exchanges.some(({ chat }) => chat.id === event.message.threadId)
    )
      this.unaskedTexts.add(shapeOf(event.message.text));
    if (event.type === 'output') wave.output.push(event.line);
    if (event.type !== 'call' || event.call.direction !== 'from-bot') return;
    const { threadIds, status = 0, isSend, faultId } = event.call;
    if (wave.exchanges.some(({ chat }) => threadIds.includes(chat.id)) || faultId) return;
    if (isSend) this.unasked++;
    if (isSend || status >= 400) wave.strayCalls.push(event.call);
  }
}
