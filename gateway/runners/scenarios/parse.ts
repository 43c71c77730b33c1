import { isMap, isScalar, isSeq, type Node } from 'yaml';
import { STEPS, VERBS, type Step, type Verb } from '../../actions/index.ts';
import { CONTENT_FIELDS } from '../../actions/say.ts';
import { suggest } from '../../config/mistakes.ts';
import { HeadShape, InlineHeadShape, type Scenario } from './scenario.ts';
import { fieldFor, verbFor } from './spellings.ts';
import { MistakeError, shapeOf, YamlReader, type Entry, type ScenarioMistake } from './yaml-reader.ts';

export const MAX_SCENARIO_BYTES = 2 * 2 ** 20;
export const TOO_BIG = { message: 'The file is over 2 MiB.', fix: 'Split it, or send its media from files.' };
const MAX_MISTAKES = 20;

export interface ParsedScenario {
  /** Absent if there is a mistake. */
  scenario?: Scenario;
  title?: string;
  /** The line of each step, from 1. */
  lines: number[];
  mistakes: ScenarioMistake[];
}

export function parseScenario(text: string): ParsedScenario {
  if (text.length > MAX_SCENARIO_BYTES) return { lines: [], mistakes: [{ line: 1, column: 1, ...TOO_BIG }] };
  const mistakes: ScenarioMistake[] = [];
  function attempt<Result>(work: () => Result): Result | undefined {
    try {
      return mistakes.length < MAX_MISTAKES ? work() : undefined;
    } catch (error) {
      if (!(error instanceof MistakeError)) throw error;
      mistakes.push(error.mistake);
      return undefined;
    }
  }

  const reader = attempt(() => new YamlReader(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')));
  const parts = reader && attempt(() => split(reader));
  if (!parts) return { lines: [], mistakes };
  const head = attempt(() => readHead(reader, parts.head));
  const steps = parts.steps.map((node) => attempt(() => readStep(reader, node))!);
  if (mistakes.length === 0 && !steps.some((step) => step.do.startsWith('expect')))
    attempt(() =>
      reader.reject(parts.at, 'The scenario expects nothing, so it cannot fail.', 'Add an "expect" step.'),
    );
  const lines = parts.steps.map((node) => reader.lineOf(node));
  return {
    ...(mistakes.length === 0 && { scenario: { ...head, steps } }),
    title: head?.title,
    lines,
    mistakes,
  };
}

function split(reader: YamlReader): { head: Entry[]; steps: Node[]; at: Node } {
  const { root } = reader;
  if (isSeq(root)) return { head: [], steps: root.items as Node[], at: root };
  const entries = isMap(root) ? reader.entriesOf(root) : [];
  const [list, second] = entries.filter(({ name }) => fieldFor(name, ['steps']));
  const head = entries.filter((entry) => entry !== list);
  if (second) reader.reject(second.at, '"steps" is set twice.', 'Keep one scenario in a file.');
  if (list && isSeq(list.value)) return { head, steps: list.value.items as Node[], at: list.at };
  const fix = 'List them under "steps:", each after a dash, as in "- say: hi".';
  return reader.reject(list?.at ?? root, 'The scenario has no steps.', fix);
}

function readHead(reader: YamlReader, entries: Entry[]): Omit<Scenario, 'steps'> {
  const isInline = entries.some(({ name, value }) => fieldFor(name, ['bot']) && isMap(value));
  return reader.read('a scenario', reader.root, entries, isInline ? InlineHeadShape : HeadShape);
}

function readStep(reader: YamlReader, given: Node): Step {
  const node = reader.resolve(given);
  if (!node || isSeq(node))
    return reader.reject(given, 'This is not a step.', 'Write one such as "- say: hi".');
  const entries = isMap(node)
    ? reader.entriesOf(node)
    : [{ name: String(node.source), at: node, value: null }];
  const verbs = entries.filter(({ name }) => verbFor(name));
  // A field can have a step's name, as "call" has in "model".
  const isFieldOf = (step: Entry, { name }: Entry) =>
    name in (shapeOf(STEPS[verbFor(step.name)!].fields).properties ?? {});
  const [named, second] = verbs.filter(
    (entry) => !verbs.some((other) => other !== entry && isFieldOf(other, entry)),
  );
  if (second) reader.reject(second.at, `"${second.name}" is a step of its own.`, 'Put a dash before it.');
  const isAttachment = entries.some(({ name }) => fieldFor(name, CONTENT_FIELDS));
  if (!named && !isAttachment) rejectUnknown(reader, entries[0] ?? { name: '{}', at: node, value: null });

  let verb = named ? verbFor(named.name)! : 'say';
  const word = isScalar(named?.value) && named.value.type === 'PLAIN' ? named.value.source : undefined;
  if (verb === 'expect' && word === 'silence') verb = 'expect silence';
  const takesText = ['text', 'button', 'options'].includes(STEPS[verb].main ?? '');
  const isBare = (word === 'silence' && verb === 'expect silence') || (word === 'true' && !takesText);
  const fields = entries.flatMap((entry) =>
    entry !== named ? entry : isBare ? [] : fieldsAfter(reader, verb, entry),
  );
  return { do: verb, ...reader.read(verb, given, fields, STEPS[verb].fields) } as Step;
}

/** What follows a step's name is its main field, or a mapping of its fields. */
function fieldsAfter(reader: YamlReader, verb: Verb, entry: Entry): Entry[] {
  if (!entry.value) return [];
  if (isMap(entry.value) && !STEPS[verb].mainIsMapping) return reader.entriesOf(entry.value);
  const name = STEPS[verb].main;
  if (name) return [{ ...entry, name }];
  const [option] = Object.keys(shapeOf(STEPS[verb].fields).properties ?? {});
  const fix = `Write "- ${verb}"${option ? `, or "- ${verb}: {${option}: …}"` : ''}.`;
  return reader.reject(entry.at, `"${verb}" takes no value.`, fix);
}

function rejectUnknown(reader: YamlReader, { name, at }: Entry): never {
  const [, first = '', rest] = /^(\w+)[ :]+(.+)/.exec(name) ?? [];
  const fix = /^(wait|sleep|delay|pause)$/.test(name)
    ? 'Steps wait by themselves. Give "expect" a "timeout", or let time pass with "advance".'
    : verbFor(first) && !suggest(name, VERBS).startsWith('Did')
      ? `Put a colon and a space after it: "${first}: ${rest}".`
      : suggest(name, VERBS);
  return reader.reject(at, `${JSON.stringify(name)} is not a step.`, fix);
}
