import assert from 'node:assert/strict';
import { openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { makePizzeria, mendPizzeria } from '../support/pizzeria.ts';
import { audit } from './audit.ts';
import { screenshots } from './scene.ts';

describe('trying again from a message', () => {
  it('asks, follows the replay into its new thread, tells what is missing, and leads back', async () => {
    const gateway = await serve(makePizzeria());
    await gateway.call('startBot', { name: 'shop' });
    const { page, chat } = await openInBrowser(gateway);
    await chat.send('/menu');
    for (const [index, pizza] of ['Hawaii', 'Funghi'].entries()) {
      await chat.button(pizza).click();
      await chat.bubble('Added.').nth(index).waitFor();
    }
    await chat.send('/order');
    await page.getByRole('alert').waitFor();
    const oldId = await chat.threadId();

    mendPizzeria(gateway.folder);
    await chat.act(chat.bubble('/order'), 'Try again from here');
    await screenshots(page, 'rewind-asks');
    await page.getByRole('dialog').getByRole('button', { name: 'Try again' }).click();
    const result = page.getByRole('region', { name: 'Replay' });
    await result.getByText('Replayed 3 of 4 steps.').waitFor();
    await result.getByText('Could not replay the press of "Hawaii".').waitFor();
    await chat.showsLines([
      '/menu',
      'Welcome.',
      'Choose a pizza.',
      'Could not replay the press of "Hawaii". The bot now offers "Funghi", "Margherita".',
      'Added.',
      '/order',
      'Luigi, Funghi',
    ]);
    await page.keyboard.type('more');
    assert.equal(await chat.composer.inputValue(), 'more');
    await audit(page, 'a replay');
    await screenshots(page, 'rewind');

    await page.reload();
    await chat.button('Open the old thread').click();
    await chat.sees('Which pizza?');
    assert.equal(await chat.threadId(), oldId);
    await chat.button('Dismiss').click();
    await result.waitFor({ state: 'detached' });
  });
});
