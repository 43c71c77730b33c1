// How rules and calls are shown. The chat bundles this file, so it imports only types.
import type { HttpRule, ModelRule } from '../config/rules.ts';
import type { Call } from '../network/traffic/schema.ts';

const SHOWN_LENGTH = 60;

function excerpt(value: unknown): string {
  const characters = Array.from(
    (typeof value === 'string' ? value : JSON.stringify(value)).slice(0, 4 * SHOWN_LENGTH),
  );
  const shown = characters.slice(0, SHOWN_LENGTH).join('').replace(/\s+/g, ' ');
  return `“${shown}${characters.length > SHOWN_LENGTH ? '…' : ''}”`;
}

/** What a rule does, as in: answers “It is sunny.” after 2s. */
export function describeRule(rule: ModelRule & Partial<HttpRule>): string {
  const {
    reply,
    json,
    body,
    toolCall = [],
    status = 200,
    delay,
    hang,
    breakOff,
    when,
    whenLast,
    times,
  } = rule;
  const tools = [toolCall].flat().map((call) => (typeof call === 'string' ? call : call.name));
  const content = reply ?? json ?? body;
  const effects = [
    hang && 'hangs',
    status !== 200 && `${status < 400 ? 'answers' : 'fails'} with ${status}`,
    content !== undefined && `answers ${excerpt(content)}`,
    tools.length > 0 && `calls ${tools.join(', ')}`,
    breakOff && 'breaks off',
  ].filter(Boolean);
  const text = whenLast ?? when;
  return [
    effects.join(' and ') || 'answers',
    delay && ` after ${delay}`,
    text !== undefined && ` if asked ${excerpt(text)}`,
    typeof times === 'number' && times > 1 && `, ${times} times`,
  ]
    .filter(Boolean)
    .join('');
}

export interface Shown {
  prompt: { role: string; text: string }[];
  answer?: { text: string; toolCalls: { name: string; arguments: unknown }[] };
}

export const textOfAnswer = ({ text, toolCalls }: NonNullable<Shown['answer']>) =>
  [text, ...toolCalls.map((call) => `${call.name}(${JSON.stringify(call.arguments)})`)]
    .filter(Boolean)
    .join('\n');

/** A prompt's turns, followed by the answer. */
export function turnsToShow({ prompt, answer }: Shown): Shown['prompt'] {
  const text = answer && textOfAnswer(answer);
  return text ? [...prompt, { role: 'answer', text }] : prompt;
}

/** What a list of calls shows for one. */
export const titleOfCall = ({ service, method, url }: Call) =>
  service === 'model'
    ? `model ${method}`
    : url
      ? `${method} ${url.replace(/^https:\/\/|\?.*/g, '')}`
      : method;

/** A stub for a refused call. What the log has masked is a run of stars, and so matches anything. */
export function stubFor({ url = '', method }: Call): HttpRule {
  const path = url.replace(/\?.*/, '').replace(/\*+/g, '*');
  // Of a tunnel only the host is known, and an erasure leaves no more than that of any call.
  const isHostOnly = method === 'CONNECT' || !/\/\/.*\//.test(path);
  return { url: isHostOnly ? `${path.replace(/\/$/, '')}/*` : path, json: {} };
}
