import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { chatUrlOf } from '../../gateway/api/client.ts';
import { chatView } from './chat-view.ts';
import { keepForRun, onCleanup } from './cleanup.ts';
import { workbenchView } from './workbench-view.ts';

const PAGE_OPTIONS = { viewport: { width: 1200, height: 760 }, locale: 'en-GB' };

/** Chromium from the CHROMIUM variable or the PATH; failing those, an installed Google Chrome. */
export function launchOptions() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  return {
    ...(executablePath ? { executablePath } : { channel: 'chrome' }),
    // The pages under test are on loopback, and nothing else resolves.
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  };
}

/** A browser of its own, which keeps its storage in a folder. */
export const launchBrowser = (profile, options = {}) =>
  chromium.launchPersistentContext(profile, { ...launchOptions(), ...PAGE_OPTIONS, ...options });

const sharedBrowser = keepForRun(
  () => chromium.launch(launchOptions()),
  (browser) => browser.close(),
);

/** A page with empty storage, which fails its test on any uncaught error or breach of its content security policy. */
export async function newPage() {
  const context = await (await sharedBrowser()).newContext(PAGE_OPTIONS);
  const page = await context.newPage();
  const errors = [];
  page.setDefaultTimeout(15_000);
  page.on('pageerror', (error) => errors.push(error));
  page.on('console', (line) => /Content Security Policy/.test(line.text()) && errors.push(line.text()));
  onCleanup(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

export async function openInBrowser({ address }) {
  const page = await newPage();
  await page.goto(chatUrlOf(address));
  await page.locator('[data-thread]').waitFor();
  return { page, chat: chatView(page), bench: workbenchView(page) };
}
