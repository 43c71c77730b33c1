import assert from 'node:assert/strict';
import { openLab } from '../../../dist/index.js';
import { exportThread } from '../../../gateway/runners/scenarios/export.ts';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { runCli } from '../../support/processes.ts';
import { fixture, makeWorkspace, writeFiles } from '../../support/workspace.ts';

const makeShop = () => makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': fixture('grammy-till.mjs') });
const unmet = (step, message) => assert.rejects(step, { name: 'AssertionError', message });
const soon = { timeout: '200ms' };

describe('paying in a scenario, with a grammY bot', () => {
  let lab;
  keepForSuite(async () => {
    lab = await openLab({ folder: makeShop(), quiet: '100ms', users: [{ key: 'ada', telegramId: 777 }] });
    onCleanup(lab.close);
  });

  it('pays the newest invoice, and sees the call that refunds it', async () => {
    await lab.say('/tea');
    await lab.expect({ media: 'invoice', buttons: ['Pay ⭐5'] });
    await lab.pay();
    await lab.expect('Paid: 5 XTR');
    await lab.expectCall('answerPreCheckoutQuery', { params: { ok: true }, count: 1 });
    await lab.say('/refund');
    await lab.expectCall('refundStarPayment', {
      params: { user_id: 777, telegram_payment_charge_id: '/^stx/' },
    });
    await lab.expect('Refunded');
  });

  it('takes no refused, earlier, other or already matched call for the expected one', async () => {
    await lab.say('/tea');
    await lab.expectCall('sendInvoice', { params: { prices: [{ amount: 5 }], max_tip_amount: null } });
    await unmet(lab.expectCall('sendInvoice', { params: { prices: [{ amount: 6 }] }, ...soon }), /none came/);
    await lab.expectCall('sendinvoice');
    await unmet(
      lab.expectCall('sendInvoice', soon),
      /at least 2 successful calls of sendInvoice .* there was 1/,
    );
    await lab.pay();
    await lab.say('/refund');
    await lab.say('/refund');
    await lab.expectCall('refundStarPayment', { status: 400 });
    await unmet(lab.expectCall('refundStarPayment', soon), /none came .* before the last action/);
    await lab.expectCall('refundStarPayment', { early: true });
    await assert.rejects(
      lab.expectCall('refundStars', { count: 0 }),
      /No service has the method "refundStars"/,
    );
  });

  it('gives an address and takes a shipping option, by default the first', async () => {
    await lab.say('/kettle');
    await lab.pay();
    await lab.expect('Paid: 2500 USD to San Francisco');
    await lab.say('/kettle');
    await unmet(lab.pay({ shipping: 'Owl' }), /no shipping option "Owl", only Post, Courier/);
    await lab.pay({ address: { country: 'AQ' }, outcome: 'refused' });
    await lab.pay({ address: { city: 'Oslo' }, shipping: 'Courier', tip: 100 });
    await lab.expect('Paid: 3600 USD to Oslo');
  });

  it('tells a refusal from a payment', async () => {
    await lab.say('/tea gone');
    await unmet(lab.pay({ outcome: 'paid' }), /The bot refused the payment: Sold out/);
    await unmet(lab.pay(), /to be paid. The bot refused the payment: Sold out\s.*"outcome: refused"/);
    await lab.pay({ outcome: 'refused' });
    await lab.pay({ outcome: 'answered' });
    await lab.expectSilence();
  });

  it('renews a subscription as time passes, until it is canceled', async () => {
    await lab.say('/club');
    await lab.pay();
    await lab.expect('Paid: 50 XTR');
    await lab.advance('30d');
    await lab.expect('Renewed', { count: 1 });
    await lab.subscription('cancel');
    await lab.expect('Subscription canceled');
    await lab.advance('30d');
    await lab.expectSilence();
  });

  it('fails a bot that leaves the pre-checkout query unanswered for 10 s', async () => {
    await lab.say('/tea ignored');
    await lab.pay({ wait: false });
    await lab.advance('10s');
    await unmet(lab.pay(), /did not answer its pre_checkout_query within 10 s/);
  });
});

describe('exporting payments', () => {
  it('writes each with its details and its outcome, in a scenario that passes', async () => {
    const folder = makeShop();
    const gateway = await serve(folder);
    await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint();
    async function buy(command, checkout, status) {
      const invoice = await gateway.replyAfter(await gateway.say(id, command));
      const begun = await gateway.call('pay', { id, messageId: invoice.id, ...checkout });
      await gateway.waitFor(({ payment }) => payment?.id === begun.id && payment.status === status);
      if (status === 'paid') await gateway.replyAfter(invoice);
    }
    await buy('/tea gone', {}, 'refused');
    await buy('/kettle', { shipping: 'fast', tip: 100 }, 'paid');
    await buy('/club', {}, 'paid');
    await gateway.call('changeSubscription', { id, change: 'cancel' });
    await gateway.waitFor(({ message }) => message?.text === 'Subscription canceled');
    const text = await exportThread(gateway.call, id);
    await gateway.kill('SIGTERM');
    assert.match(text, /outcome: refused[^]*shipping: fast[^]*outcome: paid[^]*subscription: cancel/);

    const call =
      '  - expect call: {method: answerShippingQuery, params: {shipping_options: [{id: post}, {}]}, early: true}\n';
    writeFiles(folder, { 'paid.chat.yaml': `quiet: 100ms\n${text}${call}` });
    const { code, stdout } = await runCli(folder, 'test');
    assert.equal(code, 0, stdout + text);
  });
});
