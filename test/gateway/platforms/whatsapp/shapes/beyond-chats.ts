import assert from 'node:assert/strict';
import { sendText } from '../../../../support/baileys.ts';
import { bot, call, gateway, got, newGroup, PNG, send } from './stage.ts';

export function beyondChats() {
  it('sees a status update, and publishes one only to those it lists', async () => {
    const { id, jid } = await bot.chat();
    const status = await gateway.call('sendMessage', { id, text: 'on holiday', form: 'status' });
    const { key, text } = await bot.upsertOf(status);
    assert.deepEqual([key.remoteJid, key.participant, text], ['status@broadcast', jid, 'on holiday']);
    await gateway.outputLine(/nobody in "statusJidList"/);
    await call('readMessages', [key]);
    await bot.changed(status, ({ delivery }) => delivery === 'read');
    await call('sendMessage', key.remoteJid, { react: { text: '💚', key } }, { statusJidList: [jid] });
    await bot.changed(status, ({ reactions }) => reactions?.[0].emoji === '💚');

    const own = await send('status@broadcast', { text: 'Sale' }, { statusJidList: [jid] });
    assert.deepEqual([own.threadId, own.form], [id, 'status']);
    const reply = await got(await gateway.call('sendMessage', { id, text: 'nice', replyTo: own.id }));
    assert.equal(reply.message.extendedTextMessage.contextInfo.remoteJid, 'status@broadcast');
    const { entries } = await gateway.call('readTranscript', { key: 'ada' });
    assert.deepEqual(
      entries.filter((entry) => /holiday|Sale/.test(entry.text)),
      [],
    );
  });

  it('follows a channel, in which it cannot post', async () => {
    const id = await newGroup('News', { kind: 'channel' });
    const post = await gateway.say(id, 'Extra');
    const { key, text } = await bot.upsertOf(post);
    assert.deepEqual([key.remoteJid.split('@')[1], text], ['newsletter', 'Extra']);
    assert.equal((await bot.refused(/channel’s administrators/)).status, 403);
    await call('newsletterReactMessage', key.remoteJid, key.server_id, '👍');
    await bot.changed(post, ({ reactions }) => reactions?.[0].emoji === '👍');

    await call('newsletterUnfollow', key.remoteJid);
    assert.equal((await gateway.say(id, 'Unheard')).delivery, 'withheld');
    const { invite } = (await call('newsletterMetadata', 'jid', key.remoteJid)).thread_metadata;
    await call('newsletterFollow', (await call('newsletterMetadata', 'invite', invite)).id);
    await bot.upsertOf(await gateway.say(id, 'Heard'));
  });

  it('makes a channel, and posts a photo in it', async () => {
    const { id: jid, name, description } = await call('newsletterCreate', 'Deals', 'Daily');
    assert.deepEqual([name, description], ['Deals', 'Daily']);
    const { media } = await bot.send(
      ({ socket, to, base64 }) => socket.sendMessage(to, { image: Buffer.from(base64, 'base64') }),
      { to: jid, ...PNG },
    );
    assert.deepEqual(await gateway.call('readFile', media.file), { base64: PNG.base64 });
  });

  it('declines one call, and misses another', async () => {
    const { id, jid } = await bot.chat();
    await gateway.call('startCall', { id, isVideo: true });
    const offer = await bot.saw('call', ({ status }) => status === 'offer');
    assert.deepEqual([offer.from, offer.isVideo], [jid, true]);
    await call('rejectCall', offer.id, offer.from);
    await bot.saw('call', (event) => event.id === offer.id && event.status === 'terminate');
    await gateway.call('hangUp', { id });

    const second = (await gateway.call('startCall', { id })).call;
    await gateway.call('hangUp', { id });
    const stub = await got(({ key }) => key.id === second.id);
    assert.deepEqual([stub.messageStubType, stub.message], ['CALL_MISSED_VOICE', undefined]);
    assert.deepEqual((await gateway.texts(id)).slice(2), [
      'Ada started a video call',
      'shop declined the call',
      'Ada started a voice call',
      'shop missed the call',
    ]);
  });

  it('writes to its own number by either address, and hears what is typed there', async () => {
    const { id: own, lid } = (await bot.saw('open')).me;
    const greeting = await bot.send(sendText, { jid: own, text: 'I am up' });
    const second = await bot.send(sendText, { jid: lid.replace(/:\d+/, ''), text: 'Still up' });
    assert.equal(second.threadId, greeting.threadId);
    assert.equal((await gateway.page(greeting.threadId)).thread.user, 'self');
    const { key, text } = await bot.upsertOf(await gateway.say(greeting.threadId, '.ping'));
    assert.deepEqual([key.fromMe, key.remoteJid, text], [true, own.replace(/:\d+/, ''), '.ping']);
    await bot.chat();
  });
}
