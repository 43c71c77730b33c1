import assert from 'node:assert/strict';
import { serve } from './gateway.ts';
import { BOT_SECRET, readAll } from './workspace.ts';

/** Starts the bot in a folder, and tries formatted text, a button and a file each way. */
export async function converseIn(folder) {
  const gateway = await serve(folder);
  await gateway.call('startBot', { name: 'shop' });
  const id = await gateway.mint();

  const menu = await gateway.replyAfter(await gateway.say(id, '/start'));
  assert.equal(menu.text, 'Pick one');
  assert.deepEqual(menu.spans, [{ type: 'bold', offset: 0, length: 4 }]);

  const { pressId } = await gateway.call('pressButton', { id, messageId: menu.id, button: 'Tea' });
  await gateway.replyAfter(menu, 'One tea');
  await gateway.waitFor((event) => event.type === 'toast' && event.pressId === pressId);

  const sent = await gateway.call('sendFile', { id, name: 'quiet.txt', base64: btoa('hush') });
  const { media } = await gateway.replyAfter(sent);
  assert.equal(media.name, 'loud.txt');
  assert.equal(atob((await gateway.call('readFile', { id: media.file.id })).base64), 'HUSH');

  const { markers } = await gateway.page(id);
  assert.deepEqual(markers, []);
  const kept = JSON.stringify([readAll(`${folder}/.threadlab`), gateway.events, gateway.run.stderr]);
  assert.doesNotMatch(kept, new RegExp(`${BOT_SECRET}|LOOKUP`));
}
