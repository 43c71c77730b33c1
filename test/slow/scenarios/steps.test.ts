import assert from 'node:assert/strict';
import { openLab } from '../../../dist/index.js';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { fixture, makeHandlerWorkspace, makePng, makeWorkspace } from '../../support/workspace.ts';

async function open(options) {
  const lab = await openLab(options);
  onCleanup(lab.close);
  return lab;
}
const unmet = (step, message) => assert.rejects(step, { name: 'AssertionError', message });

describe('the steps, with a grammY bot', () => {
  let lab;
  keepForSuite(async () => {
    const files = { 'bot.mjs': fixture('grammy-kiosk.mjs'), 'cat.png': makePng(4, 3) };
    const folder = makeWorkspace({ command: 'node bot.mjs' }, files);
    lab = await open({ folder, quiet: '100ms', users: [{ key: 'ada' }, { key: 'bo', name: 'Bo *B*' }] });
  });
  beforeEach(async () => {
    await lab.clearFaults();
    await lab.start();
    for (const user of ['bo', 'ada']) await lab.newChat(user);
  });
  const soon = { timeout: '200ms' };

  it('matches in order, each message once, and never an earlier answer', async () => {
    await lab.say('/parts');
    await lab.expect('one');
    await lab.expect(/^o/);
    await unmet(
      lab.expect('one', soon),
      /holds "one" to ada, but none came within 200ms. Its last was "two"/,
    );
    await unmet(lab.expectSilence(), /Expected silence .* there was "two"/);
    await lab.say('/mute');
    await unmet(lab.expect('two', soon), /none came/);
    await lab.expectSilence();
  });

  it('takes no answer to an earlier action for one to the last, unless it is told to', async () => {
    await lab.say('teal');
    await lab.say('red');
    await lab.expect({ count: 1, not: 'teal' });
    await unmet(lab.expect('teal', soon), /One came before the last action/);
    await lab.expect('teal', { early: true });
    await lab.say('blue');
    await lab.advance('1h');
    await unmet(lab.expect('blue', soon), /none came/);
  });

  it('waits for a bot that is slower than the quiet time before it judges silence', async () => {
    for (const command of ['/slow', '/later']) {
      await lab.say(command);
      await unmet(lab.expectSilence(), /there was "at last"/);
      await lab.expect({ count: 1 });
    }
  });

  it('counts, and finds what must be absent', async () => {
    await lab.say('/parts');
    await unmet(lab.expect({ count: 1 }), /exactly 1 message to ada, but there were 2/);
    await unmet(lab.expect({ atMost: 1 }), /there were 2/);
    await unmet(lab.expect({ atLeast: 3, ...soon }), /there were 2/);
    await unmet(lab.expect({ not: '/TWO/i' }), /there was "two"/);
    await lab.expect({ count: 2, not: 'three' });
    await lab.expect('two', { count: 1 });
    await lab.expectSilence();
  });

  it('takes silence for the absence of a text only where no answer is owed', async () => {
    await lab.say('/mute');
    await lab.expect({ not: 'Error', as: 'bo' });
    await unmet(lab.expect({ not: 'Error', ...soon }), /Expected an answer to ada, but none came/);
    await lab.expect({ not: 'Error', optional: true });
    await lab.advance('1h');
    await lab.expect({ not: 'Error' });
    await lab.say('hi');
    await lab.expect({ not: 'Error' });
    await assert.rejects(lab.expect('Error', { optional: true }), /which only "not" can be/);
  });

  it('takes a streamed answer as one message', async () => {
    await lab.say('/stream');
    await lab.expect('The');
    await lab.expectSilence();
    assert.deepEqual(await lab.expect({ count: 1 }), [
      { text: 'The answer is 42', buttons: [], media: undefined },
    ]);
    await lab.expect({ equals: 'The answer is 42' });
  });

  it('presses buttons and keys, and votes', async () => {
    await lab.say('/menu');
    await lab.expect({ buttons: ['More', 'Done'] });
    await unmet(lab.expect({ buttons: ['Less'], ...soon }), /has the buttons "Less"/);
    await lab.press('More');
    await lab.expect({ toast: 'Added' });
    await lab.expect('Total 1');
    await lab.say('/size');
    await lab.press('Large');
    await lab.expect('said Large', { count: 1 });
    await lab.press('Done');
    await lab.expect('You owe 2');
    await lab.say('/poll');
    await lab.vote(['no']);
    await lab.expect('voted 1');
  });

  it('sends media, edits, reacts and redelivers', async () => {
    await lab.say('Look', { photo: 'cat.png' });
    await lab.expect('photo: Look');
    await lab.say({ file: 'data:text/plain,hello' });
    await lab.expect('file: bare');
    await lab.say('tea', { replyTo: 'photo:' });
    await lab.redeliver();
    await lab.expect('said tea (a reply)', { count: 2 });
    await lab.edit('coffee');
    await lab.expect('now coffee');
    await lab.react('👍');
    await lab.expect('reacted 👍');
    await assert.rejects(lab.say({ photo: 'dog.png' }), /There is no file .*dog.png/);
  });

  it('keeps users, groups and transcripts apart', async () => {
    await lab.say('secret', { as: 'bo' });
    await lab.expect('Bo *B* said secret');
    await lab.expectSilence({ as: 'ada' });
    await lab.expectTranscript('secret', { as: 'bo', role: 'user', count: 1 });
    await unmet(lab.expectTranscript('secret', { as: 'ada', ...soon }), /in ada’s transcript/);
    await lab.newGroup('Team', { users: ['ada', 'bo'] });
    await lab.member('member', { user: 'lin', in: 'Team' });
    await lab.expect('Welcome, Lin');
    await assert.rejects(lab.say('hi', { as: 'bob' }), /no user "bob". Did you mean "bo"/);
    await assert.rejects(lab.say('hi', { ass: 'bo' }), /"ass" is not a field/);
  });

  it('holds one user’s reply, and shows a refusal', async () => {
    await lab.fault('hold', { method: 'send', as: 'bo' });
    await lab.say('first');
    await lab.expect('said first');
    await lab.say('second', { as: 'bo' });
    await lab.waitUntilHeld();
    await lab.expectSilence();
    await lab.block('bo');
    await lab.clearFaults();
    await lab.expectRunning();
    await unmet(lab.expect('second', soon), /sendMessage was refused with 403/);
  });

  it('times an answer, and waits for a fault to hit', async () => {
    await lab.say('/slow');
    await lab.expect({ notBefore: '250ms' });
    await lab.say('quick');
    await unmet(lab.expect({ notBefore: '1h' }), /no sooner than 1h, but it came after/);
    await lab.fault('refuse', { status: 502, method: 'send' });
    await lab.say('/later');
    await lab.waitUntilHit({ timeout: '1h' });
    await lab.expectSilence({ timeout: '1ms' });
  });

  it('times an edit by when it was made', async () => {
    await lab.say('/think');
    await lab.expect('at last', { notBefore: '250ms' });
    await lab.expect('at last', { notBefore: '250ms', count: 1 });
  });

  it('fails at once, with the output, when the bot crashes', async () => {
    await lab.say('/crash');
    await unmet(lab.expect('bye', { timeout: '1h' }), /but shop exited with code 3[^]*\| Out of cheese/);
    await unmet(lab.expectSilence(), /exited with code 3/);
    await unmet(lab.say('again'), /exited with code 3/);
    await lab.expectExit();
    await unmet(lab.expectRunning(), /shop is not running/);
  });
});

describe('the steps, with a handler', () => {
  const SOURCE = `export default async (turn) => {
    if (turn.message.text === 'long') {
      await turn.reply('working');
      if (turn.attempt === 1) await new Promise(() => {});
    }
    const said = await turn.transcripts.list({ roles: ['user'] });
    await turn.reply(said.map(({ text, platform }) => text + '@' + platform).join(' '));
  }`;

  it('ends a wait with the turn, crosses platforms, and interrupts long work', async () => {
    const lab = await open({ folder: makeHandlerWorkspace(SOURCE), timeout: '1h', quiet: '100ms' });
    await lab.say('a');
    await unmet(lab.expect('nope'), /shop finished without one. Its last was "a@telegram"/);
    await lab.newChat({ platform: 'whatsapp' });
    await lab.say('b');
    await lab.expect({ equals: 'a@telegram b@whatsapp' });
    await lab.say('long');
    await lab.expect('working');
    await unmet(lab.expectSilence({ timeout: '100ms' }), /had 1 left to handle/);
    await lab.restart('SIGKILL');
    await lab.expect('long@whatsapp');
  });
});
