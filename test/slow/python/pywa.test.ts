import assert from 'node:assert/strict';
import { makeFlowKeys } from '../../support/cloud-api.ts';
import { runCli } from '../../support/processes.ts';
import { describeWith, makePythonProject, PYTHON } from '../../support/python.ts';
import { freePort } from '../../support/webhook.ts';
import { fixture } from '../../support/workspace.ts';

const NUDGE = [
  { type: 'BODY', text: 'Still there, {{name}}?' },
  { type: 'BUTTONS', buttons: [{ type: 'QUICK_REPLY', text: 'Yes' }] },
];

describeWith(PYTHON, 'a pywa bot', () => {
  it('parses each kind of webhook, sends templates, and serves a flow', async () => {
    const { publicKey, privateKey } = makeFlowKeys();
    const bot = {
      platforms: ['whatsapp-cloud'],
      command: `"${PYTHON}" bot.py`,
      env: { PORT: await freePort(), VERIFY_TOKEN: 'verify', APP_SECRET: 'secret' },
      templates: [{ name: 'nudge', language: 'en', components: NUDGE }],
      flows: [
        { name: 'booking', json: 'booking.json' },
        { id: 7, json: 'voucher.json', endpoint: '/flow', publicKey: 'public.pem' },
      ],
    };
    const folder = makePythonProject(bot, {
      'bot.py': fixture('python/pywa_bot.py'),
      'all.chat.yaml': `quiet: 1s\nsteps:\n${fixture('python/pywa.chat.yaml')}`,
      'booking.json': fixture('booking-flow.json'),
      'voucher.json': fixture('voucher-flow.json'),
      'public.pem': publicKey,
      'private.pem': privateKey,
    });
    const { code, stdout, stderr } = await runCli(folder, 'test');
    assert.equal(code, 0, stdout + stderr);
  });
});
