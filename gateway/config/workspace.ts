import { unwatchFile, watchFile } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { fail, problemOf, type Problem } from '../core/errors.ts';
import { Emitter } from '../core/events.ts';
import type { Inbox, Platform } from '../core/model.ts';
import { DEFAULT_THREAD_HISTORY } from '../core/turns/program.ts';
import { loadConfig } from './load.ts';
import { CONFIG_FILE } from './file.ts';
import { Config, type BotConfig, type UserConfig } from './schema.ts';

/** Lists look up each of their rows, so a search of the config would make them quadratic. */
function indexOf({ bots, users }: Config) {
  const pinned = users.flatMap((user) =>
    Object.entries(user.pinnedAccounts).flatMap(([platform, account]) =>
      account ? [[`${platform} ${account}`, user] as const] : [],
    ),
  );
  return {
    bots: new Map(bots.map((bot) => [bot.name, bot])),
    users: new Map(users.map((user) => [user.key, user])),
    pinned: new Map(pinned),
    userCount: users.length,
  };
}

/** A folder with a config, kept up to date. While the file has a mistake, the last good config stands. */
export class Workspace {
  readonly changes = new Emitter<void>();
  config: Config;
  problem?: Problem;
  private lastIndex?: ReturnType<typeof indexOf>;
  private readonly path: string;
  /** By name, the bot in whose process each runs. */
  private readonly companions = new Map<string, { runsIn: string; platform: Platform }>();
  /** The users who came through the control API, and are in no file. */
  private readonly addedUsers = new Map<string, UserConfig>();

  /** A `fixed` config takes the place of the file, which is then never read. */
  constructor(
    readonly folder: string,
    private readonly fixed?: Config,
  ) {
    this.path = join(folder, CONFIG_FILE);
    this.config = fixed ?? loadConfig(this.path);
  }

  /** Polls, because editors save by renaming, which a watch on the file would not survive. */
  watch(): () => void {
    const refresh = () => this.refresh();
    watchFile(this.path, { interval: 300, persistent: false }, refresh);
    return () => unwatchFile(this.path, refresh);
  }

  refresh(): void {
    const before = [this.config, this.problem];
    try {
      this.config = this.withCompanions(this.fixed ?? loadConfig(this.path));
      this.listAddedUsers();
      this.problem = undefined;
    } catch (error) {
      this.problem = problemOf(error);
    }
    if (!isDeepStrictEqual(before, [this.config, this.problem])) this.changes.emit();
  }

  /** A bot whose platforms were guessed has connected to this one. Says whether the guess was wrong. */
  hearOn(name: string, platform: Platform): boolean {
    const bot = this.bot(name);
    if (!bot.heardOn || bot.heardOn.includes(platform)) return false;
    const wasGuessed = bot.platforms.includes(platform);
    const kept = wasGuessed || bot.heardOn.length > 0 ? bot.platforms : [];
    bot.heardOn.push(platform);
    bot.platforms = [...new Set([...bot.heardOn, ...kept])];
    this.changes.emit();
    return !wasGuessed;
  }

  /** Adds a bot that has turned up in another's process. An entry of that name with no command gives its settings. */
  addCompanion(name: string, runsIn: string, platform: Platform): void {
    this.companions.set(name, { runsIn, platform });
    this.config = this.withCompanions(this.config);
    this.lastIndex = undefined;
    this.changes.emit();
  }

  /** An entry in the file with the same key stands before them. */
  addUser(user: UserConfig): void {
    this.addedUsers.set(user.key, user);
    this.listAddedUsers();
    this.changes.emit();
  }

  removeAddedUser(key: string): void {
    const { users } = this.config;
    const index = users.findIndex((user) => user === this.addedUsers.get(key));
    this.addedUsers.delete(key);
    if (index < 0) return;
    users.splice(index, 1);
    this.lastIndex = undefined;
    this.changes.emit();
  }

  findBot(name: string): BotConfig | undefined {
    return this.index.bots.get(name);
  }

  bot(name: string): BotConfig {
    return this.findBot(name) ?? fail('unknown_bot', `There is no bot "${name}".`, this.hint('bots'));
  }

  inbox(bot: string, platform: Platform): Inbox {
    const { platforms } = this.bot(bot);
    if (platforms.includes(platform)) return { bot, platform };
    const fix = `Use ${platforms.join(' or ')}, or add it to the bot’s "platforms" in ${CONFIG_FILE}.`;
    return fail('invalid_request', `${bot} is not on ${platform}.`, fix);
  }

  /** A handler's session is the core's own, so it has none. */
  resetCommandOf(bot: string): string | undefined {
    const config = this.findBot(bot);
    return config?.handler ? undefined : config?.resetCommand;
  }

  threadHistoryOf(bot: BotConfig): { maxMessages: number; ttl: number } {
    return { ...DEFAULT_THREAD_HISTORY, ...this.config.threadHistory, ...bot.threadHistory };
  }

  findUser(key: string): UserConfig | undefined {
    return this.index.users.get(key);
  }

  findPinnedUser(platform: Platform, account: string): UserConfig | undefined {
    return this.index.pinned.get(`${platform} ${account}`);
  }

  user(key: string): UserConfig {
    return this.findUser(key) ?? fail('unknown_user', `There is no user "${key}".`, this.hint('users'));
  }

  /** A user who has left the config keeps their threads. */
  userName(key: string): string {
    return this.findUser(key)?.name ?? key;
  }

  /** The list is changed in place, since a driver shares it. */
  private listAddedUsers(): void {
    const { users } = this.config;
    const listed = new Set(users.map(({ key }) => key));
    for (const user of this.addedUsers.values()) if (!listed.has(user.key)) users.push(user);
    this.lastIndex = undefined;
  }

  private withCompanions(config: Config): Config {
    if (this.companions.size === 0) return config;
    const bots = new Map<string, BotConfig>(config.bots.map((bot) => [bot.name, bot]));
    for (const [name, { runsIn, platform }] of this.companions) {
      const own = bots.get(name) ?? Config.shape.bots.element.parse({ name, platforms: [platform] });
      if (bots.has(runsIn) && !own.command && !own.handler) bots.set(name, { ...own, runsIn });
    }
    return { ...config, bots: [...bots.values()] };
  }

  /** A check adds users to its fixed config as it goes. */
  private get index() {
    if (this.lastIndex?.userCount !== this.config.users.length) this.lastIndex = indexOf(this.config);
    return this.lastIndex;
  }

  private hint(list: 'bots' | 'users'): string {
    const names = this.config[list].slice(0, 10).map((item) => ('key' in item ? item.key : item.name));
    return `Add it to "${list}" in ${CONFIG_FILE}${names.length > 0 ? `, or use ${names.join(', ')}` : ''}.`;
  }
}
