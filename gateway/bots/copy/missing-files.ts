// What a fresh clone lacks, because its owner keeps it out of version control. It is made only in the copy.
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, posix, relative } from 'node:path';
import ignore from 'ignore';
import type { Project, Source } from '../../config/detect/project.ts';
import { readPackageJson } from '../../config/package-json.ts';
import { ALL_PLATFORMS } from '../../platforms/registry.ts';
import { isWithin } from './places.ts';

const PLAIN_TOKEN_NAME = /^((bot|api|access)_?)*token$/i;
const MISSING_IMPORT = /Cannot find module '([^']+)'|No module named '(\w+)'/g;
const MISSING_FILE = /(?:ENOENT: no such file or directory, open|No such file or directory:) '([^']+)'/g;
/** Python's preload says so, since SQLite itself names neither the file nor the cause. */
export const MISSING_FOLDER = /The folder (.+) does not exist, so SQLite cannot make its file there/;

interface MissingFile {
  /** From the bot's folder. */
  path: string;
  text: string;
}

interface Lack {
  output: string[];
  project: Project;
  /** The bot's folder in the copy. */
  folder: string;
  token?: string;
}

/** Says what it has made, if anything. */
export function supplyMissingFile({ output, project, folder, token }: Lack): string | undefined {
  const text = output.slice(-100).join('\n');
  const isNew = (path: string) =>
    !isAbsolute(path) &&
    isWithin(realPlaceOf(join(folder, path)), realpathSync(folder)) &&
    !existsSync(join(folder, path)) &&
    !project.has(path);

  const [, missingFolder] = MISSING_FOLDER.exec(text) ?? [];
  const data = missingFolder && fromProject(missingFolder, project);
  // Git keeps no empty folder. One that it is not told to ignore is the bot's to make, and its lack is a defect.
  if (data && isNew(data) && ignore().add(project.read('.gitignore')).ignores(`${data}/`)) {
    mkdirSync(join(folder, data), { recursive: true });
    return `It lacked the folder ${data}, which git ignores, so it was started again with an empty one in its copy. Elsewhere, you must create it.`;
  }

  const file =
    token &&
    [...tokenModules(text, project, token), ...tokenFiles(text, project, token)].find(({ path }) =>
      isNew(path),
    );
  if (!file) return undefined;
  mkdirSync(dirname(join(folder, file.path)), { recursive: true });
  writeFileSync(join(folder, file.path), file.text, { flag: 'wx' });
  return `It lacked the file ${file.path}, so it was started again with one in its copy that holds the simulator’s token.`;
}

/** Where a new file would be, as far as its folders exist. An installed package in the copy is a link to the owner's. */
const realPlaceOf = (path: string): string =>
  existsSync(path) ? realpathSync(path) : realPlaceOf(dirname(path));

const fromProject = (path: string, { folder }: Project) =>
  (isAbsolute(path) ? relative(folder, path) : join(path)).replaceAll('\\', '/');

const stemOf = (path: string) => posix.parse(path.replaceAll('\\', '/')).name;

const isTokenName = (name: string) =>
  PLAIN_TOKEN_NAME.test(name) ||
  ALL_PLATFORMS.some(({ variables }) => variables?.token.test(name.toUpperCase()));

/** Files such as token.txt, which hold nothing else. */
const tokenFiles = (output: string, project: Project, token: string): MissingFile[] =>
  Array.from(output.matchAll(MISSING_FILE), ([, path = '']) => fromProject(path, project))
    .filter((path) => /^(\.txt|\.key)?$/.test(extname(path)) && isTokenName(stemOf(path).replace(/^\./, '')))
    .map((path) => ({ path, text: token }));

/** Modules from which the bot's code takes nothing but its token. What else it might want cannot be made up. */
function tokenModules(output: string, project: Project, token: string): MissingFile[] {
  return [...output.matchAll(MISSING_IMPORT)].flatMap(([, specifier, pythonName = '']) => {
    const imports = project.sources.flatMap((source) =>
      specifier ? scriptImports(source, stemOf(specifier)) : pythonImports(source, pythonName),
    );
    const names = [...new Set(imports.flatMap((each) => each.names))];
    const [first] = imports;
    if (!first || names.length === 0 || !names.every(isTokenName)) return [];
    const isWhole = imports.some((each) => each.isWhole);
    const isModule = readPackageJson(project.folder)?.type === 'module';
    return { path: first.path, text: moduleText(first.path, isModule, isWhole ? undefined : names, token) };
  });
}

interface Import {
  /** The file that would meet it. */
  path: string;
  /** What is taken from it, or else the name that all of it is given. */
  names: string[];
  isWhole?: boolean;
}

/** The fields that a file reads of one of its variables. */
const fieldsOf = (text: string, variable: string) =>
  Array.from(text.matchAll(new RegExp(`(?<![\\w./'"])${variable}\\.(\\w+)`, 'g')), ([, field = '']) => field);

const firstWordsOf = (list: string) => list.split(',').flatMap((item) => /\w+/.exec(item) ?? []);

const SCRIPT_IMPORT =
  /(?:import|const|let|var)\s+(?:\{([^}]{0,500})\}|(?:\*\s+as\s+)?(\w+))\s*(?:from\s*|=\s*require\(\s*)['"](\.{1,2}\/[\w./-]+)['"]\s*\)?(?:\.(\w+))?/g;

function scriptImports({ path: file, text }: Source, stem: string): Import[] {
  return [...text.matchAll(SCRIPT_IMPORT)].flatMap(([, list, variable = '', specifier = '', field]) => {
    if (stemOf(specifier) !== stem) return [];
    const named = posix.join(posix.dirname(file), specifier);
    const path =
      file.endsWith('.ts') && !named.endsWith('.json')
        ? named.replace(/(\.[jt]s)?$/, '.ts')
        : extname(named)
          ? named
          : `${named}.js`;
    const names = list === undefined ? (field ? [field] : fieldsOf(text, variable)) : firstWordsOf(list);
    return names.length > 0 ? { path, names } : { path, names: [variable], isWhole: true };
  });
}

function pythonImports({ path: file, text }: Source, name: string): Import[] {
  if (!file.endsWith('.py')) return [];
  const lists = text.matchAll(new RegExp(`^\\s*from ${name} import (\\([^)]*|[^#\\n]*)`, 'gm'));
  const names = [...lists].flatMap(([, list = '']) => (list.includes('*') ? ['*'] : firstWordsOf(list)));
  if (new RegExp(`^\\s*import ${name}\\s*$`, 'm').test(text)) names.push(...fieldsOf(text, name));
  return names.length > 0 ? [{ path: posix.join(posix.dirname(file), `${name}.py`), names }] : [];
}

/** Without `names`, the module is the token itself. */
function moduleText(path: string, isModule: boolean, names: string[] | undefined, token: string): string {
  const value = JSON.stringify(token);
  const whole = names ? JSON.stringify(Object.fromEntries(names.map((name) => [name, token]))) : value;
  const kind = extname(path);
  if (kind === '.json') return `${whole}\n`;
  if (kind === '.py') return `${(names ?? []).join(' = ')} = ${value}\n`;
  const fields = (form: string) => (names ?? []).map((name) => `${form}${name} = ${value};\n`).join('');
  if (kind === '.ts' || kind === '.mjs' || (kind === '.js' && isModule))
    return `${fields('export const ')}export default ${whole};\n`;
  return names ? fields('exports.') : `module.exports = ${value};\n`;
}
