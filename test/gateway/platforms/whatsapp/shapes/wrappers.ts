import assert from 'node:assert/strict';
import { refusal } from '../../../../support/gateway.ts';
import { bot, call, download, gateway, got, PNG, send, WEEK_SECONDS } from './stage.ts';

export function wrappers() {
  it('gets disappearing messages wrapped, until the timer is off', async () => {
    const { id, jid } = await bot.chat();
    await gateway.call('changeSettings', { id, disappearing: '7d' });
    const notice = (await gateway.page(id)).messages.at(-1);
    assert.equal((await got(notice)).message.protocolMessage.ephemeralExpiration, WEEK_SECONDS);
    const { message } = await got(await gateway.say(id, 'soon gone'));
    const { text, contextInfo } = message.ephemeralMessage.message.extendedTextMessage;
    assert.deepEqual([text, contextInfo.expiration], ['soon gone', WEEK_SECONDS]);

    assert.equal((await send(jid, { text: 'stays' })).disappearingMs, undefined);
    const passing = await send(jid, { text: 'goes' }, { ephemeralExpiration: WEEK_SECONDS });
    assert.equal(passing.disappearingMs, WEEK_SECONDS * 1000);
    await call('sendMessage', jid, { disappearingMessagesInChat: false });
    await gateway.waitFor(({ message: line }) => line?.text === 'shop turned off disappearing messages');
    assert.equal(await gateway.ask(id, 'plain'), 'echo plain');
  });

  it('gets a view-once photo wrapped, or as a key with no message, and sends one', async () => {
    const { id, jid } = await bot.chat();
    const shown = await gateway.call('sendFile', { id, ...PNG, text: 'peek', form: 'view-once' });
    const { viewOnce, caption } = (await got(shown)).message.viewOnceMessageV2.message.imageMessage;
    assert.deepEqual([viewOnce, caption, await download(shown)], [true, 'peek', PNG.base64]);
    const hidden = await got(await gateway.call('sendFile', { id, ...PNG, form: 'view-once-hidden' }));
    assert.deepEqual([hidden.key.isViewOnce, hidden.message], [true, undefined]);

    const sent = await bot.send(
      ({ socket, to, base64 }) =>
        socket.sendMessage(to, { image: Buffer.from(base64, 'base64'), viewOnce: true }),
      { to: jid, ...PNG },
    );
    assert.equal(sent.form, 'view-once');
    const { message } = await refusal(gateway.call('sendMessage', { id, text: 'a', form: 'view-once' }));
    assert.match(message, /is for a photo, a video or a voice note/);
  });

  it('gets a captioned document wrapped, and a link or an extended text in the longer shape', async () => {
    const { id } = await bot.chat();
    const document = await gateway.call('sendFile', { id, ...PNG, kind: 'document', text: 'the bill' });
    assert.equal(
      (await got(document)).message.documentWithCaptionMessage.message.documentMessage.caption,
      'the bill',
    );
    assert.equal(await download(document), PNG.base64);
    const link = await got(await gateway.say(id, 'see https://shop.example/a'));
    assert.equal(link.message.extendedTextMessage.matchedText, 'https://shop.example/a');
    const extended = await got(await gateway.call('sendMessage', { id, text: 'hi', form: 'extended' }));
    assert.deepEqual(extended.message, { extendedTextMessage: { text: 'hi' } });
  });
}
