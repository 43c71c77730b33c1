import reports from 'junit-report-builder';
import { messageOf, refuse } from '../core/errors.ts';
import { speltOut } from '../core/wording.ts';

export interface JUnitCase {
  /** Cases with the same suite are reported together. */
  suite: string;
  name: string;
  /** `error`: it could not be run. */
  outcome: 'passed' | 'failed' | 'error' | 'skipped';
  durationMs: number;
  file?: string;
  /** Why it did not pass, in one line. */
  message?: string;
  details?: string;
  output?: string;
}

/** XML 1.0 cannot hold these at all, so they are spelt out. */
const NOT_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;
const clean = (text: string) => text.replace(NOT_XML, speltOut);

/** Writes a JUnit report, and any folder that it needs. */
export function writeJUnit(path: string, cases: JUnitCase[]): void {
  const report = reports.newBuilder();
  for (const suiteName of new Set(cases.map(({ suite }) => suite))) {
    const suite = report.testSuite().name(clean(suiteName));
    for (const given of cases.filter((other) => other.suite === suiteName)) {
      const [message, details] = [clean(given.message ?? ''), clean(given.details ?? given.message ?? '')];
      const test = suite.testCase().className(clean(suiteName)).name(clean(given.name));
      test.time(Math.round(given.durationMs) / 1000);
      if (given.file) test.file(clean(given.file));
      if (given.outcome === 'failed') test.failure(message).stacktrace(details);
      if (given.outcome === 'error') test.error(message, undefined, details);
      if (given.outcome === 'skipped') test.skipped();
      // Only a failure or an error has a place of its own for the reason.
      const hasReason = given.outcome === 'failed' || given.outcome === 'error';
      const output = [hasReason ? '' : details, clean(given.output ?? '')].filter(Boolean).join('\n');
      if (output) test.standardOutput(output);
    }
  }
  try {
    report.writeTo(path);
  } catch (error) {
    refuse(`The report cannot be written to ${path}: ${messageOf(error)}.`, 'Give --junit another path.');
  }
}
