import ms, { type StringValue } from 'ms';
import { z } from 'zod';
import { shortened } from './wording.ts';

/** Gives undefined for anything but a positive amount with a unit: a bare "8" would be a guess. */
export function parseDuration(text: string): number | undefined {
  const duration = /[a-z]/i.test(text) ? Math.round(ms(text.trim() as StringValue)) : NaN;
  return duration > 0 ? duration : undefined;
}

const UNITS = Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 });

/** In one unit, so that it can be read back. */
export function durationText(durationMs: number): string {
  const [unit, size] = UNITS.find(([, each]) => durationMs % each === 0)!;
  return `${durationMs / size}${unit}`;
}

export const DURATION_HINT = 'Write a number and one unit, such as "90s", "15m", "8h" or "2d".';

export const notADuration = (value: unknown) => `${shortened(JSON.stringify(value), 40)} is not a duration`;

/** Whether a schema's complaint is that one, which has its own subject and its own fix. */
export const isAboutDuration = (complaint: string) => complaint.endsWith(' is not a duration');

const error = ({ input }: { input?: unknown }) => (input === undefined ? undefined : notADuration(input));

/** It stays text, so that it can be sent on and shown as it was written. */
export const DurationText = z
  .string({ error })
  .refine((text) => parseDuration(text) !== undefined, { error, abort: true });

export const Duration = DurationText.transform((text) => parseDuration(text)!);
