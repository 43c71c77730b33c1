import { styleText } from 'node:util';
import { countOf, printable } from '../../core/wording.ts';
import type { BotMap, DrillResult, Finding, Progress, Verdict } from './report.ts';

const COLOURS = { pass: 'green', warn: 'yellow', fail: 'red', skipped: 'dim' } as const;
const ID_WIDTH = 'crash-mid-turn'.length;

export const paint = (verdict: Verdict, text: string, stream: NodeJS.WriteStream) =>
  styleText(COLOURS[verdict], text, { stream });

export function resultLine(
  { verdict, id, reason, accepted }: DrillResult,
  stream: NodeJS.WriteStream,
): string {
  return `  ${paint(verdict, verdict.padEnd('skipped'.length), stream)} ${id.padEnd(ID_WIDTH)}  ${accepted ? 'Accepted: ' : ''}${printable(reason)}`;
}

export function describeFinding({ timeline, output, cause, cure, location }: Finding): string {
  const width = Math.max(0, ...timeline.map(({ who }) => who.length));
  const moments = timeline.map(
    ({ atMs, who, what }) => `${(atMs / 1000).toFixed(2).padStart(6)} s  ${who.padEnd(width)}  ${what}`,
  );
  const printed = output.length > 0 ? ['', 'It printed:', ...output.map((line) => `| ${line}`)] : [];
  const where = location ? [`Where: ${location.file}:${location.line}`] : [];
  return printable(
    [...moments, ...printed, '', ...where, `Likely cause: ${cause}`, `Cure: ${cure}`].join('\n'),
  );
}

export const describeProgress = ({ screens, actions, tries, findings }: Progress) =>
  [
    countOf(screens, 'screen'),
    countOf(actions, 'action'),
    countOf(tries, 'try', 'tries'),
    countOf(findings, 'finding'),
  ].join(', ');

export function describeCoverage({ screens, coverage: { actions, tries, leftOut } }: BotMap): string[] {
  const covered = `It found ${countOf(screens.length, 'screen')}, tried ${countOf(actions, 'action')} on them, and made ${countOf(tries, 'further try', 'further tries')}.`;
  return [covered, ...(leftOut.length > 0 ? leftOut : ['Nothing that it saw was left out.'])];
}

export function tally(results: DrillResult[]): string {
  const count = (verdict: Verdict) => results.filter((result) => result.verdict === verdict).length;
  return `${count('pass')} passed, ${count('warn')} warned, ${count('fail')} failed, ${count('skipped')} skipped`;
}
