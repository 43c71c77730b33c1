// Takes the picture of the workbench in docs/images from the demo: `npm run screenshots`.
import { join } from 'node:path';
import { openInBrowser } from '../support/browser.ts';
import { serve } from '../support/gateway.ts';
import { exampleFile, makeProject, ROOT } from '../support/workspace.ts';

const FILES = ['demo/threadlab.json', 'demo/cafe.mjs', 'concierge/bot.ts'];

describe('the picture of the workbench', () => {
  it('workbench.png: a customer’s chat beside the barista’s', async () => {
    const folder = makeProject(Object.fromEntries(FILES.map((name) => [name, exampleFile(name)])));
    const gateway = await serve(join(folder, 'demo'));
    for (const name of ['cafe', 'concierge']) await gateway.call('startBot', { name });
    const { page, bench } = await openInBrowser(gateway);
    await page.setViewportSize({ width: 1440, height: 820 });
    const [ada, barista] = [bench.chat(0), bench.chat(1)];
    await bench.openUser('Barista', { modifiers: ['ControlOrMeta'] });
    await gateway.ask(await gateway.mint('lin', 'concierge', 'whatsapp'), 'My flight is LH 438');
    await ada.send('/start');
    for (const label of ['Drinks', 'Latte', 'Order']) await ada.button(label).click();
    await barista.button('Ready').click();
    await ada.sees('Your Latte is ready.');
    for (const label of ['Bakery', 'Brownie']) await ada.button(label).click();
    await ada.bubbles.filter({ hasText: 'Brownie costs' }).getByText('Order').click();
    await barista.sees('New order from Ada: Brownie');
    await bench.rows('Barista', 'Brownie').waitFor();
    await bench.inspector.getByText('sendMessage').nth(9).waitFor();
    await page.mouse.move(700, 0);
    await page.screenshot({ path: join(ROOT, 'docs/images/workbench.png'), animations: 'disabled' });
  });
});
