import assert from 'node:assert/strict';
import { cloudStage } from '../../../support/cloud-api.ts';

const listed = (name, components, more) => ({
  name,
  language: 'en',
  category: 'UTILITY',
  components,
  ...more,
});
const HELLO = [{ type: 'BODY', text: 'Hello {{name}}' }];
const TEMPLATES = [
  listed('order', [
    { type: 'HEADER', format: 'TEXT', text: 'Order {{1}}' },
    { type: 'BODY', text: '{{2}} is due, {{1}}.', example: { body_text: [['Ada', '$1']] } },
    { type: 'FOOTER', text: 'The shop' },
    {
      type: 'BUTTONS',
      buttons: [
        { type: 'QUICK_REPLY', text: 'Pay' },
        { type: 'QUICK_REPLY', text: 'Stop' },
        { type: 'URL', text: 'Track', url: 'https://shop.example/{{1}}' },
      ],
    },
  ]),
  listed('photo', [{ type: 'HEADER', format: 'IMAGE' }, ...HELLO], { category: 'MARKETING' }),
  listed('hello', HELLO),
  listed('paused', HELLO, { status: 'PAUSED' }),
  listed('cards', [...HELLO, { type: 'CAROUSEL' }]),
  listed('code', [{ type: 'BODY' }, { type: 'BUTTONS', buttons: [{ type: 'OTP' }] }], {
    category: 'AUTHENTICATION',
  }),
  listed('survey', [...HELLO, { type: 'BUTTONS', buttons: [{ type: 'FLOW', text: 'Rate', flow_id: 5 }] }]),
];

const part = (type, ...texts) => ({
  type,
  parameters: texts.map((text) => (text.type ? text : { type: 'text', text })),
});
const key = (index, type, parameter) => ({ ...part('button', parameter), sub_type: type, index });
const named = (text) => part('body', { type: 'text', parameter_name: 'name', text });
const [HEADER, BODY, LINK] = [part('header', '7'), part('body', 'Ada', '$&'), key('2', 'url', 'o/7')];

describe('templates that the config lists', () => {
  const stage = cloudStage({ templates: TEMPLATES });
  const send = (name, ...components) =>
    stage.send({ type: 'template', template: { name, language: { code: 'en' }, components } });
  async function press(button) {
    await stage.gateway.call('pressButton', { id: stage.id, messageId: (await stage.newest()).id, button });
    return (await stage.webhook(({ type }) => type === 'button')).item.button;
  }

  it('are drawn, and their quick replies carry the payload or else the label', async () => {
    const order = [HEADER, BODY, LINK, key(0, 'QUICK_REPLY', { type: 'payload', payload: 'pay:7' })];
    await send('order', ...order);
    const { text, buttons, caveat } = await stage.newest();
    assert.deepEqual(
      [text, buttons[2], caveat],
      [
        '*Order 7*\n$& is due, Ada.\nThe shop',
        [{ text: 'Track', url: 'https://shop.example/o/7' }],
        undefined,
      ],
    );
    assert.deepEqual(await press('Pay'), { payload: 'pay:7', text: 'Pay' });
    await send('order', ...order);
    assert.deepEqual(await press('Stop'), { payload: 'Stop', text: 'Stop' });
  });

  it('keep every digit of a value that is sent as a number', async () => {
    const ID = '5368324170671202286';
    const template = { name: 'hello', language: { code: 'en' }, components: [named(ID)] };
    const message = { messaging_product: 'whatsapp', to: stage.hi.item.from, type: 'template', template };
    const { apiRoot, token, phoneNumberId } = (await stage.gateway.bot())['whatsapp-cloud'];
    await fetch(`${apiRoot}/${phoneNumberId}/messages`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(message).replace(`"${ID}"`, ID),
    });
    assert.equal((await stage.newest()).text, `Hello ${ID}`);
  });

  it('have media, named values, one-time passwords and flows', async () => {
    await send(
      'photo',
      part('header', { type: 'image', image: { link: 'https://a.example/a.png' } }),
      named('a    b'),
    );
    const photo = await stage.newest();
    assert.deepEqual([photo.media.kind, photo.text], ['photo', 'Hello a    b']);
    await send('code', part('body', '123'), key(0, 'url', '123'));
    const code = await stage.newest();
    assert.deepEqual([code.text, code.buttons[0][0].copyText], ['*123* is your verification code.', '123']);
    await send('survey', named('Ada'), key(0, 'flow', { type: 'action', action: { flow_token: 'T' } }));
    await stage.gateway.call('submitFlow', {
      id: stage.id,
      messageId: (await stage.newest()).id,
      answers: { stars: 5 },
    });
    const { item } = await stage.webhook(({ type }) => type === 'interactive');
    assert.equal(item.interactive.nfm_reply.response_json, '{"stars":5,"flow_token":"T"}');
  });

  it('cost nothing only as a utility within the window', async () => {
    async function pricing() {
      const { messages } = await send('hello', named('Ada'));
      const { category, type } = (await stage.webhook(({ id }) => id === messages[0].id)).item.pricing;
      return `${category} ${type}`;
    }
    assert.equal(await pricing(), 'utility free_customer_service');
    await stage.gateway.call('advanceClock', { by: '25h' });
    assert.equal(await pricing(), 'utility regular');
  });

  it('are refused as Meta refuses them', async () => {
    for (const [code, said, ...template] of [
      [131008, /missing text value/, 'hello', named('')],
      ...['a\nb', 'a\tb', 'a     b'].map((text) => [132018, /new-line/, 'hello', named(text)]),
      [132001, /\(helo\) does not exist in en/, 'helo'],
      [132015, /paused/, 'paused', named('Ada')],
      [132000, /body: .*\(1\) does not match .*\(2\)/, 'order', HEADER, part('body', 'Ada'), LINK],
      [132000, /header: .*\(0\)/, 'order', BODY, LINK],
      [132005, /body: it has 1035/, 'order', HEADER, part('body', 'x'.repeat(1024), 'y'), LINK],
      [100, /name is missing/, 'hello', part('body', 'Ada')],
      [132012, /expected IMAGE, received UNKNOWN/, 'photo', named('Ada')],
      [131008, /index 2 of type Url requires/, 'order', HEADER, BODY],
      [132018, /index 0 must be of type QuickReply/, 'order', HEADER, BODY, LINK, key(0, 'url', 'a')],
      [132018, /no button at index 3/, 'order', HEADER, BODY, LINK, key(3, 'url', 'a')],
      [3, /does not simulate .*CAROUSEL/, 'cards', named('Ada')],
    ]) {
      const { error } = await send(...template);
      assert.equal(error?.code, code, String(said));
      assert.match(error.error_data?.details ?? error.message, said);
    }
    assert.equal((await stage.newest()).role, 'user');
  });
});
