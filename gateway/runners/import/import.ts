import type { Step } from '../../actions/index.ts';
import { durationText } from '../../core/duration.ts';
import { fail, refuse } from '../../core/errors.ts';
import { mapTexts } from '../../core/secrets.ts';
import { JSON_EXPORTS, TEXT_EXPORTS } from '../../platforms/importers.ts';
import { Aliases } from '../../platforms/shared/import/aliases.ts';
import { isSameName } from '../../platforms/shared/import/find-bot.ts';
import {
  Notes,
  Roster,
  type Conversation,
  type ImportContext,
  type ImportedEvent,
} from '../../platforms/shared/import/importer.ts';
import type { Setting } from '../scenarios/lab-types.ts';
import { parseScenario } from '../scenarios/parse.ts';
import { renderScenario } from '../scenarios/render.ts';
import { readLog } from './log.ts';

const MAX_EVENTS = 10_000;
const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
/** An export may have only minutes, so a gap of one can be a second. */
const SHORTEST_GAP_MS = 2 * MINUTE_MS;
/** An advance fires every timer, and can take 11 days of one-second ticks. */
const LONGEST_GAP_MS = 10 * DAY_MS;
/** A webhook that fails is no crash. Each later step would wait out its timeout, so this is asked now and then. */
const NO_WEBHOOK_ERROR: Step = { do: 'expect no', symptom: 'webhook-error', early: true };
/** Most libraries log what a handler throws, and go on. */
const NO_THROWN_ERROR: Step = { do: 'expect no', symptom: 'thrown-error', early: true };
const EVENTS_PER_EXPECTATION = 20;
const NARROW_DOWN = 'Keep the end of it with --last 200, or one person’s part with --user.';

export interface ImportOptions extends Pick<ImportContext, 'botName' | 'dates'> {
  /** The id, the number or the name of the one person to keep. */
  user?: string;
  last?: number;
}

export interface Imported {
  yaml: string;
  source: string;
  eventCount: number;
  userCount: number;
  /** What the scenario lacks, as its first lines say too. */
  notes: string[];
  /** What was worked out. These may hold a real name. */
  choices: string[];
}

function readConversation(text: string, context: ImportContext): Conversation {
  for (const read of [...JSON_EXPORTS, readLog, ...TEXT_EXPORTS]) {
    const conversation = read(text, context);
    if (conversation) return conversation;
  }
  return refuse(
    'The file has no Telegram update, no Cloud API webhook and no exported chat.',
    'Give a log with the payloads as JSON, Telegram Desktop’s result.json, or WhatsApp’s exported .txt or .zip.',
  );
}

function choose(given: ImportedEvent[], { user, last }: ImportOptions): ImportedEvent[] {
  if (given.length === 0)
    refuse(
      'The chat has no message from a user that can be replayed.',
      'Check --bot-name, or export a longer part of it.',
    );
  const times = given.flatMap(({ at }) => at ?? []);
  // A log viewer may list the newest first.
  const isReversed =
    times[0]! > times.at(-1)! &&
    times.every((at, index) => at <= (times[index - 1] ?? at)) &&
    times.length > 2;
  const theirs = (isReversed ? given.toReversed() : given).filter(
    ({ sender }) => user === undefined || sender.some((name) => name && isSameName(String(name), user)),
  );
  if (theirs.length === 0)
    refuse(
      `Nothing in the file is from "${user}".`,
      'Give --user an id, a username, a number or a name, as the file has it.',
    );
  const events = last ? theirs.slice(-last) : theirs;
  if (events.length > MAX_EVENTS)
    fail(
      'request_too_large',
      `The file has ${events.length} messages, and a scenario takes at most ${MAX_EVENTS}.`,
      NARROW_DOWN,
    );
  return events;
}

function advanceOver(gapMs: number, notes: Notes): Step {
  if (gapMs > LONGEST_GAP_MS) notes.add('Gaps of over 10 days are cut to 10 days');
  const unitMs = gapMs < 2 * DAY_MS ? MINUTE_MS : HOUR_MS;
  return { do: 'advance', by: durationText(Math.round(Math.min(gapMs, LONGEST_GAP_MS) / unitMs) * unitMs) };
}

function stepsOf(events: ImportedEvent[], { notes, roster }: ImportContext): Step[] {
  let latest: number | undefined;
  const steps = events.flatMap(({ at, toStep }, index) => {
    const gapMs = at === undefined ? 0 : at - (latest ?? at);
    if (at !== undefined) latest = Math.max(at, latest ?? at);
    const isDue = (index + 1) % EVENTS_PER_EXPECTATION === 0 || index === events.length - 1;
    return [
      gapMs >= SHORTEST_GAP_MS && advanceOver(gapMs, notes),
      toStep() as Step,
      isDue && NO_WEBHOOK_ERROR,
    ].filter((step) => step !== false);
  });
  const isAlone = roster.users.size === 1 && roster.chats.size === 0;
  const plain = isAlone ? steps.map((step) => ({ ...step, as: undefined })) : steps;
  // A second "$" keeps what a user wrote from being read as a variable.
  return mapTexts(plain, (text) => text.replace(/\$\{env\.\w+\}/g, '$$$&'));
}

/** A log or an exported chat as the text of a `*.chat.yaml` file, with made-up names and numbers. */
export function importScenario(text: string, options: ImportOptions = {}): Imported {
  const context = { ...options, aliases: new Aliases(), roster: new Roster(), notes: new Notes() };
  const { source, platforms, events: all } = readConversation(text, context);
  const events = choose(all, options);
  const steps = stepsOf(events, context);
  const [users, chats] = [context.roster.users, context.roster.chats].map((entries) =>
    entries.size > 0 ? [...entries.values()] : undefined,
  );
  const notes = context.notes.list();
  const yaml = renderScenario(
    {
      title: `Replay of ${source}`,
      platforms,
      ...({ users, chats } as Setting),
      steps: [...steps, NO_THROWN_ERROR, { do: 'expect running' }],
    },
    ['Imported, with made-up names, ids and numbers. Run it with "threadlab test".', ...notes].join('\n'),
  );
  const [mistake] = parseScenario(yaml).mistakes;
  if (mistake) refuse(`The file cannot be made into a scenario. ${mistake.message}`, NARROW_DOWN);
  return {
    yaml,
    source,
    eventCount: events.length,
    userCount: users?.length ?? 0,
    notes,
    choices: context.notes.choices,
  };
}
