import { applyEdits, createScanner, findNodeAtLocation, parseTree, type Edit, type Node } from 'jsonc-parser';
import { fail, refuse } from '../core/errors.ts';
import { CONFIG_FILE } from './file.ts';
import { parseConfig } from './load.ts';

// Each takes the config's text and gives the new text. jsonc-parser's own `modify` is not used, because
// it takes the comments beside an entry away with it.

interface User {
  key: string;
  name?: string;
}

export function addUser(text: string, user: User): string {
  return editUsers(text, (source, list) => {
    if (entryOf(list, user.key)) refuse(`There is already a user "${user.key}".`, 'Choose another key.');
    const last = list.children!.at(-1)!;
    const end = source.slice(0, endOf(list) - 1).trimEnd().length;
    const entry = `${gapBefore(source, last)}${entryFor(user)}`;
    if (entry.startsWith(' ') || end === endOf(last)) return [insert(endOf(last), `,${entry}`)];
    // On a line of its own, it goes below any comment on the last entry.
    if (commaAfter(source, last) !== undefined) return [insert(end, `${entry},`)];
    return [insert(endOf(last), ','), insert(end, entry)];
  });
}

/** Sets the name that bots see. The key stays, and with it the user's threads. */
export function renameUser(text: string, key: string, name: string): string {
  return editUsers(text, (source, list) => {
    const entry = requireEntry(list, key);
    const old = findNodeAtLocation(entry, ['name']);
    if (old) return [{ offset: old.offset, length: old.length, content: JSON.stringify(name) }];
    const property = findNodeAtLocation(entry, ['key'])!.parent!;
    return [insert(endOf(property), `,${gapBefore(source, property)}"name": ${JSON.stringify(name)}`)];
  });
}

export function removeUser(text: string, key: string): string {
  return editUsers(text, (source, list) => {
    const entry = requireEntry(list, key);
    const entries = list.children!;
    if (entries.length === 1) refuse(`${key} is the only user.`, 'Add another first.');
    const comma = commaAfter(source, entry) ?? commaAfter(source, entries.at(-2)!)!;
    const gap = source.slice(source.slice(0, entry.offset).trimEnd().length, entry.offset);
    // What else is on its line must not move up, where it could land in a comment.
    const isAlone = /^,?[\r\n]/.test(source.slice(endOf(entry)));
    const offset = entry.offset - (isAlone || !/[\r\n]/.test(gap) ? gap.length : 0);
    return [
      { offset, length: endOf(entry) - offset, content: '' },
      { offset: comma, length: 1, content: '' },
    ];
  });
}

function editUsers(text: string, editsFor: (source: string, list: Node) => Edit[]): string {
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const source = withUsersListed(text.slice(mark.length));
  const edited = applyEdits(source, editsFor(source, listIn(source)!));
  parseConfig(edited);
  return mark + edited;
}

/** A config without the list has a default user, who would vanish once it had one. */
function withUsersListed(source: string): string {
  const { users } = parseConfig(source);
  if (listIn(source)) return source;
  const root = parseTree(source)!;
  const property = `${gapBefore(source, root.children![0]!)}"users": [${users.map(entryFor).join(', ')}],`;
  return applyEdits(source, [insert(root.offset + 1, property)]);
}

const listIn = (source: string) => findNodeAtLocation(parseTree(source)!, ['users']);
const endOf = ({ offset, length }: Node) => offset + length;
const insert = (offset: number, content: string): Edit => ({ offset, length: 0, content });

const entryFor = ({ key, name }: User) =>
  `{ "key": ${JSON.stringify(key)}${name === undefined ? '' : `, "name": ${JSON.stringify(name)}`} }`;

const entryOf = (list: Node, key: string) =>
  list.children!.find((entry) => findNodeAtLocation(entry, ['key'])?.value === key);

const requireEntry = (list: Node, key: string) =>
  entryOf(list, key) ?? fail('unknown_user', `There is no user "${key}".`, `Use one in ${CONFIG_FILE}.`);

/** The line break and indent that a node has, or else a space. */
export function gapBefore(source: string, { offset }: Node): string {
  const before = source.slice(0, offset);
  return /(\r\n|\r|\n)[ \t]*$/.exec(before.slice(before.trimEnd().length))?.[0] ?? ' ';
}

function commaAfter(source: string, node: Node): number | undefined {
  const scanner = createScanner(source, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return source[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}
