import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parse } from 'smol-toml';
import type { z } from 'zod';
import { fail, messageOf } from '../../core/errors.ts';
import { readIfSmall } from '../file.ts';

const MAX_FOLDERS = 400;
const MAX_SOURCES = 1000;
const MAX_CHARACTERS = 2 ** 22;
const SOURCE_FILE = /\.([cm]?[jt]s|py|go|rs|java|kt|rb|php|cs)$/;
const OTHER_FILE = /\.(d|test|spec|min)\.[cm]?[jt]s$|^test_|_test\.(go|py)$|^conftest\.py$/;
const OTHER_FOLDER =
  /^(\..*|node_modules|site-packages|vendor|target|dist|build|out|coverage|public|static|docs?|tests?|__\w+__)$/;

export interface Source {
  /** From the project's folder, with forward slashes. */
  path: string;
  text: string;
}

/** What one language's files say of the bot in a folder. */
export interface Detection {
  name?: string;
  dependencies: string[];
  command?: string;
  /** The file that the command was taken from. */
  origin?: string;
  /** The command compiles the bot first. */
  isSlow?: boolean;
  note?: string;
}

/** A path that can go into a shell command as it is, or in double quotes if it has spaces. */
export const isPlainPath = (path: string) => /^[\p{L}\p{N}_.][\p{L}\p{N}_./ ()-]*$/u.test(path);
export const asWord = (path: string) => (/[ ()]/.test(path) ? `"${path}"` : path);

/** The first of the items that pass the tests. A test that none passes is left out, so earlier ones weigh more. */
export function best<Item>(items: Item[], ...tests: ((item: Item) => unknown)[]): Item | undefined {
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), items)[0];
}

/** A bot's folder, of which nothing is run. */
export class Project {
  private found?: Source[];

  constructor(readonly folder: string) {}

  has(path: string): boolean {
    return existsSync(join(this.folder, path));
  }

  /** Empty for a file that is missing. */
  read(path: string): string {
    return readIfSmall(join(this.folder, path));
  }

  readToml<Shape extends z.ZodType>(path: string, shape: Shape): z.output<Shape> {
    try {
      return shape.parse(parse(this.read(path)));
    } catch (error) {
      const cause = `Could not read ${join(this.folder, path)}: ${messageOf(error).trim()}`;
      return fail('config_invalid', cause, 'Correct it first.');
    }
  }

  list(path = '.') {
    try {
      return readdirSync(join(this.folder, path), { withFileTypes: true });
    } catch {
      // What Threadlab may not list, the bot may not list either.
      return [];
    }
  }

  modifiedAt(path: string): number | undefined {
    return this.has(path) ? statSync(join(this.folder, path)).mtimeMs : undefined;
  }

  /** The project's own code, nearest first. A folder of any size is read only as far as the limits. */
  get sources(): Source[] {
    if (this.found) return this.found;
    const sources: Source[] = (this.found = []);
    const folders = ['.'];
    let characters = 0;
    for (const folder of folders) {
      const entries = this.list(folder);
      if (entries.some(({ name }) => name === 'pyvenv.cfg')) continue;
      for (const entry of entries) {
        const path = posix.join(folder, entry.name);
        if (entry.isDirectory()) {
          if (!OTHER_FOLDER.test(entry.name) && folders.length < MAX_FOLDERS) folders.push(path);
        } else if (SOURCE_FILE.test(entry.name) && !OTHER_FILE.test(entry.name)) {
          const text = this.read(path);
          characters += text.length;
          if (sources.push({ path, text }) >= MAX_SOURCES || characters > MAX_CHARACTERS) return sources;
        }
      }
    }
    return sources;
  }
}
