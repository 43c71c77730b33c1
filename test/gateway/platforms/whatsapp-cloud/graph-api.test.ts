import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { cloudStage } from '../../../support/cloud-api.ts';
import { makePng } from '../../../support/workspace.ts';

const textOf = (body) => ({ type: 'text', text: { body } });
const button = (title, id = title) => ({ type: 'reply', reply: { id, title } });
const buttons = (...list) => ({
  type: 'interactive',
  interactive: { type: 'button', body: { text: 'x' }, action: { buttons: list } },
});
const list = (rows, header, ...others) => ({
  type: 'interactive',
  interactive: {
    type: 'list',
    header,
    body: { text: 'x' },
    action: { button: 'Open', sections: [{ rows }, ...others] },
  },
});

describe('the Cloud API', () => {
  const stage = cloudStage();
  const { received, webhook, graph, send, upload } = stage;
  let gateway, id, hi;
  beforeEach(() => void ({ gateway, id, hi } = stage));

  it('signs the escaped bytes of a webhook in Meta’s shape', () => {
    assert.ok(hi.raw.includes('h\\u00e9 \\ud83d\\ude00'));
    assert.equal(
      hi.headers['x-hub-signature-256'],
      `sha256=${createHmac('sha256', 'secret').update(hi.raw).digest('hex')}`,
    );
    assert.deepEqual(hi.value.contacts, [
      { profile: { name: 'Ada' }, wa_id: hi.item.from, user_id: hi.item.from_user_id },
    ]);
    assert.match(`${hi.item.id} ${hi.item.from_user_id} ${hi.item.timestamp}`, /^wamid\.\S+ US\.\d+ \d{10}$/);
  });

  it('refuses a type that is an object, whatever its fields are named', async () => {
    const { status } = await send({ type: 'interactive', interactive: { type: { toString: 1 } } });
    assert.equal(status, 400);
  });

  it('puts around a raw value or change only what it lacks, and posts a raw body as it is', async () => {
    const valueOf = (name) => ({ messages: [{ id: name, from: hi.item.from, type: 'order' }] });
    async function postOf(payload, name) {
      await gateway.call('sendUpdate', { id, payload });
      return JSON.parse((await webhook((item) => item.id === name)).raw);
    }
    const { metadata } = hi.value;
    assert.deepEqual((await postOf(valueOf('value'), 'value')).entry[0].changes, [
      { field: 'messages', value: { messaging_product: 'whatsapp', metadata, ...valueOf('value') } },
    ]);
    const change = { field: 'other', value: valueOf('change') };
    assert.deepEqual((await postOf(change, 'change')).entry[0].changes, [change]);
    const body = { object: 'mine', entry: [{ id: '1', changes: [{ value: valueOf('body') }] }] };
    assert.deepEqual(await postOf(body, 'body'), body);
  });

  it('escapes the ASCII signs that Meta does', async () => {
    const { platformId } = await gateway.say(id, 'a/b@c 5% <d> \\/');
    const { raw, item } = await webhook((other) => other.id === platformId);
    assert.ok(raw.includes(String.raw`"a\/b\u0040c 5\u0025 \u003Cd> \\\/"`), raw);
    assert.equal(item.text.body, 'a/b@c 5% <d> \\/');
  });

  it('posts held messages together and once: an entry each, or one change if anyone wrote twice', async () => {
    const lin = await gateway.mint('lin', 'shop', 'whatsapp-cloud');
    async function postOf(...said) {
      await gateway.call('addFault', { kind: 'hold', method: 'deliver' });
      for (const [thread, text] of said) await gateway.say(thread, text);
      await gateway.call('clearFaults', {});
      const { raw } = await webhook(({ text }) => text?.body === said[0][1]);
      await gateway.drained();
      return JSON.parse(raw).entry.map(({ changes: [{ value }] }) => [
        ...value.contacts.map(({ profile }) => profile.name),
        ...value.messages.map(({ text }) => text.body),
      ]);
    }
    assert.deepEqual(await postOf([id, 'b1'], [id, 'b2']), [['Ada', 'b1', 'b2']]);
    assert.deepEqual(await postOf([id, 'b3'], [id, 'b4'], [lin, 'b5']), [['Ada', 'Lin', 'b3', 'b4', 'b5']]);
    assert.deepEqual(await postOf([id, 'b6'], [lin, 'b7']), [
      ['Ada', 'b6'],
      ['Lin', 'b7'],
    ]);
    assert.deepEqual(
      received.filter(({ item }) => /^b\d$/.test(item.text?.body)),
      [],
    );
  });

  it('delivers an unsupported message, and a template’s button with no context', async () => {
    await gateway.call('sendUnsupported', { id });
    const { item } = await webhook(({ type }) => type === 'unsupported');
    assert.deepEqual(
      [item.unsupported, item.errors[0].code, item.text],
      [{ type: 'poll_creation' }, 131051, undefined],
    );
    await gateway.call('pressTemplateButton', { id, button: 'Stop', payload: 'STOP' });
    const press = (await webhook(({ type }) => type === 'button')).item;
    assert.deepEqual([press.button, press.context], [{ payload: 'STOP', text: 'Stop' }, undefined]);
  });

  it('reports sent, delivered and read, in order, for a message to a business-scoped id', async () => {
    const { messages, contacts } = await send({
      ...textOf('hello'),
      to: undefined,
      recipient: hi.item.from_user_id,
      context: { message_id: hi.item.id },
    });
    assert.equal(contacts[0].user_id, hi.item.from_user_id);
    const free = {
      billable: false,
      pricing_model: 'PMP',
      category: 'service',
      type: 'free_customer_service',
    };
    for (const status of ['sent', 'delivered', 'read']) {
      const { item, value } = await webhook((other) => other.id === messages[0].id);
      assert.deepEqual(
        [item.status, value.contacts, item.pricing],
        [status, hi.value.contacts, status === 'read' ? undefined : free],
      );
    }
    const [asked, answer] = (await gateway.page(id)).messages;
    assert.equal(answer.replyTo, asked.id);
  });

  it('leaves the number out for a user who hides it, and keeps their business-scoped id', async () => {
    await gateway.call('setAddressing', { id, addressing: 'lid' });
    const { platformId } = await gateway.say(id, 'me again');
    const { item, value } = await webhook((other) => other.id === platformId);
    assert.deepEqual(
      [item.from, value.contacts[0].wa_id, item.from_user_id],
      [undefined, undefined, hi.item.from_user_id],
    );
  });

  it('retries anything but a 200, without holding up the next message', async () => {
    stage.statusFor = ({ text }) => (text?.body === 'poison' ? 204 : 200);
    const { id: poisonId } = await gateway.say(id, 'poison');
    await gateway.say(id, 'next');
    await webhook(({ text }) => text?.body === 'next');
    for (let attempt = 0; attempt < 2; attempt++) await webhook(({ text }) => text?.body === 'poison');
    stage.statusFor = () => 200;
    await gateway.call('advanceClock', { by: '1m' });
    await gateway.waitFor(({ message }) => message?.id === poisonId && message.delivery === 'delivered');
  });

  it('takes only templates after 24 hours, and says so by webhook alone', async () => {
    await gateway.call('advanceClock', { by: '25h' });
    const late = await send(textOf('still there?'));
    assert.equal(late.status, 200);
    assert.equal((await webhook((item) => item.id === late.messages[0].id)).item.errors[0].code, 131047);

    const components = [
      { type: 'body', parameters: [{ type: 'text', text: 'Ada' }] },
      { type: 'button', parameters: [{ type: 'payload', payload: 'YES' }] },
    ];
    await send({ type: 'template', template: { name: 'nudge', language: { code: 'en' }, components } });
    await gateway.call('pressButton', {
      id,
      messageId: (await gateway.page(id)).messages.at(-1).id,
      button: 'YES',
    });
    assert.equal((await webhook(({ type }) => type === 'button')).item.button.payload, 'YES');
    await send(textOf('open again'));
    assert.deepEqual((await gateway.texts(id)).slice(1), ['[template: nudge] Ada', 'YES', 'open again']);
    assert.equal(
      (
        await send({
          to: '+15550100001',
          type: 'template',
          template: { name: 'hello', language: { code: 'en' } },
        })
      ).status,
      200,
    );
  });

  it('has lists, reactions both ways, read marks and typing', async () => {
    const row = { id: 'a', title: 'First', description: 'The first' };
    const {
      messages: [{ id: wamid }],
    } = await send(list([row]));
    const [{ id: askedId }, { id: messageId }] = (await gateway.page(id)).messages;
    await gateway.call('pressButton', { id, messageId, button: 'First' });
    const { item } = await webhook(({ type }) => type === 'interactive');
    assert.deepEqual([item.interactive, item.context.id], [{ type: 'list_reply', list_reply: row }, wamid]);
    await gateway.call('react', { id, messageId, emoji: '🦀' });
    assert.deepEqual((await webhook(({ type }) => type === 'reaction')).item.reaction, {
      message_id: wamid,
      emoji: '🦀',
    });

    await send({ type: 'reaction', reaction: { message_id: hi.item.id, emoji: '👍' } });
    assert.ok(
      (await send({ to: undefined, status: 'read', message_id: item.id, typing_indicator: { type: 'text' } }))
        .success,
    );
    await gateway.waitFor(({ type, threadId }) => type === 'typing' && threadId === id);
    const asked = (await gateway.page(id)).messages.find((message) => message.id === askedId);
    assert.deepEqual([asked.reactions, asked.delivery], [[{ emoji: '👍' }], 'read']);
  });

  it('has media both ways, for its own bot only, with URLs that last five minutes', async () => {
    const png = makePng(4, 4);
    await send({ type: 'image', image: { id: (await upload(png, 'image/png')).id, caption: 'yours' } });
    assert.equal((await gateway.page(id)).messages.at(-1).media.file.size, png.length);
    await gateway.call('sendFile', { id, name: 'a.png', base64: png.toString('base64') });
    const { image } = (await webhook(({ type }) => type === 'image')).item;
    const { url } = await graph(image.id);
    assert.deepEqual(Buffer.from(await (await graph(url)).arrayBuffer()), png);

    const other = (await gateway.bot('other'))['whatsapp-cloud'].token;
    assert.deepEqual(
      [
        (await graph(url, undefined, other)).status,
        (await graph(image.id, undefined, other)).error.error_subcode,
      ],
      [404, 33],
    );
    await gateway.call('advanceClock', { by: '6m' });
    assert.equal((await graph(url)).status, 404);
  });

  it('no longer gives a file that the bot has deleted, be it an upload or a user’s', async () => {
    const { platformId } = await gateway.call('sendFile', { id, name: 'a.txt', base64: btoa('mine') });
    const { document } = (await webhook((item) => item.id === platformId)).item;
    const { apiRoot, token } = (await gateway.bot())['whatsapp-cloud'];
    for (const file of [await upload('yours', 'text/plain'), document]) {
      const init = { method: 'DELETE', headers: { authorization: `Bearer ${token}` } };
      assert.deepEqual(await (await fetch(`${apiRoot}/${file.id}`, init)).json(), { success: true });
      assert.equal((await graph(file.id)).status, 400);
    }
  });

  it('says of a file where it is, and whether it is a voice note or animated', async () => {
    async function arrivalOf(kind, name, bytes) {
      const { platformId } = await gateway.call('sendFile', { id, kind, name, base64: btoa(bytes) });
      const { item } = await webhook((other) => other.id === platformId);
      return item[item.type];
    }
    const voice = await arrivalOf('voice', 'a.ogg', 'sound');
    assert.deepEqual([voice.voice, voice.mime_type], [true, 'audio/ogg; codecs=opus']);
    assert.equal(await (await graph(voice.url)).text(), 'sound');
    assert.equal((await arrivalOf('audio', 'a.mp3', 'song')).voice, false);
    const webp = (flags) => `RIFF\x16\0\0\0WEBPVP8X\n\0\0\0${flags}${'\0'.repeat(9)}`;
    assert.equal((await arrivalOf('sticker', 'a.webp', webp('\x02'))).animated, true);
    assert.equal((await arrivalOf('sticker', 'a.webp', webp('\x10'))).animated, false);
  });

  it('takes an upload whose type has a parameter, in its part or in the field', async () => {
    const type = 'audio/ogg; codecs=opus';
    for (const { id: mediaId } of [await upload('a', type), await upload('a', '', type)])
      assert.equal((await graph(mediaId)).mime_type, type);
  });

  it('asks for a location, which comes as a reply', async () => {
    const interactive = {
      type: 'location_request_message',
      body: { text: 'Where?' },
      action: { name: 'send_location' },
    };
    const { messages } = await send({ type: 'interactive', interactive });
    const { id: replyTo, buttons: shown } = await stage.newest();
    assert.deepEqual(shown, [[{ text: 'Send location', asks: 'location' }]]);
    await gateway.call('sendMessage', { id, replyTo, location: { latitude: 1, longitude: 2 } });
    assert.equal((await webhook(({ type }) => type === 'location')).item.context.id, messages[0].id);
  });

  it('keeps an unsent upload through an erasure, and loses one that only the erased user had', async () => {
    const [sent, unsent] = [await upload('for Ada', 'text/plain'), await upload('for anyone', 'text/plain')];
    assert.equal(
      (await send({ type: 'document', document: { id: sent.id, caption: null }, context: null })).status,
      200,
    );
    await gateway.call('eraseUser', { key: 'ada' });
    assert.equal((await graph(sent.id)).status, 400);
    assert.equal(await (await graph((await graph(unsent.id)).url)).text(), 'for anyone');
  });

  it('refuses in Meta’s envelope', async () => {
    const rows = Array.from({ length: 11 }, (_, index) => ({ id: `${index}`, title: 'x' }));
    for (const [call, status, code, said] of [
      [() => send(textOf('x'.repeat(4097))), 400, 100, /text\['body'\] must be at most 4096/],
      [() => send({ type: 'text' }), 400, 100, /parameter text is required/],
      [
        () => send({ ...textOf('x'), messaging_product: undefined }),
        400,
        100,
        /messaging_product is required/,
      ],
      [() => send(buttons(...['a', 'b', 'c', 'd'].map((title) => button(title)))), 400, 100, /at most 3/],
      [() => send(buttons(button('x'.repeat(21)))), 400, 131009, /Max length: 20/],
      [() => send(buttons(button('a', '1'), button('a', '2'))), 400, 131009, /Duplicate button title/],
      [
        () =>
          send({
            type: 'template',
            template: {
              name: 'a',
              language: { code: 'en' },
              components: [{ type: 'body', parameters: [{ type: 'text', text: 'x'.repeat(5000) }] }],
            },
          }),
        400,
        100,
        /at most 4096/,
      ],
      [() => graph('debug_token'), 501, 3, /does not simulate/],
      [() => send(list([{ id: 'a', title: 'x'.repeat(25) }])), 400, 131009, /Row title is too long/],
      [
        () => send(list([rows[0]], { type: 'image', image: { link: 'https://a.example/a.png' } })),
        400,
        131009,
        /header of type text/,
      ],
      [() => send(list([rows[0]], { type: 'text' })), 400, 131009, /header lacks/],
      [() => send(list([rows[0]], undefined, { rows: [rows[1]] })), 400, 131009, /needs a title/],
      [() => send(list(rows)), 400, 100, /at most 10 rows/],
      [() => send({ type: 'image', image: { id: '404' } }), 400, 100, /not a valid/],
      [() => upload(Buffer.alloc(5 * 2 ** 20 + 1), 'image/png'), 400, 100, /must hold/],
      [() => upload(Buffer.alloc(1), 'image/gif'), 400, 100, /cannot be of type/],
      [() => send({ ...textOf('x'), to: '15550109999' }), 400, 131030, /not in allowed list/],
      [() => graph('undefined/messages', {}), 400, 100, /'undefined' does not exist/],
      [() => graph('1/messages', {}, 'wrong'), 401, 190, /access token/],
      [() => graph('1/message_templates'), 501, 3, /does not simulate/],
      [() => send({ type: 'interactive', interactive: { type: 'product' } }), 501, 3, /does not simulate/],
    ]) {
      const { status: actual, error } = await call();
      assert.deepEqual(
        [actual, error?.code, typeof error?.fbtrace_id],
        [status, code, 'string'],
        String(said),
      );
      assert.match(`${error.message} ${error.error_data?.details}`, said);
    }
    assert.equal((await gateway.texts(id)).length, 1);
  });

  it('shows as read only the earlier messages that the bot took', async () => {
    const say = async (text) => {
      const { platformId } = await gateway.say(id, text);
      await webhook((item) => item.id === platformId);
      return platformId;
    };
    const statesAfterReading = async (text) => {
      await send({ to: undefined, status: 'read', message_id: await say(text) });
      return (await gateway.page(id)).messages.map(({ delivery }) => delivery);
    };
    stage.statusFor = ({ text }) => (text?.body === 'bad' ? 500 : 200);
    await say('bad');
    await gateway.call('advanceClock', { by: '8d' });
    await say('bad');
    assert.deepEqual(await statesAfterReading('good'), ['read', 'expired', 'queued', 'read']);

    stage.statusFor = () => 200;
    await gateway.call('advanceClock', { by: '1h' });
    await gateway.drained();
    assert.deepEqual(await statesAfterReading('last'), ['read', 'expired', 'read', 'read', 'read']);
  });
});
