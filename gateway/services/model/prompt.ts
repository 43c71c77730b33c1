// Reads the requests and the answers of every provider into one form.
import { z } from 'zod';
import { fieldsOf, parseJson } from '../../core/json.ts';
import { textOfAnswer } from '../describe.ts';
import { listOf, type Endpoint, type Fields } from './endpoints.ts';

export const Turn = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  text: z.string().describe('A tool call reads name({…}), and a file reads as its kind, such as [image].'),
});
export type Turn = z.infer<typeof Turn>;

export const Answer = z.object({
  text: z.string(),
  toolCalls: z.array(z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) })),
});
export type Answer = z.infer<typeof Answer>;

export interface Tool {
  name: string;
  schema?: unknown;
}

/** What a call asks of the model. */
export interface ModelRequest {
  endpoint: Endpoint;
  url: URL;
  body: Fields;
  model: string;
  prompt: Turn[];
  isStream: boolean;
  tools: Tool[];
  /** The tool that the answer must call. */
  forcedTool?: Tool;
  /** What the answer must fit, if it is to be JSON. */
  schema?: unknown;
}

const ROLES: Record<string, Turn['role']> = {
  system: 'system',
  developer: 'system',
  assistant: 'assistant',
  model: 'assistant',
  tool: 'tool',
  function: 'tool',
};
const ANY_OBJECT = { type: 'object' };

const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
const jsonText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value ?? {}));

/** Google's API takes each name in camel case and in snake case. */
const either = (fields: Fields, name: string) =>
  fields[name] ?? fields[name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];

function toolCallIn(part: Fields): Answer['toolCalls'][number] | undefined {
  const isOwn = part.type === 'tool_use' || part.type === 'function_call';
  const call = fieldsOf(isOwn ? part : (part.function ?? either(part, 'functionCall')));
  const given = call.arguments ?? call.args ?? call.input;
  if (typeof call.name !== 'string') return undefined;
  return { name: call.name, arguments: fieldsOf(typeof given === 'string' ? parseJson(given) : given) };
}

function toolResultIn(part: Fields): string | undefined {
  const response = either(part, 'functionResponse');
  if (response) return jsonText(fieldsOf(response).response);
  if (part.type !== 'tool_result' && part.type !== 'function_call_output') return undefined;
  return listOf(part.content ?? part.output)
    .map(plainPart)
    .join('\n');
}

/** A part's text, or the kind of file that it is. A model's thinking is left out. */
function plainPart(given: unknown): string {
  if (typeof given === 'string') return given;
  const part = fieldsOf(given);
  if (part.thought || /thinking|reasoning/.test(textOf(part.type))) return '';
  const text = part.text ?? part.refusal;
  if (typeof text === 'string') return text;
  const file = fieldsOf(either(part, 'inlineData') ?? either(part, 'fileData'));
  const kind = textOf(part.type ?? either(file, 'mimeType')).replace(/^input_|_url$|\/.*/g, '');
  return kind && `[${kind}]`;
}

/** In OpenAI's responses, a call or a result stands in place of a message. */
function partsOf(message: Fields): unknown[] {
  const content = message.content ?? message.parts;
  if (message.type !== undefined && message.type !== 'message') return [message];
  const images = listOf(message.images).map(() => ({ type: 'image' }));
  return [...listOf(content), ...images, ...listOf(message.tool_calls)];
}

function answerOf(parts: unknown[], separator: string): Answer {
  const calls = parts.map((part) => toolCallIn(fieldsOf(part)));
  const texts = parts.filter((_, index) => !calls[index]).map(plainPart);
  return { text: texts.filter(Boolean).join(separator), toolCalls: calls.filter((call) => !!call) };
}

function turnsOf(given: unknown, usualRole: Turn['role'] = 'user'): Turn[] {
  const message = typeof given === 'string' ? { content: given } : fieldsOf(given);
  const parts = partsOf(message);
  const results = parts.map((part) => toolResultIn(fieldsOf(part)));
  const said = answerOf(
    parts.filter((_, index) => results[index] === undefined),
    '\n',
  );
  const isCall = said.toolCalls.length > 0;
  const role =
    usualRole === 'system' ? usualRole : (ROLES[textOf(message.role)] ?? (isCall ? 'assistant' : usualRole));
  const text = textOfAnswer(said);
  return [
    ...results.flatMap((result) => (result === undefined ? [] : { role: 'tool' as const, text: result })),
    ...(text ? [{ role, text }] : []),
  ];
}

/** What the provider has kept, so that a request need only name it. */
type Recall = (id: string) => Turn[] | undefined;

function promptOf(body: Fields, recall: Recall): Turn[] {
  const system = body.system ?? body.instructions ?? either(body, 'systemInstruction');
  const embedded = listOf(body.requests).map((request) => fieldsOf(request).content);
  const messages = body.messages ?? body.contents ?? body.input ?? body.content ?? body.prompt ?? embedded;
  return [
    ...turnsOf(Array.isArray(system) ? { content: system } : system, 'system'),
    ...(recall(textOf(body.previous_response_id)) ?? []),
    ...listOf(messages).flatMap((message) => {
      const { type, id } = fieldsOf(message);
      return type === 'item_reference' ? (recall(textOf(id)) ?? []) : turnsOf(message);
    }),
    ...(body.file ? [{ role: 'user' as const, text: '[audio]' }] : []),
  ];
}

function toolsOf(body: Fields): Tool[] {
  return listOf(body.tools)
    .map(fieldsOf)
    .flatMap((tool) => listOf(either(tool, 'functionDeclarations') ?? tool.function ?? tool).map(fieldsOf))
    .filter(({ name }) => typeof name === 'string')
    .map((tool) => ({
      name: textOf(tool.name),
      schema: tool.parameters ?? tool.input_schema ?? either(tool, 'parametersJsonSchema'),
    }));
}

function forcedToolOf(body: Fields, tools: Tool[], prompt: Turn[]): Tool | undefined {
  const choice = fieldsOf(body.tool_choice);
  const config = fieldsOf(either(fieldsOf(either(body, 'toolConfig')), 'functionCallingConfig'));
  const name = fieldsOf(choice.function).name ?? choice.name;
  if (name) return tools.find((tool) => tool.name === name);
  if (!/^(required|any)$/i.test(textOf(choice.type ?? body.tool_choice ?? config.mode))) return undefined;
  const allowed = listOf(either(config, 'allowedFunctionNames'));
  const offered = tools.filter((tool) => allowed.length === 0 || allowed.includes(tool.name));
  // An agent that must always call a tool has one that ends its loop, and lists that one last.
  return (
    offered.find((tool) => /final|answer|result/i.test(tool.name)) ??
    offered.at(prompt.at(-1)?.role === 'tool' ? -1 : 0)
  );
}

function schemaOf(body: Fields): unknown {
  const format = fieldsOf(
    body.response_format ??
      fieldsOf(body.text).format ??
      fieldsOf(body.output_config).format ??
      body.output_format,
  );
  const config = fieldsOf(either(body, 'generationConfig'));
  const schema =
    fieldsOf(format.json_schema).schema ??
    format.schema ??
    either(config, 'responseJsonSchema') ??
    either(config, 'responseSchema') ??
    (typeof body.format === 'object' ? body.format : undefined);
  const asksForJson = [format.type, either(config, 'responseMimeType'), body.format].some((each) =>
    textOf(each).includes('json'),
  );
  return schema ?? (asksForJson ? ANY_OBJECT : undefined);
}

export function readRequest(endpoint: Endpoint, url: URL, body: Fields, recall: Recall): ModelRequest {
  const [prompt, tools] = [promptOf(body, recall), toolsOf(body)];
  const inPath = /\/(?:models|deployments)\/([\w.-]+)/.exec(url.pathname)?.[1];
  // A form has its fields as text.
  const stream = body.stream === 'true' || (body.stream ?? endpoint.dialect === 'ollama');
  return {
    endpoint,
    url,
    body,
    model: textOf(body.model) || (inPath ?? ''),
    prompt,
    isStream: stream === true || /streamGenerateContent/i.test(url.pathname),
    tools,
    forcedTool: forcedToolOf(body, tools, prompt),
    schema: schemaOf(body),
  };
}

/** Reads a response that is not a stream. Gemini may send its stream as one list. */
export function readAnswer(json: unknown): Answer {
  const parts = listOf(json)
    .map(fieldsOf)
    .flatMap((body) => {
      const first = fieldsOf(listOf(body.choices ?? body.candidates)[0]);
      const text = first.text ?? body.response ?? body.text;
      if (typeof text === 'string') return [text];
      const messages = body.output ?? first.message ?? first.content ?? body.message ?? body;
      return listOf(messages)
        .map(fieldsOf)
        .filter(({ type = 'message' }) => type === 'message' || type === 'function_call')
        .flatMap(partsOf);
    });
  return answerOf(parts, '');
}

const NAMED_DAY = '(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?';
const NAMED_MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';
const CHANGING = new RegExp(
  [
    String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`,
    String.raw`\d{1,4}[-/.]\d\d?[-/.]\d{2,4}`,
    String.raw`\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:\s?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?`,
    String.raw`\b(?:${NAMED_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? ${NAMED_MONTH})(?:,? \d{4})?\b`,
    String.raw`\b${NAMED_DAY}\b`,
    String.raw`\d{9,}`,
  ].join('|'),
  'g',
);

/** Takes out what differs from one run to the next: dates, times, UUIDs and the ids of accounts. */
export const steadyTurn = ({ role, text }: Turn): Turn => ({ role, text: text.replace(CHANGING, '#') });
