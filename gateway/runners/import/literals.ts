import { parseExpressionAt, type CallExpression, type Expression, type Node } from 'acorn';
import { parseJson } from '../../core/json.ts';

// Reads a value as JSON, Node's console.log or Python's repr writes it. Nothing is run: acorn gives a tree.

/** What stands for a part that the logger left out, such as Node's [Object]. */
export const CUT = '\0cut';

/** A text in any of the three languages. It ends on the line that it starts on. */
export const STRING =
  /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|`[^`\\\n]*(?:\\.[^`\\\n]*)*`/;

/** What JavaScript's grammar lacks: Python's enums, its other objects, its tuples and its texts in pieces, and Node's remarks. */
const FOREIGN = new RegExp(
  String.raw`(?<!\\)(?<text>${STRING.source})(?<goesOn>\s+(?=['"]))?|<\w+\.(?<member>[A-Z_]+)(?:: (?<value>'\w*'))?>|(?<object><[^<>\n]{1,200}>)|(?<=[=:,([] ?)(?<tuple>\()|(?<bare>\[Object: null prototype\] )|\[(?:Object|Array)\]|\.\.\. \d+ more \w+`,
  'g',
);
const CONSTANTS: Record<string, unknown> = { True: true, False: false, None: undefined, undefined };
/** The largest that is not JSON. A payload has a few kilobytes, and a syntax tree is many times its text. */
const MAX_SOURCE_LENGTH = 2 ** 20;

function toJavaScript(source: string): string {
  return source.replace(FOREIGN, (...match) => {
    const { text, goesOn, member, value, object, tuple, bare } = match.at(-1) as Record<
      string,
      string | undefined
    >;
    if (text) {
      const spelt = text.replace(/\\(?:U([\da-f]{8})|.)/g, (escape, code) =>
        code ? `\\u{${code}}` : escape,
      );
      // Node quotes with backticks, but does not mean a template.
      return (text.startsWith('`') ? spelt.replaceAll('${', () => '\\${') : spelt) + (goesOn ? '+' : '');
    }
    if (member) return value ?? `'${member.toLowerCase()}'`;
    return object ? 'None' : tuple ? 'tuple(' : bare ? '' : JSON.stringify(CUT);
  });
}

const unreadable = ({ type }: Node): never => {
  throw new SyntaxError(`A ${type} is not data.`);
};

const withoutAbsent = (entries: [string, unknown][]) =>
  Object.fromEntries(entries.filter(([, value]) => value !== undefined));

/** A tuple, a date, or one of a Python library's objects. */
function valueOfCall(node: CallExpression): unknown {
  const [listed, named]: [unknown[], [string, unknown][]] = [[], []];
  const name = node.callee.type === 'MemberExpression' ? node.callee.property : node.callee;
  const callee = name.type === 'Identifier' ? name.name : unreadable(name);
  for (const argument of node.arguments)
    if (argument.type !== 'AssignmentExpression' || argument.left.type !== 'Identifier')
      listed.push(valueOf(argument as Expression));
    else if (argument.left.name !== 'tzinfo') named.push([argument.left.name, valueOf(argument.right)]);
  if (callee === 'tuple') return listed;
  if (callee === 'timedelta')
    return named.reduce(
      (sum, [unit, count]) => sum + Number(count) * ({ days: 86_400, seconds: 1 }[unit] ?? 0),
      0,
    );
  if (callee === 'datetime') {
    const [year = 0, month = 1, ...rest] = listed as number[];
    return Date.UTC(year, month - 1, ...rest.slice(0, 4)) / 1000;
  }
  // aiogram prints a setting of the bot's in place of a field that the platform has not sent.
  return callee === 'Default' ? undefined : withoutAbsent(named);
}

function valueOf(node: Expression): unknown {
  switch (node.type) {
    case 'Literal':
      return node.regex || node.bigint ? unreadable(node) : node.value;
    case 'TemplateLiteral':
      return node.quasis[0]!.value.cooked;
    case 'Identifier':
      return Object.hasOwn(CONSTANTS, node.name) ? CONSTANTS[node.name] : unreadable(node);
    case 'UnaryExpression':
      return node.operator === '-' ? -Number(valueOf(node.argument)) : unreadable(node);
    case 'BinaryExpression':
      return node.operator === '+'
        ? `${valueOf(node.left as Expression)}${valueOf(node.right)}`
        : unreadable(node);
    case 'ArrayExpression':
      return node.elements.map((item) => (item && valueOf(item as Expression)) ?? null);
    case 'ObjectExpression':
      return withoutAbsent(
        node.properties.map((field) => {
          if (field.type !== 'Property') return unreadable(field);
          return [
            field.key.type === 'Identifier' ? field.key.name : String(valueOf(field.key)),
            valueOf(field.value),
          ];
        }),
      );
    case 'CallExpression':
      return valueOfCall(node);
    default:
      return unreadable(node);
  }
}

/** Gives undefined for a text that is not one whole value. */
export function readLiteral(source: string): unknown {
  const json = parseJson(source);
  if (json !== undefined || source.length > MAX_SOURCE_LENGTH) return json;
  try {
    const code = toJavaScript(source);
    const tree = parseExpressionAt(code, 0, { ecmaVersion: 2020 });
    return tree.end === code.length ? valueOf(tree) : undefined;
  } catch {
    return undefined;
  }
}
