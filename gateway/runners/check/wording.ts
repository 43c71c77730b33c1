import { styleText } from 'node:util';
import { printable } from '../../core/wording.ts';
import type { DrillResult, Finding, Verdict } from './report.ts';

const COLOURS = { pass: 'green', warn: 'yellow', fail: 'red', skipped: 'dim' } as const;
const ID_WIDTH = 'crash-mid-turn'.length;

export const paint = (verdict: Verdict, text: string, stream: NodeJS.WriteStream) =>
  styleText(COLOURS[verdict], text, { stream });

export function resultLine({ verdict, id, reason }: DrillResult, stream: NodeJS.WriteStream): string {
  return `  ${paint(verdict, verdict.padEnd('skipped'.length), stream)} ${id.padEnd(ID_WIDTH)}  ${printable(reason)}`;
}

export function describeFinding({ timeline, output, cause, cure }: Finding): string {
  const width = Math.max(0, ...timeline.map(({ who }) => who.length));
  const moments = timeline.map(
    ({ atMs, who, what }) => `${(atMs / 1000).toFixed(2).padStart(6)} s  ${who.padEnd(width)}  ${what}`,
  );
  const printed = output.length > 0 ? ['', 'It printed:', ...output.map((line) => `| ${line}`)] : [];
  return printable([...moments, ...printed, '', `Likely cause: ${cause}`, `Cure: ${cure}`].join('\n'));
}

export function tally(results: DrillResult[]): string {
  const count = (verdict: Verdict) => results.filter((result) => result.verdict === verdict).length;
  return `${count('pass')} passed, ${count('warn')} warned, ${count('fail')} failed, ${count('skipped')} skipped`;
}
