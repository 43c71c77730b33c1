import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exportThread } from '../../../../gateway/runners/scenarios/export.ts';
import { LIN_PHONE, makeBaileysWorkspace, sendText, startPuppet } from '../../../support/baileys.ts';
import { keepForSuite } from '../../../support/cleanup.ts';
import { refusal } from '../../../support/gateway.ts';
import { makePng } from '../../../support/workspace.ts';

const PNG = { name: 'a.png', base64: makePng(3, 2).toString('base64') };
const LIN = `${LIN_PHONE}@s.whatsapp.net`;
const WEEK_SECONDS = 604_800;

describe('a Baileys bot that meets all that WhatsApp has', () => {
  let bot, gateway;
  keepForSuite(async () => {
    bot = await startPuppet(makeBaileysWorkspace());
    ({ gateway } = bot);
  });

  /** The whole of what Baileys handed to the bot. */
  async function got(sent) {
    const { key } = typeof sent === 'function' ? await bot.saw('upsert', sent) : await bot.upsertOf(sent);
    return bot.run(({ received, id }) => received.get(id), key);
  }
  const call = (method, ...args) =>
    bot.run(({ socket, name, given }) => socket[name](...given), { name: method, given: args });
  const send = (...args) => bot.send(({ socket, given }) => socket.sendMessage(...given), { given: args });
  const newGroup = async (title, fields) =>
    (
      await gateway.call('createGroup', {
        bot: 'shop',
        platform: 'whatsapp',
        users: ['ada', 'lin'],
        title,
        ...fields,
      })
    ).threadId;
  const jidOfGroup = async (title) => (await bot.saw('groups.upsert', ({ subject }) => subject === title)).id;
  const download = ({ platformId }) =>
    bot.run(
      async ({ baileys, received, id }) =>
        (await baileys.downloadMediaMessage(received.get(id), 'buffer', {})).toString('base64'),
      { id: platformId },
    );

  describe('wrappers', () => {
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
  });

  describe('what is not a chat with a user', () => {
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
  });

  describe('polls, buttons and albums', () => {
    it('sends a poll, and can decrypt a vote', async () => {
      const { id, jid } = await bot.chat();
      const sent = await send(jid, { poll: { name: 'Tea?', values: ['Yes', 'No'], selectableCount: 1 } });
      assert.deepEqual([sent.poll.question, sent.poll.allowsMultiple], ['Tea?', false]);
      await gateway.call('vote', { id, messageId: sent.id, options: [1] });
      await gateway.drained();
      const tally = await bot.run(
        ({ baileys, socket, received, pollMsgId }) => {
          const { key, message: cast } = [...received.values()].find(
            (each) => each.message?.pollUpdateMessage,
          );
          const { message } = received.get(cast.pollUpdateMessage.pollCreationMessageKey.id);
          const vote = baileys.decryptPollVote(cast.pollUpdateMessage.vote, {
            pollMsgId,
            pollEncKey: message.messageContextInfo.messageSecret,
            pollCreatorJid: baileys.jidNormalizedUser(socket.user.id),
            voterJid: key.remoteJid,
          });
          return baileys.getAggregateVotesInPollMessage({
            message,
            pollUpdates: [{ pollUpdateMessageKey: key, vote }],
          });
        },
        { pollMsgId: sent.platformId },
      );
      assert.deepEqual(
        tally.map(({ name, voters }) => [name, voters.length]),
        [
          ['Yes', 0],
          ['No', 1],
        ],
      );
      await call('sendMessage', jid, { poll: { name: 'Tea?', values: ['Yes', 'Yes'] } });
      await bot.refused(/options must differ/);
    });

    const flow = (name, parameters) => ({
      viewOnceMessage: {
        message: {
          interactiveMessage: {
            body: { text: 'Pick' },
            nativeFlowMessage: { buttons: [{ name, buttonParamsJson: JSON.stringify(parameters) }] },
          },
        },
      },
    });
    const flowId = ({ interactiveResponseMessage: reply }) =>
      JSON.parse(reply.nativeFlowResponseMessage.paramsJson).id;
    for (const [kind, content, idIn] of [
      [
        'buttons',
        {
          buttonsMessage: {
            contentText: 'Pick',
            buttons: [{ buttonId: 't', buttonText: { displayText: 'Tea' } }],
          },
        },
        (message) => message.buttonsResponseMessage.selectedButtonId,
      ],
      [
        'a list',
        { listMessage: { description: 'Pick', sections: [{ rows: [{ title: 'Tea', rowId: 't' }] }] } },
        (message) => message.listResponseMessage.singleSelectReply.selectedRowId,
      ],
      [
        'a template',
        {
          templateMessage: {
            hydratedTemplate: {
              hydratedContentText: 'Pick',
              hydratedButtons: [{ quickReplyButton: { displayText: 'Tea', id: 't' } }],
            },
          },
        },
        (message) => message.templateButtonReplyMessage.selectedId,
      ],
      ['a quick reply', flow('quick_reply', { display_text: 'Tea', id: 't' }), flowId],
      [
        'a single select',
        flow('single_select', { sections: [{ rows: [{ title: 'Tea', id: 't' }] }] }),
        flowId,
      ],
    ]) {
      it(`sends ${kind}, and gets the reply of that kind`, async () => {
        const { id, jid } = await bot.chat();
        const menu = await bot.send(
          async ({ socket, to, message }) => ({ key: { id: await socket.relayMessage(to, message, {}) } }),
          { to: jid, message: content },
        );
        assert.deepEqual([menu.text, menu.buttons], ['Pick', [[{ text: 'Tea', data: 't' }]]]);
        assert.match(menu.caveat, /<biz>/);
        await gateway.call('pressButton', { id, messageId: menu.id, button: 'Tea' });
        assert.equal(idIn((await got((await gateway.page(id)).messages.at(-1))).message), 't');
      });
    }

    it('gets a user’s poll, forward and GIF', async () => {
      const { id, said } = await bot.chat();
      const poll = { question: 'Tea?', options: ['Yes', 'No'] };
      const { message } = await got(await gateway.call('sendMessage', { id, poll }));
      assert.deepEqual(message.pollCreationMessageV3.options, [{ optionName: 'Yes' }, { optionName: 'No' }]);
      assert.equal(Buffer.from(message.messageContextInfo.messageSecret, 'base64').length, 32);
      const quiz = gateway.call('sendMessage', { id, poll: { ...poll, correct: 'Yes' } });
      assert.match((await refusal(quiz)).message, /nor a quiz/);
      assert.match((await refusal(gateway.call('sendMessage', { id, dice: '🎲' }))).message, /no dice/);

      const forward = await got(await gateway.call('forwardMessage', { id, messageId: said.id }));
      assert.equal(forward.message.extendedTextMessage.contextInfo.isForwarded, true);
      const gif = await got(await gateway.call('sendFile', { id, ...PNG, kind: 'animation' }));
      assert.equal(gif.message.videoMessage.gifPlayback, true);
    });

    it('gets a user’s album as an announcement and its items', async () => {
      const { id, jid } = await bot.chat();
      const { messages } = await gateway.call('sendAlbum', {
        id,
        files: [PNG, PNG, { ...PNG, kind: 'video' }],
      });
      await bot.upsertOf(messages.at(-1));
      const [album, ...items] = await bot.run(
        ({ received, from }) => [...received.values()].filter(({ key }) => key.remoteJid === from).slice(-4),
        { from: jid },
      );
      assert.deepEqual(album.message, { albumMessage: { expectedImageCount: 2, expectedVideoCount: 1 } });
      assert.deepEqual(
        items.map(({ key, message }) => [
          key.id,
          message.messageContextInfo.messageAssociation.parentMessageKey.id,
        ]),
        messages.map(({ platformId }) => [platformId, album.key.id]),
      );
    });

    it('sends an album, and pins a message', async () => {
      const { id, jid, said } = await bot.chat();
      const last = await bot.send(
        async ({ socket, to, base64 }) => {
          const { key } = await socket.sendMessage(to, { album: { expectedImageCount: 2 } });
          const item = { image: Buffer.from(base64, 'base64'), albumParentKey: key };
          await socket.sendMessage(to, item);
          return socket.sendMessage(to, item);
        },
        { to: jid, ...PNG },
      );
      const items = (await gateway.page(id)).messages.slice(2);
      assert.deepEqual(
        items.map(({ albumId, media }) => albumId === last.albumId && !!albumId && media.kind),
        ['photo', 'photo'],
      );
      await call('sendMessage', jid, { pin: { remoteJid: jid, id: said.platformId }, type: 1 });
      await bot.changed(said, ({ isPinned }) => isPinned);
    });
  });

  describe('groups', () => {
    it('gets a change of settings as a stub with no message, and is bound by it', async () => {
      const id = await newGroup('Quiet');
      const jid = await jidOfGroup('Quiet');
      await gateway.call('changeSettings', { id, title: 'Hush', onlyAdminsSend: true, onlyAdminsEdit: true });
      const stub = await got(({ messageStubParameters }) => messageStubParameters?.[0] === 'Hush');
      assert.deepEqual([stub.messageStubType, stub.message], ['GROUP_CHANGE_SUBJECT', undefined]);
      assert.match(await exportThread(gateway.call, id), /new group: Quiet[^]*title: Hush\n\s+in: Quiet/);
      await gateway.say(id, 'Listen');
      await bot.refused(/Only administrators may send/);
      await assert.rejects(call('groupUpdateSubject', jid, 'Mine'), { code: 403 });
      await assert.rejects(call('groupInviteCode', jid), { code: 401 });
      assert.match(
        (await refusal(gateway.call('sendMessage', { id, user: 'lin', text: 'Me' }))).message,
        /Only admin/,
      );
      assert.match(
        (await refusal(gateway.call('changeSettings', { id, user: 'lin', title: 'A' }))).message,
        /not an admin/,
      );
    });

    it('creates a group, and sets all that it has', async () => {
      const { id: jid, participants } = await call('groupCreate', 'Team', [
        LIN,
        '15550109999@s.whatsapp.net',
      ]);
      assert.deepEqual(
        participants.map(({ admin }) => admin),
        [null, 'superadmin'],
      );
      await jidOfGroup('Team');
      await call('groupUpdateDescription', jid, 'Rules');
      await call('groupToggleEphemeral', jid, WEEK_SECONDS);
      await call('groupSettingUpdate', jid, 'announcement');
      await call('groupSettingUpdate', jid, 'locked');
      await call('groupMemberAddMode', jid, 'admin_add');
      await call('groupJoinApprovalMode', jid, 'on');
      await assert.rejects(call('groupToggleEphemeral', jid, 5), { code: 400 });
      const { desc, ephemeralDuration, announce, restrict, memberAddMode, joinApprovalMode } = await call(
        'groupMetadata',
        jid,
      );
      assert.deepEqual(
        [desc, ephemeralDuration, announce, restrict, memberAddMode, joinApprovalMode],
        ['Rules', WEEK_SECONDS, true, true, false, true],
      );
      await bot.saw('groups.update', (update) => update.id === jid && update.joinApprovalMode);
      const { threadId } = await send(jid, { text: 'Welcome' });
      assert.equal((await gateway.texts(threadId))[0], 'shop created “Team”');
    });

    it('writes in a group that has only itself', async () => {
      const { id: jid } = await call('groupCreate', 'Log', []);
      assert.equal((await send(jid, { text: 'Day one' })).text, 'Day one');
    });

    it('hears of a request to join by its link, and answers it', async () => {
      const id = await newGroup('Gate', { users: ['ada'], botIsAdmin: true });
      const jid = await jidOfGroup('Gate');
      await call('groupJoinApprovalMode', jid, 'on');
      const link = `https://chat.whatsapp.com/${await call('groupInviteCode', jid)}`;
      for (const [action, status] of [
        ['reject', 'left'],
        ['approve', 'member'],
      ]) {
        assert.deepEqual(await gateway.call('joinChat', { id, user: 'lin', link }), { isWaiting: true });
        assert.deepEqual(
          (await call('groupRequestParticipantsList', jid)).map((each) => each.jid),
          [LIN],
        );
        assert.deepEqual(await call('groupRequestParticipantsUpdate', jid, [LIN], action), [
          { status: '200', jid: LIN },
        ]);
        assert.deepEqual(await gateway.call('readMember', { id, member: 'lin' }), { status });
      }
      const { action, participant } = await bot.saw('group.join-request');
      assert.deepEqual([action, participant], ['created', LIN]);
      assert.equal((await call('groupRequestParticipantsUpdate', jid, [LIN], 'approve'))[0].status, '404');
    });

    it('leaves, and comes back by a link that has not been reset', async () => {
      const id = await newGroup('Door', { botIsAdmin: true });
      const jid = await jidOfGroup('Door');
      const old = await call('groupInviteCode', jid);
      const code = await call('groupRevokeInvite', jid);
      await call('groupLeave', jid);
      await assert.rejects(call('groupAcceptInvite', old), { code: 410 });
      await assert.rejects(call('groupAcceptInvite', 'nonsense'), { code: 406 });
      assert.equal((await call('groupGetInviteInfo', code)).subject, 'Door');
      assert.equal(await call('groupAcceptInvite', code), jid);
      assert.equal(await gateway.ask(id, 'back?'), 'echo back?');
    });

    it('loses its picture when it is erased', async () => {
      await newGroup('Alone', { users: ['lin'], botIsAdmin: true });
      const jpeg = 'ffd8ffe00002ffc00011080002000203011100021101031101';
      await bot.run(
        ({ socket, target, hex }) =>
          socket.query({
            tag: 'iq',
            attrs: { to: '@s.whatsapp.net', target, type: 'set', xmlns: 'w:profile:picture' },
            content: [{ tag: 'picture', attrs: { type: 'image' }, content: Buffer.from(hex, 'hex') }],
          }),
        { target: await jidOfGroup('Alone'), hex: jpeg },
      );
      const name = createHash('sha256').update(jpeg, 'hex').digest('hex');
      const isOnDisk = () => existsSync(join(gateway.folder, '.threadlab/media', name));
      assert.ok(isOnDisk());
      await gateway.drained();
      await gateway.call('eraseUser', { key: 'lin' });
      assert.ok(!isOnDisk());
    });

    it('loses a description with the user who wrote it, and keeps the other settings', async () => {
      const id = await newGroup('Notes');
      const jid = await jidOfGroup('Notes');
      await gateway.call('changeSettings', { id, disappearing: '7d' });
      await gateway.call('changeSettings', { id, user: 'lin', description: 'Lin’s secret' });
      assert.equal((await call('groupMetadata', jid)).desc, 'Lin’s secret');
      await gateway.drained();
      await gateway.call('eraseUser', { key: 'lin' });
      const { desc, ephemeralDuration } = await call('groupMetadata', jid);
      assert.deepEqual([desc, ephemeralDuration], [undefined, WEEK_SECONDS]);
      assert.doesNotMatch(JSON.stringify(await gateway.page(id)), /secret/);
    });
  });

  describe('its account', () => {
    it('keeps its profile and its privacy settings', async () => {
      const own = (await bot.saw('open')).me.id.replace(/:\d+/, '');
      await call('updateProfileStatus', 'Open daily');
      await call('updateDefaultDisappearingMode', WEEK_SECONDS);
      await call('updateLastSeenPrivacy', 'none');
      await assert.rejects(call('updateOnlinePrivacy', 'none'), { code: 400 });
      assert.equal((await call('fetchStatus', own))[0].status.status, 'Open daily');
      assert.equal(
        (await call('fetchDisappearingDuration', own))[0].disappearing_mode.duration,
        WEEK_SECONDS,
      );
      assert.equal((await call('fetchPrivacySettings', true)).last, 'none');
      for (const name of ['Shop', 'The Shop']) await call('updateProfileName', name);
      assert.equal(await bot.run(({ socket }) => socket.authState.creds.me.name), 'The Shop');
    });

    it('sets, fetches and removes its picture', async () => {
      const own = (await bot.saw('open')).me.id;
      // The header of a JPEG of one pixel. Baileys' own call needs an image library to make one.
      const hex = 'ffd8ffe00002ffc00011080001000103011100021101031101';
      await bot.run(
        ({ socket, jpeg }) =>
          socket.query({
            tag: 'iq',
            attrs: { to: '@s.whatsapp.net', type: 'set', xmlns: 'w:profile:picture' },
            content: [{ tag: 'picture', attrs: { type: 'image' }, content: Buffer.from(jpeg, 'hex') }],
          }),
        { jpeg: hex },
      );
      const url = await call('profilePictureUrl', own);
      assert.equal(
        await bot.run(async ({ at }) => Buffer.from(await (await fetch(at)).arrayBuffer()).toString('hex'), {
          at: url,
        }),
        hex,
      );
      await call('removeProfilePicture', own);
      await assert.rejects(call('profilePictureUrl', own), { code: 404 });
    });

    it('hears nothing from a user whom it has blocked', async () => {
      const { id, jid } = await bot.chat();
      await call('updateBlockStatus', jid, 'block');
      assert.deepEqual(await call('fetchBlocklist'), [jid]);
      assert.equal((await gateway.say(id, 'Hello?')).delivery, 'withheld');
      await call('updateBlockStatus', jid, 'unblock');
      assert.equal(await gateway.ask(id, 'Now?'), 'echo Now?');
      assert.doesNotMatch(gateway.run.stderr, /\n\s+at /);
    });
  });
});
