import { SCREEN_DRILL_IDS, type DrillId } from '../../config/drill-ids.ts';
import { PLATFORMS } from '../../platforms/registry.ts';
import { ADVICE } from '../check/advice.ts';
import type { BotReference } from '../check/finding.ts';
import type { Labs } from '../check/lab.ts';
import { excuseEarlierMissed } from '../check/missed-hosts.ts';
import type { CheckEvent } from '../check/report.ts';
import { pinnedFor } from '../check/testers.ts';
import type { Verdicts } from '../check/verdicts.ts';
import { Coverage } from './coverage.ts';
import { canBeProbe, HABITS, lastTry, mayTurnAway } from './entry.ts';
import type { Edge } from './graph.ts';
import { mapOf, suiteOf } from './map.ts';
import { keyOf, MARKER, say, textOf, type Move } from './move.ts';
import { Scheduler, type Result } from './scheduler.ts';
import type { Stage } from './stage.ts';
import { startingPoints } from './starting-points.ts';
import type { Trial } from './trial.ts';
import { TRIES } from './tries/index.ts';
import { oneAfterOther } from './tries/two-users.ts';
import { Walk } from './walk.ts';

/** The share of the budget after which the drills begin, though screens are left to find. */
const WALK_SHARE = 0.55;
/** What is under suspicion when the budget ends is still looked into, for this share of it more. */
const GRACE_SHARE = 1 / 3;

export interface ExplorerOptions {
  only: readonly DrillId[];
  budgetMs: number;
  reference: BotReference;
  report(event: CheckEvent): void;
}

/** Walks through a bot, and tries the drills on what it finds. */
export class Explorer {
  /** Whether a drill was asked for that needs the screens. */
  readonly isWanted: boolean;
  /** The bot exited while it lacked something, so nobody can tell whether it would in production. */
  excusedExit?: string;
  private scheduler!: Scheduler;
  private walk!: Walk;
  private coverage!: Coverage;
  /** The bot never stops answering its first message. */
  private floods = false;
  private startedAt = Date.now();
  private endsAt = Infinity;
  private lastStage?: Stage;

  constructor(
    private readonly labs: Labs,
    private readonly verdicts: Verdicts,
    private readonly options: ExplorerOptions,
  ) {
    const { only } = options;
    const needsDialogue = !labs.options.bot.memory && (only.includes('memory') || only.includes('identity'));
    this.isWanted = needsDialogue || SCREEN_DRILL_IDS.some((id) => only.includes(id));
  }

  get barrier(): Coverage['barrier'] {
    return this.isWanted ? this.coverage.barrier : undefined;
  }

  /** How long the bot took to start. */
  get startMs(): number {
    return this.scheduler?.startMs ?? 0;
  }

  private get platform() {
    return PLATFORMS[this.labs.options.platform];
  }

  /** Finds a first message that the bot answers, and gives it. Rejects if there is none, and no finding to say why. */
  async enter(): Promise<string | undefined> {
    const { labs } = this;
    let entry = await this.findEntry();
    const pinned = pinnedFor(labs.options);
    if (
      !labs.isListed &&
      pinned.length > 0 &&
      (entry ? mayTurnAway(entry) : !this.verdicts.hasFailure && !this.sendsElsewhere)
    ) {
      await this.scheduler.release();
      this.verdicts.forgetFindings();
      labs.listed = pinned;
      entry = await this.findEntry();
    }
    if (!entry && !this.verdicts.hasFailure) {
      let isSlow = false;
      this.scheduler.add(lastTry(this.firstMoves.slice(0, 3), () => (isSlow = true)));
      await this.scheduler.run(Infinity);
      if (isSlow) entry = await this.findEntry(this.scheduler);
    }
    const { probe } = labs.options.bot;
    return entry && (probe ?? textOf(entry.move)!.replace(MARKER, 'please'));
  }

  /** Goes on from the entry, on so many copies of the bot. */
  async explore(copies: number): Promise<void> {
    if (this.isWanted) {
      this.scheduler.copies = copies;
      if (!this.floods) await this.walkAndTry();
      this.conclude();
    }
    await this.scheduler?.release();
  }

  private get firstMoves(): Move[] {
    const { probe } = this.labs.options.bot;
    const { startCommand } = this.platform.capabilities;
    const texts = [startCommand, probe, ...(startCommand ? [] : ['hello'])].filter(
      (text) => text !== undefined,
    );
    const moves = [...texts.map((text) => say(text === probe ? 'given' : 'habit', text)), ...HABITS];
    return moves.filter((move, index) => moves.findIndex((other) => keyOf(other) === keyOf(move)) === index);
  }

  private get sendsElsewhere(): boolean {
    return this.walk.graph.tried.some(({ turn }) => turn!.wave.strayCalls.some(({ isSend }) => isSend));
  }

  private async findEntry(scheduler = this.newScheduler()): Promise<Edge | undefined> {
    const { bot } = this.labs.options;
    const { startCommand } = this.platform.capabilities;
    const walk = (this.walk = new Walk(bot, (this.scheduler = scheduler), startCommand));
    this.coverage = new Coverage(walk);
    const menu: Move[] = [];
    walk.onArrival = async (edge, stage) => {
      this.lastStage = stage;
      if (edge.parent) return;
      const { commands } = await stage.driver.client('listCommands', { id: edge.walker!.chat.id });
      if (menu.length === 0) menu.push(...commands.map(({ command }) => say('menu', `/${command}`)));
      walk.menu = menu;
    };
    const [first, ...others] = this.firstMoves;
    walk.isHeld = true;
    for (const moves of [[first!], [...others, ...bot.explore.say.map((text) => say('given', text))], menu]) {
      const edges = moves.flatMap((move) => walk.try(move) ?? []);
      await scheduler.run(Infinity);
      // Every other message would set it off too. The probe's control reports it.
      if (this.floods) return edges[0];
      const entry = edges.find(canBeProbe);
      if (!entry) continue;
      scheduler.canary = entry.move;
      if (entry.move === first && startCommand) walk.opening = entry;
      return entry;
    }
    return undefined;
  }

  private async walkAndTry(): Promise<void> {
    const { scheduler, walk, labs } = this;
    const { budgetMs, only } = this.options;
    this.startedAt = Date.now();
    const endsAt = this.startedAt + budgetMs;
    this.endsAt = endsAt + GRACE_SHARE * budgetMs;
    const leaks = new Set<string>();
    walk.onLeak = (typed, shown) => {
      if (!only.includes('two-users') || leaks.has(shown.move.label)) return;
      leaks.add(shown.move.label);
      scheduler.add({ ...oneAfterOther(typed, shown), drill: 'two-users', rank: shown.depth });
    };
    const { bot, workspaceFolder } = labs.options;
    for (const move of walk.menu) walk.tryCommand(move);
    for (const move of [...this.firstMoves, ...bot.explore.say.map((text) => say('given', text))])
      if (move.label !== walk.opening?.move.label) walk.tryCommand(move);
    for (const path of await startingPoints(workspaceFolder, bot.name)) walk.tryPath(path);
    walk.release();

    await this.runUntil(this.startedAt + WALK_SHARE * budgetMs);
    const context = { walk, platform: this.platform, people: labs.people, stage: this.lastStage };
    for (const { id, plan } of TRIES.filter((each) => only.includes(each.id))) {
      const trials = scheduler.canary ? plan(context) : 'The bot answers no message in full.';
      if (typeof trials === 'string') this.coverage.skip(id, trials);
      // Each drill's best trials come before any drill's lesser ones, and before the screens that are left.
      else
        scheduler.add(
          ...trials.map((trial, index): Trial => ({ ...trial, drill: id, rank: Math.log2(1 + index) - 1 })),
        );
    }
    await this.runUntil(endsAt);
  }

  private async runUntil(time: number): Promise<void> {
    await this.scheduler.run(time);
    this.walk.retryLate();
    await this.scheduler.run(time);
  }

  private newScheduler(): Scheduler {
    const { verdicts, labs } = this;
    // An exit is never kept quiet, whichever drill it is put down to.
    const wants = ({ drill, hasExited = false }: Result) =>
      this.options.only.includes(drill) || (this.isWanted && hasExited);
    const find = async (result: Result, stage: Stage, isUnproven: boolean) => {
      const { drill } = result;
      if (!wants(result)) return;
      const usual = TRIES.find(({ id }) => id === drill)?.advice ?? ADVICE.unhandled;
      const outcome = excuseEarlierMissed(
        result,
        stage.driver.monitor.missed,
        result.output ?? stage.driver.log.output,
      );
      if (outcome.isExcused && outcome.hasExited) this.excusedExit ??= outcome.reason;
      await verdicts.find(drill, outcome, stage.scene, usual, {
        isUnproven,
      });
    };
    const unexplained = new Set<string>();
    return new Scheduler(
      labs,
      {
        wants,
        onFinding: (result, stage) => find(result, stage, false),
        async onUnexplained(result, stage, identity) {
          if (unexplained.has(identity) || result.verdict === 'skipped') return;
          unexplained.add(identity);
          const reason = result.reason.replace(
            /^After .*, (?=\S+ (exited|was killed))/,
            'With many users at once, ',
          );
          await find({ ...result, reason, drill: 'actions', screen: undefined }, stage, true);
        },
        onTrial: (trial, ending, identity) => this.count(trial, ending, identity),
      },
      () => this.endsAt,
    );
  }

  private count(trial: Trial, ending: Result | 'clean' | 'lost' | 'dropped', identity = ''): void {
    const { verdicts, walk, coverage } = this;
    coverage.count(trial, ending);
    if (typeof ending === 'object') {
      this.floods ||= ending.fingerprint === 'self-echo' && !this.scheduler.canary;
      if (ending.isExcused && ending.reach === 'everyone' && this.isWanted)
        this.excusedExit ??= ending.reason;
      if (ending.action) verdicts.notePlace(identity, ending.action);
    }
    const progress = {
      screens: walk.graph.screens.length,
      ...coverage.done,
      findings: verdicts.findingCount,
    };
    if (this.isWanted) this.options.report({ type: 'progress', ...verdicts.subject, progress });
  }

  private conclude(): void {
    const { verdicts, walk, coverage } = this;
    const { waiting } = this.scheduler;
    for (const [id, outcome] of coverage.outcomes(verdicts, this.platform, waiting))
      verdicts.tell(id, outcome, Date.now() - this.startedAt);
    const map = {
      ...verdicts.subject,
      ...mapOf(walk.graph),
      coverage: { ...coverage.done, leftOut: coverage.leftOut(waiting) },
    };
    const suite = this.lastStage ? suiteOf(walk.graph, this.lastStage.scene, this.options.reference) : [];
    this.options.report({ type: 'explored', map, suite });
  }
}
