import { makeProfile, openEditor } from '../editor/editor.ts';
import { audit, auditWithOverlays } from './audit.ts';
import { openShowcase } from './showcase.ts';

const THEMES = [
  'Dark Modern',
  'Light Modern',
  'Dark 2026',
  'Light 2026',
  'Dark High Contrast',
  'Light High Contrast',
];
const NARROW_PX = 320;

describe('the chat in the editor’s themes', () => {
  it('passes axe-core and fits in each, narrow and wide, with its menus and dialogs', async function () {
    this.timeout(300_000);
    const { gateway } = await openShowcase();
    const editor = await openEditor(await makeProfile(), gateway.folder);
    const { page, chat } = editor;
    const body = chat.root.locator('body');

    /** Sizes the window so that the chat is this wide. */
    async function resize(width, height) {
      const chrome = (await page.locator('.part.editor').boundingBox()).x;
      await page.setViewportSize({ width: chrome + width, height });
      await body.evaluate(async (_, wanted) => {
        while (window.innerWidth !== wanted) await new Promise(requestAnimationFrame);
      }, width);
    }
    async function useTheme(name) {
      await editor.run('Preferences: Color Theme');
      await page.getByPlaceholder('Select Color Theme').fill(name);
      await editor.pick(name);
      await body.and(chat.root.locator(`[data-vscode-theme-name="${name}"]`)).waitFor();
    }

    for (const [bot, last] of [
      ['shop', 'Which size would you like?'],
      ['desk', 'Shall we call you?'],
    ]) {
      await page.setViewportSize({ width: 1200, height: 760 });
      await editor.showView();
      await editor.click(editor.row(last), editor.tab(bot));
      await chat.sees(last);
      await editor.showView();
      await page.locator('.part.sidebar').waitFor({ state: 'hidden' });

      for (const theme of THEMES) {
        const picture = (name) => editor.screenshot(`${theme} ${bot} ${name}`);
        // Tall enough for every message, since axe-core measures the contrast only of what it can see.
        await resize(1000, bot === 'shop' ? 1900 : 1100);
        await useTheme(theme);
        await audit(chat.root, `${theme}, ${bot}, wide`);
        await picture('wide');
        await resize(NARROW_PX, 760);
        await audit(chat.root, `${theme}, ${bot}, narrow`);
        await picture('narrow');
        if (bot === 'shop') await auditWithOverlays(chat, theme, picture);
      }
      await page.setViewportSize({ width: 1200, height: 760 });
      await editor.run('View: Close All Editors');
    }
  });
});
