import type { Refused } from '../../bots/network/refusals.ts';
import type { BotConfig, Config } from '../../config/schema.ts';
import type { Platform } from '../../core/model.ts';
import { Driver } from '../../driver/driver.ts';
import { canRunSideBySide } from '../../driver/side-by-side.ts';
import type { ThrowawayOptions } from '../../driver/throwaway.ts';
import { SHOWN_LENGTH } from './report.ts';
import { listedFor, Testers } from './testers.ts';

export const DEFAULT_MODEL_CALLS = 50;

export interface LabOptions extends Omit<ThrowawayOptions, 'config'> {
  config: Config;
  bot: BotConfig;
  platform: Platform;
  /** How long a first answer may take. */
  timeoutMs: number;
  /** How many calls may yet go to a real model, over all of a command's checks. The stand-in answers the rest. */
  modelCalls?: { left: number };
  /** Only one copy may run at a time, whatever its settings say. */
  isAlone?: boolean;
  signal: AbortSignal;
}

/** One copy of the bot on a gateway of its own, and the people who write to it. */
export interface Lab {
  driver: Driver;
  testers: Testers;
}

/** Opens the labs of one check, and keeps what they lacked. */
export class Labs {
  readonly canRunSideBySide: boolean;
  /** The keys of the only users that the bot answers, if it has such a list. */
  listed?: string[];
  readonly refusedHosts = new Set<string>();
  readonly missed: Refused[] = [];
  /** The method, by the reason for its 501. */
  readonly notSimulated = new Map<string, string>();
  /** How many have been open at once. */
  mostAtOnce = 0;
  /** A bot that may reach a real model runs in one lab at a time, so each can have all that is left. */
  private readonly modelCalls: { left: number };
  private readonly opened = new Set<Driver>();
  private readonly opening = new Set<Promise<unknown>>();

  constructor(readonly options: LabOptions) {
    this.canRunSideBySide =
      !options.isAlone && canRunSideBySide(options.bot, options.workspaceFolder, options.debug);
    this.listed = listedFor(options);
    this.modelCalls = options.modelCalls ?? { left: DEFAULT_MODEL_CALLS };
    // A start or a graceful stop that is under way would make Ctrl-C wait.
    options.signal.addEventListener('abort', this.kill);
  }

  get isListed(): boolean {
    return this.listed !== undefined;
  }

  /** How many users can take part at once. */
  get people(): number {
    return this.listed?.length ?? Infinity;
  }

  /** The bot is not started yet. With `like`, the two labs share what they learn of its answers. */
  async open(like?: Driver): Promise<Lab> {
    const { options } = this;
    options.signal.throwIfAborted();
    const testers = new Testers(options.config.users, this.listed);
    const opening = Driver.open({
      ...options,
      config: { ...options.config, users: testers.users, bots: [options.bot] },
      folder: options.workspaceFolder,
      longestAnswerMs: options.timeoutMs,
      timeline: { by: 'userName', maxTextLength: SHOWN_LENGTH },
      pace: like?.pace,
      unprompted: like?.exchanges.unprompted,
    });
    this.opening.add(opening);
    const driver = await opening.finally(() => this.opening.delete(opening));
    this.mostAtOnce = Math.max(this.mostAtOnce, this.opened.add(driver).size);
    driver.events.subscribe(
      (event) => event.type === 'connection-refused' && this.refusedHosts.add(event.host),
    );
    await driver.client('limitRealModelCalls', { limit: this.modelCalls.left });
    return { driver, testers };
  }

  /** Nothing of it is needed any more, so the bot gets no time to save. */
  async close(driver: Driver): Promise<void> {
    if (!this.opened.has(driver)) return;
    this.missed.push(
      ...driver.monitor.missed.filter(({ entry }) => !this.missed.some((each) => each.entry === entry)),
    );
    for (const [reason, { method }] of driver.notSimulated) this.notSimulated.set(reason, method);
    const { made } = await driver
      .client('countRealModelCalls', {})
      .catch(() => ({ made: this.modelCalls.left }));
    this.modelCalls.left = Math.max(0, this.modelCalls.left - made);
    if (this.canRunSideBySide) await this.killIn(driver);
    await driver.close();
    this.opened.delete(driver);
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled(this.opening);
    await Promise.all(Array.from(this.opened, (driver) => this.close(driver)));
    this.options.signal.removeEventListener('abort', this.kill);
  }

  private readonly kill = (): void => {
    for (const driver of this.opened) void this.killIn(driver);
  };

  private async killIn(driver: Driver): Promise<void> {
    await driver.client('stopBot', { name: this.options.bot.name, signal: 'SIGKILL' }).catch(() => {});
  }
}

/** Timestamps have whole seconds, so to a bot that skips what is older than its start, a message now would look old. */
export async function untilFresh({ monitor }: Driver): Promise<void> {
  const timeoutMs = Math.ceil(monitor.connectedAt / 1000) * 1000 + 2 - Date.now();
  if (timeoutMs > 0) await monitor.wait({ timeoutMs });
}
