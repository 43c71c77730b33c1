import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { dialogue, runOffline } from '../support/offline.ts';
import { makeProject } from '../support/workspace.ts';

/** Builds a fixture in the ignored cache folder, so that a second run is quick. */
function build(name, program, ...args) {
  const cwd = resolve('.cache/runtimes', name);
  cpSync(join('test/fixtures/runtimes', name), cwd, { recursive: true });
  execFileSync(program, args, { cwd, stdio: 'inherit' });
  return cwd;
}

async function assertChats(command) {
  const files = dialogue({ command }, { 'héllo 😀': 'echo: héllo 😀' });
  files['a.chat.yaml'].steps.push('restart', { say: 'again' }, { expect: 'echo: again' });
  const { code, output } = await runOffline(makeProject(files), ['test']);
  assert.equal(code, 0, output);
  assert.match(output, /1 passed/);
}

describe('a bot with a hard-coded token and address', () => {
  it('chats on java-telegram-bot-api, and again after a restart', () => {
    const folder = build('java', 'mvn', '--quiet', '--batch-mode', 'dependency:copy-dependencies');
    return assertChats(`java -cp "${folder}/target/dependency/*" "${folder}/Echo.java"`);
  });

  it('chats on teloxide, and again after a restart', () =>
    assertChats(join(build('rust', 'cargo', 'build', '--quiet'), 'target/debug/echo')));
});
