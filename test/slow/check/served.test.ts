import assert from 'node:assert/strict';
import { refusal, serve } from '../../support/gateway.ts';
import { fixture, makeProject, makeWorkspace } from '../../support/workspace.ts';

const BOT = { 'bot.mjs': fixture('grammy-echo.mjs') };

/** Runs one drill, and gives the check as it ended. */
async function checkThrough(gateway, bot) {
  const { id } = await gateway.call('startCheck', { bot, platform: 'telegram', only: ['restart'] });
  return (await gateway.waitFor(({ check }) => check?.id === id && check.state !== 'running', 80_000)).check;
}

describe('a check that a gateway runs', () => {
  it('stops a bot that cannot run twice, and starts it again', async () => {
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs', files: 'in-place' }, BOT));
    const { pid } = await gateway.call('startBot', { name: 'shop' });
    const { state, results } = await checkThrough(gateway, 'shop');
    assert.deepEqual([state, results.map(({ verdict }) => verdict)], ['finished', ['pass']]);
    const after = await gateway.bot();
    assert.equal(after.state, 'running');
    assert.notEqual(after.pid, pid);
  });

  it('finds a bot that has no config, and says why it could not judge it', async () => {
    const manifest = { name: 'shop', scripts: { start: 'node bot.mjs' }, dependencies: { grammy: '*' } };
    const gateway = await serve(
      makeProject({ 'package.json': manifest, 'bot.mjs': 'throw new Error("No luck");' }),
    );
    const { id, state, problem } = await checkThrough(gateway, 'shop');
    assert.equal(state, 'failed');
    assert.match(problem.output.join('\n'), /No luck/);
    assert.match((await refusal(gateway.call('readCheckReport', { id }))).message, /has no report/);
  });
});
