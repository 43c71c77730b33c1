// SQLite opens its files in native code: in the `better-sqlite3` and `sqlite3` add-ons, and in Node itself.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathIn } from '../copy/places.ts';

/** The flag of the `sqlite3` package. */
const OPEN_READONLY = 1;
/** Since version 13 it ships its builds, each named for its system. */
const BETTER_SQLITE = /better_sqlite3\.node$|[/\\]better-sqlite3[/\\]prebuilds[/\\]/;
/** A statement that opens a second file. One that is given its path as a parameter is not seen. */
const OTHER_FILE = /\b(?:attach(?:\s+database)?|vacuum(?:\s+\w+)?\s+into)\s*(['"])((?:\1\1|(?!\1).)+)\1/gi;

type Holder = Record<string, unknown> | undefined;
/** Gives the error for a write to one of the owner's files. */
type Refuse = (path: unknown) => Error | undefined;

const pathOf = (name: unknown) =>
  typeof name === 'string' ? name.replace(/^file:(?:\/\/)?(?:\/(?=\w:))?([^?]*).*/, '$1') : name;

const filesIn = (sql: unknown) =>
  typeof sql === 'string'
    ? Array.from(sql.matchAll(OTHER_FILE), ([, quote = '', path = '']) =>
        path.replaceAll(quote + quote, quote),
      )
    : [];

/** `base` is that of the copy. */
export function guardSqlite(refuse: Refuse, base: string): void {
  /** `written` gives the files that a call would change, and may change its arguments. */
  function guard(holder: Holder, name: string, written: (args: unknown[]) => unknown[]): void {
    const original = holder?.[name];
    if (!holder || typeof original !== 'function') return;
    function check(args: unknown[]): void {
      const error = written(args).map(pathOf).map(refuse).find(Boolean);
      if (error) throw error;
    }
    const guarded: unknown = new Proxy(original, {
      apply: (target, self, args) => (check(args), Reflect.apply(target, self, args)),
      construct: (target, args, subclass) => (
        check(args),
        Reflect.construct(target, args, subclass === guarded ? target : subclass)
      ),
    });
    Reflect.set(holder, name, guarded);
  }

  function guardDatabase(holder: Holder, name: string, isReadOnly: (args: unknown[]) => unknown): Holder {
    const { prototype } = (holder?.[name] ?? {}) as { prototype?: Holder };
    for (const method of ['exec', 'prepare']) guard(prototype, method, ([sql]) => filesIn(sql));
    guard(holder, name, (args) => {
      if (!isReadOnly(args)) return [args[0]];
      // Even a reader makes files beside a database that has a write-ahead log, so it is given the copy.
      const copy = typeof args[0] === 'string' && pathIn(base, resolve(args[0]));
      if (copy && existsSync(copy)) args[0] = copy;
      return [];
    });
    return prototype;
  }

  process.dlopen = new Proxy(process.dlopen, {
    apply(dlopen, self, args: [{ exports?: Holder }, string]) {
      Reflect.apply(dlopen, self, args);
      const [{ exports }, file] = args;
      if (BETTER_SQLITE.test(file))
        guard(
          guardDatabase(exports, 'Database', (given) => given[3]),
          'backup',
          (given) => [given[2]],
        );
      if (!file.endsWith('node_sqlite3.node')) return;
      guardDatabase(exports, 'Database', (given) => given[1] === OPEN_READONLY);
      guard(exports, 'Statement', ([, sql]) => filesIn(sql));
      guard(exports, 'Backup', ([, path, , , isDestination]) => (isDestination ? [path] : []));
    },
  });
  // Loading it prints that it is experimental, which is not for a bot that never uses it.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const builtIn = process.getBuiltinModule?.('node:sqlite') as Holder;
  process.emitWarning = emitWarning;
  guardDatabase(
    builtIn,
    'DatabaseSync',
    ([, options]) => (options as { readOnly?: boolean } | undefined)?.readOnly,
  );
  guard(builtIn, 'backup', ([, path]) => [path]);
}
