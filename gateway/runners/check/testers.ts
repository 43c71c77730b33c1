import type { BotConfig, Config, UserConfig } from '../../config/schema.ts';
import type { Platform } from '../../core/model.ts';

/** No digits, which a memory dialogue might expect. */
export const testerName = (index: number) => `Tester ${String.fromCharCode(65 + (index % 26))}`;

/** The people of one check: strangers, unless the bot answers only the config's own. */
export class Testers {
  /** The throwaway gateway's list of users. It grows with each stranger. */
  readonly users: UserConfig[];
  /** Each of them has one account, so the bot may remember them. */
  readonly isListed: boolean;

  constructor({ users }: Config, { allow }: BotConfig, platform: Platform) {
    this.users = users.filter(({ key, pinnedAccounts: { [platform]: account } }) =>
      allow ? allow.includes(key) || allow.includes(account ?? '') : account !== undefined,
    );
    this.isListed = allow !== undefined || this.users.length > 0;
  }

  /** How many can be in a drill at once. */
  get size(): number {
    return this.isListed ? this.users.length : Infinity;
  }

  /** A stranger of that name if possible, and otherwise the listed person in that seat. */
  take(seat: number, name: string): UserConfig | undefined {
    if (this.isListed) return this.users[seat];
    // A bot may have stored the keys of an earlier check.
    const stranger = { key: `tester-${crypto.randomUUID().slice(0, 6)}`, name, pinnedAccounts: {} };
    this.users.push(stranger);
    return stranger;
  }
}
