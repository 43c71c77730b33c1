import assert from 'node:assert/strict';
import { bot, call, gateway, WEEK_SECONDS } from './stage.ts';

export function account() {
  it('keeps its profile and its privacy settings', async () => {
    const own = (await bot.saw('open')).me.id.replace(/:\d+/, '');
    await call('updateProfileStatus', 'Open daily');
    await call('updateDefaultDisappearingMode', WEEK_SECONDS);
    await call('updateLastSeenPrivacy', 'none');
    await assert.rejects(call('updateOnlinePrivacy', 'none'), { code: 400 });
    assert.equal((await call('fetchStatus', own))[0].status.status, 'Open daily');
    assert.equal((await call('fetchDisappearingDuration', own))[0].disappearing_mode.duration, WEEK_SECONDS);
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
}
