import { z } from 'zod';
import { DRILL_IDS } from '../config/drill-ids.ts';
import { Message } from '../core/message.ts';
import { Marker, Platform } from '../core/model.ts';
import { Problem } from './schemas.ts';

export const CheckSubject = z.strictObject({ bot: z.string(), platform: Platform });
export type CheckSubject = z.infer<typeof CheckSubject>;

export const CheckRequest = CheckSubject.extend({
  only: z.array(z.enum(DRILL_IDS)).min(1).optional().describe('By default, every drill.'),
});
export type CheckRequest = z.infer<typeof CheckRequest>;

export const CheckInfo = z.object({
  id: z.string().describe('Each run has a new one.'),
  ...CheckSubject.shape,
  state: z.enum(['running', 'finished', 'stopped', 'failed']).describe('`failed`: it gave no verdict.'),
  progress: z.object({ screens: z.int(), actions: z.int(), tries: z.int(), findings: z.int() }).optional(),
  results: z
    .array(
      z.object({ id: z.string(), verdict: z.enum(['pass', 'warn', 'fail', 'skipped']), reason: z.string() }),
    )
    .describe('Until it has finished, a finding can overturn a pass.'),
  problem: Problem.optional(),
});
export type CheckInfo = z.infer<typeof CheckInfo>;

/** Messages to read with no gateway behind them, such as a finding of the check. */
export const Recording = z.object({
  title: z.string(),
  note: z.string().optional(),
  platform: Platform,
  threads: z.array(z.object({ label: z.string(), messages: z.array(Message), markers: z.array(Marker) })),
});
export type Recording = z.infer<typeof Recording>;

export const CheckReport = z.object({
  page: z.string().describe('What "threadlab check --report" writes.'),
  body: z.string().describe('Its content, with links to `#open-screen-ID` and `#open-finding-INDEX`.'),
  style: z.string(),
  findings: z.array(z.object({ recording: Recording, scenario: z.string() })),
});
export type CheckReport = z.infer<typeof CheckReport>;

/** What a gateway runs on request. The runners are built on a gateway, so the command hands them in. */
export interface Runners {
  listChecks(): CheckInfo[];
  startCheck(request: CheckRequest): CheckInfo;
  stopCheck(id: string): Promise<CheckInfo>;
  readReport(id: string): Promise<CheckReport>;
  openScreen(
    id: string,
    screen: number,
  ): Promise<{ user: string; threadId: string; problem?: z.infer<typeof Problem> }>;
  exportThread(threadId: string): Promise<string>;
  close(): Promise<void>;
}
