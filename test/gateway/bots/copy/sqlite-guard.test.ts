import assert from 'node:assert/strict';
import { join } from 'node:path';
import { guardSqlite } from '../../../../gateway/bots/redirect/sqlite-guard.ts';
import { makeFolder } from '../../../support/workspace.ts';

/** The add-on needs a compiler, so this has only the order of its arguments, as in better-sqlite3 12 and 13. */
function loadGuarded(base, file = 'better_sqlite3.node') {
  const { dlopen } = process;
  const module = {};
  class Database {
    constructor(path) {
      this.path = path;
    }
    exec() {}
    prepare() {}
    backup() {}
  }
  process.dlopen = () => (module.exports = { Database });
  try {
    guardSqlite((path) => (path.startsWith('/own/') ? new Error(`Refused ${path}`) : undefined), base);
    process.dlopen(module, file);
  } finally {
    process.dlopen = dlopen;
  }
  return module.exports.Database;
}

describe('the guard of SQLite’s add-ons', () => {
  it('refuses each way to write to one of the owner’s databases', () => {
    const Database = loadGuarded(makeFolder());
    const db = new Database('copy.db');
    db.exec("ATTACH 'other.db' AS other");
    assert.throws(() => new Database('file:/own/a.db?mode=rwc'), /Refused \/own\/a\.db$/);
    assert.throws(() => db.exec("select 1; attach database '/own/it''s.db' as own"), /it's\.db/);
    assert.throws(() => db.prepare("VACUUM INTO '/own/b.db'"), /b\.db/);
    assert.throws(() => db.backup({}, 'main', '/own/c.db'), /c\.db/);
  });

  it('knows the builds that better-sqlite3 13 ships', () => {
    const Database = loadGuarded(makeFolder(), '/bot/node_modules/better-sqlite3/prebuilds/linux-x64.node');
    assert.throws(() => new Database('/own/a.db'), /Refused/);
  });

  it('gives a reader the copy', () => {
    const base = makeFolder({ 'own/a.db': '' });
    const Database = loadGuarded(base);
    assert.equal(new Database('/own/a.db', '/own/a.db', false, true).path, join(base, 'own/a.db'));
  });
});
