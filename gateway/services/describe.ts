// The chat bundles this file, so it imports only types.
import type { HttpRule, ModelRule } from '../config/rules.ts';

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
