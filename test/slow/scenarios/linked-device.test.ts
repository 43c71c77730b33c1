import assert from 'node:assert/strict';
import { openLab } from '../../../dist/index.js';
import { exportThread } from '../../../gateway/runners/scenarios/export.ts';
import { makeBaileysWorkspace } from '../../support/baileys.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { runCli } from '../../support/processes.ts';
import { fixture, makePng, writeFiles } from '../../support/workspace.ts';

const makeNotes = (files = {}) =>
  makeBaileysWorkspace({}, { 'bot.mjs': fixture('baileys-notes.mjs'), ...files });

async function openNotes(options) {
  const lab = await openLab({ folder: makeNotes(), ...options });
  onCleanup(lab.close);
  return lab;
}

describe('scenarios with a linked device', () => {
  it('fail a bot that ignores wrapped messages', async () => {
    const lab = await openNotes({ env: { DEFECT: 'wrappers' } });
    await lab.say('plain');
    await lab.expect('plain in conversation');
    await lab.disappearing('24h');
    await lab.say('wrapped');
    await assert.rejects(lab.expect('wrapped', { timeout: '1s' }), { name: 'AssertionError' });
  });

  it('fail a bot that a group’s notice ends', async () => {
    const lab = await openNotes({ env: { DEFECT: 'stubs' } });
    await lab.newGroup('Home');
    await assert.rejects(lab.expectRunning(), { name: 'AssertionError', message: /exit/ });
  });

  it('reach the bot’s own chat, a group that it made, and a channel', async () => {
    const lab = await openNotes({ users: [{ key: 'ada' }, { key: 'self' }] });
    await lab.expect('I am up', { as: 'self' });
    await lab.say('team');
    await lab.expect('team in conversation');
    await lab.expect('Welcome', { in: 'Team' });
    await lab.groupSettings({ title: 'Crew', in: 'Team' });
    await lab.say('hi', { in: 'Team' });
    await lab.expect('hi in');
    await lab.newGroup('News', { kind: 'channel' });
    await lab.say('Extra', { in: 'News' });
    await lab.expectSilence();
  });

  it('get the bot’s greeting to itself, though a restart has lost the phone’s session', async () => {
    const folder = makeNotes();
    for (const count of [1, 2]) {
      const gateway = await serve(folder);
      await gateway.call('startBot', { name: 'shop' });
      const { message } = await gateway.waitFor(({ message: sent }) => sent?.text === 'I am up');
      assert.equal((await gateway.texts(message.threadId)).length, count);
      assert.equal(
        await gateway.ask(await gateway.mint('ada', 'shop', 'whatsapp'), 'hi'),
        'hi in conversation',
      );
      await gateway.kill('SIGTERM');
    }
  });

  it('are exported with their forms, timers and calls, and replay', async () => {
    const folder = makeNotes();
    const gateway = await serve(folder);
    await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint('ada', 'shop', 'whatsapp');
    const png = { id, name: 'a.png', base64: makePng(2, 2).toString('base64') };
    const answered = async (name, input) => gateway.replyAfter(await gateway.call(name, input));
    await answered('sendMessage', { id, text: 'long', form: 'extended' });
    await answered('sendFile', { ...png, text: 'peek', form: 'view-once' });
    await answered('sendFile', { ...png, text: 'bill', kind: 'document' });
    await gateway.replyAfter(await gateway.call('startCall', { id, isVideo: true }), 'call terminate');
    const ringing = await gateway.call('startCall', { id });
    await gateway.call('hangUp', { id });
    await gateway.replyAfter(ringing, 'call timeout');
    await gateway.call('sendMessage', { id, text: 'away', form: 'status' });
    await gateway.call('changeSettings', { id, disappearing: '7d' });
    await answered('sendMessage', { id, text: 'brief' });

    const text = await exportThread(gateway.call, id);
    await gateway.call('stopBot', { name: 'shop' });
    for (const part of [
      'long in extendedText',
      'form: view-once',
      'bill in documentWithCaption',
      'call: video',
      'hang up',
      'form: status',
      'disappearing: 7d',
      'brief in ephemeralMessage',
    ])
      assert.ok(text.includes(part), `${part}\n${text}`);
    writeFiles(folder, { 'saved.chat.yaml': text });
    const { code, stdout, stderr } = await runCli(folder, 'test');
    assert.equal(code, 0, text + stdout + stderr);
  });
});
