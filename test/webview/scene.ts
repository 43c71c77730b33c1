import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { Bot } from 'grammy';
import { openInBrowser } from '../support/browser.ts';
import { onCleanup } from '../support/cleanup.ts';
import { serve } from '../support/gateway.ts';
import { makeWorkspace } from '../support/workspace.ts';

/** A grammY bot that polls from the test's own process, so that a test can hold both sides of a chat. */
export async function startBot(gateway, program, options = {}) {
  const { apiRoot, token } = (await gateway.bot()).telegram;
  const bot = new Bot(token, { client: { apiRoot } });
  program(bot);
  await new Promise((onStart, reject) => bot.start({ ...options, onStart }).catch(reject));
  onCleanup(() => bot.stop());
  return bot;
}

/** Ada's chat with such a bot, in a browser. `account` is where the bot can write to her. */
export async function openScene(program = () => {}, options = {}) {
  const gateway = await serve(makeWorkspace());
  const { api } = await startBot(gateway, program, options);
  const { page, chat, bench } = await openInBrowser(gateway);
  await chat.send('hi');
  const id = await chat.threadId();
  return { gateway, api, page, chat, bench, id, account: (await gateway.page(id)).thread.account };
}

/** With SCREENSHOTS naming a folder, leaves pictures there: wide and narrow, dark and light. */
export async function screenshots(page, name) {
  if (!process.env.SCREENSHOTS) return;
  const size = page.viewportSize();
  for (const [colorScheme, width] of [
    ['dark', 900],
    ['light', 320],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}-${width}.png`) });
  }
  await page.setViewportSize(size);
}

/** A PNG of a gradient. */
export function makePicture(width = 240, height = 140) {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  function chunk(type, data) {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
  }
  const row = (y) => [0, ...Array.from({ length: width }, (_, x) => [x, 90 + y, 200]).flat()];
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([uint32(width), uint32(height), Buffer.from([8, 2, 0, 0, 0])])),
    chunk('IDAT', deflateSync(Buffer.from(Array.from({ length: height }, (_, y) => row(y)).flat()))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** The width of the picture's own pixels, which only a picture that has loaded can tell. */
export const decodedWidth = (image) =>
  image.evaluate((element) => element.decode().then(() => element.naturalWidth));
