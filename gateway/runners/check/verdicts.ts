import { STEPS } from '../../actions/index.ts';
import { DRILL_IDS, PROBE_DRILL_IDS, type DrillId } from '../../config/drill-ids.ts';
import type { BotConfig } from '../../config/schema.ts';
import type { Advice } from '../../platforms/definition.ts';
import { PLATFORMS } from '../../platforms/registry.ts';
import { quote } from './drill.ts';
import { findingOf, type BotReference, type Scene } from './finding.ts';
import { LibraryCures } from './library-cures.ts';
import type { Outcome } from './outcome.ts';
import { REACHES, type CheckEvent, type DrillResult, type Reach, type Subject } from './report.ts';

const MAX_PLACES_SHOWN = 5;

interface Options {
  bot: BotConfig;
  reference: BotReference;
  only: readonly DrillId[];
  signal: AbortSignal;
  report(event: CheckEvent): void;
}

interface Found {
  result: DrillResult & Required<Pick<DrillResult, 'finding'>>;
  identity: string;
  action?: string;
  stepCount: number;
  hasExited?: boolean;
  /** Its scenario may not bring it about, so it stands only if nothing better has the same cause. */
  isUnproven: boolean;
}

const compare = (...differences: number[]) => differences.find((difference) => difference !== 0) ?? 0;
const isWarning = ({ result }: Found) => Number(result.verdict !== 'fail');
const drillOrder = ({ result }: Found) => DRILL_IDS.indexOf(result.id);

/** Gathers what the drills of one bot on one platform come to. One cause makes one finding, however many meet it. */
export class Verdicts {
  private readonly found: Found[] = [];
  private readonly told = new Map<DrillId, DrillResult>();
  private readonly places = new Map<string, Set<string>>();
  private cures?: LibraryCures;

  constructor(
    readonly subject: Subject,
    private readonly options: Options,
  ) {}

  get findingCount(): number {
    return new Set(this.found.filter(({ isUnproven }) => !isUnproven).map(({ identity }) => identity)).size;
  }

  get hasFailure(): boolean {
    return this.found.some((found) => !isWarning(found));
  }

  /** Too few drills have come to a verdict for a clean run to mean anything. */
  get hasJudgedTooLittle(): boolean {
    const passes = [...this.told.values()].filter(({ verdict }) => verdict === 'pass').length;
    return !this.hasFailure && passes + this.findingCount < this.options.only.length / 5;
  }

  hasFindingOf(id: DrillId): boolean {
    return this.found.some(({ result, isUnproven }) => result.id === id && !isUnproven);
  }

  /** For when they turn out to come of writing as the wrong users. */
  forgetFindings(): void {
    this.found.length = 0;
  }

  /** A pass or a skip is told at once. Of two for one drill, a pass stands. */
  tell(id: DrillId, { verdict, reason }: Outcome, durationMs = 0): void {
    const { only, signal, report } = this.options;
    signal.throwIfAborted();
    const earlier = this.told.get(id);
    if (!only.includes(id) || earlier?.verdict === 'pass' || earlier?.verdict === verdict) return;
    const result = { id, ...this.subject, verdict, reason, durationMs };
    this.told.set(id, result);
    report({ type: 'drill-ended', result });
  }

  /** Notes an action that meets a cause, whether or not it is the finding's own. */
  notePlace(identity: string, action: string): void {
    this.places.set(identity, (this.places.get(identity) ?? new Set<string>()).add(action));
  }

  async find(
    id: DrillId,
    outcome: Outcome & { screen?: number; action?: string },
    scene: Scene,
    usual: Advice & { reach?: Reach },
    { durationMs = Date.now() - scene.log.startedAt, isUnproven = false } = {},
  ): Promise<void> {
    const { bot, reference, signal } = this.options;
    signal.throwIfAborted();
    const advice = { ...usual, ...PLATFORMS[this.subject.platform].advice[id] };
    const { identity, ...finding } = await findingOf(scene, id, outcome, advice, reference);
    this.cures ??= new LibraryCures(bot, this.subject.platform, scene.driver.options.workspaceFolder);
    finding.cure = this.cures.add(outcome.advice ?? advice, outcome.output ?? scene.log.output);
    const expected = outcome.isExcused ? undefined : bot.expect[id];
    const verdict = expected ? (expected === 'required' ? 'fail' : 'warn') : outcome.verdict;
    const { reason, screen, action, isPerAction } = outcome;
    const result = {
      id,
      ...this.subject,
      verdict,
      reason,
      durationMs,
      finding: { ...finding, screen, places: isPerAction && action ? [action] : undefined },
    } as const;
    const stepCount = scene.log.steps.filter((step) => STEPS[step.do].scope === 'chat').length;
    this.found.push({
      result,
      identity,
      action,
      stepCount,
      isUnproven,
      hasExited:
        outcome.hasExited && outcome.verdict === 'fail' && !PROBE_DRILL_IDS.some((each) => each === id),
    });
  }

  /** Tells the findings, worst first. */
  conclude(): void {
    // In a crowd, an exit is easily put down to the wrong error. One that is proven most likely explains it.
    const isExplained = this.found.some(({ hasExited, isUnproven }) => hasExited && !isUnproven);
    const byMerit = this.found
      .filter(({ isUnproven }) => !(isUnproven && isExplained))
      .toSorted((a, b) =>
        compare(
          Number(a.isUnproven) - Number(b.isUnproven),
          isWarning(a) - isWarning(b),
          drillOrder(a) - drillOrder(b),
          a.stepCount - b.stepCount,
          a.result.reason.length - b.result.reason.length,
        ),
      );
    const best = byMerit.filter(
      (found) => byMerit.find(({ identity }) => identity === found.identity) === found,
    );
    for (const { result, identity, isUnproven } of byMerit) {
      const { id } = best.find((other) => other.identity === identity)!.result;
      if (isUnproven || best.some((other) => other.result.id === result.id)) continue;
      this.told.delete(result.id);
      this.tell(
        result.id,
        { verdict: 'skipped', reason: `It met the cause that ${id} reports.` },
        result.durationMs,
      );
    }
    const reachOf = ({ result }: Found) => REACHES.indexOf(result.finding.reach);
    const worstFirst = best.toSorted((a, b) =>
      compare(isWarning(a) - isWarning(b), reachOf(a) - reachOf(b), drillOrder(a) - drillOrder(b)),
    );
    for (const found of worstFirst)
      this.options.report({ type: 'drill-ended', result: this.withPlaces(found) });
  }

  private withPlaces({ result, identity, action }: Found): DrillResult {
    const { finding, reason } = result;
    const others = [...(this.places.get(identity) ?? [])].filter((place) => place !== action);
    if (others.length === 0) return result;
    const shown = others.slice(0, MAX_PLACES_SHOWN).map((place) => quote(place));
    if (others.length > shown.length) shown.push(`${others.length - shown.length} more`);
    return {
      ...result,
      reason: `${reason} The same goes for ${new Intl.ListFormat('en-GB').format(shown)}.`,
      finding: { ...finding, places: finding.places && [...finding.places, ...others] },
    };
  }
}
