import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, refuse } from '../../core/errors.ts';
import { renderReport, type Report } from './page.tsx';

/** Writes the page, and any folder that it needs. */
export function writeReport(path: string, report: Report): void {
  const page = renderReport(report);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, page);
  } catch (error) {
    refuse(`The report cannot be written to ${path}: ${messageOf(error)}.`, 'Give --report another path.');
  }
}
