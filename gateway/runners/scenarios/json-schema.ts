import type { z } from 'zod';
import { STEPS, VERBS, type Verb } from '../../actions/index.ts';
import { CONTENT_FIELDS } from '../../actions/say.ts';
import { jsonSchemaOf } from '../../config/json-schema.ts';
import { HeadShape, InlineBotShape } from './scenario.ts';
import { fieldFor, OTHER_FIELDS, OTHER_VERBS } from './spellings.ts';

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
  const { required = [], ...fields } = fieldsOf(STEPS[verb].fields);
  const { description, properties = {} } = fields;
  const main = properties[STEPS[verb].main ?? ''];
  const value = { description, anyOf: [...(main ? [main as Shape] : []), fields, { enum: [null, true] }] };
  const withValue = { ...fields, properties: { [name]: value, ...properties }, required: [name] };
  const canBeBare = required.length === 0 && STEPS[verb].main !== 'text';
  return canBeBare ? [{ const: name, description }, withValue] : [withValue];
}

/** For completion and checking in an editor. `parseScenario` has the last word. */
export function scenarioJsonSchema(): object {
  const forms = [...VERBS.map((verb) => [verb, verb] as const), ...Object.entries(OTHER_VERBS)];
  const say = fieldsOf(STEPS.say.fields);
  const attachments = CONTENT_FIELDS.map((name) => ({ ...say, required: [name] }));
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

const objectOf = (entries: [string, object][]) => ({
  type: 'object',
  properties: Object.fromEntries(entries),
  required: entries.map(([name]) => name),
  additionalProperties: false,
});

/** What the build makes the published types of the steps from. */
export const stepTypeSchemas = () => ({
  StepFields: objectOf(VERBS.map((verb) => [verb, jsonSchemaOf(STEPS[verb].fields)])),
  MainFields: objectOf(
    VERBS.flatMap((verb) => (STEPS[verb].main ? [[verb, { const: STEPS[verb].main }]] : [])),
  ),
});
