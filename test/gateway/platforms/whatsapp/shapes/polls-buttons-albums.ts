import assert from 'node:assert/strict';
import { refusal } from '../../../../support/gateway.ts';
import { bot, call, gateway, got, PNG, send } from './stage.ts';

export function pollsButtonsAlbums() {
  it('sends a poll, and can decrypt a vote', async () => {
    const { id, jid } = await bot.chat();
    const sent = await send(jid, { poll: { name: 'Tea?', values: ['Yes', 'No'], selectableCount: 1 } });
    assert.deepEqual([sent.poll.question, sent.poll.allowsMultiple], ['Tea?', false]);
    await gateway.call('vote', { id, messageId: sent.id, options: [1] });
    await gateway.drained();
    const tally = await bot.run(
      ({ baileys, socket, received, pollMsgId }) => {
        const { key, message: cast } = [...received.values()].find((each) => each.message?.pollUpdateMessage);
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
    ['a single select', flow('single_select', { sections: [{ rows: [{ title: 'Tea', id: 't' }] }] }), flowId],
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
}
