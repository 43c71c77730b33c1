import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';

// Each test's workspace leaves its highest ids in the cache, which is not to be the developer's own.
process.env.XDG_CACHE_HOME = join(tmpdir(), `threadlab-test-cache-${userInfo().uid}`);

// CI runs the suites with --ignore-scripts, which the npm commands in the tests are not to inherit.
delete process.env.npm_config_ignore_scripts;

// Mocha loads some test files with `require` and others with `import`. Each way gets its own copy
// of this module, and only one copy's hook runs, so the copies share their state.
const shared = (globalThis[Symbol.for('threadlab.test.cleanup')] ??= {
  tasks: [],
  keptCount: 0,
  lastTasks: [],
});

/** Runs after the current test; or after the current suite, if that called `keepForSuite`. */
export const onCleanup = (task) => void shared.tasks.push(task);

/** A task that throws does not keep the others from running, which would leave them to a later suite. */
async function runDownTo(count) {
  const errors = [];
  while (shared.tasks.length > count) {
    try {
      await shared.tasks.pop()();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 1) throw new AggregateError(errors, errors.join('\n'));
  if (errors.length === 1) throw errors[0];
}

/** Sets something up once for all the tests of a suite. */
export function keepForSuite(setUp) {
  let keptBefore;
  before(async () => {
    keptBefore = shared.keptCount;
    await setUp();
    shared.keptCount = shared.tasks.length;
  });
  after(() => runDownTo((shared.keptCount = keptBefore)));
}

/** Gives a function that makes something costly when a test first needs it, and keeps it for all later tests. */
export function keepForRun(make, dispose) {
  let making;
  return () =>
    (making ??= make().then((made) => {
      shared.lastTasks.push(() => {
        making = undefined;
        return dispose(made);
      });
      return made;
    }));
}

/**
 * For a suite in which each test goes on from the one before. Mocha's `bail` would also leave out, in silence, every
 * later suite that has it.
 */
export function skipAfterFailure() {
  let hasFailed = false;
  beforeEach(function () {
    if (hasFailed) this.skip();
  });
  afterEach(function () {
    hasFailed ||= this.currentTest.isFailed();
  });
}

export const mochaHooks = {
  afterEach: () => runDownTo(shared.keptCount),
  afterAll: () => Promise.all(shared.lastTasks.splice(0).map((task) => task())),
};

/** Cleans up after one part of a test, such as one run of a property. */
export async function withCleanup(work) {
  const count = shared.tasks.length;
  try {
    return await work();
  } finally {
    await runDownTo(count);
  }
}
