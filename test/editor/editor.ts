import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createClient } from '../../gateway/api/client.ts';
import { dataFolderOf, readEndpoint, urlOf } from '../../gateway/store/endpoint.ts';
import manifest from '../../package.json' with { type: 'json' };
import { chatView } from '../support/chat-view.ts';
import { keepForRun, onCleanup } from '../support/cleanup.ts';
import { makeFolder, ROOT } from '../support/workspace.ts';
import { attempt } from './closing.ts';
import { perform } from './gestures.ts';
import { launcher } from './launchers.ts';

export const VSIX = join(ROOT, `threadlab-${manifest.version}.vsix`);

/** The editor takes seconds to install an extension, so it does that once, and each profile gets a copy. */
const installOnce = keepForRun(
  async () => {
    const profile = mkdtempSync(join(tmpdir(), 'threadlab-profile-'));
    await launcher.install(profile, VSIX);
    return profile;
  },
  (profile) => rmSync(profile, { recursive: true, force: true }),
);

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
    // Without a graphics card, each frame of an animation costs processor time.
    'editor.cursorBlinking': 'solid',
    'workbench.reduceMotion': 'on',
    'window.confirmBeforeClose': 'never',
    'window.dialogStyle': 'custom',
    'window.menuStyle': 'custom',
    'workbench.colorTheme': 'Dark Modern',
    // A tooltip would cover the next row to click.
    'workbench.hover.delay': 3_600_000,
    // The debugger and a loading tab take the focus when they please, which would close the palette.
    'workbench.quickOpen.closeOnFocusLost': false,
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
    'workbench.startupEditor': 'none',
    'remote.autoForwardPorts': false,
    ...settings,
  };
  const installed = await installOnce();
  // code-server reads no settings from a path with a space.
  const profile = makeFolder({ 'data/User/settings.json': all }, 'threadlab-profile-');
  cpSync(join(installed, 'extensions'), join(profile, 'extensions'), { recursive: true });
  return profile;
}

async function onRow(kind, row, effect, gesture) {
  await row.waitFor();
  await perform(kind, row, gesture, effect);
}

/** Opens a folder, a .code-workspace file, or without either an empty window. */
export async function openEditor(profile, folder, flags = ['--disable-workspace-trust']) {
  const { page, close } = await launcher.open(profile, folder, flags);
  const editor = {
    page,
    close,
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
      perform('command', command, async (limit) => {
        await page.locator('.statusbar').focus();
        await page.keyboard.press('F1');
        await editor.input.fill(`>${command}`, limit);
        await editor.pick(command, limit);
      }),
    /** It waits for the new page, which would race with whatever came next. */
    reload: () => Promise.all([page.waitForEvent('load'), editor.run('Developer: Reload Window')]),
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
    click: (row, effect) => onRow('click', row, effect, (limit) => row.click(limit)),
    /** Presses a button that shows only under the pointer. */
    press: (row, name, effect) =>
      onRow('press', row, effect, async (limit) => {
        await row.hover(limit);
        await row.getByRole('button', { name }).click(limit);
      }),
    menu: (row, label, effect) =>
      onRow('menu', row, effect, async (limit) => {
        await page.keyboard.press('Escape');
        await row.click({ button: 'right', ...limit });
        const item = page.getByRole('menuitem', { name: label });
        await item.hover(limit);
        await item.and(page.locator(':focus')).waitFor(limit);
        await page.keyboard.press('Enter');
      }),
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
  onCleanup(() => page.isClosed() || attempt('take the last screenshot', editor.screenshot('last')));
  page.setDefaultTimeout(45_000);
  await page.locator('.monaco-workbench').waitFor({ timeout: 120_000 });
  return editor;
}

/** The control API of the gateway that holds a folder now. */
export function clientOf(folder) {
  const endpoint = readEndpoint(dataFolderOf(folder));
  return createClient({ url: urlOf(endpoint), token: endpoint.token });
}
