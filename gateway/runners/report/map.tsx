import { countOf, printable } from '../../core/wording.ts';
import type { BotMap, Verdict } from '../check/report.ts';
import { BOX, layOut, type Box, type Line } from './layout.ts';

const MAX_MARKS = 4;
const PADDING = 10;
/** How many Latin letters fit on a line of a box. */
const LINE_LENGTH = 24;
/** A map shrinks to its window, but no further than this, and then scrolls. */
const LEAST_SCALE = 0.8;

/** A finding, as the map shows it. One with no screen stands at the start. */
export interface Mark {
  number: number;
  verdict: Verdict;
  reason: string;
  screen?: number;
  href: string;
}

const WIDE = /[\p{Extended_Pictographic}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const widthOf = (letter: string) => (WIDE.test(letter) ? 2 : /\p{Lu}/u.test(letter) ? 1.3 : 1);

/** SVG does not wrap text, and nothing here can measure it, so the widths are estimates and the box clips the rest. */
function wrapped(text: string, lineCount: number, length = LINE_LENGTH): string[] {
  const flat = printable(text.slice(0, 500)).replace(/\s+/g, ' ').trim();
  const letters = Array.from(new Intl.Segmenter().segment(flat), ({ segment }) => segment);
  const lines: string[] = [];
  while (letters.length > 0 && lines.length < lineCount) {
    let width = 0;
    const fitting = letters.findIndex((letter) => (width += widthOf(letter)) > length);
    const isLast = lines.length === lineCount - 1;
    const space = isLast ? -1 : letters.lastIndexOf(' ', fitting);
    const line = letters.splice(0, fitting < 0 ? letters.length : space > 0 ? space + 1 : fitting);
    lines.push(isLast && letters.length > 0 ? `${line.slice(0, -1).join('')}…` : line.join(''));
  }
  return lines;
}

function pathOf({ from, to }: Line): string {
  const [x1, y1, x2, y2] = [from.x + from.width, from.y + BOX.height / 2, to.x, to.y + BOX.height / 2];
  const middle = (x1 + x2) / 2;
  return `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`;
}

function Face({ box: { kind, action, text, width, hidden, links } }: { box: Box }) {
  const exits = links
    .map((link) => link.action)
    .slice(0, 20)
    .join(' · ');
  return (
    <>
      <title>
        {printable([action, text.slice(0, 500), exits].filter(Boolean).join('\n\n')) || 'New chat'}
      </title>
      <rect width={width} height={BOX.height} rx={kind === 'start' ? BOX.height / 2 : 9} />
      {kind === 'start' ? (
        <text class="action" x={width / 2} y={31} text-anchor="middle">
          New chat
        </text>
      ) : (
        <svg width={width - PADDING / 2} height={BOX.height}>
          <text class="action" x={PADDING} y={17}>
            {wrapped(action, 1, LINE_LENGTH - 3)}
          </text>
          {wrapped(kind === 'silent' ? 'No message came' : text, 2).map((line, index) => (
            <text x={PADDING} y={32 + 14 * index}>
              {line}
            </text>
          ))}
        </svg>
      )}
      {hidden > 0 && (
        <text class="more" x={width + 4} y={BOX.height - 4}>
          +{hidden}
        </text>
      )}
    </>
  );
}

function Marks({ marks, right }: { marks: Mark[]; right: number }) {
  const shown = marks.slice(0, MAX_MARKS);
  const circles = shown.map(({ number, verdict, reason, href }, index) => {
    const rest = index === MAX_MARKS - 1 && marks.length > MAX_MARKS ? marks.length - index : 0;
    const x = right - 22 * (shown.length - 1 - index);
    return (
      <a class={`mark ${verdict}`} href={href} aria-label={`Finding ${number}`}>
        <title>{rest ? `${rest} more findings` : printable(reason)}</title>
        <circle cx={x} r={10} />
        <text x={x} y={4} text-anchor="middle">
          {rest ? `+${rest}` : number}
        </text>
      </a>
    );
  });
  return <>{circles}</>;
}

export function MapPicture({
  map,
  marks,
  hrefOf,
}: {
  map: BotMap;
  marks: Mark[];
  hrefOf(screen: number): string;
}) {
  const { boxes, lines, width, height } = layOut(map, new Set(marks.map(({ screen }) => screen)));
  const undrawn = boxes.reduce((sum, { hidden }) => sum + hidden, 0);
  const frame = { viewBox: `0 0 ${width} ${height}`, width };
  return (
    <figure>
      <div class="map" tabindex={0} role="group" aria-label={`The screens of ${map.bot}`}>
        <div>
          {/* The policy allows no style attribute, so an empty picture holds the least width. */}
          <svg class="strut" width={Math.round(width * LEAST_SCALE)} height={0} />
          <svg class="picture" {...frame}>
            {lines.map((line) => (
              <path class={line.isSide ? 'side' : undefined} d={pathOf(line)} />
            ))}
            {boxes.map((box) => {
              const own = box.kind === 'silent' ? [] : marks.filter(({ screen }) => screen === box.screen);
              return (
                <g
                  class={`box ${box.kind} ${own[0]?.verdict ?? ''}`}
                  transform={`translate(${box.x} ${box.y})`}
                >
                  {box.screen === undefined ? (
                    <Face box={box} />
                  ) : (
                    <a href={hrefOf(box.screen)}>
                      <Face box={box} />
                    </a>
                  )}
                  <Marks marks={own} right={box.width - 10} />
                </g>
              );
            })}
          </svg>
        </div>
      </div>
      <figcaption>
        Each box has what the user did and what the bot showed. Ways back are not drawn. A number is a
        finding, and those of the whole bot stand at the start.
        {undrawn > 0 && ` The picture leaves out ${countOf(undrawn, 'screen')}, which the list below has.`}
      </figcaption>
    </figure>
  );
}
