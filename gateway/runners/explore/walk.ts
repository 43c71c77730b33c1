import { unescape } from 'node:querystring';
import type { BotConfig } from '../../config/schema.ts';
import { hasEffect } from '../../driver/symptoms.ts';
import { isAvoided } from '../check/avoided.ts';
import { MARKERS } from '../check/testers.ts';
import { answersTo, otherAnswers } from './answers.ts';
import { Edge, Graph, type Screen } from './graph.ts';
import { isLabelOnly, judge, type Duty } from './judge.ts';
import { isCommand, isGuess, keyOf, say, textOf, type Move } from './move.ts';
import type { Scheduler } from './scheduler.ts';
import type { Stage } from './stage.ts';
import type { Trial } from './trial.ts';
import { Walker } from './walker.ts';
import { movesIn } from './words.ts';

const MAX_DEPTH = 24;
const MAX_MOVES_ON_SCREEN = 60;
/** How often one move is made in a path, unless its data differs, as a next page's does. */
const MAX_REPEATS = 2;
/** After so many dialogues, the commands are tried again, since what was stored may change their answers. */
const MAX_REVISITS = 6;
/** After the first few of those, so many of the first screen's buttons are pressed again too. */
const [MAX_RETURNS, MAX_PRESSED_AGAIN] = [2, 8];

/** Finds the bot's screens, by trying every move that each of them offers. */
export class Walk {
  readonly graph = new Graph();
  /** The commands that the bot has named, by their text. */
  readonly commands = new Map<string, Move>();
  /** The platform's list of its commands. */
  menu: Move[] = [];
  /** While it is set, what a screen offers is not tried yet. */
  isHeld = false;
  /** A new user's first move, after which the commands are tried. */
  opening?: Edge;
  /** What the bot says to text that it does not understand. */
  unknownText?: Edge;
  readonly leftOut = { unsampled: 0, avoided: new Set<string>(), beyondLimits: 0, lost: 0 };
  /** Hears of an edge whose answer showed what was typed on another's path. */
  onLeak: (typed: Edge, shown: Edge) => void = () => {};
  /** Hears of each edge once it has been tried. */
  onArrival: (edge: Edge, stage: Stage) => Promise<void> | void = () => {};
  /** What is left of the scenarios' paths after each edge. */
  private readonly paths = new Map<Edge, Move[][]>();
  private readonly retried = new Set<Edge>();
  private readonly uses = new Map<string, number>();
  private readonly typedOn = new Map<string, Edge>();
  private readonly revisited = new Set<Screen>();
  private readonly returns = new Set<Edge>();
  private readonly doubted = new Set<Screen>();

  constructor(
    private readonly bot: BotConfig,
    private readonly scheduler: Scheduler,
    private readonly startCommand?: string,
  ) {}

  /** The edges on which the bot took what the user chose to type, one for each question or command. */
  get inputs(): Edge[] {
    const placeOf = ({ move, from }: Edge) => (isCommand(move) ? textOf(move)!.split(' ')[0] : from);
    const isTaken = (edge: Edge) =>
      edge === this.unknownText || (edge.to && edge.to !== this.unknownText?.to);
    const taken = this.graph.sound.filter((edge) => edge.move.input !== undefined && isTaken(edge));
    // An answer that leads on is better than one that is only asked for again.
    const reach = (edge: Edge) => this.graph.screens.filter(({ way }) => way.isAfter(edge)).length;
    const best = taken.map((edge) => [edge, reach(edge)] as const).toSorted((a, b) => a[1] - b[1]);
    const chosen = new Set(new Map(best.map(([edge]) => [placeOf(edge), edge])).values());
    return taken.filter((edge) => chosen.has(edge));
  }

  isAvoided({ label, step }: Move): boolean {
    const link = step.do === 'open link' ? unescape(step.url!.replaceAll('+', ' ')) : '';
    if (!isAvoided(this.bot, label, step.do === 'press' ? step.button : link)) return false;
    this.leftOut.avoided.add(label);
    return true;
  }

  /** Has a move tried after a path. `penalty` puts it behind others of its depth. */
  try(move: Move, parent?: Edge, penalty = 0): Edge | undefined {
    if (this.isAvoided(move)) return undefined;
    const key = keyOf(move);
    const known = this.graph.edges.find((edge) => edge.parent === parent && keyOf(edge.move) === key);
    if (known) return known;
    const edge = new Edge(move, parent);
    if (edge.path.filter((other) => keyOf(other) === key).length > MAX_REPEATS && move.origin !== 'given')
      return undefined;
    if (edge.depth > MAX_DEPTH) return void this.leftOut.beyondLimits++;
    const uses = this.uses.get(key) ?? 0;
    this.uses.set(key, uses + 1);
    this.graph.edges.push(edge);
    if (move.input !== undefined && move.origin === 'habit') this.unknownText = edge;
    // A move that has been tried on other screens is less likely to show something new.
    this.scheduler.add(
      this.trialOf(edge, edge.depth + penalty + (parent?.to?.isQuestion ? 0 : Math.min(uses, 6))),
    );
    return edge;
  }

  /** A command means the same on every screen, so it is tried once, after the opening. */
  tryCommand(move: Move): void {
    const text = textOf(move)!;
    const known = this.commands.get(text);
    if (known && known.origin === 'habit' && move.origin !== 'habit') this.commands.set(text, move);
    if (known || this.isAvoided(move)) return;
    this.commands.set(text, move);
    this.try(move, this.opening);
  }

  /** Has a path followed move by move, so that each of its screens is seen. */
  tryPath([first, ...rest]: Move[], parent?: Edge): void {
    const edge = first && this.try(first, parent, -1);
    if (edge?.turn) this.tryPath(rest, edge);
    else if (edge) this.paths.set(edge, [...(this.paths.get(edge) ?? []), rest]);
  }

  /** Goes on from the first moves. */
  release(): void {
    this.isHeld = false;
    for (const edge of this.graph.tried) this.goOn(edge);
  }

  /** Tries again what the bot went on to answer after the user had left. */
  retryLate(): void {
    for (const edge of this.graph.tried) {
      const { turn, walker } = edge;
      if (this.retried.has(edge) || turn!.view?.controlsKey === walker!.viewOf(turn!)?.controlsKey) continue;
      this.retried.add(edge);
      this.scheduler.add(this.trialOf(edge, edge.depth));
    }
  }

  private trialOf(edge: Edge, rank: number): Trial {
    const { move, parent } = edge;
    const isStart = !parent && textOf(move) === this.startCommand && this.startCommand !== undefined;
    const drill = isStart ? 'start' : move.step.do === 'pay' ? 'payment' : 'actions';
    return {
      drill,
      rank,
      family:
        isGuess(move) && edge !== this.unknownText
          ? `${move.origin} ${edge.from?.isQuestion ? edge.from.id : ''}`
          : undefined,
      run: async (stage) => {
        const walker = await Walker.open(stage);
        this.typedOn.set(walker.marker.toLowerCase(), edge);
        await walker.follow(parent?.path ?? []);
        for (const [index, earlier] of (parent?.edges ?? []).entries())
          this.graph.noteResult(earlier, walker.turns[index]!.view);
        stage.charge = {
          drill,
          after: '',
          screen: edge.from?.id,
          action: isGuess(move) ? undefined : move.label,
        };
        const duty = dutyOf(move, isStart);
        const turn = await walker.do(move, { isOwed: duty.onSilence !== undefined });
        this.graph.arrive(edge, walker);
        this.goOn(edge);
        await this.onArrival(edge, stage);
        await judge(stage, turn, duty);
      },
      onEnd: (ending) => {
        if (ending === 'fail' || ending === 'skipped') edge.hasFailed = true;
        if (ending === 'lost' && !edge.turn) this.leftOut.lost++;
      },
    };
  }

  /** Has all that an edge's screen offers tried. */
  private goOn(edge: Edge): void {
    const { from, move, to: screen } = edge;
    const [{ view, exchange }, walker] = [edge.turn!, edge.walker!];
    for (const path of this.paths.get(edge) ?? []) if (hasEffect(exchange)) this.tryPath(path, edge);
    if (move.origin === 'answer' && move.input !== undefined && from?.isQuestion)
      this.doubt(edge, from, hasEffect(exchange));
    if (!screen || !view || this.isHeld) return;
    for (const marker of view.text.match(MARKERS) ?? []) {
      const typed = this.typedOn.get(marker.trim().toLowerCase());
      if (typed && marker.trim().toLowerCase() !== walker.marker.toLowerCase()) this.onLeak(typed, edge);
    }

    const isNew = screen.moves.size === 0;
    const worded = movesIn(view.text.replace(MARKERS, ''));
    // Text that only draws more text would go on for ever.
    const isChatter = move.input !== undefined && !screen.isQuestion && view.controls.length === 0;
    const answers = isNew && !isChatter ? answersTo(view.text, screen.isQuestion) : [];
    const phrases = isNew && screen.isQuestion ? this.bot.explore.say.map((text) => say('given', text)) : [];
    if (isNew) this.leftOut.unsampled += view.unsampled;
    for (const next of [...view.controls, ...worded, ...(isNew ? view.links : []), ...phrases, ...answers]) {
      if (screen.moves.has(keyOf(next))) continue;
      if (screen.moves.size >= MAX_MOVES_ON_SCREEN) return void this.leftOut.beyondLimits++;
      screen.moves.set(keyOf(next), next);
      const isGlobal = next.origin === 'words' && isCommand(next);
      if (isGlobal) this.tryCommand(next);
      // Within a dialogue, a command such as /skip or /done means something else.
      if (!isGlobal || (screen.isQuestion && edge.depth > 1 && worded.length <= 3))
        this.try(next, edge, (isNew ? 0 : 2) + (next.origin === 'answer' && !screen.isQuestion ? 3 : 0));
    }
    // A command may get the same answer with its argument as without.
    const isNewInput = move.input !== undefined && isCommand(move) && !this.revisited.has(screen);
    if ((isNew || isNewInput) && !screen.isQuestion) this.revisit(edge, screen);
    // A menu is the same whatever is stored, but what its buttons show is not.
    else if (this.returns.has(edge) && screen.way.depth === 1)
      for (const next of view.controls.slice(0, MAX_PRESSED_AGAIN)) this.try(next, edge, 2);
  }

  /** A question that is asked again, or an answer that is ignored, calls for answers of other kinds. */
  private doubt(edge: Edge, question: Screen, isAnswered: boolean): void {
    const isAskedAgain =
      edge.to === question ||
      (edge.to !== this.unknownText?.to &&
        /invalid|not (a )?valid|try again|must be|неверн|inv[aá]lid/i.test(edge.to?.text ?? ''));
    const hasControls = [...question.moves.values()].some(({ origin }) => origin === 'control');
    if (this.doubted.has(question) || hasControls || (isAnswered && !isAskedAgain)) return;
    this.doubted.add(question);
    if (edge.to) this.doubted.add(edge.to);
    for (const move of otherAnswers()) this.try(move, edge.parent, 2);
  }

  private revisit(edge: Edge, screen: Screen): void {
    const hasStored = edge.edges.some(
      (each) =>
        each !== this.unknownText &&
        (each.move.step.do === 'pay' || (each.move.input !== undefined && each.to !== this.unknownText?.to)),
    );
    const isRevisit = edge.move.input === undefined && isCommand(edge.move);
    if (!hasStored || isRevisit || this.revisited.size >= MAX_REVISITS) return;
    this.revisited.add(screen);
    const known = this.graph.tried.filter(
      (each) => (!each.parent || each.parent === this.opening) && each.to?.way === each,
    );
    const named = [...this.commands.values()].filter(({ origin }) => origin !== 'habit');
    for (const move of [...known.map((each) => each.move), ...named])
      if (move.input === undefined && move.step.do === 'say') {
        const again = this.try({ ...move, origin: 'habit' }, edge, 1);
        if (again && this.revisited.size <= MAX_RETURNS) this.returns.add(again);
      }
  }
}

function dutyOf(move: Move, isStart: boolean): Duty {
  const isPlain = { onError: 'fail', isOrdinary: true } as const;
  if (move.origin === 'control') return { ...isPlain, onSilence: isLabelOnly({ move }) ? undefined : 'fail' };
  // With nothing under way, a command that stops things has nothing to say.
  if (/^\/(stop|cancel|abort)$/.test(move.label)) return isPlain;
  // A command may be meant for groups, or for the owner alone.
  return { ...isPlain, onSilence: isStart || move.origin === 'menu' ? 'warn' : undefined };
}
