import type { BotConfig, Config, UserConfig } from '../../config/schema.ts';
import type { Platform } from '../../core/model.ts';
import type { Person } from './exchange.ts';

/** More than every drill and every second look can use. */
const STRANGERS = 400;
const LETTERS = 26;

export const ODD_CHARACTERS = '_ * [ . ! <';
const ODD_PERSON = { key: 'odd-name', name: 'Tester_*[x].!<y' };

/** No digits, which a memory dialogue might expect. */
const lettersFor = (index: number): string =>
  (index >= LETTERS ? lettersFor(Math.floor(index / LETTERS) - 1) : '') +
  String.fromCharCode(65 + (index % LETTERS));

/** The people of one check: strangers, unless the bot answers only the config's own. */
export class Cast {
  /** For the throwaway gateway's config. */
  readonly users: UserConfig[];
  /** Each of them has one account, so the bot may remember them. */
  readonly isListed: boolean;
  private used = 0;

  constructor({ users }: Config, { allow }: BotConfig, platform: Platform) {
    const listed = users.filter(({ key, pinnedAccounts: { [platform]: account } }) =>
      allow ? allow.includes(key) || allow.includes(account ?? '') : account !== undefined,
    );
    const strangers = Array.from({ length: STRANGERS }, (_, index) => ({
      key: `tester-${lettersFor(index).toLowerCase()}`,
      name: `Tester ${lettersFor(index)}`,
    }));
    this.isListed = allow !== undefined || listed.length > 0;
    this.users = this.isListed
      ? listed
      : [...strangers, ODD_PERSON].map((person) => ({ ...person, pinnedAccounts: {} }));
  }

  /** How many can be in a drill at once. */
  get size(): number {
    return this.users.length;
  }

  get oddlyNamed(): Person | undefined {
    return this.isListed ? undefined : ODD_PERSON;
  }

  /** Someone new if possible, and otherwise the listed person in that seat. */
  next(seat: number): Person | undefined {
    return this.users[this.isListed ? seat : this.used++ % STRANGERS];
  }
}
