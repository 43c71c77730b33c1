import { openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { ASKING_BOT } from '../support/web.ts';
import { makeHandlerWorkspace } from '../support/workspace.ts';
import { audit } from './audit.ts';
import { screenshots } from './scene.ts';

describe('the model in the chat', () => {
  it('is scripted, answered by hand and shown as a conversation, and a refused call is stubbed', async () => {
    const gateway = await serve(makeHandlerWorkspace(ASKING_BOT, { platforms: ['telegram'] }));
    await gateway.call('startBot', { name: 'shop' });
    const { page, chat } = await openInBrowser(gateway);
    const dialog = page.getByRole('dialog');
    const showCalls = async () => {
      await chat.button('More').click();
      await page.getByRole('menuitem', { name: 'Model and web calls…' }).click();
    };

    await chat.breakThings('Script the model…');
    await dialog.getByLabel('Text', { exact: true }).fill('<b>Sunny</b>');
    await audit(page, 'scripting the model');
    await screenshots(page, 'model-script');
    await chat.button('Script').click();
    await chat.sees('The model answers “<b>Sunny</b>”');
    await chat.send('Weather?');
    await chat.bubble('<b>Sunny</b>').waitFor();

    await chat.breakThings('Script the model…');
    await dialog.getByLabel('Answer').selectOption('Wait for me to answer');
    await chat.button('Script').click();
    await chat.send('And tomorrow?');
    const form = page.getByRole('form', { name: 'Answer as the model' });
    await form.getByText('<b>Sunny</b>').waitFor();
    await form.getByRole('textbox').fill('Rain.');
    await audit(page, 'a waiting model call');
    await screenshots(page, 'model-waiting');
    await form.getByRole('button', { name: 'Answer' }).click();
    await chat.bubble('Rain.').waitFor();
    await form.waitFor({ state: 'detached' });

    await showCalls();
    await dialog.getByRole('definition').getByText('Rain.').waitFor();
    await screenshots(page, 'model-prompt');
    await chat.button('Close').click();

    await chat.send('rate');
    await chat.bubble('No rate').waitFor();
    await showCalls();
    await dialog.getByRole('textbox').fill('{"usd": 2}');
    await audit(page, 'a refused call');
    await screenshots(page, 'model-stub');
    await chat.button('Stub this call').click();
    await dialog.getByText('A stub answers it from now on.').waitFor();
    await chat.button('Close').click();
    await chat.send('rate');
    await chat.bubble('{"usd":2}').waitFor();
  });
});
