import assert from 'node:assert/strict';
import { join } from 'node:path';
import { evaluate } from '../../../../gateway/platforms/whatsapp-cloud/flows/expressions.ts';
import { cloudStage, flowMessage, makeFlowKeys } from '../../../support/cloud-api.ts';
import { refusal } from '../../../support/gateway.ts';
import { fixture, readAll } from '../../../support/workspace.ts';

describe('flows', () => {
  const flows = [
    { name: 'booking', json: 'booking.json' },
    { id: 7, json: 'voucher.json', endpoint: '/flow', publicKey: 'public.pem' },
    { name: 'lost', json: 'lost.json' },
  ];
  const stage = cloudStage(
    { flows },
    {
      'booking.json': fixture('booking-flow.json'),
      'voucher.json': fixture('voucher-flow.json'),
      'public.pem': makeFlowKeys().publicKey,
    },
  );
  const BOOKING = { flow_name: 'booking', flow_action_payload: { screen: 'GUEST', data: { place: 'Rosa' } } };

  /** Gives a way to call the routes of the flow. */
  async function offer(parameters = BOOKING) {
    await stage.send(flowMessage(parameters));
    const { id: messageId } = await stage.newest();
    return (route, input) => stage.gateway.call(route, { id: stage.id, messageId, ...input });
  }
  async function response({ sent }) {
    const { item } = await stage.webhook(({ id }) => id === sent.platformId);
    assert.match(item.context.id, /^wamid/);
    return JSON.parse(item.interactive.nfm_reply.response_json);
  }
  const labelsOf = ({ screen }) => screen.items.map(({ label }) => label);

  it('go from screen to screen, and can be sent once', async () => {
    const call = await offer();
    let progress = await call('openFlow');
    const move = async (input) =>
      (progress = await call('moveInFlow', { state: progress.screen.state, ...input }));
    assert.deepEqual(labelsOf(progress), [
      'Welcome to Rosa',
      'Name',
      'Guests',
      'Day',
      'Ask for a call',
      'Next',
    ]);
    assert.equal(
      (await move({ answers: { Name: 'Ada', guests: 8 }, press: 'Next' })).error,
      '"I pay a deposit" is required.',
    );
    await move({ answers: { deposit: true }, press: 'Next' });
    assert.ok(labelsOf(await move({ answers: { extras: ['Cake', 'f'] } })).includes('Candles are free'));
    assert.deepEqual(await response(await move({ press: 'Confirm' })), {
      name: 'Ada',
      guests: '8',
      extras: ['c', 'f'],
      flow_token: 'T',
    });
    assert.match((await refusal(call('openFlow'))).message, /sent already/);
  });

  it('are submitted in one call, by way of a link too, and go with their user', async () => {
    const direct = await (await offer())('submitFlow', { answers: { name: 'Zebulon' } });
    assert.deepEqual(await response(direct), { name: 'Zebulon', guests: '2', flow_token: 'T' });
    const linked = await (await offer())('submitFlow', { links: ['Ask for a call'] });
    assert.deepEqual(await response(linked), { call: true, flow_token: 'T' });
    const isStored = () =>
      JSON.stringify(readAll(join(stage.gateway.folder, '.threadlab'))).includes('Zebulon');
    assert.ok(isStored());
    await stage.gateway.call('eraseUser', { key: 'ada' });
    assert.ok(!isStored());
  });

  it('stop at what a user could not enter, and send nothing', async () => {
    const call = await offer();
    for (const [answers, error] of [
      [{ name: '' }, /"Name" is required/],
      [{ guests: 'few' }, /not a valid number/],
      [{ day: 'soon' }, /takes a date/],
      [{ day: '2029-12-31' }, /does not offer that date/],
      [{ extras: 'Wine' }, /no option "Wine". It has: Cake, Flowers/],
      [{ extra: 'Cake' }, /without showing "extra"/],
    ])
      assert.match((await call('submitFlow', { answers: { name: 'Ada', ...answers } })).error, error);
    assert.equal((await stage.newest()).role, 'assistant');
  });

  it('say why their endpoint failed', async () => {
    const call = await offer({ flow_id: '7', flow_action: 'data_exchange' });
    stage.onFlow = (_, answer) => answer.writeHead(427).end();
    assert.match((await call('openFlow')).error, /token is no longer valid/);
    stage.onFlow = (_, answer) => answer.end('{"screen":"CODE"}');
    assert.match((await call('openFlow')).error, /encrypted with the flipped vector/);
  });

  it('are refused if they are unknown, damaged or start on a later screen', async () => {
    for (const [parameters, code, said] of [
      [{ flow_name: 'boking' }, 131009, /no flow "boking"/],
      [{ flow_name: 'booking', flow_id: '7' }, 131009, /either flow_id or flow_name/],
      [{ ...BOOKING, flow_action_payload: { screen: 'EXTRAS' } }, 131009, /Allowed screen name is: GUEST/],
      [{ ...BOOKING, flow_message_version: '2' }, 100, /must be 3/],
      [{ flow_name: 'lost' }, 100, /lost.json is not a Flow JSON/],
    ]) {
      const { error } = await stage.send(flowMessage(parameters));
      assert.equal(error?.code, code, String(said));
      assert.match(error.error_data?.details ?? error.message, said);
    }
  });

  it('work out expressions', () => {
    const state = { screen: 'A', data: { A: { n: 6, user: { name: 'Ada' } } }, forms: { A: { n: '4' } } };
    for (const [source, value] of [
      ["${data.user.name} ' has ' (${data.n} + ${form.n} * 2)", 'Ada has 14'],
      ['${form.n} == 4 && ${data.n} - 1 - 1 <= 4', true],
      ["${form.none} != '' || !true", false],
    ])
      assert.equal(evaluate(source, state), value);
    assert.throws(() => evaluate('(1 +', state), /cannot be read/);
  });
});
