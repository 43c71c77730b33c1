import type { Step } from '../../actions/index.ts';
import { nameSecrets } from '../../core/secrets.ts';
import { escapePattern } from '../../core/wording.ts';
import { hasEffect, shownIn } from '../../driver/symptoms.ts';
import { patternFor, testFor } from '../../driver/varying.ts';
import { isQuestion } from './answers.ts';
import { isGuess, keyOf, type Move } from './move.ts';
import { STAND_IN, type View } from './screen.ts';
import type { Turn, Walker } from './walker.ts';

export interface Screen {
  id: number;
  text: string;
  /** It asks for something to be typed or sent. */
  isQuestion: boolean;
  /** The shortest known way there. */
  way: Edge;
  /** What can be done there, by key. */
  moves: Map<string, Move>;
}

/** A move after a path of others, and what came of it. */
export class Edge {
  readonly depth: number;
  /** Absent until it has been tried. */
  turn?: Turn;
  walker?: Walker;
  /** Absent if the bot showed no message. */
  to?: Screen;
  /** Every screen that it has led to, by key. With more than one, its answer varies. */
  readonly results = new Set<string>();
  /** How often it has been walked again. */
  replays = -1;
  /** Something is wrong with it, so nothing more is tried on it. */
  hasFailed = false;
  /** Its answer shows what the user typed earlier. */
  recalls = false;

  constructor(
    readonly move: Move,
    readonly parent?: Edge,
  ) {
    this.depth = (parent?.depth ?? 0) + 1;
  }

  get from(): Screen | undefined {
    return this.parent?.to;
  }

  /** From a new user's first move to this one. */
  get edges(): Edge[] {
    return [...(this.parent?.edges ?? []), this];
  }

  get path(): Move[] {
    return this.edges.map(({ move }) => move);
  }

  get isSteady(): boolean {
    return this.results.size <= 1;
  }

  /** The bot reacts to it and to all before it, as it should. */
  get isSound(): boolean {
    return this.edges.every(({ turn, hasFailed }) => turn && hasEffect(turn.exchange) && !hasFailed);
  }

  isAfter(other: Edge): boolean {
    return this !== other && this.edges.includes(other);
  }
}

/** The screens that have been seen, and the moves between them. */
export class Graph {
  readonly screens: Screen[] = [];
  readonly edges: Edge[] = [];
  private readonly byKey = new Map<string, Screen>();
  /** The moves whose answers are worded anew each time. Their screens are known by their controls alone. */
  private readonly varying = new Set<string>();

  get tried(): Edge[] {
    return this.edges.filter(({ turn }) => turn);
  }

  /** The sound edges, shortest first. */
  get sound(): Edge[] {
    return this.edges.filter(({ isSound }) => isSound).toSorted((a, b) => a.depth - b.depth);
  }

  /** Paths that between them pass through every sound screen. */
  get tours(): Edge[] {
    const ways = this.screens.map(({ way }) => way).filter(({ isSound }) => isSound);
    const passed = new Set(ways.flatMap(({ parent }) => parent?.edges ?? []));
    return ways.filter((way) => !passed.has(way));
  }

  /** Notes a turn on an edge, and gives its screen. */
  arrive(edge: Edge, walker: Walker): Screen | undefined {
    const { view } = walker.last;
    [edge.turn, edge.walker] = [walker.last, walker];
    this.noteResult(edge, view);
    edge.recalls =
      view?.text.includes(walker.marker) === true &&
      !JSON.stringify(walker.last.step).includes(walker.marker);
    if (!view) return (edge.to = undefined);
    const keys = [
      ...view.keys,
      ...(this.varying.has(keyOf(edge.move)) ? [`${keyOf(edge.move)} ${view.controlsKey}`] : []),
    ];
    const screen = keys.map((key) => this.byKey.get(key)).find(Boolean) ?? this.add(view, edge);
    for (const key of keys) if (!this.byKey.has(key)) this.byKey.set(key, screen);
    // What the bot offers is a surer way than a guess.
    const cost = ({ depth, move }: Edge) => depth + (isGuess(move) ? 0.5 : 0);
    if (cost(edge) < cost(screen.way) || screen.way.hasFailed) screen.way = edge;
    return (edge.to = screen);
  }

  /** Notes what an edge has led to once more. */
  noteResult(edge: Edge, view: View | undefined): void {
    edge.replays++;
    if (view) edge.results.add(view.keys[1]);
    if (!edge.isSteady) this.varying.add(keyOf(edge.move));
  }

  private add({ text, forcesReply }: View, way: Edge): Screen {
    const screen = {
      id: this.screens.length,
      text,
      isQuestion: forcesReply || isQuestion(text),
      way,
      moves: new Map(),
    };
    this.screens.push(screen);
    return screen;
  }
}

/** The step that holds a user to what an edge is known to lead to. */
export function expectationOf({ turn, walker }: Pick<Edge, 'turn' | 'walker'>, as?: string): Step {
  const last = turn && shownIn(turn.exchange).at(-1);
  if (!last) return { do: 'expect no', symptom: 'dead-end', as };
  const names = [walker!.user.name, walker!.user.username ?? walker!.marker].map(escapePattern);
  // Once it is a pattern, a secret in it could no longer be found.
  const text = nameSecrets(last.text);
  // The stand-in model's answer follows from the prompt, which holds the marker.
  const parts = text.split(new RegExp([...names, walker!.marker, STAND_IN.source].join('|'), 'i'));
  if (parts.length === 1) return { do: 'expect', ...testFor(text, new Set()), as };
  const patterns = parts.map((part) => patternFor(part, new Set()));
  return { do: 'expect', matches: `^${patterns.join('.+')}$`, as };
}

/** Whether a turn went as the edge is known to. */
export const goesAsUsual = (edge: Edge, { view, exchange }: Turn) =>
  view ? edge.results.has(view.keys[1]) : edge.results.size === 0 && hasEffect(exchange);
