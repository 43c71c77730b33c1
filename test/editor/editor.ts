import { basename, join } from 'node:path';
import { createClient } from '../../gateway/api/client.ts';
import { dataFolderOf, readEndpoint, urlOf } from '../../gateway/store/endpoint.ts';
import manifest from '../../package.json' with { type: 'json' };
import { chatView } from '../support/chat-view.ts';
import { onCleanup } from '../support/cleanup.ts';
import { makeFolder, ROOT } from '../support/workspace.ts';
import { launcher } from './launchers.ts';

/** A clean profile that has the packaged extension and nothing else. */
export async function makeProfile(settings = {}) {
  const all = {
    'chat.disableAIFeatures': true,
    'debug.openDebug': 'neverOpen',
    'debug.toolBarLocation': 'commandCenter',
    'git.enabled': false,
    'typescript.disableAutomaticTypeAcquisition': true,
    'typescript.tsserver.useSyntaxServer': 'always',
    'editor.minimap.enabled': false,
    'window.dialogStyle': 'custom',
    'window.menuStyle': 'custom',
    'workbench.colorTheme': 'Dark Modern',
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
    'workbench.startupEditor': 'none',
    'remote.autoForwardPorts': false,
    ...settings,
  };
  // code-server reads no settings from a path with a space.
  const profile = makeFolder({ 'data/User/settings.json': all }, 'threadlab-profile-');
  await launcher.install(profile, join(ROOT, `threadlab-${manifest.version}.vsix`));
  return profile;
}

/** Opens a folder, a .code-workspace file, or without either an empty window. */
export async function openEditor(profile, folder, flags = ['--disable-workspace-trust']) {
  const { page, close } = await launcher.open(profile, folder, flags);
  let closing;
  const editor = {
    page,
    close: () => (closing ??= close()),
    chat: chatView(page.frameLocator('iframe.webview:visible').frameLocator('#active-frame')),
    /** One of several chats in sight, in the order in which they were opened. */
    nthChat: (index) =>
      chatView(
        page.locator('iframe.webview:visible').nth(index).contentFrame().frameLocator('#active-frame'),
      ),
    row: (name) => page.locator('.sidebar').getByRole('treeitem').filter({ hasText: name }),
    tab: (name) => page.locator('.editor-group-container').getByRole('tab', { name }),
    line: (text) => page.locator('.editor-instance .view-line').filter({ hasText: text }),
    confirm: (name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click(),
    status: (text) => page.locator('.statusbar').getByText(text),
    notification: (text) => page.locator('.notification-toast').filter({ hasText: text }),
    async showView() {
      await page.locator('.activitybar').getByRole('tab', { name: 'Threadlab' }).click();
    },
    async run(command, attempts = 5) {
      const palette = page.locator('.quick-input-box input');
      await page.locator('.statusbar').focus();
      await page.keyboard.press('F1');
      try {
        await palette.fill(`>${command}`, { timeout: 5000 });
        await editor.pick(command, { timeout: 5000 });
      } catch (error) {
        // The palette closes when it loses focus, as it can while a window restores its tabs.
        if (attempts === 1) throw error;
        await editor.run(command, attempts - 1);
      }
    },
    async pick(label, options) {
      await page
        .locator('.quick-input-list .label-name')
        .getByText(label, { exact: true })
        .first()
        .click(options);
    },
    /** Fills the input box or the quick pick's filter. */
    type: (text) => page.locator('.quick-input-box input').fill(text),
    /** By its whole path, since the editor's list of files can be stale. */
    async openFile(path, line = 1) {
      await editor.run('Go to File...');
      await editor.type(`${path}:${line}`);
      await editor.pick(basename(path));
      await editor.status(new RegExp(`^Ln ${line},`)).waitFor();
    },
    /** Presses a button that shows only under the pointer. */
    async press(row, name, attempts = 5) {
      await row.hover();
      try {
        await row.getByRole('button', { name }).click({ timeout: 5000 });
      } catch (error) {
        // The row can move from under the pointer while the tree fills.
        if (attempts === 1) throw error;
        await editor.press(row, name, attempts - 1);
      }
    },
    async pausedAt(file, line, value) {
      await page
        .locator('.debug-call-stack .stack-frame')
        .first()
        .filter({ hasText: `${file}${line}:` })
        .waitFor();
      await page.locator('.debug-variables').getByText(value, { exact: true }).first().waitFor();
    },
    async readClipboard() {
      await page.context().grantPermissions(['clipboard-read']);
      return page.evaluate(() => navigator.clipboard.readText());
    },
    async menu(row, label) {
      await row.click({ button: 'right' });
      await page.getByRole('menuitem', { name: label }).hover();
      await page.keyboard.press('Enter');
    },
    /** With SCREENSHOTS naming a folder, the tests leave pictures there. */
    async screenshot(name) {
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    },
  };
  onCleanup(async () => {
    if (!closing) await editor.screenshot('last');
    await editor.close();
  });
  page.setDefaultTimeout(45_000);
  await page.locator('.monaco-workbench').waitFor();
  return editor;
}

/** The control API of the gateway that holds a folder now. */
export function clientOf(folder) {
  const endpoint = readEndpoint(dataFolderOf(folder));
  return createClient({ url: urlOf(endpoint), token: endpoint.token });
}
