import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { ROOT } from '../support/workspace.ts';

describe('the calls that fail on Windows for a path that is not ASCII', () => {
  it('are imported only by what stands in for them', () => {
    const users = globSync('{gateway,extension}/**/*.ts', { cwd: ROOT }).filter((path) =>
      /^import \{[^}]*\b(cp|rm)Sync\b/m.test(readFileSync(join(ROOT, path), 'utf8')),
    );
    assert.deepEqual(users, ['gateway/remove-path.ts']);
  });
});
