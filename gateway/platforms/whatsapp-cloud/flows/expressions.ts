import { refuse } from '../../../core/errors.ts';
import type { FlowState } from '../../shared/flow-screens.ts';

// Flow JSON's references, such as ${form.name}, and the expressions that it has between backticks.

const REFERENCE = /^\$\{([^}]+)\}$/;
const TOKEN = /\$\{[^}]+\}|'(?:\\.|[^'\\])*'|\d+(?:\.\d+)?|true|false|[=!<>]=|&&|\|\||\S/g;

/** A number that was typed is kept as text, and still equals that number. */
const isEqual = (left: unknown, right: unknown) => textOf(left) === textOf(right);

/** From the loosest to the tightest. */
const OPERATORS: Record<string, (left: unknown, right: unknown) => unknown>[] = [
  { '||': (left, right) => Boolean(left || right) },
  { '&&': (left, right) => Boolean(left && right) },
  { '==': isEqual, '!=': (left, right) => !isEqual(left, right) },
  {
    '<': (left, right) => Number(left) < Number(right),
    '<=': (left, right) => Number(left) <= Number(right),
    '>': (left, right) => Number(left) > Number(right),
    '>=': (left, right) => Number(left) >= Number(right),
  },
  { '+': (left, right) => Number(left) + Number(right), '-': (left, right) => Number(left) - Number(right) },
  {
    '*': (left, right) => Number(left) * Number(right),
    '/': (left, right) => (Number(right) ? Number(left) / Number(right) : 0),
    '%': (left, right) => (Number(right) ? Number(left) % Number(right) : 0),
  },
];

export const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);

/** A property, with each reference and expression in it replaced by its value. */
export function resolve(value: unknown, state: FlowState): unknown {
  if (Array.isArray(value)) return value.map((item) => resolve(item, state));
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, resolve(item, state)]));
  if (typeof value !== 'string') return value;
  if (REFERENCE.test(value)) return lookUp(value, state);
  return /^`[^`][^]*`$/.test(value) ? evaluate(value.slice(1, -1), state) : value;
}

function lookUp(reference: string, { screen, data, forms }: FlowState): unknown {
  const given = reference.slice(2, -1).split('.');
  const [id, kind, ...path] = given[0] === 'screen' ? given.slice(1) : [screen, ...given];
  return [id ?? '', ...path].reduce<unknown>(
    (parent, name) => (parent && Object.hasOwn(parent, name) ? Reflect.get(Object(parent), name) : undefined),
    kind === 'form' ? forms : data,
  );
}

/** Values that stand side by side are joined as text. */
export function evaluate(source: string, state: FlowState): unknown {
  const tokens = (source.match(TOKEN) ?? []).toReversed();
  const reject = () => refuse(`The flow’s expression ${source} cannot be read.`, 'Correct the Flow JSON.');

  function operation(level = 0): unknown {
    const operators = OPERATORS[level];
    if (!operators) return operand();
    let value = operation(level + 1);
    for (let apply; (apply = operators[tokens.at(-1) ?? '']);) {
      tokens.pop();
      value = apply(value, operation(level + 1));
    }
    return value;
  }
  function operand(): unknown {
    const token = tokens.pop() ?? '';
    if (token === '!') return !operand();
    if (token === '-') return -Number(operand());
    if (token === '(') {
      const inner = operation();
      return tokens.pop() === ')' ? inner : reject();
    }
    if (REFERENCE.test(token)) return lookUp(token, state);
    if (/^'[^]*'$/.test(token)) return token.slice(1, -1).replace(/\\(.)/g, '$1');
    if (token === 'true' || token === 'false') return token === 'true';
    return /^\d/.test(token) ? Number(token) : reject();
  }

  const values = [operation()];
  while (tokens.length > 0) values.push(operation());
  return values.length === 1 ? values[0] : values.map(textOf).join('');
}
