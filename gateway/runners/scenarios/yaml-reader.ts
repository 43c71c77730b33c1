import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
  Parser,
  type Document,
  type Node,
  type Pair,
  type Scalar,
  type YAMLError,
} from 'yaml';
import { z } from 'zod';
import { suggest } from '../../config/mistakes.ts';
import { explainFieldIssue } from './field-issues.ts';
import { fieldFor } from './spellings.ts';

const MAX_ALIASES = 100;
const MAX_VALUES = 100_000;
const MAX_TOKENS = 300_000;
const MAX_DEPTH = 32;
const TOO_MUCH = ['The scenario is too big.', 'Split it, or use fewer aliases.'] as const;

const DECIMAL = /^-?\d+(\.\d+)?$/;

const QUOTE_IT = 'If it is text, put it in quotes.';
const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  MULTIPLE_DOCS: 'Keep one scenario in a file.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  MISSING_CHAR: 'Close each quote and bracket, and start each step with a dash.',
};

/** What comes along when a scenario is copied from a page. */
const PASTED: [line: RegExp, cause: string, fix: string][] = [
  [/^ *```/, 'This line is a Markdown fence.', 'Remove it.'],
  [/:[^\S \t\n]/, 'A special space follows the colon.', 'Use a plain space.'],
];

export interface ScenarioMistake {
  /** From 1. */
  line: number;
  column: number;
  message: string;
  fix: string;
}

export class MistakeError extends Error {
  constructor(readonly mistake: ScenarioMistake) {
    super(mistake.message);
  }
}

/** A field as it was written: `at` is where to point, and `value` is null where it was left empty. */
export interface Entry {
  name: string;
  at: Node;
  value: Node | null;
}

type Shape = z.core.JSONSchema.JSONSchema;
type Path = PropertyKey[];

const shapes = new WeakMap<z.ZodType, Shape>();

export function shapeOf(schema: z.ZodType): Shape {
  if (!shapes.has(schema)) shapes.set(schema, z.toJSONSchema(schema, { io: 'input' }));
  return shapes.get(schema)!;
}

/** Reads YAML as a schema wants it, so that `yes` and `007` stay text wherever text is meant. */
export class YamlReader {
  readonly root: Node | null;
  private readonly document: Document;
  private readonly lines = new LineCounter();
  private aliasCount = 0;
  private valueCount = 0;

  constructor(private readonly text: string) {
    this.requireModest();
    // The library's own search for repeated keys is quadratic.
    this.document = parseDocument(text, { prettyErrors: false, uniqueKeys: false });
    const damage = text.search(/[\0\uFFFD]/);
    if (damage >= 0) this.rejectAt(damage, 'This is not UTF-8 text.', 'Save the file as UTF-8.');
    const wideSpace = /^[ -]*[^\S \t\n]/m.exec(text);
    if (wideSpace)
      this.rejectAt(wideSpace.index, 'This line is indented with a special space.', 'Use plain spaces.');
    const [error] = this.document.errors;
    if (error) this.rejectSyntax(error);
    this.root = this.resolve(this.document.contents);
  }

  lineOf(node: Node): number {
    return this.lines.linePos(node.range![0]).line;
  }

  reject(node: Node | null, message: string, fix: string): never {
    return this.rejectAt(node?.range?.[0] ?? 0, message, fix);
  }

  /** What an alias stands for, or null for nothing at all. */
  resolve(given: unknown): Node | null {
    const node = given as Node | null;
    if (++this.valueCount > MAX_VALUES) this.reject(node, ...TOO_MUCH);
    if (node?.tag && node.tag !== 'tag:yaml.org,2002:str')
      this.reject(node, 'YAML reads ! as a tag.', QUOTE_IT);
    if (!isAlias(node)) return isScalar(node) && node.type === 'PLAIN' && node.source === '' ? null : node;
    if (++this.aliasCount > MAX_ALIASES)
      this.reject(node, `There are over ${MAX_ALIASES} aliases.`, 'Use fewer.');
    return node.resolve(this.document) ?? this.reject(node, 'YAML reads * as an alias.', QUOTE_IT);
  }

  entriesOf(map: { items: Pair[] }): Entry[] {
    return map.items.map(({ key, value }) => {
      const at = key as Node;
      if (!isScalar(at)) return this.reject(at, 'A name is expected here.', QUOTE_IT);
      return { name: String(at.source), at, value: this.resolve(value) };
    });
  }

  /** The fields as they were given, once the schema has accepted them. `owner` names them in a mistake. */
  read(owner: string, at: Node | null, entries: Entry[], schema: z.ZodType): Record<string, unknown> {
    const places = new Map<string, Node>();
    const fields = this.objectOf(entries, shapeOf(schema), [owner], places);
    const [issue] = schema.safeParse(fields, { reportInput: true }).error?.issues ?? [];
    if (!issue) return fields;
    const path = [owner, ...issue.path];
    const { cause, fix } = explainFieldIssue(owner, issue);
    const nearest = path.map((_, index) => places.get(path.slice(0, index + 1).join('.'))).findLast(Boolean);
    return this.reject(nearest ?? at, cause, fix);
  }

  /** A first pass, which also finds the lines. The library has no limits, and a line of brackets can fill the heap. */
  private requireModest(): void {
    const parser = new Parser(this.lines.addNewLine);
    this.lines.addNewLine(0);
    let tokenCount = 0;
    for (const token of new Lexer().lex(this.text)) {
      Array.from(parser.next(token));
      if (parser.stack.length > MAX_DEPTH)
        this.rejectAt(parser.offset, 'This is nested too deeply.', QUOTE_IT);
      if (++tokenCount > MAX_TOKENS) this.rejectAt(parser.offset, ...TOO_MUCH);
    }
  }

  private rejectSyntax({ code, message, pos: [offset] }: YAMLError): never {
    const line = this.text.split('\n')[this.lines.linePos(offset).line - 1] ?? '';
    const [, cause, fix] = PASTED.find(([pattern]) => pattern.test(line)) ?? [];
    return this.rejectAt(
      offset,
      cause ?? `This is not valid YAML: ${message.replace(/;.*/, '')}.`,
      fix ?? SYNTAX_FIXES[code] ?? 'Check the indentation, and put text with : or other signs in quotes.',
    );
  }

  private objectOf(entries: Entry[], shape: Shape, path: Path, places: Map<string, Node>) {
    const fields = new Map<string, unknown>();
    const names = shape.properties && Object.keys(shape.properties);
    for (const { name: typed, at, value } of entries) {
      const name = names ? fieldFor(typed, names) : typed;
      if (name === undefined) {
        const fix = names?.length ? suggest(typed, names) : 'Remove it.';
        this.reject(at, `${JSON.stringify(typed)} is not a field of ${path.join('.')}.`, fix);
      }
      if (fields.has(name)) this.reject(at, `"${name}" is set twice.`, 'Keep one of them.');
      if (!value)
        this.reject(at, `"${typed}" has no value.`, 'Give it one. Put text that starts with # in quotes.');
      places.set([...path, name].join('.'), at);
      const inner = (shape.properties?.[name] ?? shape.additionalProperties) as Shape;
      fields.set(name, this.valueOf(value, inner, [...path, name], places));
    }
    return Object.fromEntries(fields);
  }

  /** It goes no deeper than the schema does, so neither nesting nor a cycle of aliases can run away. */
  private valueOf(node: Node, shape: Shape, path: Path, places: Map<string, Node>): unknown {
    if (Object.keys(shape).every((keyword) => keyword === 'description')) return this.jsonOf(node);
    const options = shape.anyOf ?? [shape];
    const optionFor = (type: string) =>
      options.find((option) => [option.type].flat().includes(type as never));
    const [list, object] = [optionFor('array'), optionFor('object')];
    // Where a text or a list will do, one value is not a list of one.
    if (list && (isSeq(node) || !optionFor('string'))) {
      return (isSeq(node) ? node.items : [node]).map((given, index) => {
        const item = this.resolve(given) ?? this.reject(given as Node, 'This entry is empty.', 'Remove it.');
        places.set([...path, index].join('.'), item);
        return this.valueOf(item, list.items as Shape, [...path, index], places);
      });
    }
    if (object && isMap(node)) return this.objectOf(this.entriesOf(node), object, path, places);
    if (!isScalar(node)) {
      if (!optionFor('string')) return null;
      this.reject(node, `YAML reads this as a ${isMap(node) ? 'mapping' : 'list'}.`, QUOTE_IT);
    }
    if (list && optionFor('boolean') && typeof node.value === 'boolean') return node.value;
    // A field such as "times" takes a number, or one word.
    const isCount = optionFor('integer') && optionFor('string')?.const && DECIMAL.test(node.source!);
    if (optionFor('string') && !isCount) return this.textOf(node);
    if ((optionFor('integer') ?? optionFor('number')) && DECIMAL.test(node.source!))
      return Number(node.source);
    // A user needs nothing but a key.
    return object?.required?.join() === 'key' ? { key: this.textOf(node) } : node.value;
  }

  /** A value of any shape. The limit on aliases ends a cycle of them. */
  private jsonOf(node: Node | null): unknown {
    if (isSeq(node)) return node.items.map((item) => this.jsonOf(this.resolve(item)));
    if (isScalar(node)) return typeof node.value === 'string' ? this.textOf(node) : node.value;
    if (!isMap(node)) return null;
    const fields = new Map<string, unknown>();
    for (const { name, at, value } of this.entriesOf(node)) {
      if (fields.has(name)) this.reject(at, `"${name}" is set twice.`, 'Keep one of them.');
      fields.set(name, this.jsonOf(value));
    }
    return Object.fromEntries(fields);
  }

  private textOf(scalar: Scalar): string {
    const [, end] = scalar.range!;
    if (scalar.type === 'PLAIN' && /^ #[^\s#]/.test(this.text.slice(end, end + 3))) {
      const fix = 'Put the whole text in quotes, or a space after the # of a comment.';
      this.reject(scalar, 'YAML would cut this text off at the #.', fix);
    }
    // The line break that ends a block is not part of a message.
    return scalar.type?.startsWith('BLOCK') ? scalar.source!.replace(/\n$/, '') : scalar.source!;
  }

  private rejectAt(offset: number, message: string, fix: string): never {
    const { line, col: column } = this.lines.linePos(offset);
    throw new MistakeError({ line: Math.max(line, 1), column: Math.max(column, 1), message, fix });
  }
}
