import { Graph, layout } from '@dagrejs/dagre';
import type { BotMap, Link } from '../check/report.ts';

export const BOX = { width: 164, height: 54 };
const START_WIDTH = 84;
/** More than this is no longer a picture that anyone reads, and the layout's time grows faster than the map. */
export const MAX_BOXES = 100;
const MAX_SIDE_LINES = 60;
const MAX_SILENT_PER_SCREEN = 4;

/** The start, a screen, or an action that brought no message. */
export interface Box {
  kind: 'start' | 'screen' | 'silent';
  screen?: number;
  /** What leads to it on the shortest way. */
  action: string;
  text: string;
  links: Link[];
  parent?: Box;
  depth: number;
  /** How many screens beyond it are not drawn. */
  hidden: number;
  /** Its top left corner. */
  x: number;
  y: number;
  width: number;
}

export interface Line {
  from: Box;
  to: Box;
  /** It is not the last step of the shortest way. */
  isSide: boolean;
}

function boxOf(kind: Box['kind'], parent: Box | undefined, fields: Partial<Box>): Box {
  const depth = parent ? parent.depth + 1 : 0;
  return {
    kind,
    parent,
    depth,
    action: '',
    text: '',
    links: [],
    hidden: 0,
    x: 0,
    y: 0,
    width: BOX.width,
    ...fields,
  };
}

/** The start and every screen, nearest first, each under the one from which it is reached soonest. */
function treeOf({ entries, screens }: BotMap): Box[] {
  const boxes = [boxOf('start', undefined, { links: entries, width: START_WIDTH })];
  const left = new Map(screens.map((screen) => [screen.id, screen]));
  function add(parent: Box, { action, to = -1 }: Link): void {
    const screen = left.get(to);
    if (screen && left.delete(to))
      boxes.push(boxOf('screen', parent, { screen: to, action, text: screen.text, links: screen.links }));
  }
  for (const box of boxes) {
    for (const link of box.links) add(box, link);
    // A screen that no link leads to hangs from the start.
    const [stray] = box === boxes.at(-1) ? left.keys() : [];
    if (stray !== undefined) add(boxes[0]!, { action: '…', to: stray });
  }
  return boxes;
}

/** Those with findings come first, then the ways to them, and then the nearest. */
function chooseFrom(tree: Box[], marked: Set<number | undefined>): Set<Box> {
  const chosen = new Set([tree[0]!, ...tree.filter(({ screen }) => marked.has(screen))].slice(0, MAX_BOXES));
  for (const { parent } of chosen) if (parent && chosen.size < MAX_BOXES) chosen.add(parent);
  for (const box of tree) if (chosen.size < MAX_BOXES) chosen.add(box);
  return chosen;
}

/** Lines only lead onward. With one for every Back button, a map would be all lines. */
export function layOut(map: BotMap, marked: Set<number | undefined>) {
  const tree = treeOf(map);
  const chosen = chooseFrom(tree, marked);
  const lines: Line[] = [];
  const drawnAs = new Map<Box | undefined, Box>();
  for (const box of tree) {
    const from = drawnAs.get(box.parent);
    drawnAs.set(box, chosen.has(box) ? box : from!);
    if (!chosen.has(box)) from!.hidden++;
    else if (from) lines.push({ from, to: box, isSide: from !== box.parent });
  }

  const boxes = tree.filter((box) => chosen.has(box));
  const byScreen = new Map(boxes.slice(1).map((box) => [box.screen, box]));
  const sideLines: Line[] = [];
  for (const from of chosen) {
    for (const to of new Set(from.links.map((link) => byScreen.get(link.to))))
      if (to && to.depth > from.depth && to.parent !== from) sideLines.push({ from, to, isSide: true });
    for (const { action } of from.links
      .filter(({ to }) => to === undefined)
      .slice(0, MAX_SILENT_PER_SCREEN)) {
      if (boxes.length >= MAX_BOXES) break;
      boxes.push(boxOf('silent', from, { action }));
      lines.push({ from, to: boxes.at(-1)!, isSide: false });
    }
  }
  const size = place(boxes, lines);
  return { boxes, lines: [...sideLines.slice(0, MAX_SIDE_LINES), ...lines], ...size };
}

function place(boxes: Box[], lines: Line[]): { width: number; height: number } {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 36, marginx: 16, marginy: 20 });
  const nameOf = (box: Box) => `box ${boxes.indexOf(box)}`;
  for (const box of boxes) graph.setNode(nameOf(box), { width: box.width, height: BOX.height });
  for (const { from, to } of lines) graph.setEdge(nameOf(from), nameOf(to), {});
  // A tree has no crossings to remove, and its screens keep the order of their buttons.
  layout(graph, { disableOptimalOrderHeuristic: true });
  for (const box of boxes) {
    const { x, y } = graph.node(nameOf(box));
    [box.x, box.y] = [Math.round(x - box.width / 2), Math.round(y - BOX.height / 2)];
  }
  const { width, height } = graph.graph();
  return { width: Math.ceil(width), height: Math.ceil(height) };
}
