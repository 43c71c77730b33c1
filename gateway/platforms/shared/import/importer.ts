import { ChatConfig } from '../../../config/chats.ts';
import { UserFields } from '../../../config/schema.ts';
import type { Native } from '../../../core/content.ts';
import type { Platform } from '../../../core/model.ts';
import type { Aliases } from './aliases.ts';

// What a platform gives `threadlab import`, and what it is given.

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export interface ImportContext {
  aliases: Aliases;
  roster: Roster;
  notes: Notes;
  /** The name or the username that the bot has in the file. */
  botName?: string;
  dates?: DateOrder;
}

/** The fields of a `say` or an `update`. */
export type ImportedStep = { do: 'say' | 'update'; as?: string; in?: string } & Native;

/** Something that a user did. */
export interface ImportedEvent {
  /** In milliseconds, where the file tells. */
  at?: number;
  /** The sender's real id, number and names, by which they can be chosen. */
  sender: unknown[];
  /** It is called only for the events that are kept, once all the file's people have been learnt. */
  toStep(): ImportedStep;
}

export interface Conversation {
  /** Such as "a WhatsApp chat". */
  source: string;
  platforms?: Platform[];
  events: ImportedEvent[];
}

export interface Logged {
  payload: Native;
  /** Where it starts in a log. */
  line?: number;
}

/** Reads what a platform sent to a bot. */
export interface LogImporter {
  /** What a payload's text has, by which a damaged one is known. */
  sign: RegExp;
  /** The payload, if that is what the object is. */
  whole(value: Native): Native | undefined;
  /** A payload around a part of one, such as a message. Parts count only in a log that has no whole payload. */
  around(value: Native): Native | undefined;
  /** Undoes what a library or a logger has done to it, as far as that can be told. */
  mend?(payload: Native): Native;
  read(log: Logged[], context: ImportContext): Conversation;
}

/** Reads a file that an app has exported. Gives undefined for any other. */
export type ExportImporter = (text: string, context: ImportContext) => Conversation | undefined;

/** Seconds since 1970, from a time that a logger may have put in a finer unit. */
export const epochSeconds = (time: number): number =>
  Number.isFinite(time) && time > 1e11 ? epochSeconds(Math.floor(time / 1000)) : time;

/** Without the settings that a config would refuse. */
const validIn = (
  shape: Record<string, { safeParse(value: unknown): { data?: unknown } }>,
  settings: Native,
) =>
  Object.fromEntries(
    Object.entries(settings).filter(
      ([name, value]) => value !== undefined && shape[name]!.safeParse(value).data !== undefined,
    ),
  );

type Entry = { key: string } & Native;

/** The scenario's users and groups, each as it first appears. */
export class Roster {
  readonly users = new Map<unknown, Entry>();
  readonly chats = new Map<unknown, Entry & { members: string[] }>();
  private readonly usernames = new Set<unknown>([undefined]);

  user(id: unknown, settings: Native): Entry {
    if (!this.users.has(id))
      this.users.set(id, {
        key: `user${this.users.size + 1}`,
        ...validIn(UserFields.shape, this.unique(settings)),
      });
    return this.users.get(id)!;
  }

  /** Gives its key. */
  chat(id: unknown, settings: Native, member?: string): string {
    if (!this.chats.has(id))
      this.chats.set(id, {
        key: `chat${this.chats.size + 1}`,
        ...validIn(ChatConfig.shape, this.unique(settings)),
        members: [],
      });
    const { key, members } = this.chats.get(id)!;
    if (member && !members.includes(member)) members.push(member);
    return key;
  }

  /** A username can pass from one owner to another, but a scenario has it once. */
  private unique({ username, ...settings }: Native): Native {
    const folded = typeof username === 'string' ? username.toLowerCase() : undefined;
    if (this.usernames.has(folded)) return settings;
    this.usernames.add(folded);
    return { ...settings, username };
  }
}

const SHOWN_LINES = 5;

/** What the scenario lacks or does in another way than the file. */
export class Notes {
  /** For the terminal alone, since they may hold a real name. */
  readonly choices: string[] = [];
  private readonly counted = new Map<string, { count: number; lines: number[] }>();

  /** `what` goes into the scenario, so it holds nothing from the file. */
  add(what: string, line?: number): void {
    const note = this.counted.get(what) ?? { count: 0, lines: [] };
    note.count++;
    if (line !== undefined && note.lines.length < SHOWN_LINES) note.lines.push(line);
    this.counted.set(what, note);
  }

  list(): string[] {
    return Array.from(this.counted, ([what, { count, lines }]) => {
      const more = count > lines.length ? ' and others' : '';
      const where = lines.length > 0 ? `, at line${count > 1 ? 's' : ''} ${lines.join(', ')}${more}` : '';
      return `${what} (${count}${where}).`;
    });
  }
}
