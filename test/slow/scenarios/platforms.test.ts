import assert from 'node:assert/strict';
import { openLab } from '../../../dist/index.js';
import { onCleanup } from '../../support/cleanup.ts';
import { makeHandlerWorkspace } from '../../support/workspace.ts';
import { ECHO_BOTS } from '../faults/echo-bots.ts';

const unmet = (step, message) => assert.rejects(step, { name: 'AssertionError', message });

/** Every send takes longer than the least quiet time, and most of these bots confirm a message first. */
const SLOW_MS = 800;

const handlerOn = (platform) => ({
  platform,
  workspace: () =>
    makeHandlerWorkspace(
      `export default async (turn) => {
        await new Promise((resolve) => setTimeout(resolve, ${SLOW_MS}));
        await turn.reply('echo ' + turn.message.text);
      }`,
      { platforms: [platform] },
    ),
});

describe('a scenario with a slow bot', () => {
  const { polling, cloud, socket } = ECHO_BOTS;
  for (const [name, { workspace }] of Object.entries({
    polling,
    cloud,
    socket,
    handler: handlerOn('whatsapp'),
  })) {
    it(`is not fooled by its late answers, on ${name}`, async () => {
      const lab = await openLab({ folder: await workspace({ ECHO_AFTER_MS: String(SLOW_MS) }) });
      onCleanup(lab.close);
      await lab.say('I am Ada');
      await lab.say('Who am I?');
      await lab.expect({ count: 1, not: 'Ada' });
      await unmet(lab.expect('Ada', { timeout: '1ms' }), /none came|finished without one/);
      await lab.say('again');
      await unmet(lab.expectSilence(), /there was "echo again"/);
    });
  }
});
