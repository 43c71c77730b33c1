import { chatView } from './chat-view.ts';

/** The browser's page around its chats, driven as a user would. */
export function workbenchView(page) {
  const sidebar = page.getByRole('navigation', { name: 'Sidebar', includeHidden: true });
  const group = (name) => sidebar.getByRole('group', { name, exact: true, includeHidden: true });

  /** A narrow window keeps the sidebar in a drawer. */
  async function press(locator, options) {
    await sidebar.waitFor({ state: 'attached' });
    if (!(await sidebar.isVisible())) await page.getByRole('button', { name: 'Sidebar' }).click();
    await locator.click(options);
  }

  const view = {
    sidebar,
    inspector: page.getByRole('tabpanel'),
    /** The rows of a section, or of a user, that hold this text. */
    rows: (within, hasText) => group(within).locator('.row-button').filter({ hasText }),
    open: (within, text, options) => press(view.rows(within, text).first(), options),
    openUser: (name, options) => view.open(name, name, options),
    openBot: (name) => view.open('Bots', name),
    openGroup: (title) => view.open('Groups', title),
    press: (name) => press(sidebar.getByRole('button', { name, exact: true })),
    tab: (name) => page.getByRole('tab', { name }).click(),
    async restart(bot, how = 'Restart gracefully') {
      await view.press(`Restart ${bot}`);
      await page.getByRole('menuitem', { name: how }).click();
    },
    /** The chat on one side. */
    chat: (index) => chatView(page.locator('.pane').nth(index)),
  };
  return view;
}
