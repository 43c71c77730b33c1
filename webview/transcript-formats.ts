import type { TranscriptEntry, TranscriptGaps } from '../gateway/core/model.ts';
import { PLATFORM_NAMES } from './wording.ts';

/** A bot's own store can hold any role and platform, and a time that is no date. */
type Entry = Pick<TranscriptEntry, 'bot' | 'text' | 'timestamp' | 'isDeleted'> & {
  role: string;
  platform: string;
};

export interface Transcript extends TranscriptGaps {
  key: string;
  name: string;
  entries: Entry[];
  /** Only with a filter, which took `entries` from `count`. */
  filter?: Record<string, string | string[]>;
  count?: number;
}

const timeOf = (timestamp: number) =>
  `${(new Date(timestamp).toJSON() as string | null)?.slice(0, 19).replace('T', ' ') ?? timestamp} UTC`;

/** Lines that say how much it holds, and why that is not all. */
export function summaryOf({ entries, filter, count, isCut, expiredAt }: Transcript): string[] {
  const only = filter ? ` of ${count} (only ${Object.values(filter).flat().join(', ')})` : '';
  const gaps = [
    isCut && 'Older entries were dropped, since a transcript keeps only its newest ("maxPerUser").',
    expiredAt !== undefined && `All entries from before ${timeOf(expiredAt)} have expired ("retention").`,
  ];
  return [`Entries: ${entries.length}${only}`, ...gaps.filter((gap) => gap !== false && gap !== undefined)];
}

const nameOf = (key: string, names: Record<string, string>) => (Object.hasOwn(names, key) ? names[key] : key);

export const speakerOf = ({ role, bot }: Entry, name: string) =>
  nameOf(role, { user: name, assistant: bot, system: `Note by ${bot}` });

function headingOf(entry: Entry, name: string): string {
  const { platform, timestamp, isDeleted } = entry;
  const heading = `${timeOf(timestamp)} · ${nameOf(platform, PLATFORM_NAMES)} · ${speakerOf(entry, name)}`;
  return `${heading}${isDeleted ? ' · deleted' : ''}`.replace(/\s+/g, ' ');
}

/** Text is indented, so that no message can pass for a heading. */
export function asText({ name, entries }: Transcript, subtitle: string): string {
  const blocks = entries.map((entry) => `${headingOf(entry, name)}\n${entry.text.replace(/^/gm, '    ')}`);
  return `${[`Transcript of ${name}\n${subtitle}`, ...blocks].join('\n\n')}\n`;
}

export const asJson = ({ key, filter, count, isCut, expiredAt, entries }: Transcript) =>
  `${JSON.stringify({ userKey: key, filter, count, isCut, expiredAt, entries }, undefined, 2)}\n`;

/** Text goes in fences that it cannot close, where no renderer makes links or HTML of it. */
export function asMarkdown(transcript: Transcript): string {
  const { name, entries } = transcript;
  const plain = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>&~#|!$]/g, '\\$&');
  const blocks = entries.map((entry) => {
    const longestRun = (entry.text.match(/`+/g) ?? []).reduce(
      (longest, run) => Math.max(longest, run.length),
      2,
    );
    const fence = '`'.repeat(longestRun + 1);
    return `**${plain(headingOf(entry, name))}**\n\n${fence}text\n${entry.text}\n${fence}`;
  });
  return `${[`# Transcript of ${plain(name)}`, ...summaryOf(transcript), ...blocks].join('\n\n')}\n`;
}
