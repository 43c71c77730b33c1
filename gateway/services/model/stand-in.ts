import { createHash } from 'node:crypto';
import type { ScriptedAnswer } from '../../config/rules.ts';
import { fieldsOf, parseJson } from '../../core/json.ts';
import { steadyTurn, type Answer, type ModelRequest } from './prompt.ts';

/** It differs from prompt to prompt, repeats none of it, and is the same in every run. */
function standInText({ prompt, endpoint }: ModelRequest): string {
  const steady = prompt.map((turn) => (turn.role === 'system' ? steadyTurn(turn) : turn));
  const digest = createHash('sha256').update(JSON.stringify(steady)).digest().subarray(0, 6);
  // Without vowels, the letters spell no word.
  const letters = Array.from(digest, (byte) => 'bcdfghjkmnpqrstv'[byte % 16]).join('');
  return `Stand-in ${endpoint.kind === 'transcription' ? 'transcript' : 'answer'} ${letters}`;
}

/** What a script leaves open is filled in to fit the request. `sampleOf` is in the bundle that is loaded late. */
export function composeAnswer(
  request: ModelRequest,
  { reply, toolCall }: ScriptedAnswer,
  sampleOf: (schema: unknown, text: string) => unknown,
): Answer {
  const { endpoint, tools, forcedTool, schema } = request;
  if (endpoint.kind !== 'chat' && endpoint.kind !== 'transcription') return { text: '', toolCalls: [] };
  const sample = (shape: unknown) => sampleOf(shape, standInText(request));
  const argumentsFor = (name: string) => {
    const shape = tools.find((tool) => tool.name === name)?.schema;
    return fieldsOf(shape && sample({ additionalProperties: false, ...shape }));
  };
  const text = typeof reply === 'object' ? JSON.stringify(reply) : reply;
  if (toolCall !== undefined) {
    const toolCalls = [toolCall].flat().map((given) => {
      const { name, arguments: own } =
        typeof given === 'string' ? { name: given, arguments: undefined } : given;
      return { name, arguments: own ?? argumentsFor(name) };
    });
    return { text: text ?? '', toolCalls };
  }
  // Many libraries get structured output by forcing a tool, so a reply in JSON is then its arguments.
  const json = parseJson(text ?? '');
  if (forcedTool && (text === undefined || typeof json === 'object')) {
    const { name } = forcedTool;
    return { text: '', toolCalls: [{ name, arguments: json ? fieldsOf(json) : argumentsFor(name) }] };
  }
  return { text: text ?? (schema ? JSON.stringify(sample(schema)) : standInText(request)), toolCalls: [] };
}
