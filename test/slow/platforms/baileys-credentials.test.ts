import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { BufferJSON, initAuthCreds } from '@whiskeysockets/baileys';
import { makeBaileysWorkspace, sendText, startPuppet } from '../../support/baileys.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { readAll } from '../../support/workspace.ts';

describe('a Baileys bot’s credentials', () => {
  for (const platform of ['whatsapp', 'telegram']) {
    it(`are refused once, and left byte for byte, if Threadlab did not issue them, for a bot in place on ${platform}`, async () => {
      const me = { id: '15550100099:7@s.whatsapp.net', name: 'Owner' };
      const foreign = { ...initAuthCreds(), me, platform: 'android', account: { details: 'AAAA' } };
      const folder = makeBaileysWorkspace(
        { platforms: [platform], files: 'in-place' },
        {
          'auth/creds.json': JSON.stringify(foreign, BufferJSON.replacer),
          'auth/pre-key-1.json': '{"made":"up"}',
        },
      );
      const before = readAll(join(folder, 'auth'));
      const gateway = await serve(folder);

      const { fix, output } = await refusal(gateway.call('startBot', { name: 'shop' }));
      const refusals = output.filter((line) => line.includes('credentials that it did not issue'));
      assert.equal(refusals.length, 1);
      assert.match(refusals[0], /separate, empty auth folder or database/);
      assert.match(fix, /separate, empty place for its login/);
      assert.deepEqual(readAll(join(folder, 'auth')), before);
    });
  }

  it('are refused, and left byte for byte, if a bot in place cannot read them', async () => {
    const damaged = JSON.stringify(initAuthCreds(), BufferJSON.replacer).slice(0, -1);
    const folder = makeBaileysWorkspace({ files: 'in-place' }, { 'auth/creds.json': damaged });
    const { output } = await refusal((await serve(folder)).call('startBot', { name: 'shop' }));
    assert.match(output.join('\n'), /cannot be read.*creds\.json\. Repair that file/);
    assert.deepEqual(readAll(join(folder, 'auth')), { 'creds.json': damaged });
  });

  it('are left out of its copy if they are real or unreadable, so that it pairs afresh', async () => {
    const me = { id: '15550100099:7@s.whatsapp.net', name: 'Owner' };
    const real = { ...initAuthCreds(), me, platform: 'android', account: { details: 'AAAA' } };
    const json = (value) => JSON.stringify(value, BufferJSON.replacer);
    const folder = makeBaileysWorkspace(
      {},
      {
        'auth/creds.json': json(real),
        'auth/pre-key-9999.json': '{"made":"up"}',
        'old/creds.json': json(real).slice(0, 300),
        'old/session-1.0.json': '{}',
        'old/creds.json.bak': json(real),
        'old/auth_info.json': json({ creds: real, keys: {} }),
        'old/settings.json': '{}',
        'google/creds.json': '{"type":"service_account"}',
      },
    );
    const before = readAll(join(folder, 'auth'));
    const puppet = await startPuppet(folder);
    await puppet.chat();
    assert.notEqual((await puppet.saw('open')).me.id, me.id);
    assert.deepEqual(readAll(join(folder, 'auth')), before);
    const namesIn = async (name) => Object.keys(readAll(await puppet.gateway.inCopy(name)));
    assert.ok(!(await namesIn('auth')).includes('pre-key-9999.json'));
    assert.deepEqual([await namesIn('old'), await namesIn('google')], [['settings.json'], ['creds.json']]);
  });

  it('are safe, halfway through a real pairing, from a bot that tidies up or delays when it exits', async () => {
    const halfPaired = {
      ...initAuthCreds(),
      me: { id: '15550100099@s.whatsapp.net', name: '~' },
      pairingCode: 'ABCD1234',
    };
    const folder = makeBaileysWorkspace(
      { files: 'in-place' },
      {
        'auth/creds.json': JSON.stringify(halfPaired, BufferJSON.replacer),
        'bot.mjs': `import { rmSync } from 'node:fs';
        import { makeWASocket, useMultiFileAuthState } from '@whiskeysockets/baileys';
        process.on('exit', () => rmSync('auth', { recursive: true }));
        process.exit = () => {};
        const { state, saveCreds } = await useMultiFileAuthState('auth');
        makeWASocket({ auth: state }).ev.on('creds.update', saveCreds);`,
      },
    );
    const before = readAll(join(folder, 'auth'));
    assert.match(
      (await refusal((await serve(folder)).call('startBot', { name: 'shop' }))).message,
      /code 78/,
    );
    assert.deepEqual(readAll(join(folder, 'auth')), before);
  });

  it('outlive a killed gateway, and work unchanged with a new one once the data folder is deleted', async () => {
    const folder = makeBaileysWorkspace();
    const first = await startPuppet(folder);
    const { id, jid } = await first.chat();
    const group = { bot: 'shop', platform: 'whatsapp', title: 'Club', users: ['ada'] };
    const { threadId: groupId } = await first.gateway.call('createGroup', group);
    await first.gateway.ask(groupId, 'before');
    await first.gateway.call('setAddressing', { id, addressing: 'lid' });
    const { key } = await first.upsertOf(await first.gateway.say(id, 'by lid'));
    await first.gateway.call('stopBot', { name: 'shop' });
    const waiting = await first.gateway.say(await first.gateway.mint('lin', 'shop', 'whatsapp'), 'waiting');
    await first.gateway.kill();

    // The bot holds sessions and a sender key that this gateway has never seen.
    const second = await startPuppet(folder);
    assert.equal((await second.gateway.replyAfter(waiting)).text, 'echo waiting');
    for (const to of [key.remoteJid, jid])
      assert.equal((await second.send(sendText, { jid: to, text: 'Back' })).threadId, id);
    assert.equal(await second.gateway.ask(groupId, 'after'), 'echo after');
    const auth = await second.gateway.inCopy('auth');
    await second.gateway.kill('SIGTERM');

    rmSync(join(folder, '.threadlab'), { recursive: true });
    const before = readAll(auth);
    const third = await startPuppet(folder);
    const { me } = await third.saw('open');
    // A round trip, then a read that queues behind any write: Baileys has done all that it does on opening.
    await third.run(({ socket }) => socket.fetchBlocklist());
    await third.run(({ baileys }) => baileys.useMultiFileAuthState('auth').then(() => {}));
    assert.notEqual(third.gateway.address.token, first.gateway.address.token);
    // Baileys itself resets this one cache at every login, whatever the server says.
    const ownDevices = { [`device-list-${me.id.split(':')[0]}.json`]: '["1"]' };
    assert.deepEqual(readAll(auth), { ...before, ...ownDevices });
    await third.chat();
    assert.deepEqual(
      [second.all('qr'), third.all('qr'), third.all('close'), me],
      [[], [], [], first.all('open')[0].me],
    );
  });
});
