import assert from 'node:assert/strict';
import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { freePort } from '../support/webhook.ts';
import { exampleFile, makeProject } from '../support/workspace.ts';
import { makeProfile, openEditor } from './editor.ts';

describe('unmodified WhatsApp bots, in the editor', () => {
  skipAfterFailure();
  let editor, chat;

  keepForSuite(async () => {
    const port = String(await freePort());
    const bots = ['baileys', 'whatsapp-cloud'].flatMap(
      (name) => JSON.parse(exampleFile(`${name}/threadlab.json`).replaceAll('3000', port)).bots,
    );
    const folder = makeProject({
      'threadlab.json': { bots },
      'package.json': exampleFile('baileys/package.json'),
      'bot.js': exampleFile('baileys/bot.js'),
      'server.mjs': exampleFile('whatsapp-cloud/server.mjs'),
    });
    editor = await openEditor(await makeProfile(), folder);
    chat = editor.chat;
    await editor.status('Threadlab: 0/2 online').waitFor();
    await editor.showView();
  });

  for (const [bot, answerTo, lateAnswer] of [
    ['note-taker', (text) => `Noted: ${text}.`, 'Noted: later, 8 h after you wrote.'],
    ['cafe', (text) => `You said: ${text}. What will you have?`, 'You said: later. What will you have?'],
  ]) {
    it(`${bot} chats with blue ticks, crashes, and catches up`, async () => {
      await editor.click(editor.row(new RegExp(`^${bot}offline`)), editor.tab(bot));
      await chat.sees(`${bot} is offline.`);
      await chat.button('Start bot').click();
      await chat.sees(`${bot} came online`);
      await chat.send('milk');
      await chat.sees(answerTo('milk'));
      await chat.bubbles.first().getByRole('img', { name: 'Read' }).waitFor();

      await editor.run('Threadlab: Simulate Restart');
      await editor.pick('Crash');
      await chat.sees(`${bot} crashed and restarted`);
      await editor.run('Threadlab: Simulate Offline Catch-Up');
      await chat.sees(`${bot} is offline.`);
      await chat.send('later');
      await chat.sees('Not delivered yet');
      await chat.root.getByLabel('Time that passes').selectOption('8 hours');
      await chat.button('Start bot').click();
      await chat.sees(lateAnswer);
      await editor.screenshot(bot);
    });
  }

  it('draws WhatsApp’s formatting, and sends a pressed button as a reply', async () => {
    await chat.button('tea').last().click();
    await chat.sees('One tea, coming up.');
    assert.equal(await chat.bubbles.last().locator('strong').textContent(), 'tea');
    await editor.screenshot('cafe');
  });
});
