import { basename, join } from 'node:path';
import { createClient } from '../../gateway/api/client.ts';
import { dataFolderOf, readEndpoint, urlOf } from '../../gateway/store/endpoint.ts';
import manifest from '../../package.json' with { type: 'json' };
import { chatView } from '../support/chat-view.ts';
import { onCleanup } from '../support/cleanup.ts';
import { makeFolder, ROOT } from '../support/workspace.ts';
import { launcher } from './launchers.ts';

export const VSIX = join(ROOT, `threadlab-${manifest.version}.vsix`);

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
    // A tooltip would cover the next row to click.
    'workbench.hover.delay': 3_600_000,
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
    'workbench.startupEditor': 'none',
    'remote.autoForwardPorts': false,
    ...settings,
  };
  // code-server reads no settings from a path with a space.
  const profile = makeFolder({ 'data/User/settings.json': all }, 'threadlab-profile-');
  await launcher.install(profile, VSIX);
  return profile;
}

const BRIEFLY = { timeout: 8000 };
const GESTURE_ATTEMPTS = 6;

/**
 * The workbench drops a click on a row that it is redrawing, and closes the palette when a tab takes the focus.
 * So this repeats a gesture, as a person would, until it goes through and its effect, if one is given, shows.
 */
async function insist(gesture, effect) {
  for (let attempt = 1; ; attempt++) {
    try {
      if (attempt === 1 || !(await effect?.isVisible())) await gesture();
      return await effect?.waitFor(BRIEFLY);
    } catch (error) {
      if (attempt === GESTURE_ATTEMPTS) throw error;
    }
  }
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
    input: page.locator('.quick-input-box input'),
    choice: (label) =>
      page
        .locator('.quick-input-list .label-name')
        .getByText(label, { exact: true })
        .filter({ visible: true })
        .first(),
    dialog: page.locator('.monaco-dialog-box'),
    confirm: (name) => editor.dialog.getByRole('button', { name, exact: true }).click(),
    status: (text) => page.locator('.statusbar').getByText(text),
    notification: (text) => page.locator('.notification-toast').filter({ hasText: text }),
    async showView() {
      await page.locator('.activitybar').getByRole('tab', { name: 'Threadlab' }).click();
    },
    run: (command) =>
      insist(async () => {
        await page.locator('.statusbar').focus();
        await page.keyboard.press('F1');
        await editor.input.fill(`>${command}`, BRIEFLY);
        await editor.pick(command, BRIEFLY);
      }),
    pick: (label, options) => editor.choice(label).click(options),
    /** Fills the input box or the quick pick's filter. */
    type: (text) => editor.input.fill(text),
    /** By its whole path, since the editor's list of files can be stale. */
    async openFile(path, line = 1) {
      await editor.run('Go to File...');
      await editor.type(`${path}:${line}`);
      await editor.pick(basename(path));
      await editor.status(new RegExp(`^Ln ${line},`)).waitFor();
    },
    click: (row, effect) => insist(() => row.click(BRIEFLY), effect),
    /** Presses a button that shows only under the pointer. */
    press: (row, name, effect) =>
      insist(async () => {
        await row.hover(BRIEFLY);
        await row.getByRole('button', { name }).click(BRIEFLY);
      }, effect),
    menu: (row, label, effect) =>
      insist(async () => {
        await page.keyboard.press('Escape');
        await row.click({ button: 'right', ...BRIEFLY });
        const item = page.getByRole('menuitem', { name: label });
        await item.hover(BRIEFLY);
        await item.and(page.locator(':focus')).waitFor(BRIEFLY);
        await page.keyboard.press('Enter');
      }, effect),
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
