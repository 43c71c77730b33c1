import { OUTAGE_LENGTHS } from '../presets.ts';
import type { Option } from './select.tsx';

/** The choice that asks for a duration to be typed. */
export const OTHER = 'other';

export const DURATION_OPTIONS: Option[] = [
  ...OUTAGE_LENGTHS.map(({ by, label }): Option => [by, label]),
  [OTHER, 'Other…'],
];
