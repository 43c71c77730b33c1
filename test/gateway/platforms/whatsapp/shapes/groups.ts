import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exportThread } from '../../../../../gateway/runners/scenarios/export.ts';
import { LIN_PHONE } from '../../../../support/baileys.ts';
import { refusal } from '../../../../support/gateway.ts';
import { bot, call, gateway, got, jidOfGroup, newGroup, send, WEEK_SECONDS } from './stage.ts';

const LIN = `${LIN_PHONE}@s.whatsapp.net`;

export function groups() {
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
    const { id: jid, participants } = await call('groupCreate', 'Team', [LIN, '15550109999@s.whatsapp.net']);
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
}
