import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { runNode } from '../../support/processes.ts';
import { makeHandlerWorkspace, ROOT } from '../../support/workspace.ts';

const TESTS = `
it('passes', async () => {
  const lab = await openLab();
  await lab.say('hi');
  await lab.expect(/^You said hi$/);
  await lab.expect('other').then(() => process.exit(9), ({ message }) => console.log(message));
  await lab.close();
});`;

const TYPED = `
import { openLab, type Lab, type Reply } from 'threadlab';
const lab: Lab = await openLab({ bot: 'shop', platform: 'telegram', users: [{ key: 'bo' }] });
await lab.say('hi', { as: 'bo' });
await lab.say({ photo: 'cat.png' });
export const replies: Reply[] = await lab.expect(/hi/, { buttons: ['Yes'] });
await lab.fault('refuse', { status: 429 });
await Promise.all([lab.restart(), lab.restart('SIGKILL'), lab.expectSilence(), lab.waitUntilHeld()]);
export const copy: string = (await openLab({ bot: 'shop', env: { MODE: 'strict' } })).folder;
await openLab({ bot: { name: 'shop', files: 'in-place' } });
// @ts-expect-error
await lab.restart('SIGKIL');
// @ts-expect-error
await lab.expect('hi', { cuont: 1 });
// @ts-expect-error
await lab.advance();`;

/** A project with nothing installed but the package. */
function makeUser(files) {
  const folder = makeHandlerWorkspace(
    'export default (turn) => turn.reply("You said " + turn.message.text)',
    {},
    files,
  );
  for (const part of ['package.json', 'dist'])
    cpSync(join(ROOT, part), join(folder, 'node_modules/threadlab', part), { recursive: true });
  return folder;
}

describe('the typed API, as it is published', () => {
  it('works from node:test as an ES module and from mocha as CommonJS, and lets them exit', async () => {
    const cwd = makeUser({
      'a.mjs': `import { it } from 'node:test'; import { openLab } from 'threadlab'; ${TESTS}`,
      'b.cjs': `const { openLab } = require('threadlab'); ${TESTS}`,
    });
    for (const args of [
      ['--test', 'a.mjs'],
      [join(ROOT, 'node_modules/mocha/bin/mocha.js'), '-t', '60000', 'b.cjs'],
    ]) {
      const { code, stdout, stderr } = await runNode(args, { cwd });
      assert.equal(code, 0, stdout + stderr);
      assert.match(stdout, /holds "other" to ada, but shop finished without one/);
    }
  });

  it('has types that need no other package', async () => {
    const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', noEmit: true, types: [] };
    const cwd = makeUser({ 'typed.mts': TYPED, 'tsconfig.json': { compilerOptions, files: ['typed.mts'] } });
    const { code, stdout } = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
    assert.equal(code, 0, stdout);
  });
});
