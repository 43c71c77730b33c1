import assert from 'node:assert/strict';
import { openLab } from '../../../dist/index.js';
import { exportThread } from '../../../gateway/runners/scenarios/export.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { runCli } from '../../support/processes.ts';
import { freePort } from '../../support/webhook.ts';
import { fixture, makeWorkspace, writeFiles } from '../../support/workspace.ts';

async function diary(MISTAKE = '') {
  const PORT = await freePort();
  const bot = {
    platforms: ['whatsapp-cloud'],
    command: 'node bot.mjs',
    env: { PORT, MISTAKE },
    webhook: { url: `http://127.0.0.1:${PORT}/`, appSecret: 'secret' },
    flows: [{ name: 'booking', json: 'booking.json' }],
  };
  return makeWorkspace(bot, {
    'bot.mjs': fixture('cloud-diary.mjs'),
    'booking.json': fixture('booking-flow.json'),
  });
}

async function labFor(mistake) {
  const lab = await openLab({ folder: await diary(mistake), timeout: '3s' });
  onCleanup(lab.close);
  return lab;
}

describe('a scenario on the Cloud API', () => {
  it('fails a bot that signs re-encoded JSON', async () => {
    const lab = await labFor('signature');
    await lab.say('rice');
    await lab.expect('Added text rice');
    await lab.say('rice/beans');
    await assert.rejects(lab.expect('beans'), { name: 'AssertionError' });
  });

  it('fails a bot that takes only the first message of a change, and a flow that is not sent', async () => {
    const lab = await labFor('first');
    await lab.say('book');
    await assert.rejects(lab.submitFlow(), { name: 'AssertionError', message: /"Name" is required/ });
    await lab.fault('hold', { method: 'deliver' });
    await lab.say('one');
    await lab.say('two');
    await lab.clearFaults();
    await lab.expect('one');
    await assert.rejects(lab.expect('two'), { name: 'AssertionError' });
  });

  it('counts a reply that is accepted and never delivered as a refused call', async () => {
    const steps = (wait) =>
      `steps:\n  - stop\n  - say: rice\n  - advance: ${wait}\n  - start\n  - expect no: refused-call\n`;
    const folder = await diary();
    writeFiles(folder, { 'late.chat.yaml': steps('25h'), 'soon.chat.yaml': steps('23h') });
    const { stdout } = await runCli(folder, 'test');
    assert.match(stdout, /late\.chat\.yaml:6: Expected no refused-call, but .*131047/, stdout);
    assert.match(stdout, /✓ soon/, stdout);
  });

  it('is exported with its flows, unsupported messages and templates’ buttons', async () => {
    const gateway = await serve(await diary());
    await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint('ada', 'shop', 'whatsapp-cloud');
    const act = async (route, input) => {
      const result = await gateway.call(route, { id, ...input });
      return gateway.replyAfter(result.sent ?? result);
    };
    for (const given of [
      { answers: { name: '007', guests: 8, deposit: true, extras: ['Cake'] } },
      { links: ['Ask for a call'] },
    ]) {
      const { id: messageId } = await act('sendMessage', { text: 'book' });
      await act('submitFlow', { messageId, ...given });
    }
    await act('sendUnsupported', { type: 'gif' });
    await act('pressTemplateButton', { button: 'Stop', payload: 'STOP' });
    const text = await exportThread(gateway.call, id);
    for (const step of ['submit flow', 'say unsupported', 'press template'])
      assert.ok(text.includes(step), text);
    await gateway.call('stopBot', { name: 'shop' });
    writeFiles(gateway.folder, { 'saved.chat.yaml': text });
    const { code, stdout, stderr } = await runCli(gateway.folder, 'test');
    assert.equal(code, 0, `${text}\n${stdout}${stderr}`);
  });
});
