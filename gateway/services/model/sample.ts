import { generateSync } from 'json-schema-faker';
import { fieldsOf } from '../../core/json.ts';
import { listOf, type Fields } from './endpoints.ts';

/** A schema that names each definition twice in the next would otherwise double at every level. */
const MAX_VALUES = 10_000;
const MAX_TEXT_LENGTH = 100_000;

/** The plainest value that fits a JSON schema, or Gemini's variant of one. Free text in it is `text`. */
export function sampleOf(root: unknown, text: string): unknown {
  let valuesLeft = MAX_VALUES;

  const resolve = (ref: string) =>
    ref
      .split('/')
      .slice(1)
      .reduce((inner, name) => fieldsOf(inner)[name.replaceAll('~1', '/').replaceAll('~0', '~')], root);

  /** `index` tells the items of a list apart. Undefined stands for a value that would have to hold itself. */
  function sample(given: unknown, refs: string[], index = 0): unknown {
    if (valuesLeft-- < 0 || refs.length > 50) return undefined;
    const { $ref, allOf, anyOf, any_of, oneOf, ...schema } = fieldsOf(given);
    if (typeof $ref === 'string')
      return refs.includes($ref) ? undefined : sample(merge(resolve($ref), schema), [...refs, $ref], index);
    if (allOf) {
      const parts = listOf(allOf).map((part) => {
        const { $ref: ref } = fieldsOf(part);
        return typeof ref === 'string' ? resolve(ref) : part;
      });
      return sample(parts.reduce(merge, { ...schema, anyOf, oneOf }), [...refs, ''], index);
    }
    const options = listOf(anyOf ?? any_of ?? oneOf);
    for (const option of options.toSorted(
      (a, b) => Number(typeOf(a) === 'null') - Number(typeOf(b) === 'null'),
    )) {
      const value = sample(merge(option, schema), refs, index);
      if (value !== undefined) return value;
    }
    if (options.length > 0) return undefined;
    if ('const' in schema) return schema.const;
    if (Array.isArray(schema.enum)) return schema.enum[index % schema.enum.length];

    const type = typeOf(schema);
    if (type === 'null') return null;
    if (type === 'boolean') return index % 2 === 1;
    if (type === 'number' || type === 'integer') return numberFor(schema, type, index);
    if (type === 'array') return listFor(schema, refs);
    if (type !== 'object') return textFor(schema, index > 0 ? `${index + 1} ${text}` : text, index);
    const isFree = !schema.properties && schema.additionalProperties === undefined && given === root;
    const properties = isFree ? { answer: {} } : fieldsOf(schema.properties);
    const required = listOf(schema.required).map(String);
    const entries = [...new Set([...Object.keys(properties), ...required])].map((name) => [
      name,
      sample(properties[name] ?? schema.additionalProperties, refs, index),
    ]);
    const isImpossible = entries.some(([name, value]) => value === undefined && required.includes(`${name}`));
    if (isImpossible) return listOf(schema.type).includes('null') || schema.nullable ? null : undefined;
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  function listFor(schema: Fields, refs: string[]): unknown[] {
    const tuple = listOf(schema.prefixItems ?? (Array.isArray(schema.items) ? schema.items : undefined));
    const least = Math.max(Number(schema.minItems ?? schema.min_items ?? 0), tuple.length, 1);
    const length = Math.min(least, Number(schema.maxItems ?? schema.max_items ?? least), MAX_VALUES);
    return Array.from({ length }, (_, index) => sample(tuple[index] ?? schema.items, refs, index)).filter(
      (value) => value !== undefined,
    );
  }

  return sample(root, []) ?? null;
}

function merge(first: unknown, second: unknown): Fields {
  const [a, b] = [fieldsOf(first), fieldsOf(second)];
  const properties = (a.properties ?? b.properties) && {
    ...fieldsOf(a.properties),
    ...fieldsOf(b.properties),
  };
  return { ...b, ...a, properties, required: [...listOf(a.required), ...listOf(b.required)] };
}

function typeOf(given: unknown): string {
  const { type, properties, items } = fieldsOf(given);
  const types = listOf(type).map((each) => String(each).toLowerCase());
  return (
    types.find((each) => each !== 'null') ?? types[0] ?? (properties ? 'object' : items ? 'array' : 'string')
  );
}

/** For a pattern, a format or a range, which take a generator. */
const generate = (schema: Fields, index: number) => generateSync(schema, { seed: index + 1 });

function numberFor(schema: Fields, type: string, index: number): unknown {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const plain = index + 1;
  const fits =
    plain >= Number(minimum ?? -Infinity) &&
    plain <= Number(maximum ?? Infinity) &&
    plain > Number(exclusiveMinimum ?? -Infinity) &&
    plain < Number(exclusiveMaximum ?? Infinity) &&
    plain % Number(multipleOf ?? 1) === 0;
  return fits ? plain : generate({ ...schema, type }, index);
}

function textFor(schema: Fields, text: string, index: number): unknown {
  const { pattern, format } = schema;
  const minLength = Math.min(Number(schema.minLength ?? schema.min_length ?? 0), MAX_TEXT_LENGTH);
  const maxLength = Number(schema.maxLength ?? schema.max_length ?? MAX_TEXT_LENGTH);
  // Zod gives a format its pattern too, and the format makes the plainer value.
  if (format ?? pattern) {
    const byFormat = format && String(generate({ type: 'string', format }, index));
    if (typeof byFormat === 'string' && new RegExp(String(pattern ?? '')).test(byFormat)) return byFormat;
    return generate({ type: 'string', pattern, minLength, maxLength }, index);
  }
  return text.padEnd(minLength, '.').slice(0, maxLength);
}
