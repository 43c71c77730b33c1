import assert from 'node:assert/strict';
import { LIN_PHONE, makeBaileysWorkspace, sendText, startPuppet } from '../../../support/baileys.ts';
import { keepForSuite } from '../../../support/cleanup.ts';
import { makePng } from '../../../support/workspace.ts';

describe('a Baileys bot with files and groups', () => {
  let bot, gateway;
  keepForSuite(async () => {
    // Hosts of its own, which it must never reach.
    const options = {
      waWebSocketUrl: 'wss://relay.invalid/ws',
      customUploadHosts: [{ hostname: 'cdn.invalid' }],
      agent: {},
    };
    bot = await startPuppet(makeBaileysWorkspace({ env: { SOCKET_OPTIONS: JSON.stringify(options) } }));
    ({ gateway } = bot);
  });

  for (const [kind, field, name, bytes, content] of [
    ['photo', 'image', 'a.png', makePng(3, 2), { caption: 'look' }],
    [
      'document',
      'document',
      'a.pdf',
      Buffer.from('%PDF-1.7'),
      { fileName: 'a.pdf', mimetype: 'application/pdf' },
    ],
    ['voice', 'audio', 'a.ogg', Buffer.from('OggS voice'), { ptt: true }],
  ]) {
    it(`downloads a ${kind}, and uploads it again`, async () => {
      const { id, jid } = await bot.chat();
      const base64 = bytes.toString('base64');
      const { platformId } = await gateway.call('sendFile', { id, name, base64, kind });
      await bot.upsertOf({ platformId });
      const sent = await bot.send(
        async ({ socket, baileys, received, to, from, as, rest }) => {
          if (!received.get(from).message[`${as}Message`]) throw new Error('It came as another kind');
          const file = await baileys.downloadMediaMessage(received.get(from), 'buffer', {});
          return socket.sendMessage(to, { [as]: file, ...rest });
        },
        { to: jid, from: platformId, as: field, rest: content },
      );
      assert.deepEqual([sent.media.kind, sent.media.name], [kind, content.fileName]);
      assert.equal(sent.isTextless ? undefined : sent.text, content.caption);
      assert.deepEqual(await gateway.call('readFile', sent.media.file), { base64 });
    });
  }

  it('has a phone upload a user’s file again, and is told when it cannot', async () => {
    const { id, jid } = await bot.chat();
    const base64 = makePng(3, 2).toString('base64');
    const said = await gateway.call('sendFile', { id, name: 'a.png', base64 });
    await bot.upsertOf(said);
    const downloadAgain = (key) =>
      bot.run(
        async ({ socket, baileys, received, from, changed }) => {
          const { key: own, message } = received.get(from);
          const imageMessage = { ...message.imageMessage, url: '', directPath: '' };
          const fresh = await socket.updateMediaMessage({
            key: { ...own, ...changed },
            message: { imageMessage },
          });
          return (await baileys.downloadMediaMessage(fresh, 'buffer', {})).toString('base64');
        },
        { from: said.platformId, changed: key },
      );
    assert.equal(await downloadAgain({}), base64);

    await assert.rejects(downloadAgain({ id: 'UNKNOWN' }), /Failed to re-upload media \(2\)/);
    const own = await bot.send(
      ({ socket, received, to, from }) => socket.sendMessage(to, { forward: received.get(from) }),
      { to: jid, from: said.platformId },
    );
    await assert.rejects(downloadAgain({ id: own.platformId, fromMe: true }), /Failed to re-upload/);
    assert.equal((await bot.refused(/a file that the bot sent/)).status, 501);
  });

  it('forwards a location, a contact, a video and a sticker', async () => {
    const { id, jid } = await bot.chat();
    const file = { id, name: 'a.bin', base64: 'AAEC' };
    for (const said of [
      await gateway.call('sendMessage', { id, location: { latitude: 51.5, longitude: -0.1 } }),
      await gateway.call('sendMessage', { id, contact: { name: 'Lin', phone: LIN_PHONE } }),
      await gateway.call('sendFile', { ...file, kind: 'video' }),
      await gateway.call('sendFile', { ...file, kind: 'sticker' }),
    ]) {
      await bot.upsertOf(said);
      const { media, location } = await bot.send(
        ({ socket, received, to, from }) => socket.sendMessage(to, { forward: received.get(from) }),
        { to: jid, from: said.platformId },
      );
      assert.deepEqual([media.kind, media.file, location], [said.media.kind, said.media.file, said.location]);
    }
  });

  const create = async (fields) =>
    (
      await gateway.call('createGroup', {
        bot: 'shop',
        platform: 'whatsapp',
        users: ['ada', 'lin'],
        ...fields,
      })
    ).threadId;

  for (const addressing of ['pn', 'lid']) {
    it(`talks with each member, addressed by ${addressing}`, async () => {
      const id = await create({ title: addressing });
      const group = await bot.saw('groups.upsert', ({ subject }) => subject === addressing);
      assert.equal(group.participants.length, 3);
      await gateway.call('setAddressing', { id, addressing });
      for (const [user, text] of [
        ['ada', 'one'],
        ['lin', 'two'],
        ['lin', 'three'],
      ]) {
        const said = await gateway.call('sendMessage', { id, user, text });
        assert.equal((await gateway.replyAfter(said)).text, `echo ${text}`);
      }
      const said = await gateway.call('sendMessage', { id, user: 'lin', text: '@shop hi' });
      const { key, text } = await bot.upsertOf(said);
      const [seen, phone] = [key.participant, addressing === 'pn' ? key.participant : key.participantAlt];
      assert.deepEqual(
        [key.remoteJid, seen.endsWith('@lid'), phone],
        [group.id, addressing === 'lid', `${LIN_PHONE}@s.whatsapp.net`],
      );
      assert.match(text, /^@\d+ hi$/);
    });
  }

  it('hears who comes and goes, removes a member, and falls silent once it is out', async () => {
    const id = await create({ title: 'Club', users: ['ada'], botIsAdmin: true });
    await gateway.call('setMember', { id, member: 'lin', status: 'member' });
    const { id: jid, participants } = await bot.saw(
      'group-participants.update',
      ({ action }) => action === 'add',
    );
    assert.equal(participants[0].id, `${LIN_PHONE}@s.whatsapp.net`);

    await bot.run(
      async ({ socket, group, member }) => {
        await socket.groupParticipantsUpdate(group, [member], 'remove');
        await socket.groupLeave(group);
      },
      { group: jid, member: participants[0].id },
    );
    assert.deepEqual((await gateway.texts(id)).slice(-2), ['shop removed Lin', 'shop left']);
    assert.equal((await gateway.say(id, 'Anyone?')).delivery, 'withheld');
    await assert.rejects(bot.run(sendText, { jid, text: 'Hi' }), { code: 403 });
  });

  it('never looks up an outside name, nor makes the gateway fail', async () => {
    const { isLatest } = await bot.run(({ baileys }) => baileys.fetchLatestWaWebVersion());
    assert.equal(isLatest, false);
    assert.deepEqual(
      gateway.events.filter(({ line }) => /LOOKUP|blocked a connection/.test(line)),
      [],
    );
    assert.doesNotMatch(gateway.run.stderr, /\n\s+at /);
  });
});
