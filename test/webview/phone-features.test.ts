import assert from 'node:assert/strict';
import { makeBaileysWorkspace, startPuppet } from '../support/baileys.ts';
import { openInBrowser } from '../support/browser.ts';
import { makePicture, screenshots } from './scene.ts';

describe('the chat with a linked device', () => {
  it('sets a timer, sends a view-once photo and a status update, and calls', async () => {
    const bot = await startPuppet(makeBaileysWorkspace());
    const { page, chat } = await openInBrowser(bot.gateway);
    await chat.more('Disappearing messages…');
    await page.getByLabel('Messages disappear after').selectOption('7d');
    await chat.button('Save').click();
    await chat.sees('Ada made messages disappear after 7d');

    const dialog = page.getByRole('dialog');
    await chat.more('View once or status…');
    await dialog.getByLabel('Text', { exact: true }).fill('Just once');
    await dialog.getByRole('button', { name: 'Send' }).click();
    await chat.sees('is for a photo, a video or a voice note');
    await dialog
      .getByLabel('File')
      .setInputFiles({ name: 'a.png', mimeType: 'image/png', buffer: makePicture() });
    await screenshots(page, 'form-dialog');
    await dialog.getByRole('button', { name: 'Send' }).click();
    assert.equal(
      await chat.bubble('Just once').locator('footer em').textContent(),
      'View once, Disappears after 7d',
    );

    await chat.more('View once or status…');
    await dialog.getByLabel('Send as').selectOption('Status update');
    await dialog.getByLabel('Text', { exact: true }).fill('On holiday');
    await dialog.getByRole('button', { name: 'Send' }).click();
    await bot.saw('upsert', ({ key, text }) => key.remoteJid === 'status@broadcast' && text === 'On holiday');

    await chat.more('Video call');
    await bot.saw('call', ({ status, isVideo }) => status === 'offer' && isVideo);
    await chat.more('Hang up');
    await chat.sees('shop missed the call');
    await screenshots(page, 'linked-device');
  });

  it('changes only the settings of a group that were touched', async () => {
    const bot = await startPuppet(makeBaileysWorkspace());
    const { page, chat } = await openInBrowser(bot.gateway);
    await chat.button('New group…').click();
    await page.getByLabel('Title').fill('Club');
    await chat.button('Create').click();
    await chat.sees('Ada added shop');
    await chat.more('Group settings…');
    await page.getByLabel('Description').fill('Be kind');
    await page.getByLabel('Only admins send messages').check();
    await screenshots(page, 'group-settings');
    await chat.button('Save').click();
    await chat.showsLines([
      'Ada added shop',
      'Ada changed the description',
      'Ada let only admins send messages',
    ]);
    await bot.saw('groups.update', ({ desc }) => desc === 'Be kind');
  });
});
