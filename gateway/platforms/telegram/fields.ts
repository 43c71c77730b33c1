import { isMapping } from '../../core/json.ts';
import { badRequest } from './errors.ts';
import { Params } from './params.ts';

/**
 * An object nested in a parameter. Unlike parameters, its fields have types, and null fits none of them.
 * A reader without a fallback requires the field.
 */
export class Fields {
  private readonly source: Record<string, unknown>;

  constructor(value: unknown, refusal = 'expected an Object') {
    this.source = isMapping(value) ? value : badRequest(refusal);
  }

  /** The object in a parameter, unless that is empty. `title` is its name in the server's refusals. */
  static of(params: Params, name: string, title: string): Fields | undefined {
    const value = params.json(name, `can't parse ${title} JSON object`);
    return value === undefined ? undefined : new Fields(value, `object expected as ${title}`);
  }

  get isEmpty(): boolean {
    return Object.keys(this.source).length === 0;
  }

  has(name: string): boolean {
    return Object.hasOwn(this.source, name);
  }

  raw(name: string, fallback?: unknown): unknown {
    return this.has(name) ? this.source[name] : (fallback ?? badRequest(`can't find field "${name}"`));
  }

  string(name: string, fallback?: string): string {
    const value = this.raw(name, fallback);
    return typeof value === 'string' || typeof value === 'number' ? String(value) : wrongType(name, 'String');
  }

  flag(name: string): boolean {
    const value = this.raw(name, false);
    return typeof value === 'boolean' ? value : wrongType(name, 'Boolean');
  }

  number(name: string, fallback?: number): number {
    const value = this.raw(name, fallback);
    return typeof value === 'number' ? value : wrongType(name, 'Number');
  }

  integer(name: string, fallback?: number): number {
    return Number(this.long(name, fallback, 32));
  }

  long(name: string, fallback?: number, bits = 64): bigint {
    const value = this.raw(name, fallback);
    if (typeof value !== 'string' && typeof value !== 'number')
      badRequest(`field "${name}" must be a Number`);
    return exactInteger(value, bits) ?? badRequest(`field "${name}" must be a valid Number`);
  }

  object(name: string): Fields {
    return new Fields(this.raw(name), `field "${name}" must be of type Object`);
  }

  array(name: string, fallback?: unknown[]): unknown[] {
    const value = this.raw(name, fallback);
    return Array.isArray(value) ? value : wrongType(name, 'Array');
  }

  /** Checks the types of optional fields, and gives all fields to code that also reads parameters. */
  check({ texts = [], flags = [], integers = [] }: FieldTypes): Params {
    for (const name of texts) this.string(name, '');
    for (const name of flags) this.flag(name);
    for (const name of integers) this.integer(name, 0);
    return new Params(this.source);
  }
}

type FieldTypes = Partial<Record<'texts' | 'flags' | 'integers', readonly string[]>>;

const wrongType = (name: string, type: string) => badRequest(`field "${name}" must be of type ${type}`);

/** Only a number that fits and is written in the one usual way, so not "007" or "+7". */
export function exactInteger(value: string | number, bits: number): bigint | undefined {
  if (!/^(0|-?[1-9]\d{0,18})$/.test(String(value))) return undefined;
  return BigInt.asIntN(bits, BigInt(value)) === BigInt(value) ? BigInt(value) : undefined;
}
