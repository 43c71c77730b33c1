import assert from 'node:assert/strict';
import { join } from 'node:path';
import { DRILL_IDS } from '../../../gateway/config/drill-ids.ts';
import { CHECK_TIMEOUT_MS } from '../../support/check.ts';
import { makeLibraryProject } from '../../support/library-bots.ts';
import { runCli } from '../../support/processes.ts';
import { exampleFile } from '../../support/workspace.ts';

/** They have no button, invoice, list or model, and write no file anew. */
const UNUSED = ['double-tap', 'heavy-use', 'payment', 'model-down', 'model-answer', 'prompts', 'torn-save'];

describe('the durable examples', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  // Telegram has one address for a user, no read receipts, echoes nothing, and repeats nothing to a bot that polls.
  const cases = {
    'durable-grammy': ['redelivery', 'self-echo', 'identity', 'silence', ...UNUSED],
    'durable-baileys': ['start', ...UNUSED],
  };

  for (const [example, inapplicable] of Object.entries(cases)) {
    it(`${example} passes every drill that applies to it`, async () => {
      const paths = ['durable-handler.mjs', `${example}/bot.mjs`, `${example}/threadlab.json`];
      const project = makeLibraryProject(Object.fromEntries(paths.map((path) => [path, exampleFile(path)])));
      const { code, stdout, stderr } = await runCli(
        join(project, example),
        'check',
        '--json',
        '--budget',
        '4m',
      );
      assert.equal(code, 0, stdout + stderr);
      const { drills } = JSON.parse(stdout);
      const others = drills.filter(
        ({ id, verdict }) => verdict !== 'pass' && !(verdict === 'skipped' && inapplicable.includes(id)),
      );
      assert.deepEqual(others, []);
      assert.equal(drills.length, DRILL_IDS.length);
    });
  }
});
