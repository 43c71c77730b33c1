import type { DrillId } from '../../config/drill-ids.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import type { Problem } from '../../core/errors.ts';
import { countOf } from '../../core/wording.ts';
import type { PlatformDefinition } from '../../platforms/definition.ts';
import type { Outcome } from '../check/outcome.ts';
import type { Verdicts } from '../check/verdicts.ts';
import { turnsAway } from './entry.ts';
import { LIST_CHAT, missedLookupIn } from './lacks.ts';
import type { Result } from './scheduler.ts';
import type { Trial } from './trial.ts';
import { TRIES } from './tries/index.ts';
import type { Walk } from './walk.ts';

/** A gate has one screen that asks to join, and may have one more for its button. */
const GATE_SCREENS = 2;
const ASKS_TO_JOIN = /join|subscri|channel|подпи|канал|obuna|kanal|canal|gabung|عضو|اشترا|t\.me\//i;

const TURNS_ALL_AWAY = {
  message: 'The bot turned every user away, so nothing behind that was checked.',
  fix: `Pin a user whom it lets in, under "users" in ${CONFIG_FILE}, and the check writes as them.`,
};

const KEEPS_ALL_AT_GATE = {
  message:
    'The bot asks whether each user is in a chat that the lab does not have, so nothing behind that was checked.',
  fix: LIST_CHAT,
};

const isTry = (id: DrillId) => TRIES.some((each) => each.id === id);

/** What the trials of one drill have come to. */
interface Tally {
  clean: number;
  found: number;
  /** Why one of them could not judge. */
  skip?: string;
}

/** Counts what was tried, and words what passed, what was skipped and what was left out. */
export class Coverage {
  private readonly tallies = new Map<DrillId, Tally>();
  private readonly lacks = new Set<string>();
  private dropped = 0;

  constructor(private readonly walk: Walk) {}

  get done(): { actions: number; tries: number } {
    const tries = TRIES.map(({ id }) => this.tallyOf(id)).reduce(
      (sum, { clean, found }) => sum + clean + found,
      0,
    );
    return { actions: this.walk.graph.tried.length, tries };
  }

  /** Present if all that the bot has shown is that the writer has no access. */
  get barrier(): Pick<Problem, 'message' | 'fix'> | undefined {
    const { screens } = this.walk.graph;
    if (screens.length === 0) return undefined;
    const isGated = screens.every(({ way: { turn } }) => turn && missedLookupIn(turn.wave));
    const asksToJoin = screens.some(({ text }) => ASKS_TO_JOIN.test(text));
    if (isGated && asksToJoin && screens.length <= GATE_SCREENS) return KEEPS_ALL_AT_GATE;
    return screens.every(({ text }) => turnsAway(text)) ? TURNS_ALL_AWAY : undefined;
  }

  count({ drill }: Trial, ending: Result | 'clean' | 'lost' | 'dropped'): void {
    if (ending === 'clean') this.tallyOf(drill).clean++;
    if (ending === 'dropped') this.dropped++;
    if (typeof ending !== 'object') return;
    if (ending.isExcused) this.lacks.add(ending.reason);
    if (ending.verdict === 'skipped') this.skip(ending.drill, ending.reason);
    else this.tallyOf(ending.drill).found++;
  }

  skip(id: DrillId, reason: string): void {
    this.tallyOf(id).skip = reason;
  }

  /** The outcome of each drill that has no finding. `waiting` are the trials that never ran. */
  outcomes(verdicts: Verdicts, platform: PlatformDefinition, waiting: Trial[]): [DrillId, Outcome][] {
    const { startCommand } = platform.capabilities;
    if (!startCommand) this.skip('start', `${platform.title} has no command that opens a chat.`);
    const drills: { id: DrillId; passed(count: number): string }[] = [
      { id: 'start', passed: () => `A new user’s ${startCommand} is answered.` },
      {
        id: 'actions',
        passed: () => `Nothing went wrong on ${countOf(this.walk.graph.screens.length, 'screen')}.`,
      },
      { id: 'payment', passed: (count) => `${countOf(count, 'payment')} went well.` },
      ...TRIES,
    ];
    return drills.flatMap(({ id, passed }): [DrillId, Outcome][] => {
      const { clean, found, skip } = this.tallyOf(id);
      const skipped = (reason: string): [DrillId, Outcome][] => [[id, { verdict: 'skipped', reason }]];
      if (found > 0)
        return verdicts.hasFindingOf(id) ? [] : skipped('It met a cause that another drill reports.');
      if (skip) return skipped(skip);
      if (clean > 0) return [[id, { verdict: 'pass', reason: passed(clean) }]];
      if (waiting.some(({ drill }) => drill === id)) return skipped('The budget ran out first.');
      return skipped(id === 'payment' ? 'No invoice was found.' : 'It could not be carried out on this bot.');
    });
  }

  leftOut(waiting: Trial[]): string[] {
    const { unsampled, avoided, beyondLimits, lost } = this.walk.leftOut;
    const { barrier } = this;
    const tries = waiting.filter(({ drill }) => isTry(drill)).length;
    return [
      waiting.length > 0 &&
        `The budget ran out with ${countOf(waiting.length - tries, 'action')} and ${countOf(tries, 'try', 'tries')} to go. To go further, run "threadlab check" with a larger --budget.`,
      barrier !== undefined && `${barrier.message} ${barrier.fix}`,
      unsampled > 0 && `Of long lists, ${countOf(unsampled, 'button was', 'buttons were')} not pressed.`,
      beyondLimits > 0 &&
        `${countOf(beyondLimits, 'path was', 'paths were')} cut short, being too long or too wide.`,
      lost > 0 && `${countOf(lost, 'action')} could not be reached a second time.`,
      this.dropped > 0 &&
        `${countOf(this.dropped, 'try was', 'tries were')} left out, since others like them had met a known cause.`,
      avoided.size > 0 &&
        `The config kept it from ${[...avoided].map((label) => JSON.stringify(label)).join(', ')}.`,
      ...this.lacks,
    ].filter((sentence) => sentence !== false);
  }

  private tallyOf(id: DrillId): Tally {
    return this.tallies.get(id) ?? this.tallies.set(id, { clean: 0, found: 0 }).get(id)!;
  }
}
