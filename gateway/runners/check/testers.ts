import { randomInt } from 'node:crypto';
import type { BotConfig, Config, UserConfig } from '../../config/schema.ts';
import type { Platform } from '../../core/model.ts';

/** No digits, which a memory dialogue might expect. */
export const testerName = (index: number) => `Tester ${String.fromCharCode(65 + (index % 26))}`;

/** A word that nobody else says. It has letters alone, which no escaping changes. */
export const newMarker = () =>
  `Zq${Array.from({ length: 6 }, () => String.fromCharCode(randomInt(97, 123))).join('')}`;
export const MARKERS = / ?\bzq[a-z]{6}\b/gi;

export type Profile = Pick<UserConfig, 'name' | 'lastName' | 'username' | 'language'>;

interface Setting {
  config: Config;
  bot: BotConfig;
  platform: Platform;
}

/** The keys of the config's users who have an account of their own on the platform. */
export const pinnedFor = ({ config, platform }: Setting) =>
  config.users.filter(({ pinnedAccounts }) => pinnedAccounts[platform] !== undefined).map(({ key }) => key);

/** The keys of the only users that the config says the bot answers. */
export function listedFor({ config, bot: { allow, checkAs }, platform }: Setting): string[] | undefined {
  const names = checkAs ?? allow;
  const isNamed = ({ key, pinnedAccounts }: UserConfig) =>
    names!.includes(key) || names!.includes(pinnedAccounts[platform] ?? '');
  return names && config.users.filter(isNamed).map(({ key }) => key);
}

/** The people of one lab: strangers, unless the bot answers only some of the config's own. */
export class Testers {
  /** The throwaway gateway's list of users. It grows with each stranger. */
  readonly users: UserConfig[];

  constructor(
    known: UserConfig[],
    private readonly listed?: string[],
  ) {
    this.users = [...known];
  }

  /** Each of them has one account, so the bot may remember them. */
  get isListed(): boolean {
    return this.listed !== undefined;
  }

  /** How many can be in a drill at once. */
  get size(): number {
    return this.listed?.length ?? Infinity;
  }

  /** A stranger with that profile if possible, and otherwise the listed person in that seat. */
  take(seat: number, profile: Profile): UserConfig | undefined {
    if (this.listed) return this.users.find(({ key }) => key === this.listed![seat]);
    // A bot may have stored the keys of an earlier check.
    const key = `tester-${crypto.randomUUID().slice(0, 8)}`;
    const stranger = {
      key,
      lastName: 'Lee',
      username: `tester${randomInt(1e8, 1e9)}`,
      ...profile,
      pinnedAccounts: {},
    };
    this.users.push(stranger);
    return stranger;
  }
}
