import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../../support/processes.ts';
import { freePort } from '../../support/webhook.ts';
import { exampleFile, makeProject, ROOT } from '../../support/workspace.ts';

describe('the examples’ scenarios', () => {
  for (const [example, platforms] of Object.entries({
    grammy: ['telegram'],
    reminders: ['telegram', 'telegram'],
    baileys: ['whatsapp'],
    'whatsapp-cloud': ['whatsapp-cloud'],
    concierge: ['whatsapp', 'telegram'],
  })) {
    it(`pass for ${example} on each of its platforms, and leave no record`, async () => {
      const names = readdirSync(join(ROOT, 'examples', example)).filter((name) => /^\w.*\./.test(name));
      const port = await freePort();
      const copyOf = (name) => exampleFile(`${example}/${name}`).replaceAll('3000', port);
      const folder = makeProject(Object.fromEntries(names.map((name) => [name, copyOf(name)])));
      const { code, stdout } = await runCli(folder, 'test');
      assert.equal(code, 0, stdout);
      assert.deepEqual(stdout.match(/(?<=^✓ .*\()[\w-]+/gm), platforms);
      assert.ok(!existsSync(join(folder, '.threadlab')));
    });
  }
});
