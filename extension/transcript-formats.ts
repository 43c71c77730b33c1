import type { TranscriptEntry } from '../gateway/core/model.ts';
import { PLATFORM_NAMES } from '../webview/wording.ts';

/** A bot's own store can hold any role and platform, and a time that is no date. */
type Entry = Pick<TranscriptEntry, 'bot' | 'text' | 'timestamp'> & { role: string; platform: string };

export interface Transcript {
  key: string;
  name: string;
  entries: Entry[];
}

const nameOf = (key: string, names: Record<string, string>) => (Object.hasOwn(names, key) ? names[key] : key);

function headingOf({ role, bot, platform, timestamp }: Entry, name: string): string {
  const speaker = nameOf(role, { user: name, assistant: bot, system: `Note by ${bot}` });
  const time = (new Date(timestamp).toJSON() as string | null)?.slice(0, 19).replace('T', ' ') ?? timestamp;
  return `${time} UTC · ${nameOf(platform, PLATFORM_NAMES)} · ${speaker}`.replace(/\s+/g, ' ');
}

/** Text is indented, so that no message can pass for a heading. */
export function asText({ name, entries }: Transcript, subtitle: string): string {
  const blocks = entries.map((entry) => `${headingOf(entry, name)}\n${entry.text.replace(/^/gm, '    ')}`);
  return `${[`Transcript of ${name}\n${subtitle}`, ...blocks].join('\n\n')}\n`;
}

export const asJson = ({ key, entries }: Transcript) =>
  `${JSON.stringify({ userKey: key, entries }, undefined, 2)}\n`;

/** Text goes in fences that it cannot close, where no renderer makes links or HTML of it. */
export function asMarkdown({ name, entries }: Transcript): string {
  const plain = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>&~#|!$]/g, '\\$&');
  const blocks = entries.map((entry) => {
    const longestRun = (entry.text.match(/`+/g) ?? []).reduce(
      (longest, run) => Math.max(longest, run.length),
      2,
    );
    const fence = '`'.repeat(longestRun + 1);
    return `**${plain(headingOf(entry, name))}**\n\n${fence}text\n${entry.text}\n${fence}`;
  });
  return `${[`# Transcript of ${plain(name)}`, ...blocks].join('\n\n')}\n`;
}
