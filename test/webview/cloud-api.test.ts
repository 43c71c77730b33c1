import assert from 'node:assert/strict';
import { openInBrowser } from '../support/browser.ts';
import { cloudStage, flowMessage } from '../support/cloud-api.ts';
import { fixture } from '../support/workspace.ts';
import { screenshots } from './scene.ts';

describe('the Cloud API in the chat', () => {
  const stage = cloudStage(
    { flows: [{ name: 'booking', json: 'booking.json' }] },
    { 'booking.json': fixture('booking-flow.json') },
  );
  const arrival = async (wanted) => (await stage.webhook(({ type }) => type === wanted)).item;

  it('fills in a flow, sends a location, and sends what bots forget', async () => {
    const { page, chat } = await openInBrowser(stage.gateway);
    await stage.send(
      flowMessage({ flow_name: 'booking', flow_action_payload: { data: { place: '<b>Rosa</b>' } } }),
    );
    await chat.button('Book').click();
    await chat.sees('Welcome to <b>Rosa</b>');
    await chat.button('Next').click();
    await page.getByRole('alert').getByText('"Name" is required.').waitFor();
    await screenshots(page, 'flow');
    await page.getByRole('textbox', { name: 'Name' }).fill('Ada');
    await chat.button('Next').click();
    await chat.button('Back').click();
    assert.equal(await page.getByRole('textbox', { name: 'Name' }).inputValue(), 'Ada');
    await chat.button('Next').click();
    await page.getByRole('checkbox', { name: 'Cake' }).check();
    await chat.sees('Candles are free');
    await chat.button('Confirm').click();
    const { response_json: json } = (await arrival('interactive')).interactive.nfm_reply;
    assert.deepEqual(JSON.parse(json), { name: 'Ada', guests: '2', extras: ['c'], flow_token: 'T' });
    await page.getByRole('dialog').waitFor({ state: 'detached' });

    const interactive = {
      type: 'location_request_message',
      body: { text: 'Where?' },
      action: { name: 'send_location' },
    };
    const { messages } = await stage.send({ type: 'interactive', interactive });
    await chat.button('Send location').click();
    assert.equal((await arrival('location')).context.id, messages[0].id);

    await chat.breakThings('Send an unsupported message');
    await arrival('unsupported');
    await chat.breakThings('Press a template’s button…');
    await page.getByRole('textbox', { name: 'Label' }).fill('Stop');
    await chat.button('Press').click();
    assert.deepEqual((await arrival('button')).button, { payload: 'Stop', text: 'Stop' });
    await screenshots(page, 'cloud-api');
  });
});
