import assert from 'node:assert/strict';
import { FAULT_PRESETS } from '../../webview/presets.ts';
import { openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { makeHandlerWorkspace } from '../support/workspace.ts';
import { audit } from './audit.ts';
import { openScene, screenshots } from './scene.ts';

const echo = (bot) => bot.hears(/^say (.*)/, (ctx) => ctx.reply(ctx.match[1]).catch(() => {}));
const conditionsOf = (page) => page.getByRole('list', { name: 'Faults and clock' });

async function inject({ page, chat }, label) {
  await chat.breakThings('Inject a fault…');
  await page.getByRole('dialog').getByLabel('Fault').selectOption(label);
  await chat.button('Inject').click();
}

describe('breaking things from the chat', () => {
  it('shows a fault until it is used up, and the refusal where the reply would have been', async () => {
    const scene = await openScene(echo);
    const { page, chat } = scene;
    await inject(scene, 'Rate limit (429)');
    await conditionsOf(page)
      .getByText('Refuse the next send with 429 (retry after 3 s) · this chat')
      .waitFor();
    await chat.send('say one');
    await conditionsOf(page).waitFor({ state: 'detached' });
    await chat.send('say two');
    await chat.showsLines([
      'hi',
      'say one',
      'sendMessage was refused. Too Many Requests: retry after 3',
      'say two',
      'two',
    ]);
    const leftOf = async (box) => (await box.boundingBox()).x;
    assert.equal(await leftOf(page.locator('.refused')), await leftOf(chat.bubble('two')));
    await chat.button('Show the refused call').click();
    await page.getByRole('dialog').getByText('"text": "one"').waitFor();
  });

  it('keeps faults and the clock in sight, whoever set them, and releases a held send on clearing', async () => {
    const scene = await openScene(echo);
    const { gateway, page, chat } = scene;
    await inject(scene, 'Held sends');
    await conditionsOf(page).waitFor();
    await chat.send('say one');
    await gateway.call('addFault', { kind: 'flood-limits' });
    await gateway.call('advanceClock', { by: '90m' });
    await chat.sees('Clock +1h 30m');
    await chat.sees('shop’s own clock and timers did not move, because it is started by hand.');
    await screenshots(page, 'clock-note');
    await page.reload();
    await chat.sees('Hold every send · 1 held · this chat');
    assert.deepEqual(await conditionsOf(page).getByRole('listitem').allTextContents(), [
      'Clock +1h 30m',
      'Hold every send · 1 held · this chat',
      'Enforce flood limits · every bot',
    ]);
    await page.getByRole('button', { name: 'Clear: Hold' }).click();
    await chat.bubble('one').waitFor();
    await chat.breakThings('Clear faults');
    await page.getByText('Enforce flood limits').waitFor({ state: 'detached' });
    assert.deepEqual(await gateway.call('listFaults', {}), { faults: [] });
  });

  it('says why a fault or a duration is refused, and keeps the dialog open', async () => {
    const scene = await openScene();
    const { page, chat } = scene;
    await inject(scene, 'Crash before replying');
    await page.getByRole('dialog').getByText('shop is started by hand').waitFor();
    await audit(page, 'a refused fault');
    await chat.button('Cancel').click();

    await chat.breakThings('Advance time…');
    await page.getByLabel('By').selectOption('Other…');
    await page.getByLabel('Duration').fill('soon');
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').getByText('is not a duration').waitFor();
    await page.getByLabel('Duration').fill('3d');
    await page.keyboard.press('Enter');
    await chat.sees('Clock +3d');
    await chat.send('later');
    const days = await page.locator('.day').allTextContents();
    assert.match(days[0], /^\d+ \w+ \d{4}$/);
    assert.equal(days[1], 'Today');
  });

  it('ends an outage after a duration that is typed', async () => {
    const gateway = await serve(makeHandlerWorkspace('export default (turn) => turn.reply("back")'));
    const { page, chat } = await openInBrowser(gateway);
    await page.getByLabel('Time that passes').selectOption('Other…');
    await page.getByLabel('Duration').fill('90m');
    await chat.button('Start bot').click();
    await chat.sees('Clock +1h 30m');
    await page.getByLabel('Time that passes').waitFor({ state: 'detached' });
  });

  it('redelivers a message, and shows the calls behind it', async () => {
    const { page, chat } = await openScene(echo);
    await chat.send('say one');
    await chat.showsLines(['hi', 'say one', 'one']);
    await chat.act(chat.bubble('one'), 'Show calls');
    await page.getByRole('dialog').getByText('sendMessage').click();
    await page.getByRole('dialog').getByText('"text": "one"').waitFor();
    await audit(page, 'the calls');
    await screenshots(page, 'calls');
    await page.keyboard.press('Escape');

    await chat.act(chat.bubble('hi'), 'Redeliver');
    await chat.sees('shop gets the message again.');
    await chat.act(chat.bubble('say one'), 'Redeliver');
    await chat.showsLines(['hi', 'say one', 'one', 'one']);
  });

  it('offers only faults that the gateway takes, and shows a handler’s context', async () => {
    const gateway = await serve(makeHandlerWorkspace("export default (turn) => turn.reply('ok');"));
    for (const { fault } of FAULT_PRESETS) await gateway.call('addFault', { ...fault, bot: 'shop' });
    assert.deepEqual(await gateway.call('clearFaults', {}), { cleared: FAULT_PRESETS.length });

    await gateway.call('startBot', { name: 'shop' });
    const { page, chat } = await openInBrowser(gateway);
    await chat.send('first');
    await chat.showsLines(['first', 'ok']);
    await chat.send('second');
    await chat.showsLines(['first', 'ok', 'second', 'ok']);
    await chat.act(chat.bubble('second'), 'Show calls');
    await page.getByRole('dialog').getByText('turn', { exact: true }).click();
    await page.getByRole('dialog').getByText('"text": "first"').waitFor();
  });
});
