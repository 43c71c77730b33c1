import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { z } from 'zod';
import { readText } from '../../config/file.ts';
import { fail } from '../../core/errors.ts';
import type { DrillResult, Subject } from './report.ts';

export const ACCEPTED_FILE = 'threadlab.accepted.json';

const Entry = z.object({
  bot: z.string(),
  platform: z.string(),
  fingerprint: z.string(),
  places: z.array(z.string()).optional(),
  /** For people to read. */
  id: z.string().optional(),
  reason: z.string().optional(),
});
type Entry = z.infer<typeof Entry>;

const isAbout = (entry: Entry, { bot, platform }: Subject) =>
  entry.bot === bot && entry.platform === platform;

/** The findings that a team has chosen to live with, so that only new ones fail. */
export class Accepted {
  private readonly path: string;
  private readonly entries: Entry[] = [];

  constructor(folder: string) {
    this.path = join(folder, ACCEPTED_FILE);
    if (!existsSync(this.path)) return;
    const errors: ParseError[] = [];
    const json: unknown = parse(readText(this.path), errors, { allowTrailingComma: true });
    const { data } = z.object({ findings: z.array(Entry) }).safeParse(json);
    if (!data || errors.length > 0)
      fail(
        'config_invalid',
        `${ACCEPTED_FILE} is not a list of findings.`,
        'Restore it from version control, or delete it and run "threadlab check --accept".',
      );
    this.entries = data.findings;
  }

  /** An accepted failure becomes a warning. A finding that has spread to another action is new. */
  apply(result: DrillResult): DrillResult {
    const { finding } = result;
    const covers = (entry: Entry) =>
      isAbout(entry, result) &&
      entry.fingerprint === finding?.fingerprint &&
      (finding.places ?? []).every((place) => entry.places?.includes(place));
    return this.entries.some(covers) ? { ...result, verdict: 'warn', accepted: true } : result;
  }

  /** What was accepted before stays, unless a drill that has judged in full no longer finds it. */
  save(results: DrillResult[]): number {
    const found = results.flatMap(({ bot, platform, id, reason, finding }) =>
      finding ? { bot, platform, id, reason, fingerprint: finding.fingerprint, places: finding.places } : [],
    );
    const isSettled = (entry: Entry) =>
      results.some(
        (result) =>
          isAbout(entry, result) &&
          ((result.id === entry.id && result.verdict === 'pass') ||
            result.finding?.fingerprint === entry.fingerprint),
      );
    const keyOf = ({ bot, platform, fingerprint }: Entry) => `${bot} ${platform} ${fingerprint}`;
    const findings = [...this.entries.filter((entry) => !isSettled(entry)), ...found].toSorted((a, b) =>
      keyOf(a).localeCompare(keyOf(b), 'en'),
    );
    writeFileSync(this.path, `${JSON.stringify({ findings }, null, 2)}\n`);
    return findings.length;
  }
}
