import { openLab } from '../../../dist/index.js';
import { onCleanup } from '../../support/cleanup.ts';
import { describeWith, makePythonProject, PYTHON } from '../../support/python.ts';
import { fixture } from '../../support/workspace.ts';

describeWith(PYTHON, 'a shop on aiogram', () => {
  it('sells, refunds, gives gifts and validates its Mini App’s initData', async () => {
    const files = { 'bot.py': fixture('python/aiogram_till.py') };
    const lab = await openLab({
      folder: makePythonProject({ command: `"${PYTHON}" bot.py` }, files),
      quiet: '200ms',
    });
    onCleanup(lab.close);
    await lab.say('/kettle');
    await lab.pay();
    await lab.expect('Paid 1000');
    // aiogram sends forms, in which each value is text.
    await lab.expectCall('answerShippingQuery', {
      params: { ok: true, shipping_options: [{ prices: [{ amount: 500 }] }] },
    });
    await lab.say('/club');
    await lab.pay();
    await lab.expect('Refunded');
    await lab.say('/album');
    await lab.pay();
    await lab.expect('1 gift, 5 lines, 800 left');
    await lab.openApp();
    await lab.callApp('/order', { body: '${initData}' });
    await lab.expect('Ordered: Tea for Ada');
  });
});
