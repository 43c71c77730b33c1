import type { z } from 'zod';
import { jsonSchemaOf } from '../../config/json-schema.ts';
import { HeadShape, InlineBotShape, STEP_SHAPES, VERBS } from './shapes.ts';
import { fieldFor, OTHER_FIELDS, OTHER_VERBS } from './spellings.ts';
import { FILE_KINDS, mainFieldOf, type Verb } from './steps.ts';

type Shape = z.core.JSONSchema.JSONSchema;

const mapValues = (shapes: object, change: (shape: Shape) => Shape) =>
  Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, change(shape)]));

/** Also takes what the reader takes: `007` as text, one item as a list, and a field's other names. */
function loosen(shape: Shape): Shape {
  const { description } = shape;
  if (shape.anyOf) return { ...shape, anyOf: shape.anyOf.map(loosen) };
  if (shape.type === 'string' && !shape.enum)
    return { ...shape, type: ['string', 'number', 'boolean'] as never };
  if (shape.type === 'array') {
    const items = loosen(shape.items as Shape);
    return { description, anyOf: [{ ...shape, items }, items] };
  }
  if (!shape.properties) return shape;
  const properties = mapValues(shape.properties, loosen);
  for (const other of Object.keys(OTHER_FIELDS)) {
    const name = fieldFor(other, Object.keys(shape.properties));
    if (name && !shape.required?.includes(name)) properties[other] = properties[name]!;
  }
  const object = { ...shape, properties };
  return shape.required?.join() === 'key' ? { anyOf: [object, properties.key!] } : object;
}

const fieldsOf = (schema: z.ZodType) => {
  const { $schema: _, ...shape } = jsonSchemaOf(schema);
  return loosen(shape);
};

function formsOf(name: string, verb: Verb): Shape[] {
  const { required = [], ...fields } = fieldsOf(STEP_SHAPES[verb]);
  const { description, properties = {} } = fields;
  const main = properties[mainFieldOf(verb) ?? ''];
  const value = { description, anyOf: [...(main ? [main as Shape] : []), fields, { enum: [null, true] }] };
  const withValue = { ...fields, properties: { [name]: value, ...properties }, required: [name] };
  const canBeBare = required.length === 0 && mainFieldOf(verb) !== 'text';
  return canBeBare ? [{ const: name, description }, withValue] : [withValue];
}

/** For completion and checking in an editor. `parseScenario` has the last word. */
export function scenarioJsonSchema(): object {
  const forms = [...VERBS.map((verb) => [verb, verb] as const), ...Object.entries(OTHER_VERBS)];
  const say = fieldsOf(STEP_SHAPES.say);
  const attachments = [...FILE_KINDS, 'location', 'contact'].map((name) => ({ ...say, required: [name] }));
  const step = { anyOf: [...forms.flatMap(([name, verb]) => formsOf(name, verb)), ...attachments] };
  const head = fieldsOf(HeadShape);
  const bot = { anyOf: [head.properties!.bot, fieldsOf(InlineBotShape)] };
  const steps = { $ref: '#/definitions/steps' };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Threadlab scenario',
    anyOf: [{ ...head, properties: { ...head.properties, bot, steps }, required: ['steps'] }, steps],
    definitions: { steps: { type: 'array', minItems: 1, items: step } },
  };
}
